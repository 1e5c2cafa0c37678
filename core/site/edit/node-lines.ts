import { formatHostlist } from '../../base/hostlist';
import { at, groupBy } from '../../base/lists';
import type { TextEdit } from '../../model/diagnostic';
import { keepNames, namesIn } from '../../syntax/config/name-lists';
import { findPair, type Pair } from '../../syntax/config/statements';
import { copyLine, insertAfter, pairsOf, replaceValue, setPairs, type Values } from '../../syntax/config/text-edits';
import type { ConfigRecord } from '../load/records';
import type { Site } from './site';

/** Keys whose value is a list with one entry for each name of the line. */
const PER_NODE_KEYS = ['NodeAddr', 'NodeHostname', 'BcastAddr', 'Port'];

/** What a key comes to where no line sets it, for those that are not simply empty. */
const UNSET = new Map([
  ['Boards', '1'],
  ['CoreSpecCount', '0'],
  ['MemSpecLimit', '0'],
  ['RestrictedCoresPerGPU', '0'],
  ['Weight', '1'],
]);

/** The line's addresses, host names and ports, for those of its nodes that `keeps` picks. */
export function perNodeValues({ head, statement }: ConfigRecord, keeps: (name: string) => boolean): Values {
  const names = namesIn(head.value);
  const values: Record<string, string | null> = {};
  for (const key of PER_NODE_KEYS) {
    const text = findPair(statement.pairs, key.toLowerCase())?.value;
    if (text === undefined) continue;
    // Slurm takes a range of ports with or without its brackets.
    const entries = namesIn(key === 'Port' && !text.includes('[') ? `[${text}]` : text);
    const servesAll = entries.length < names.length || (key === 'Port' && entries.length === 1);
    if (servesAll) continue;
    values[key] = formatHostlist(names.flatMap((name, place) => (keeps(name) ? at(entries, place) : []))) || null;
  }
  return values;
}

const inheritedBy = ({ pairs, statement }: ConfigRecord): Pair[] =>
  pairs.filter((pair) => !statement.pairs.includes(pair));

/** What a line has to say itself for its nodes to have `values`. A DEFAULT cannot be taken away, only overridden. */
export function ownValues(record: ConfigRecord, values: Values): Values {
  const own = Object.entries(values).flatMap(([key, value]): [string, string | null][] => {
    const inherited = pairsOf(inheritedBy(record), key).at(-1);
    const wanted = value ?? (inherited ? (UNSET.get(key) ?? '') : null);
    const now = pairsOf(record.pairs, key).at(-1)?.value;
    return (wanted ?? '') === (now ?? '') ? [] : [[key, wanted]];
  });
  return Object.fromEntries(own);
}

/** The pairs of DEFAULT lines that serve only nodes which are all to have one new value, with that value. */
function defaultsToChange({ types }: Site, valuesOf: ReadonlyMap<string, Values>): Map<Pair, string> {
  const wishes = types.flatMap(({ id, groups }) =>
    groups.flatMap(({ record }) => {
      const values = Object.entries(valuesOf.get(id) ?? {});
      const serving = inheritedBy(record).filter((pair) => findPair(record.pairs, pair.name) === pair);
      return serving.map((pair) => {
        const value = values.find(([key]) => pairsOf(record.pairs, key).at(-1) === pair)?.[1];
        return { pair, value: value ?? pair.value };
      });
    }),
  );
  const changed = new Map<Pair, string>();
  for (const [pair, same] of groupBy(wishes, (wish) => wish.pair)) {
    const { value } = at(same, 0);
    if (value !== pair.value && same.every((wish) => wish.value === value)) changed.set(pair, value);
  }
  return changed;
}

/** A line is divided only where its nodes are no longer to be alike. Those that do not change stay on it. */
function lineEdits({ source }: Site, record: ConfigRecord, valuesOf: ReadonlyMap<string, Values>): TextEdit[] {
  const { head, statement } = record;
  const parts = [...groupBy(namesIn(head.value), (name) => JSON.stringify(valuesOf.get(name) ?? {})).values()]
    .map((names) => ({ names: new Set(names), values: valuesOf.get(at(names, 0)) ?? {} }))
    .sort((a, b) => Math.sign(Object.keys(a.values).length) - Math.sign(Object.keys(b.values).length));
  if (parts.length === 1) return setPairs(statement, at(parts, 0).values);
  const lines = parts.map(({ names, values }): Values => {
    const keeps = (name: string): boolean => names.has(name);
    return { NodeName: keepNames(head.value, keeps), ...perNodeValues(record, keeps), ...values };
  });
  const copies = lines.slice(1).map((values) => copyLine(source.files, statement, values));
  return [...setPairs(statement, at(lines, 0)), insertAfter(statement, copies.join(''))];
}

/** Gives node types, by id, new values for keys of their NodeName lines. Each is changed where it stands. */
export function nodeLineEdits(site: Site, valuesOf: ReadonlyMap<string, Values>): TextEdit[] {
  const defaults = defaultsToChange(site, valuesOf);
  const groups = site.types.flatMap(({ id, groups: own }) => {
    const values = valuesOf.get(id);
    return values ? own.map((group) => ({ ...group, values })) : [];
  });
  const edits = [...groupBy(groups, ({ record }) => record)].flatMap(([record, ofLine]) => {
    const isSetByDefault = (key: string): boolean =>
      pairsOf(record.pairs, key)
        .slice(-1)
        .some((pair) => defaults.has(pair));
    const byNode = ofLine.flatMap(({ names, values }) => {
      const left = Object.entries(values).filter(([key]) => !isSetByDefault(key));
      const own = ownValues(record, Object.fromEntries(left));
      return names.map((name) => [name, own] as const);
    });
    return lineEdits(site, record, new Map(byNode));
  });
  return [...[...defaults].map(([pair, value]) => replaceValue(pair, value)), ...edits];
}
