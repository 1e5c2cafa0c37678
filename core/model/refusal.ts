import type { Span } from './diagnostic';

/** Slurm says no, for good. */
export interface Refusal {
  /** The command itself, slurmctld, or the node that was to launch the tasks. */
  readonly by: 'client' | 'controller' | 'node';
  /** Slurm's own words, without the "srun: error: Unable to …:" that the command puts before them. */
  readonly error: string;
  /** The option at fault, where there is one. */
  readonly span?: Span;
  /** The variable at fault, where an option was inherited. */
  readonly variable?: string;
}
