import type { Differences } from '../difference';

/** The nodes, cores, memory and devices of a step, and the order of its ranks. */
export const STEPS = {
  stepsResumeInPickingOrder: {
    since: '26.05',
    title: 'The node that the next step starts on',
    with: 'A step starts looking for nodes after the one that the step before it came to last, going round the job.',
    without: 'A step starts looking for nodes after the highest node of the step before it.',
    recording: '25.11/basics/4',
  },
} as const satisfies Differences;
