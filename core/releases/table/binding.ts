import type { Differences } from '../difference';

/** Each task's CPU mask, devices and variables. */
export const BINDING = {
  bindsGresOfLoneTask: {
    since: '25.11',
    title: 'GPU binding of a task that is alone on its node',
    with: '`--gpu-bind` and `--gpus-per-task` bind a task that is alone on its node.',
    without: 'A task that is alone on its node sees all of the step’s GPUs there, whatever `--gpu-bind` says.',
    recording: '25.05/gpu-binding/3',
  },
} as const satisfies Differences;
