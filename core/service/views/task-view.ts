import * as Bits from '../../base/bitmap';
import { cached, sumBy } from '../../base/lists';
import { isLocal } from '../../explain/locality';
import type { NodeType } from '../../model/cluster';
import type { Process } from '../../model/process';
import type { Environment } from '../../model/request';
import type { Task } from '../../model/task';
import { visibleDevices } from '../../programs/visible-gpus';
import type { StepRecord } from '../../simulate/records';
import { placesOf, rankedTasks } from '../../simulate/steps/processes';
import { taskEndOn, type TaskEnd } from '../../simulate/steps/step-parts';

/** More than any table can show. */
const MOST_TASKS = 20_000;

export interface TaskBinding {
  /** The mask that it is bound to, in hex; null where it is left unbound. */
  readonly mask: string | null;
  readonly maskCpus: readonly number[];
  /** The kernel's ids of the CPUs that it can really run on. */
  readonly cpus: readonly number[];
  /** The same, as core × threads per core + thread. */
  readonly threads: readonly number[];
  /** Each GPU under its node-wide, job and task numbers. One that is not the job's is -1 there. */
  readonly gpus: readonly { readonly node: number; readonly job: number; readonly task: number }[];
  /** Whether it runs beside its GPUs; null where it has none, or there is no telling. */
  readonly local: boolean | null;
  readonly memoryDomains: readonly number[] | null;
  readonly environment: Environment;
  /** The one of its GPU variables that decides what it sees. */
  readonly visible: readonly [name: string, value: string] | null;
}

interface ProcessView extends TaskBinding, Pick<Process, 'program' | 'changedBy' | 'unknown'> {
  /** What started it, where that is not Slurm. */
  readonly launcher: string | null;
  /** What Slurm gave its task, where a wrapper or a launcher has had a say. */
  readonly fromSlurm: TaskBinding | null;
}

/** A process that does a step's work: one of Slurm's tasks after its wrappers, or a launcher's worker. */
export interface TaskView extends ProcessView {
  /** The launcher's, where one started it. */
  readonly rank: number;
  readonly taskRank: number;
  readonly node: number;
  /** Set where it has ended ahead of the rest of its step. */
  readonly ended: TaskEnd | null;
}

const bindingOf = (type: NodeType, task: Task, fromSlurm: Task): TaskBinding => ({
  mask: task.cpus === null ? null : Bits.toHex(task.cpus),
  maskCpus: Bits.members(task.cpus ?? Bits.EMPTY),
  cpus: Bits.members(task.effectiveCpus),
  threads: type.hardware.osCpus.flatMap((cpu, thread) => (Bits.has(task.effectiveCpus, cpu) ? [thread] : [])),
  gpus: task.gpus,
  local: isLocal(type, task),
  memoryDomains: task.memoryDomains,
  environment: task.environment,
  visible: visibleDevices(task.environment, fromSlurm.environment),
});

function processView(type: NodeType, process: Process, task: Task, taskType: NodeType): ProcessView {
  const { program, changedBy, unknown, worker } = process;
  const binding = bindingOf(type, process, task);
  return {
    ...binding,
    local: (unknown.cpus ?? unknown.gpus) === undefined ? binding.local : null,
    program,
    changedBy,
    unknown,
    launcher: worker?.launcher ?? null,
    fromSlurm: changedBy.length > 0 || worker ? bindingOf(taskType, task, task) : null,
  };
}

/** A step's first processes by rank, and how many it has in all. */
export function tasksOf(step: StepRecord): { tasks: TaskView[]; taskCount: number } {
  const views = new Map<Process, ProcessView>();
  const parts = new Map(step.placement?.nodes.map((part) => [part.node, part]));
  const followed = rankedTasks(step, MOST_TASKS);
  const all = followed.flatMap((one) => placesOf(step, one).map((place) => ({ ...place, one })));
  const tasks = all.slice(0, MOST_TASKS).map(({ node, process, one }): TaskView => {
    const part = parts.get(node);
    return {
      rank: process.worker?.rank ?? one.rank,
      taskRank: one.rank,
      node: node.index,
      ended: step.state === 'running' && part ? taskEndOn(step, part) : null,
      ...cached(views, process, () => processView(node.type, process, one.task, one.node.type)),
    };
  });
  const unlisted = step.followed ? sumBy([...parts.values()], ({ ranks }) => ranks.length) - followed.length : 0;
  return { tasks: tasks.sort((a, b) => a.taskRank - b.taskRank || a.rank - b.rank), taskCount: all.length + unlisted };
}
