import type { Differences } from '../difference';

/** The keys and values of a site's files, their defaults, and the checks that the daemons make. */
export const CONFIGURATION = {} as const satisfies Differences;
