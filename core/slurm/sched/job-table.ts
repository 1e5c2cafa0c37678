import type { JobDecision } from '../../model/decision/job';
import type { HoldReason, Pending, PendingReason } from '../../model/pending-reason';
import type { AdmittedJob } from '../controller/admit-job';
import type { Placed } from '../controller/test-job';

export interface PendingJob {
  readonly key: string;
  readonly id: number;
  readonly admitted: AdmittedJob;
  readonly reason: PendingReason | null;
  /** Every component of its heterogeneous job, the leader first; or just itself. */
  readonly components: readonly string[];
  /** What keeps it from looking for nodes at all: a hold, a dependency, its begin time or its array's limit. */
  readonly hindrance: Pending | null;
}

export interface Start extends Placed {
  readonly key: string;
}

/** The scheduler decides, and whoever keeps the jobs carries it out. */
export interface JobTable {
  pending(key: string): PendingJob;
  /** One job, or all the components of a heterogeneous one. It leaves the queue, and takes its share of the pool. */
  start(components: readonly Start[]): void;
  keepWaiting(key: string, pending: Pending): void;
  hold(key: string, reason: HoldReason, decisions: readonly JobDecision[]): void;
}
