import type { Differences } from '../difference';

/** Placement under switches and blocks. */
export const TOPOLOGY = {} as const satisfies Differences;
