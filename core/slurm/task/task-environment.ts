import * as Bits from '../../base/bitmap';
import { formatHostlist } from '../../base/hostlist';
import { at, sumBy, unique } from '../../base/lists';
import type { Environment } from '../../model/request';
import type { StepPlacement } from '../../model/step';
import type { Task } from '../../model/task';
import type { ReleaseRules } from '../../releases/rules';
import type { Intent } from '../client/intent';
import {
  environmentOf,
  formatBinding,
  formatDistribution,
  formatRepeats,
  formatTresPerTask,
} from '../client/job-environment';

/** What srun sets for all of a step's tasks. Only some of its options come back, and an srun inside a task inherits those. */
export function stepEnvironment(
  id: number,
  { options, use }: Intent,
  { request, nodes }: StepPlacement,
  rules: ReleaseRules,
): Environment {
  const tasks = sumBy(nodes, ({ ranks }) => ranks.length);
  const tasksPerNode = formatRepeats(nodes.map(({ ranks }) => ranks.length));
  // With --preserve-env the tasks keep the job's own values of these. See settings/preserve-env.
  const counts = {
    SLURM_NTASKS: tasks,
    SLURM_NPROCS: tasks,
    SLURM_NNODES: nodes.length,
    SLURM_TASKS_PER_NODE: tasksPerNode,
    SLURM_THREADS_PER_CORE: use.threadsPerCore,
  };
  return environmentOf({
    ...(options['preserve-env'] ? {} : counts),
    SLURM_STEP_ID: id,
    SLURM_STEPID: id,
    SLURM_STEP_NUM_TASKS: tasks,
    SLURM_STEP_NUM_NODES: nodes.length,
    SLURM_STEP_NODELIST: formatHostlist(nodes.map(({ node }) => node.name)),
    SLURM_STEP_TASKS_PER_NODE: tasksPerNode,
    SLURM_CPUS_PER_TASK: request.cpusPerTask,
    SLURM_CPUS_PER_GPU: request.gres.cpusPerGpu,
    SLURM_GPUS: options.gpus?.text,
    SLURM_GPUS_PER_NODE: options['gpus-per-node']?.text,
    SLURM_NTASKS_PER_NODE: options['ntasks-per-node']?.value,
    SLURM_NTASKS_PER_SOCKET: options['ntasks-per-socket']?.value,
    SLURM_NTASKS_PER_CORE: options['ntasks-per-core']?.value,
    SLURM_NTASKS_PER_TRES: request.gres.tasksPerGpu,
    SLURM_DISTRIBUTION: formatDistribution(request.distribution) || null,
    SLURM_DIST_PLANESIZE: request.distribution.planeSize,
    SLURM_MEM_BIND: options['mem-bind']?.text,
    SLURM_TRES_PER_TASK:
      formatTresPerTask(request.cpusPerTask, request.gres.perTask, rules, options['tres-per-task']?.text) || null,
    SLURM_TRES_BIND: request.launch.gresBindings.map(formatBinding).join('+') || null,
  });
}

/** The binding as the node carried it out: a list that the user gave stays as it is, and any other becomes the tasks' masks. */
function cpuBindOf({ options, use }: Intent, tasks: readonly Task[]): string | null {
  const { explicit } = use.cpuBinding;
  if (explicit && ('ids' in explicit || 'masks' in explicit)) return options['cpu-bind']?.text ?? null;
  const masks = tasks.flatMap(({ cpus }) => (cpus === null ? [] : [Bits.toHex(cpus)]));
  if (masks.length === 0) return explicit?.form === 'none' ? 'quiet,none' : null;
  const together = unique(masks).length === 1;
  return `quiet,mask_cpu:${(together ? masks.slice(0, 1) : masks).join(',')}`;
}

/** What the node adds for all of the step's tasks there. */
export function nodeEnvironment(
  intent: Intent,
  { nodes }: StepPlacement,
  place: number,
  tasks: readonly Task[],
  cpus: number,
): Environment {
  const { node, ranks } = at(nodes, place);
  return environmentOf({
    SLURMD_NODENAME: node.name,
    SLURM_NODEID: place,
    SLURM_GTIDS: ranks.join(','),
    SLURM_CPUS_ON_NODE: cpus,
    SLURM_CPU_BIND: cpuBindOf(intent, tasks),
  });
}
