import { compareNames, expandHostlist, formatHostlist } from '../../base/hostlist';

/** A malformed list names nothing; the check reports it. */
export function namesIn(list: string): string[] {
  const names = expandHostlist(list);
  return names.ok ? names.value : [];
}

/** The parts between the commas that stand outside brackets. */
const itemsOf = (list: string): string[] => list.match(/(?:[^,\s[]+|\[[^\]]*\])+/g) ?? [];

/** Puts other names, or none, in the place of some. The parts of the list that hold none of those stay as written. */
export function replaceNames(list: string, replacement: (name: string) => readonly string[] | undefined): string {
  const isReplaced = (name: string): boolean => replacement(name) !== undefined;
  if (!namesIn(list).some(isReplaced)) return list;
  const items = itemsOf(list).map((item) => {
    const names = namesIn(item);
    return names.some(isReplaced) ? formatHostlist(names.flatMap((name) => replacement(name) ?? name)) : item;
  });
  return items.filter((item) => item !== '').join(',');
}

export const keepNames = (list: string, keeps: (name: string) => boolean): string =>
  replaceNames(list, (name) => (keeps(name) ? undefined : []));

/** Adds the names that the list lacks: into the last range with their stem, or else at the end. */
export function addNames(list: string, names: readonly string[]): string {
  const listed = new Set(namesIn(list));
  const missing = names.filter((name) => !listed.has(name));
  const [first] = missing;
  if (first === undefined) return list;
  const stemOf = (name: string): string => name.replace(/\d+$/, '#');
  const items = itemsOf(list);
  const kin = items.findLastIndex((item) => stemOf(namesIn(item).at(-1) ?? '') === stemOf(first));
  if (kin < 0) return [...items, formatHostlist(missing)].join(',');
  const merged = [...namesIn(items[kin] ?? ''), ...missing].sort(compareNames);
  return items.with(kin, formatHostlist(merged)).join(',');
}
