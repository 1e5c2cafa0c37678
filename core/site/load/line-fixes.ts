import { formatHostlist } from '../../base/hostlist';
import { at } from '../../base/lists';
import { commaList } from '../../base/spelling';
import type { TextEdit } from '../../model/diagnostic';
import type { Files } from '../../plan/plan';
import type { Pair, Statement } from '../../syntax/config/statements';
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
