import { succeed } from '../../../base/result';
import { hasUnknowns, showUnknowns } from '../../../syntax/shell/scope';
import { notModelled, readCount, refuses, restsOn, type Reading } from '../outcomes';
import { valueOf, type MpiOption } from './mpirun-options';
import { LEVELS, type Level } from './parts';
import type { Release } from './releases';

/** What Open MPI's options ask for. Null is left to its defaults. */
export interface Asked {
  readonly mapBy: Level | 'slot' | null;
  /** The N of ppr:N:PART, whose part is `mapBy`. */
  readonly perPart: number | null;
  /** PE=n. */
  readonly cpusPerRank: number | null;
  readonly span: boolean;
  readonly oversubscribe: boolean;
  /** What counts as one CPU. */
  readonly cpu: 'core' | 'hwthread';
  readonly bindTo: Level | 'none' | null;
  readonly overload: boolean;
  readonly rankBy: string | null;
}

/** The older options that stand for a --map-by or a --bind-to. */
const SHORTHANDS: Readonly<Record<'map-by' | 'bind-to' | 'rank-by', Readonly<Record<string, string>>>> = {
  'map-by': {
    npernode: 'ppr:%:node',
    npersocket: 'ppr:%:socket',
    pernode: 'ppr:1:node',
    bynode: 'node',
    byslot: 'slot',
    bycore: 'core',
  },
  'bind-to': { 'bind-to-core': 'core', 'bind-to-socket': 'socket' },
  'rank-by': {},
};

/** An option's value, in lower case and split at its colons. */
function directive(
  options: readonly MpiOption[],
  option: keyof typeof SHORTHANDS,
  launcher: string,
): Reading<string[]> {
  const given = Object.entries({ ...SHORTHANDS[option], [option]: '%' }).flatMap(([name, pattern]) => {
    const own = options.filter(([other]) => other === name);
    return own.map(([, value = '']) => ({ name, text: pattern.replace('%', () => value) }));
  });
  const [first, second] = given;
  if (!first) return succeed([]);
  if (second) return notModelled(`${launcher} with both --${first.name} and --${second.name}`);
  return hasUnknowns(first.text) ? restsOn(first.text, launcher) : succeed(first.text.toLowerCase().split(':'));
}

/** Open MPI takes any start of a word for the word. */
const meant = <Word extends string>(written: string, all: readonly Word[]): Word | undefined =>
  written === '' ? undefined : all.find((word) => word.startsWith(written));

function levelOf<Other extends string>(written: string, other: Other, release: Release): Level | Other | undefined {
  return meant(written, [other, ...LEVELS]) ?? (meant(written, release.socketWords) ? 'socket' : undefined);
}

const QUALIFIERS = ['span', 'oversubscribe', 'nooversubscribe', 'hwtcpus', 'corecpus'] as const;

type Mapping = Omit<Asked, 'bindTo' | 'overload' | 'rankBy'>;

function readMapping(options: readonly MpiOption[], release: Release, launcher: string): Reading<Mapping> {
  const read = directive(options, 'map-by', launcher);
  if (!read.ok) return read;
  const isPpr = read.value[0] === 'ppr';
  const [part = '', ...rest] = read.value.slice(isPpr ? 2 : 0);
  const bare = rest.length > 0 ? release.bareMapping : null;
  const mapBy = part === '' ? bare : levelOf(part, 'slot', release);
  const others = rest.filter((word) => !word.startsWith('pe=')).map((word) => meant(word, QUALIFIERS));
  if (mapBy === undefined || others.includes(undefined) || (isPpr && (part === '' || mapBy === 'slot')))
    return notModelled(`${launcher} --map-by ${showUnknowns(read.value.join(':'))}`);
  const perPart = isPpr ? readCount(read.value[1] ?? '', 'The number of ranks for each part', launcher) : succeed(null);
  const pe = rest.find((word) => word.startsWith('pe='))?.slice(3) ?? valueOf(options, 'cpus-per-proc');
  const cpusPerRank = pe === undefined ? succeed(null) : readCount(pe, 'PE', launcher);
  if (!perPart.ok) return perPart;
  if (!cpusPerRank.ok) return cpusPerRank;
  if (perPart.value === 0 || cpusPerRank.value === 0) return notModelled(`${launcher} with a count of 0`);
  const has = (name: string): boolean => valueOf(options, name) !== undefined;
  return succeed({
    mapBy,
    perPart: perPart.value,
    cpusPerRank: cpusPerRank.value,
    span: others.includes('span'),
    oversubscribe: has('oversubscribe') || others.includes('oversubscribe'),
    cpu: has('use-hwthread-cpus') || others.includes('hwtcpus') || mapBy === 'hwthread' ? 'hwthread' : 'core',
  });
}

export function readAsked(options: readonly MpiOption[], release: Release, launcher: string): Reading<Asked> {
  const mapping = readMapping(options, release, launcher);
  const [binding, ranking] = [directive(options, 'bind-to', launcher), directive(options, 'rank-by', launcher)];
  if (!mapping.ok) return mapping;
  if (!binding.ok) return binding;
  if (!ranking.ok) return ranking;
  const [part = '', ...qualifiers] = binding.value;
  const bindTo = part === '' ? null : levelOf(part, 'none', release);
  const others = qualifiers.map((word) => meant(word, ['overload-allowed', 'if-supported']));
  if (bindTo === undefined || bindTo === 'node' || others.includes(undefined))
    return notModelled(`${launcher} --bind-to ${binding.value.join(':')}`);
  if (ranking.value.length > 1) return notModelled(`${launcher} --rank-by ${ranking.value.join(':')}`);
  const [order] = ranking.value;
  const rankBy = order === undefined ? null : meant(order, release.rankings);
  if (rankBy === undefined) return refuses(`--rank-by takes only ${release.rankings.join(', ')}.`);
  // The switch, unlike the qualifier, also lets a default binding put more ranks on a part than it has CPUs.
  const overload =
    bindTo === null ? valueOf(options, 'oversubscribe') !== undefined : others.includes('overload-allowed');
  return succeed({ ...mapping.value, bindTo, overload, rankBy });
}
