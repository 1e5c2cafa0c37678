import * as Bits from '../base/bitmap';
import { formatHostlist } from '../base/hostlist';
import { sumBy, unique } from '../base/lists';
import { counted } from '../base/units';
import type { Process } from '../model/process';
import type { StepRecord } from '../simulate/records';
import { launchesOf, processesOf, rankedTasks } from '../simulate/steps/processes';
import { renumbersDevices } from '../slurm/task/gres-environment';
import { plainAccount, type Account } from './account';
import { gpusIn } from './gpu-use';
import { amountOf, listed } from './phrases';

/** Enough ranks to tell what a step's wrappers do. */
const SAMPLE = 256;

/** "torchrun starts 8 workers on n[1-2]"; null where the step has no launcher's workers. */
function workersOf(step: StepRecord): string | null {
  if (rankedTasks(step, SAMPLE).every(({ followed }) => followed.launches.length === 0)) return null;
  const nodes = processesOf(step).map(({ node, processes }) => ({
    node,
    workers: processes.flatMap(({ process }) => process.worker ?? []),
  }));
  const busy = nodes.filter(({ workers }) => workers.length > 0);
  const launcher = busy[0]?.workers[0]?.launcher;
  if (launcher === undefined) return null;
  const noun = launchesOf(step).some(({ launch }) => launch.reach === 'job') ? 'rank' : 'worker';
  const count = sumBy(busy, ({ workers }) => workers.length);
  return `${launcher} starts ${counted(count, noun)} on ${formatHostlist(busy.map(({ node }) => node.name))}`;
}

function unknownWords(processes: readonly Process[]): string[] {
  const causes = (what: keyof Process['unknown']): string[] =>
    unique(processes.flatMap((one) => one.unknown[what] ?? []));
  const [cpus, gpus] = [causes('cpus'), causes('gpus')];
  return unique([...cpus, ...gpus]).map((cause) => {
    const what = listed([...(cpus.includes(cause) ? ['CPUs'] : []), ...(gpus.includes(cause) ? ['GPUs'] : [])]);
    return `The final ${what} are not known, as they rest on ${cause}. Those shown are from before that.`;
  });
}

/** Where jobs get whole nodes and no device cgroup, programs use GPUs that no step asks for. */
function openGpuWords({ followed }: StepRecord, processes: readonly Process[]): string[] {
  if (!followed || processes.some(({ gpus, changedBy }) => gpus.length + changedBy.length > 0)) return [];
  const { job, settings, placement } = followed.step;
  const [held] = job.nodes.filter(({ node }) => node === placement.nodes[0]?.node).map(gpusIn);
  if (!held || renumbersDevices(settings)) return [];
  return [
    `Slurm gives it no GPU and leaves CUDA_VISIBLE_DEVICES unset. Without ConstrainDevices, each task still sees all of its node’s GPUs.`,
  ];
}

/** What wrappers and launchers make of a step's tasks, and what is assumed or unknown in that. */
export function processCauses(step: StepRecord): string[] {
  const tasks = rankedTasks(step, SAMPLE);
  const processes = tasks.flatMap(({ followed }) => [
    followed.self,
    ...followed.children.map(({ process }) => process),
  ]);
  const wrappers = unique(processes.flatMap(({ changedBy }) => changedBy));
  const workers = workersOf(step);
  return [
    ...(workers === null ? [] : [`${workers}. That is the launcher’s doing, not Slurm’s.`]),
    ...unique(tasks.flatMap(({ followed }) => followed.launches.flatMap(({ launch }) => launch.notes))),
    ...(wrappers.length > 0
      ? [`The CPUs and GPUs shown are what the program finally gets, after ${listed(wrappers)}.`]
      : []),
    ...unknownWords(processes),
    ...openGpuWords(step, processes),
  ];
}

/** A program that a batch script runs with no srun. */
export function programAccount(step: StepRecord): Account {
  const [first] = rankedTasks(step);
  if (!first) return plainAccount('Batch step', 'It runs in the batch step.');
  const { node, task } = first;
  const gpus = task.gpus.length > 0 ? [amountOf('gpu', task.gpus.length)] : [];
  const held = listed([amountOf('cpus', Bits.count(task.effectiveCpus)), ...gpus]);
  const workers = workersOf(step);
  const how = workers === null ? 'With no srun, it runs once,' : 'The launcher starts';
  const summary = `${how} in the batch step on ${node.name}, which has ${held}.`;
  return plainAccount(workers ?? `Batch step on ${node.name}`, summary, { causes: processCauses(step) });
}
