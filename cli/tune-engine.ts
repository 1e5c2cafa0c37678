import { setFlagsFromString } from 'node:v8';

const FLAGS = [
  // A function must stay hot twice as long, and takes in only its smallest callees, so that it compiles quickly.
  '--interrupt-budget=300000',
  '--max-inlined-bytecode-size=60',
  '--max-inlined-bytecode-size-cumulative=100',
  // The quick compiler takes each function as soon as it is warm.
  '--no-baseline-batch-compilation',
  // Nobody waits on a pause, so the heap is marked only when it is full.
  '--no-incremental-marking',
];

/** Most commands end within a second, and Node 20's optimiser then costs more than the work. Later ones have a cheap tier. */
export function tuneEngine(): void {
  if (process.versions.node.startsWith('20.')) setFlagsFromString(FLAGS.join(' '));
}
