import { unique } from '../../base/lists';
import type { Cluster } from '../../model/cluster';
import type { LimitReached } from '../../model/decision/limit';
import type { JobRecord } from '../../simulate/records';
import type { FlagChanges } from '../../syntax/command/edit-flags';
import { clock } from '../phrases';
import { changeGpus, countOf, size, writtenOn, type Written } from './written';

const MOST_PLACES = 8;

const asTime = (minutes: number): string => clock(minutes * 60);

/**
 * The longest limit that fits backfill's gap, or else ends before a reservation, and a minute more than the job is known
 * to run. `--time-min` is set lower than the gap, which shrinks while the job waits.
 */
export function waysToShorten(job: JobRecord, gapMinutes: number | null, knownSeconds: number): FlagChanges[] {
  const { decisions, clock: times, submission } = job;
  const asked = submission?.admitted.request.timeLimit ?? Infinity;
  const needed = knownSeconds > 0 ? Math.floor(knownSeconds / 60) + 1 : null;
  const untilReserved = decisions.flatMap((decision) =>
    decision.kind === 'reservation-in-the-way' ? Math.floor((decision.start - times.submitted) / 60) : [],
  );
  const limits = [...(gapMinutes === null ? untilReserved.sort((a, b) => b - a) : [gapMinutes]), needed ?? 0];
  const least = gapMinutes === null ? 0 : Math.min(gapMinutes, needed ?? Math.ceil(gapMinutes / 2));
  return [
    ...unique(limits)
      .filter((minutes) => minutes > 0 && minutes < asked)
      .map((minutes) => ({ time: asTime(minutes) })),
    ...(least > 0 ? [{ 'time-min': asTime(least) }] : []),
  ];
}

/** The options that ask for a TRES, cut down to a share of what they ask. */
function cutDown(written: Written, tres: string, share: number, left: number): FlagChanges[] {
  const fewer = (...names: string[]): FlagChanges[] =>
    names.flatMap((name) => {
      const count = Math.floor((countOf(written, name) ?? 0) * share);
      return count > 0 ? [{ [name]: count }] : [];
    });
  if (tres === 'mem') return [{ mem: size(left / (countOf(written, 'nodes') ?? 1)) }];
  if (tres === 'cpu') return fewer('cpus-per-task', 'ntasks', 'ntasks-per-node', 'nodes');
  if (!tres.startsWith('gres/gpu')) return fewer('nodes');
  const gpus = changeGpus(written, ({ type, count }) => ({ type, count: Math.floor(count * share) || count }));
  return [gpus, ...fewer('nodes', 'ntasks')];
}

function waysUnder({ measure, tres, allowed, used, asked }: LimitReached, job: JobRecord): FlagChanges[] {
  const left = allowed - used;
  if (left <= 0 || left >= asked) return [];
  if (measure === 'tres' || measure === 'tres-per-node') return cutDown(writtenOn(job), tres ?? '', left / asked, left);
  const limit = tres === null ? asked : (job.submission?.admitted.request.timeLimit ?? 0);
  const minutes = Math.floor((limit * left) / asked);
  return measure.includes('minutes') && minutes > 0 && minutes < Infinity ? [{ time: asTime(minutes) }] : [];
}

/** As much as the limit that stops the job leaves to it. */
export const waysUnderLimits = (job: JobRecord): FlagChanges[] =>
  job.decisions.flatMap((decision) => (decision.kind === 'limit-reached' ? waysUnder(decision, job) : []));

/** Each other partition, and each other QOS that its association has. */
export function waysElsewhere(
  { submission, decisions }: JobRecord,
  { partitions, accounting }: Cluster,
): FlagChanges[] {
  const refusal = decisions.find((decision) => decision.kind === 'qos-refused');
  if (!submission) return (refusal?.granted ?? []).slice(0, MOST_PLACES).map((qos) => ({ qos }));
  const { partitions: own, owner } = submission.admitted;
  const others = partitions.filter((partition) => partition.state === 'up' && !own.includes(partition));
  const granted = accounting.database?.listsUsers ? (owner.association?.qos ?? []) : [];
  return [
    ...granted
      .filter((qos) => qos !== owner.qos?.name)
      .slice(0, MOST_PLACES)
      .map((qos) => ({ qos })),
    ...others.slice(0, MOST_PLACES).map(({ name }) => ({ partition: name })),
  ];
}
