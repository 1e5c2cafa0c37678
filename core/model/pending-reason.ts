import type { JobDecision } from './decision/job';
import type { LimitReason } from './decision/limit';

/** By its user, or by Slurm, which cannot lay it out or finds that it can never run. */
export type HoldReason = 'JobHeldUser' | 'JobHeldAdmin' | 'BadConstraints' | 'ReservationDeleted';

/** Why a job waits, as `squeue` names it. */
export type PendingReason =
  | 'Resources'
  | 'Priority'
  | 'ReqNodeNotAvail'
  | HoldReason
  | LimitReason
  | 'Reservation'
  | 'BeginTime'
  | 'Dependency'
  | 'DependencyNeverSatisfied'
  | 'JobArrayTaskLimit'
  | 'MaxMemPerLimit'
  | 'PartitionDown'
  | 'PartitionNodeLimit'
  | 'PartitionTimeLimit';

export interface Pending {
  /** Null until something has stood in its way: Slurm shows `None`. */
  readonly reason: PendingReason | null;
  /** Slurm's longer words, which it shows in place of the reason. */
  readonly reasonDetail: string | null;
  readonly decisions: readonly JobDecision[];
}

export const pendingFor = (reason: PendingReason | null, ...decisions: JobDecision[]): Pending => ({
  reason,
  reasonDetail: null,
  decisions,
});
