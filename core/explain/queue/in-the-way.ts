import { at, maxBy, unique } from '../../base/lists';
import type { Partition } from '../../model/cluster';
import { hostsOf } from '../../simulate/queries/resource-text';
import type { JobRecord } from '../../simulate/records';
import type { World } from '../../simulate/world';
import { testJob } from '../../slurm/controller/test-job';
import { fullTimeLimit } from '../../slurm/controller/time-limit';
import type { ClosedGap, PlannedStart } from '../../slurm/sched/backfill/forecast';
import { jobObstacle } from '../job-words';
import { clock, jobsNamed, nodeNames } from '../phrases';
import type { QueueAt } from './queue-at';

/** Whose plan, or which reservation, keeps a job out of nodes that have room for it. */
export function gapWords(world: World, { nodes, until, minutes, by }: ClosedGap): string {
  const { cluster } = world;
  const room = `${nodeNames(cluster, nodes)} ${nodes.length > 1 ? 'have' : 'has'} room for it now`;
  const longest = `The longest time limit that fits is ${clock(minutes * 60)}.`;
  if (!by) return `${room}, but its licences are planned for another job from ${clock(until)}. ${longest}`;
  if ('reservation' in by)
    return `${room}, until reservation ${by.reservation.name} starts at ${clock(until)}. With a time limit of ${clock(minutes * 60)} it would end in time.`;
  const { start, nodes: planned } = by.plan;
  return `${room}, but it would delay job ${world.job(by.key).label}, which is planned on ${nodeNames(cluster, planned)} from ${clock(start)}. ${longest}`;
}

/** The time that a job with no `--time` is planned with. */
export function missingTimeWords({ submission }: JobRecord, partition: Partition): string[] {
  if (submission?.sent.timeLimit !== null) return [];
  const minutes = fullTimeLimit(submission.admitted, partition);
  return minutes === Infinity
    ? ['It gives no --time and the site sets none, so Slurm takes it to run for a year.']
    : [`It gives no --time, so it has the site’s limit of ${clock(minutes * 60)}.`];
}

/** The scheduler does not try a job that is behind another. This is what the nodes would say if it did. */
export function roomWords({ world, outlook }: QueueAt, { submission }: JobRecord, partition: Partition): string[] {
  if (!submission) return [];
  const job = world.partitions.jobIn(submission.admitted, partition);
  if (job.broken) return [];
  const { pool, reservations, cluster, now } = world;
  const reserved = reservations
    .at(now)
    .filter(({ name, start }) => start <= now && name !== submission.sent.reservation)
    .map(({ nodes }) => nodes);
  const verdict = testJob({ job, choices: job.constrained, pool, promised: [], reserved });
  if (verdict.outcome !== 'placed') return [jobObstacle(verdict.decisions, cluster)].filter(Boolean);
  const hosts = hostsOf(verdict.allocation.nodes);
  return outlook ? [] : [`There is room for it on ${hosts} now, but without backfill no job passes one that waits.`];
}

/** What is the last to leave the nodes that are planned for a job. A plan starts on a step of `bf_resolution`. */
export function predecessorWords(queue: QueueAt, own: JobRecord, { start, nodes }: PlannedStart): string[] {
  const { world } = queue;
  const { resolution } = world.cluster.settings.scheduling.backfill;
  const isJustBefore = ({ end }: { readonly end: number }): boolean => end <= start && end >= start - 2 * resolution;
  const reservation = world.reservations
    .at(world.now)
    .find((other) => isJustBefore(other) && nodes.some((node) => other.nodes.has(node)));
  if (reservation) return [`It follows reservation ${reservation.name}, which ends at ${clock(reservation.end)}.`];
  const before = nodes.flatMap((node) =>
    queue.staysOn(node).filter((stay) => stay.key !== own.key && isJustBefore(stay)),
  );
  if (before.length === 0) return [];
  const end = maxBy(before, (stay) => stay.end);
  const last = before.filter((stay) => stay.end === end);
  const jobs = unique(last.map(({ key }) => key)).map((key) => (queue.outlook?.world ?? world).job(key));
  const [who, are] = [jobsNamed(jobs), jobs.length > 1 ? 'are' : 'is'];
  if (at(last, 0).isPlanned) return [`It follows ${who}, which ${are} planned there until ${clock(end)}.`];
  return jobs.every(({ timeLimit, cutoff }) => timeLimit === Infinity && cutoff === null)
    ? [`It follows ${who}, which with no time limit ${are} taken to run for a year.`]
    : [`It follows ${who}, which may run until ${clock(end)}.`];
}
