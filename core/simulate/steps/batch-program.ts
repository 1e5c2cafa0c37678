import { batchTask, wholePart } from '../../slurm/task/batch-task';
import { batchNode } from '../../slurm/stepmgr/batch-node';
import { readIntent } from '../../slurm/client/intent';
import { buildStepRequest } from '../../slurm/client/step-request';
import type { Program } from '../../syntax/shell/actions';
import { durationOf } from '../durations';
import type { JobRecord, Origin } from '../records';
import type { World } from '../world';
import { followTasks } from './step-tasks';
import { announceStep } from './submit-step';

/** Starts a program that a batch script runs by itself. It has all that the job has on the batch node, and is charged nothing. */
export function startProgram(world: World, job: JobRecord, call: Program, origin: Origin): void {
  const { allocation } = job;
  const { settings } = world.cluster;
  const { environment, files, via } = call;
  const intent = readIntent({}, 'srun', settings);
  if (!allocation || !intent.ok) throw new RangeError(`Job ${job.key} runs a script with no nodes`);
  const plain = buildStepRequest(intent.value, {
    job: allocation,
    ownsJob: false,
    memoryGiven: false,
    environment,
    settings,
  });
  if (!plain.ok) throw new RangeError(plain.problem.error);

  const words = call.words.map(({ text }) => text);
  const duration = durationOf(origin, words, job.assumedSeconds);
  const order = { origin, job: job.key, options: {}, environment, program: { words, files }, duration };
  const { key, clock } = announceStep(world, order, null);
  const held = batchNode(allocation);
  const request = { ...plain.value, kind: 'interactive', minNodes: 1, maxNodes: 1, tasks: 1 } as const;
  world.updateStep(key, {
    id: 'batch',
    state: 'running',
    request,
    placement: { request, nodes: [wholePart(held)], cpus: 0, memory: 0, ports: 0 },
    launch: { tasks: [[batchTask(held, allocation, settings)]], decisions: [] },
    clock: { ...clock, started: world.now },
  });
  followTasks(world, key, via.at(-1) ?? 'the script');
}
