import * as Bits from '../base/bitmap';
import { osCpu, type OsCpu } from '../base/indexes';
import { HIGHEST_CPU } from '../base/limits';
import { unique, upTo } from '../base/lists';
import { parseRanges } from '../base/ranges';
import { words } from '../base/spelling';
import type { NodeType } from '../model/cluster';
import { domainCount, domainOfThread, maskOf } from '../slurm/task/cpu-masks';
import { unknownsIn } from '../syntax/shell/scope';
import { ownOptions } from './own-options';

type Cpus = Bits.Bitmap<OsCpu>;

/** Where a process stands as it calls a tool that binds it. */
export interface Standing {
  readonly type: NodeType;
  readonly cpus: Cpus;
  /** What the kernel lets it have at most. */
  readonly cpuset: Cpus;
}

/** What such a tool does before it runs `rest`. */
export interface Rebinding {
  readonly rest: readonly string[];
  readonly cpus?: Cpus;
  readonly memoryDomains?: readonly number[];
  readonly failure?: string;
  readonly unknown?: string;
}

type Change = Omit<Rebinding, 'rest'>;

/** The kernel keeps the part of a mask that lies in the cpuset, and refuses a mask of which nothing is left. */
const setAffinity = (wanted: Cpus, { cpuset }: Standing, refusal: string): Change =>
  Bits.overlaps(wanted, cpuset) ? { cpus: Bits.intersect(wanted, cpuset) } : { failure: refusal };

/** "0-6:2,9" gives 0, 2, 4, 6 and 9. */
function stridedList(text: string): number[] | null {
  const parts = text.split(',').map((part) => {
    const [range = '', stride = '1'] = part.split(':');
    return parseRanges(range, HIGHEST_CPU)?.filter((_, place) => place % Number(stride) === 0) ?? [];
  });
  return parts.some(({ length }) => length === 0) ? null : parts.flat();
}

function taskset(args: readonly string[], standing: Standing): Rebinding | null {
  const { options, rest } = ownOptions(args, new Set());
  const [cpus = '', ...command] = rest;
  const has = (letter: string, long: string): boolean =>
    options.some(([name]) => name === long || (!name.startsWith('--') && name.includes(letter)));
  if (has('p', '--pid')) return null;
  const [unknown] = unknownsIn(cpus);
  if (unknown !== undefined) return { rest: command, unknown };
  const isList = has('c', '--cpu-list');
  const digits = /^(?:0x)?([\da-f]{1,4096})$/i.exec(cpus.replaceAll(',', ''))?.[1];
  const list = isList ? stridedList(cpus) : null;
  const wanted = isList ? list && Bits.of(list.map(osCpu)) : digits ? (BigInt(`0x${digits}`) as Cpus) : null;
  if (wanted === null)
    return { rest: command, failure: `taskset: failed to parse CPU ${isList ? 'list' : 'mask'}: ${cpus}` };
  return { rest: command, ...setAffinity(wanted, standing, 'taskset: failed to set affinity: Invalid argument') };
}

/** numactl's lists name only what is `allowed`. "+" counts within that, and "!" takes the rest of it. */
function numaList(text: string, allowed: readonly number[]): readonly number[] | null {
  if (text === 'all') return allowed;
  const [, inverted, relative, list = ''] = /^(!)?(\+)?(.*)$/s.exec(text) ?? [];
  const numbers = parseRanges(list, HIGHEST_CPU) ?? [];
  const named = relative ? numbers.map((place) => allowed[place] ?? -1) : numbers;
  const ends = relative ? named : (list.match(/\d+/g) ?? []).map(Number);
  if (named.length === 0 || ends.some((end) => !allowed.includes(end))) return null;
  return allowed.filter((one) => named.includes(one) === (inverted === undefined));
}

const NUMACTL_VALUED = new Set(
  words(`-C --physcpubind -N --cpunodebind -c --cpubind -m --membind -i --interleave -p --preferred -P --preferred-many
    -w --weighted-interleave`),
);

function numactlOption(name: string, value: string, standing: Standing, reachesAll: boolean): Change {
  const { type, cpus } = standing;
  const threads = upTo(type.hardware.osCpus.length);
  const invalid = { failure: `numactl: <${value}> is invalid` };
  const refusal = 'numactl: sched_setaffinity: Invalid argument';
  if (name === '-l' || name === '--localalloc') {
    const own = type.hardware.osCpus.flatMap((cpu, thread) => (Bits.has(cpus, cpu) ? [thread] : []));
    return { memoryDomains: unique(own.map((thread) => domainOfThread(type, thread))) };
  }
  if (!NUMACTL_VALUED.has(name)) return {};
  const bindsCpus = /^-[CNc]$|cpu/.test(name);
  const [unknown] = [...unknownsIn(value), ...(/^\w+:/.test(value) ? [value] : [])];
  if (unknown !== undefined) return bindsCpus ? { unknown } : {};
  if (name === '-C' || name === '--physcpubind') {
    const named = numaList(value, Bits.members(reachesAll ? maskOf(type, threads) : cpus));
    return named ? setAffinity(Bits.of(named.map(osCpu)), standing, refusal) : invalid;
  }
  const domains = numaList(value, upTo(domainCount(type)));
  if (!domains) return invalid;
  if (!bindsCpus) return { memoryDomains: domains };
  const inDomains = threads.filter((thread) => domains.includes(domainOfThread(type, thread)));
  return setAffinity(maskOf(type, inDomains), standing, refusal);
}

function numactl(args: readonly string[], standing: Standing): Rebinding {
  const { options, rest } = ownOptions(args, NUMACTL_VALUED);
  const reachesAll = options.some(([name]) => name === '-a' || name === '--all');
  let change: Change = {};
  for (const [name, value] of options)
    change = {
      ...change,
      ...numactlOption(name, value, { ...standing, cpus: change.cpus ?? standing.cpus }, reachesAll),
    };
  return { ...change, rest };
}

/** These bind by rules of their own, which are not modelled. */
function otherBinder(name: string, args: readonly string[]): Rebinding {
  const valued = new Set(words('-c -C -s -g -m --cpubind --membind'));
  const rest = args.includes('--') ? args.slice(args.indexOf('--') + 1) : ownOptions(args, valued).rest;
  const located = name === 'hwloc-bind' && !args.includes('--');
  return { rest: located ? rest.slice(rest.findIndex((word) => !/[:=]|^-|^0x/.test(word))) : rest, unknown: name };
}

export const isBinder = (name: string): boolean =>
  ['taskset', 'numactl', 'hwloc-bind', 'likwid-pin', 'omplace', 'dplace', 'mpibind'].includes(name);

/** What a tool that binds its command does; null for any other program, or where it runs no command. */
export function rebind(name: string, args: readonly string[], standing: Standing): Rebinding | null {
  if (name === 'taskset') return taskset(args, standing);
  if (name === 'numactl') return numactl(args, standing);
  return isBinder(name) ? otherBinder(name, args) : null;
}
