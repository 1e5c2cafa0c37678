import type { JobDecision } from '../../model/decision/job';
import type { HoldReason, Pending, PendingReason } from '../../model/pending-reason';
import type { AdmittedJob } from '../controller/admit-job';
import type { RunningJob } from '../controller/running-jobs';
import type { Placed } from '../controller/test-job';

export interface PendingJob {
  readonly key: string;
  readonly id: number;
  readonly admitted: AdmittedJob;
  readonly reason: PendingReason | null;
  /** Every component of its heterogeneous job, the leader first; or just itself. */
  readonly components: readonly string[];
  /** What keeps it from looking for nodes at all: a hold, a dependency, its begin time, its reservation's or its array's limit. */
  readonly hindrance: Pending | null;
  /** When it became free of the first three. */
  readonly eligibleSince: number;
  readonly deadline: number | null;
  /** How many more tasks of its array may run. */
  readonly tasksAllowed: number;
  /** Those of the last layout that was made for it. */
  readonly testedCpus: number | null;
}

export interface Start extends Pick<Placed, 'allocation' | 'decisions'> {
  readonly key: string;
  /** In minutes. */
  readonly timeLimit: number;
  readonly priority: number;
  readonly reservation: string | null;
}

/** The scheduler decides, and whoever keeps the jobs carries it out. */
export interface JobTable {
  pending(key: string): PendingJob;
  /** One job, or all the components of a heterogeneous one. It leaves the queue, and takes its share of the pool. */
  start(components: readonly Start[]): void;
  keepWaiting(key: string, pending: Pending): void;
  hold(key: string, reason: HoldReason, decisions: readonly JobDecision[]): void;
  /** Each victim goes at once or begins its grace time. False where the job has only just preempted, and must not yet again. */
  preempt(key: string, victims: readonly RunningJob[]): boolean;
  /** Nodes were found for the job, though it did not start on them. */
  noteTestedCpus(key: string, cpus: number): void;
}
