import { setFlagsFromString } from 'node:v8';
import type { ProgramName } from './compiled-program';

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

/** Young objects stay within the processor's cache, and need no fresh pages. That slows a long run, such as the advisor's. */
const FOR_REPLAY = ['--semi-space-growth-factor=1'];

/** Most commands end within a second, and Node 20's optimiser then costs more than the work. Later ones have a cheap tier. */
export function tuneEngine(name: ProgramName): void {
  const flags = name === 'replay-main' ? [...FLAGS, ...FOR_REPLAY] : FLAGS;
  if (process.versions.node.startsWith('20.')) setFlagsFromString(flags.join(' '));
}
