import { expandHostlist } from '../../core/base/hostlist';
import { parseRanges } from '../../core/base/ranges';

/** The `Key=value` pairs of one of scontrol's records. */
export type Fields = Readonly<Partial<Record<string, string>>>;

export const fieldsOf = (text: string): Fields =>
  Object.fromEntries(
    [...text.matchAll(/(?<=^|\s)(\w+)=(\S*)/g)].map(([, key = '', value]) => [key, value] as const).reverse(),
  );

export const linesOf = (text: string): string[] => text.split('\n').filter((line) => line.trim() !== '');

export function hostsIn(list = ''): string[] {
  const hosts = expandHostlist(list);
  return hosts.ok ? hosts.value : [];
}

export const numbersIn = (ranges = ''): number[] => parseRanges(ranges, Infinity) ?? [];

export const pick = (all: Fields, names: readonly string[]): Record<string, string> =>
  Object.fromEntries(names.flatMap((name) => (all[name] === undefined ? [] : [[name, all[name]]])));
