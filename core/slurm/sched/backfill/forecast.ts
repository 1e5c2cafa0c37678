import type { NodeIndex } from '../../../base/indexes';
import type { Partition } from '../../../model/cluster';
import type { Reservation } from '../../controller/reservations/reservations';
import type { Quota } from './quotas';

/** When and where a pass of backfill expects a pending job to start. Times are in seconds. */
export interface PlannedStart {
  readonly start: number;
  readonly end: number;
  readonly partition: Partition;
  readonly nodes: readonly NodeIndex[];
  /** Whether later jobs are kept off those nodes then. They are not for a start beyond `bf_window`, among others. */
  readonly isReserved: boolean;
}

/** Nodes that have room for a job now, but not for as long as its time limit. */
export interface ClosedGap {
  readonly nodes: readonly NodeIndex[];
  readonly until: number;
  /** The longest time limit that fits. */
  readonly minutes: number;
  /** Null where it is only licences that a plan needs then. */
  readonly by: { readonly key: string; readonly plan: PlannedStart } | { readonly reservation: Reservation } | null;
}

/**
 * Why a pass gave a job no start: one of the `bf_max_job_*` limits, or else:
 * - `window`: it finds no room within `bf_window`.
 * - `now-only`: it is only started if it fits at once, and nothing is planned for it.
 * - `limit`: a limit of its QOS or association, or a lack of licences.
 * - `array`: enough of its array's tasks are planned, or an earlier one found no room.
 */
export type Unplanned = Quota | 'window' | 'now-only' | 'limit' | 'array';

/** What one pass of backfill made of the queue. The jobs that it started, and those that it did not reach, are not in it. */
export interface Forecast {
  readonly time: number;
  /** By job, in the order of the queue. A job in several partitions has a plan in each, the soonest first. */
  readonly planned: ReadonlyMap<string, readonly PlannedStart[]>;
  readonly unplanned: ReadonlyMap<string, Unplanned>;
  /** By job, the longest of its gaps. A recording has no use for them, and gets none. */
  readonly gaps: ReadonlyMap<string, ClosedGap>;
  /** The limit that ended the pass before the end of the queue. */
  readonly stoppedBy: 'bf_max_job_test' | 'bf_max_job_start' | 'bf_node_space_size' | null;
}
