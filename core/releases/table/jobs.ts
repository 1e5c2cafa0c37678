import type { Differences } from '../difference';

/** Which jobs are taken, and the nodes, cores, memory and devices that they get. */
export const JOBS = {} as const satisfies Differences;
