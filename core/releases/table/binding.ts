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
  sharingTasksCountGresFromZero: {
    since: '24.05',
    title: 'GPU numbers under `allow-task-sharing`',
    with: 'With `--gres-flags=allow-task-sharing`, a task’s GPU variables count the step’s GPUs from 0.',
    without:
      'With `--gres-flags=allow-task-sharing`, a task’s GPU variables have the node’s own numbers. Under `ConstrainDevices` those can name another GPU, or none.',
    recording: '23.11/sharing-tasks-gpus',
  },
  checksGresMaskAgainstNodeNumbers: {
    until: '24.11',
    title: '`--gpu-bind=mask_gpu` under `ConstrainDevices`',
    with: 'Under `ConstrainDevices`, a task’s GPU variables count only those bits of `mask_gpu` that are also node-wide numbers of the step’s GPUs. A task can so be told of fewer GPUs than it has.',
    without: 'Under `ConstrainDevices`, a task’s GPU variables list one GPU for each bit of its `mask_gpu`.',
    recording: '24.05/gpu-mask-in-cgroup',
  },
  bindsCpusByRank: {
    until: '24.11',
    title: '`--cpu-bind=rank`',
    with: '`--cpu-bind=rank` binds a node’s first task to CPU 0, its second to CPU 1, and so on. The step fails unless it has the whole node.',
    without: '`--cpu-bind=rank` is ignored.',
    recording: '24.05/bind-by-rank',
  },
  bindsInteractiveStepToJobsCores: {
    until: '25.11',
    title: 'The CPUs of the interactive step',
    with: 'The interactive step, which is salloc’s shell under `use_interactive_step`, is bound to its job’s cores on the node.',
    without:
      'The interactive step, which is salloc’s shell under `use_interactive_step`, is not bound. Only `ConstrainCores` keeps it to its job’s cores.',
    recording: '25.05/interactive-step-mask',
  },
} as const satisfies Differences;
