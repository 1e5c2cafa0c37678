import type { Differences } from '../difference';

/** Priority, backfill, preemption and reservations. */
export const QUEUE = {} as const satisfies Differences;
