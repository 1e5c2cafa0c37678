import type { Partition } from '../../model/cluster';
import type { PendingReason } from '../../model/pending-reason';
import { isKnownAsLimit } from '../accounting/limit-reasons';
import type { AdmittedJob } from '../controller/admit-job';
import type { Controller } from '../controller/controller';
import { isUnbound } from '../controller/reservations/opening';
import type { ReadonlyQueue } from './job-queue';
import type { JobTable, PendingJob } from './job-table';
import type { Turn } from './queue-order';

/** Jobs that wait for these reasons are in nobody's way. */
const SIDELINED = new Set<PendingReason | null>([
  'PartitionNodeLimit',
  'PartitionTimeLimit',
  'PartitionDown',
  'ReqNodeNotAvail',
]);

/**
 * A new job starts by itself only if none waits for any of the same nodes: in a tier above the lowest of its own, or in
 * that tier with no lower priority. Jobs in a reservation vie only with each other, unless they may leave it. The older
 * test looks at priorities alone.
 */
export function jobAhead(
  controller: Controller,
  queue: ReadonlyQueue,
  jobs: JobTable,
  { partitions, request }: AdmittedJob,
  priority: number,
): PendingJob | null {
  if (queue.size === 0) return null;
  const { partitions: table, reservations, cluster, now } = controller;
  const tier = Math.min(...partitions.map(({ priorityTier }) => priorityTier));
  const { newJobYieldsToItsEquals } = cluster.settings.rules;
  const overlaps = (other: Partition): boolean =>
    !newJobYieldsToItsEquals || partitions.some((own) => table.nodesOf(own).overlaps(table.nodesOf(other)));
  function comesFirst(turn: Turn): boolean {
    if (!newJobYieldsToItsEquals) return turn.reservation === request.reservation && turn.priority > priority;
    const own = turn.reservation === null ? undefined : reservations.named(turn.reservation, now);
    if (turn.reservation !== request.reservation)
      return request.reservation === null && own !== undefined && isUnbound(own) && !turn.isMagnetic;
    const { priorityTier } = turn.partition;
    return priorityTier > tier || (priorityTier === tier && turn.priority >= priority);
  }
  const youngest = now - cluster.settings.scheduling.backfill.minAgeReserve;
  const walk = queue.walk(controller, (key) => !jobs.pending(key).hindrance);
  for (let turn = walk.next(); turn; turn = walk.next()) {
    if (!overlaps(turn.partition) || !comesFirst(turn)) {
      walk.skipLine();
      continue;
    }
    const job = jobs.pending(turn.ticket.key);
    const isAside = SIDELINED.has(job.reason) || isKnownAsLimit(job.reason, cluster) || job.eligibleSince > youngest;
    if (!job.hindrance && !isAside) return job;
    walk.skipArray();
  }
  return null;
}
