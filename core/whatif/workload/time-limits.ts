import { formatDuration } from '../../base/quantities';
import type { Cluster } from '../../model/cluster';
import type { JobKind } from '../../plan/plan';
import { partitionsOf, timeLimitOf } from './kinds';

export const timeFlag = (minutes: number): string =>
  `-t ${minutes === Infinity ? 'UNLIMITED' : formatDuration(minutes * 60, true)}`;

/** For a kind that nobody typed: twice its mean run time, within what its partition allows. */
export function withAssumedLimit(kind: JobKind, cluster: Cluster): JobKind {
  const allowed = partitionsOf(kind, cluster).map(({ maxTime }) => maxTime ?? Infinity);
  const limit = Math.min(Math.ceil(kind.minutes * 2), ...allowed);
  return { ...kind, flags: `${kind.flags} ${timeFlag(limit)}`, minutes: Math.min(kind.minutes, limit) };
}

/**
 * A job's seconds of work, for a chance from 0 to 1. They lie within half of the kind's mean, or closer where they would
 * otherwise reach its own `--time`. Only a kind whose mean is past its limit is meant to be cut short.
 */
export function runTimesOf(kind: JobKind): (chance: number) => number {
  const limit = timeLimitOf(kind) ?? Infinity;
  const most = kind.minutes > limit ? Infinity : limit * 60 - 1;
  const mean = Math.min(kind.minutes * 60, most);
  const spread = Math.min(mean / 2, most - mean);
  return (chance) => Math.max(1, Math.round(mean + spread * (2 * chance - 1)));
}
