import type { Differences } from '../difference';

/** The options of salloc, sbatch and srun, and the variables that pass between them. */
export const OPTIONS = {} as const satisfies Differences;
