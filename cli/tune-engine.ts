import { setFlagsFromString } from 'node:v8';

/**
 * Most commands end within a second. Node 20 starts its costly optimiser so early that compiling takes longer than
 * the work, so a function must here stay hot fifteen times as long. Later engines have a cheap tier, and no such flag.
 */
export function tuneEngine(): void {
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=2000000');
}
