import type { Ranked } from '../slurm/priority/priorities';
import type { Ticket } from '../slurm/sched/queue-order';

/** What a pending job's priority is worked out from. */
export interface Rank extends Ranked {
  /** `EligibleTime`: its `--begin`, or else since when no hold or dependency has been in its way. */
  readonly freeSince: number | null;
  /** It gains age, or has asked to and waits for a place under `MaxJobsAccrue`. */
  readonly isAccruing: boolean;
}

/** Slurm stores a priority, so what `sprio` prints is from when it was last worked out. */
export interface RankedTicket extends Ticket {
  readonly rank: Rank;
  readonly rankedAt: number;
}
