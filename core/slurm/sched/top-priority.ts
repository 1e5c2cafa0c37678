import type { Partition } from '../../model/cluster';
import type { PendingReason } from '../../model/pending-reason';
import type { PartitionTable } from '../controller/partition-table';
import type { JobQueue } from './job-queue';
import type { JobTable, PendingJob } from './job-table';

/** Jobs that wait for these reasons are in nobody's way. */
const SIDELINED = new Set<PendingReason | null>([
  'PartitionNodeLimit',
  'PartitionTimeLimit',
  'PartitionDown',
  'ReqNodeNotAvail',
]);

/** A new job starts by itself only if none waits for any of the same nodes, in the lowest of its tiers or above. */
export function jobAhead(
  partitions: readonly Partition[],
  queue: JobQueue,
  jobs: JobTable,
  table: PartitionTable,
): PendingJob | null {
  if (queue.isEmpty) return null;
  const tier = Math.min(...partitions.map(({ priorityTier }) => priorityTier));
  const overlaps = (other: Partition): boolean =>
    partitions.some((own) => table.nodesOf(own).overlaps(table.nodesOf(other)));
  const marks = new Map<Partition, number>();
  for (const turn of queue.turns(marks)) {
    for (const other of turn.partitions) if (other.priorityTier < tier || !overlaps(other)) marks.set(other, Infinity);
    if (turn.partitions.every((other) => marks.get(other) === Infinity)) continue;
    const job = jobs.pending(turn.ticket.key);
    if (!job.hindrance && !SIDELINED.has(job.reason)) return job;
  }
  return null;
}
