import type { Ranked } from '../slurm/priority/priorities';
import type { Ticket } from '../slurm/sched/queue-order';

/** What a pending job's priority is worked out from. */
export interface Rank extends Ranked {
  /** When it became free of holds, dependencies and its begin time; null while it is not. */
  readonly freeSince: number | null;
}

/** Slurm stores a priority, so what `sprio` prints is from when it was last worked out. */
export interface RankedTicket extends Ticket {
  readonly rank: Rank;
  readonly rankedAt: number;
}
