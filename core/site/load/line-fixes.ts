import { expandHostlist, formatHostlist } from '../../base/hostlist';
import { at, groupBy } from '../../base/lists';
import { commaList } from '../../base/spelling';
import type { TextEdit } from '../../model/diagnostic';
import type { Files } from '../../plan/plan';
import { findPair, type Pair, type Statement } from '../../syntax/config/statements';
import {
  copyLine,
  dropLine,
  insertAfter,
  insertAt,
  removePair,
  replaceValue,
  setPairs,
  writeValue,
  type Values,
} from '../../syntax/config/text-edits';
import { fileText } from './config-files';
import type { ConfigRecord } from './records';

/** Each node's NodeName line. */
export type NodeRecords = ReadonlyMap<string, ConfigRecord>;

/** The nodes of each NodeName line. */
export type NodeLines = ReadonlyMap<ConfigRecord, readonly string[]>;

/** Keys of a NodeName line that may list one value for each of its nodes. */
export const PER_NODE_LISTS: readonly string[] = ['nodeaddr', 'nodehostname', 'bcastaddr', 'port'];

export function valuesPerNode({ name, value }: Pair): string[] | null {
  const values = expandHostlist(name === 'port' && /^[^[].*[-,]/.test(value) ? `[${value}]` : value);
  return values.ok ? values.value : null;
}

export const appendTo = (files: Files, file: string, lines: string): TextEdit =>
  insertAt(file, fileText(files, file)?.length ?? 0, lines);

export const dropPair = (files: Files, statement: Statement, pair: Pair): TextEdit =>
  statement.pairs.length === 1 ? dropLine(files, statement) : removePair(statement, pair);

export const renameKey = ({ file, span, key }: Pair, text: string): TextEdit => ({
  file,
  span: { start: span.start, end: span.start + key.length },
  text,
});

/** Replaces one word of a list with others, or with none. A list that ends up empty goes with its key. */
export function replaceWord(
  files: Files,
  statement: Statement,
  pair: Pair,
  word: string,
  ...others: string[]
): TextEdit {
  const list = commaList(pair.value).flatMap((own) => (own === word ? others : own));
  return list.length > 0 ? replaceValue(pair, list.join(',')) : dropPair(files, statement, pair);
}

/**
 * Changes a line of gres.conf for some nodes, or with null takes it from them. Where `others` read it too, they keep
 * it as it is.
 */
export function changeGresLine(
  files: Files,
  statement: Statement,
  nodes: readonly string[],
  others: readonly string[],
  values: Values | null,
): TextEdit[] {
  if (others.length === 0) return values ? setPairs(statement, values) : [dropLine(files, statement)];
  const [first, rest] = [at(statement.pairs, 0), formatHostlist(others)];
  const narrowed =
    first.name === 'nodename'
      ? replaceValue(first, rest)
      : renameKey(first, `NodeName=${writeValue(rest)} ${first.key}`);
  if (!values) return [narrowed];
  return [narrowed, insertAfter(statement, copyLine(files, statement, { ...values, NodeName: formatHostlist(nodes) }))];
}

/** The name and the addresses of some of a NodeName line's nodes. */
function listsFor({ head, pairs }: ConfigRecord, isTaken: (name: string) => boolean): Values {
  const names = valuesPerNode(head) ?? [];
  const lists = [head, ...pairs.filter(({ name }) => PER_NODE_LISTS.includes(name))].flatMap((pair) => {
    const values = valuesPerNode(pair);
    if (values?.length !== names.length) return [];
    return [
      [
        pair === head ? 'NodeName' : pair.key,
        formatHostlist(values.filter((_, place) => isTaken(at(names, place)))),
      ] as const,
    ];
  });
  return Object.fromEntries(lists);
}

/** Sets a key for some nodes and for no others, be it on their own line, on a shared one or on a DEFAULT line. */
export function changeNodeKey(
  files: Files,
  nodeLines: NodeLines,
  nodes: readonly string[],
  key: string,
  value: string,
): TextEdit[] {
  const chosen = new Set(nodes);
  const lines = [...nodeLines].map(([record, names]) => {
    const some = names.some((name) => chosen.has(name));
    return { record, some, all: some && names.every((name) => chosen.has(name)) };
  });
  return [...groupBy(lines, ({ record }) => findPair(record.pairs, key.toLowerCase()))].flatMap(([pair, sharers]) => {
    if (pair && sharers.every(({ all }) => all)) return [replaceValue(pair, value)];
    return sharers.flatMap(({ record, some, all }) => {
      if (all || !some) return all ? setPairs(record.statement, { [key]: value }) : [];
      const [kept, moved] = [false, true].map((taken) => listsFor(record, (name) => chosen.has(name) === taken));
      const copy = copyLine(files, record.statement, { ...moved, [key]: value });
      return [...setPairs(record.statement, kept ?? {}), insertAfter(record.statement, copy)];
    });
  });
}
