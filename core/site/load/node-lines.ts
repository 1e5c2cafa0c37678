import { expandHostlist, formatHostlist } from '../../base/hostlist';
import { at, cached, groupBy, unique } from '../../base/lists';
import type { TextEdit } from '../../model/diagnostic';
import type { Files } from '../../plan/plan';
import { keepNames, namesIn } from '../../syntax/config/name-lists';
import { findPair, type Pair } from '../../syntax/config/statements';
import { copyLine, insertAfter, pairsOf, replaceValue, setPairs, type Values } from '../../syntax/config/text-edits';
import type { ConfigRecord } from './records';

/** The nodes of each NodeName line. */
export type NodeLines = ReadonlyMap<ConfigRecord, readonly string[]>;

/** New values for keys of NodeName lines, by node. */
type NodeValues = ReadonlyMap<string, Values>;

/** Keys of a NodeName line that may list one value for each of its nodes. */
export const PER_NODE_LISTS: readonly string[] = ['nodeaddr', 'nodehostname', 'bcastaddr', 'port'];

/** What a key comes to where no line sets it, for those that are not simply empty. */
const UNSET = new Map([
  ['Boards', '1'],
  ['CoreSpecCount', '0'],
  ['MemSpecLimit', '0'],
  ['RestrictedCoresPerGPU', '0'],
  ['Weight', '1'],
]);

const NO_VALUES: Values = {};

/** Slurm takes a range of ports with or without its brackets. */
export function valuesPerNode({ name, value }: Pair): string[] | null {
  const values = expandHostlist(name === 'port' && /^[^[].*[-,]/.test(value) ? `[${value}]` : value);
  return values.ok ? values.value : null;
}

/** The line's addresses, host names and ports, for those of its nodes that `keeps` picks. One value serves them all. */
export function perNodeValues({ head, statement }: ConfigRecord, keeps: (name: string) => boolean): Values {
  const names = namesIn(head.value);
  const values: Record<string, string> = {};
  for (const pair of statement.pairs.filter(({ name }) => PER_NODE_LISTS.includes(name))) {
    const entries = valuesPerNode(pair) ?? [];
    if (entries.length < names.length) continue;
    values[pair.key] = formatHostlist(names.flatMap((name, place) => (keeps(name) ? at(entries, place) : [])));
  }
  return values;
}

const isInherited = ({ statement }: ConfigRecord, pair: Pair): boolean => !statement.pairs.includes(pair);

/** What a line has to say itself for its nodes to have `values`. A DEFAULT cannot be taken away, only overridden. */
export function ownValues(record: ConfigRecord, values: Values): Values {
  const own = Object.entries(values).flatMap(([key, value]): [string, string | null][] => {
    const written = pairsOf(record.pairs, key);
    const wanted = value ?? (written.some((pair) => isInherited(record, pair)) ? (UNSET.get(key) ?? '') : null);
    return (wanted ?? '') === (written.at(-1)?.value ?? '') ? [] : [[key, wanted]];
  });
  return Object.fromEntries(own);
}

/** The pairs of DEFAULT lines that serve only nodes which are all to have one new value, with that value. */
function defaultsToChange(lines: NodeLines, changed: NodeLines, valuesOf: NodeValues): Map<Pair, string> {
  const keyOf = new Map<Pair, string>();
  for (const [record, names] of changed) {
    for (const key of unique(names.map((name) => valuesOf.get(name) ?? NO_VALUES)).flatMap(Object.keys)) {
      const pair = pairsOf(record.pairs, key).at(-1);
      if (pair && isInherited(record, pair)) keyOf.set(pair, key);
    }
  }
  const defaults = new Map<Pair, string>();
  for (const [pair, key] of keyOf) {
    const served = [...lines].flatMap(([record, names]) => (findPair(record.pairs, pair.name) === pair ? names : []));
    const [value, ...others] = unique(served.map((name) => valuesOf.get(name)?.[key] ?? pair.value));
    if (value !== undefined && value !== pair.value && others.length === 0) defaults.set(pair, value);
  }
  return defaults;
}

/** A line is divided only where its nodes are no longer to be alike. Those that do not change stay on it. */
function lineEdits(files: Files, record: ConfigRecord, valuesOf: (name: string) => Values): TextEdit[] {
  const { head, statement } = record;
  const parts = [...groupBy(namesIn(head.value), (name) => JSON.stringify(valuesOf(name))).values()]
    .map((names) => ({ names: new Set(names), values: valuesOf(at(names, 0)) }))
    .sort((a, b) => Math.sign(Object.keys(a.values).length) - Math.sign(Object.keys(b.values).length));
  if (parts.length === 1) return setPairs(statement, at(parts, 0).values);
  const lines = parts.map(({ names, values }): Values => {
    const keeps = (name: string): boolean => names.has(name);
    return { NodeName: keepNames(head.value, keeps), ...perNodeValues(record, keeps), ...values };
  });
  const copies = lines.slice(1).map((values) => copyLine(files, statement, values));
  return [...setPairs(statement, at(lines, 0)), insertAfter(statement, copies.join(''))];
}

/** Sets keys for some nodes and for no others, where they stand: on their own line, a shared one or a DEFAULT line. */
export function nodeLineEdits(files: Files, lines: NodeLines, valuesOf: NodeValues): TextEdit[] {
  const changed = new Map([...lines].filter(([, names]) => names.some((name) => valuesOf.has(name))));
  const defaults = defaultsToChange(lines, changed, valuesOf);
  const edits = [...changed.keys()].flatMap((record) => {
    const isLeft = ([key]: [string, unknown]): boolean => {
      const pair = pairsOf(record.pairs, key).at(-1);
      return !pair || !defaults.has(pair);
    };
    const own = new Map<Values, Values>();
    return lineEdits(files, record, (name) => {
      const values = valuesOf.get(name) ?? NO_VALUES;
      return cached(own, values, () => ownValues(record, Object.fromEntries(Object.entries(values).filter(isLeft))));
    });
  });
  return [...[...defaults].map(([pair, value]) => replaceValue(pair, value)), ...edits];
}
