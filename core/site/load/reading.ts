import type { Files } from '../../plan/plan';
import type { Slurm } from '../../releases/rules';
import type { Findings } from './findings';

/** What a file's lines are read with. */
export interface Reading {
  readonly files: Files;
  readonly slurm: Slurm;
  /** The files are all that the daemons get. */
  readonly isFolder: boolean;
  readonly findings: Findings;
}
