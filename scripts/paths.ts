import { resolve } from 'node:path';

export const ROOT = resolve(import.meta.dirname, '..');

/** Where builds go, and where the journeys look for them. */
export const DIST = resolve(ROOT, process.env.STEPSCOPE_DIST ?? 'dist');
