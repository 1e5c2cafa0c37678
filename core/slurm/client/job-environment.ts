import { formatHostlist } from '../../base/hostlist';
import { at, sumBy } from '../../base/lists';
import type { Allocation } from '../../model/allocation';
import type { GresBinding } from '../../model/binding';
import type { Distribution, Environment, GresAmount, JobRequest } from '../../model/request';
import type { Settings } from '../../model/settings';
import type { ReleaseRules } from '../../releases/rules';
import { batchNode } from '../stepmgr/batch-node';
import { layTasks } from '../stepmgr/task-layout';
import type { Intent } from './intent';

type Variables = Record<string, string | number | null | undefined>;

/** Those of the variables that have a value. */
export const environmentOf = (variables: Variables): Environment =>
  Object.fromEntries(
    Object.entries(variables).flatMap(([name, value]) =>
      value === null || value === undefined ? [] : [[name, String(value)]],
    ),
  );

/** [4, 4, 2] gives "4(x2),2". */
export function formatRepeats(counts: readonly number[]): string {
  const runs: { count: number; times: number }[] = [];
  for (const count of counts) {
    const run = runs.at(-1);
    if (run?.count === count) run.times++;
    else runs.push({ count, times: 1 });
  }
  return runs.map(({ count, times }) => (times > 1 ? `${count}(x${times})` : count)).join(',');
}

export function formatDistribution({ nodes, sockets, cores, pack }: Distribution): string {
  return [[nodes, sockets, cores].filter(Boolean).join(':'), pack === null ? '' : pack ? 'pack' : 'nopack']
    .filter(Boolean)
    .join(',');
}

export function formatBinding(binding: GresBinding): string {
  const list =
    'count' in binding
      ? [binding.count]
      : 'ids' in binding
        ? binding.ids
        : 'masks' in binding
          ? binding.masks.map((mask) => `0x${mask.toString(16)}`)
          : [];
  return [`gres/${binding.name}`, binding.form, list.join(',')].filter(Boolean).join(':');
}

/** An amount keeps the sign before its count that it has in `written`, the text of `--tres-per-task`. */
export function formatTresPerTask(
  cpus: number | null,
  perTask: readonly GresAmount[],
  rules: ReleaseRules,
  written = '',
): string {
  function amount(kind: string, count: number, prefix = ''): string {
    const own = [':', '='].find((sign) => written.split(',').some((item) => item.endsWith(`${kind}${sign}${count}`)));
    return `${prefix}${kind}${own ?? (rules.tresPerTaskUsesEquals ? '=' : ':')}${count}`;
  }
  const gres = perTask.map(({ name, type, count }) => amount(type === null ? name : `${name}:${type}`, count, 'gres/'));
  const unread = rules.tresPerTaskUsesEquals ? [] : written.split(',').filter((item) => item.startsWith('cpu='));
  return [...(cpus === null ? unread : [amount('cpu', cpus)]), ...gres].join(',');
}

/** As many tasks as the job's CPUs hold. */
export const tasksHeld = ({ nodes }: Allocation, cpusPerTask: number | null): number =>
  sumBy(nodes, ({ usableCpus }) => Math.floor(usableCpus / (cpusPerTask ?? 1)));

/** A batch script is told the controller's count. salloc tells its own, and at least a task for each node. */
function taskCountOf(sent: JobRequest, { request, nodes }: Allocation, rules: ReleaseRules): number | null {
  const byNode = sent.tasksPerNode === null ? null : sent.tasksPerNode * nodes.length;
  if (sent.tool === 'sbatch') return request.tasksGiven ? request.tasks : byNode;
  if (sent.tasks === null || (byNode !== null && !rules.ntasksOverrulesTasksPerNode)) return byNode;
  return sent.tasksGiven || byNode !== null ? Math.max(sent.tasks, nodes.length) : sent.tasks;
}

const IN_BLOCKS: Distribution = { nodes: 'block', sockets: null, cores: null, planeSize: null, pack: null };

/** `SLURM_TASKS_PER_NODE`: the tasks asked for, or else as many as the job's CPUs hold. */
export function tasksOnNodes(sent: JobRequest, job: Allocation, settings: Settings): number[] {
  const { request, nodes } = job;
  const { rules } = settings;
  const bySalloc = sent.tool === 'salloc' && !rules.sallocTasksPerNodeFollowController;
  const cpusPerTask = (bySalloc ? sent : request).cpusPerTask ?? 1;
  const byNode = request.tasksPerNode === null ? null : request.tasksPerNode * nodes.length;
  const asked = bySalloc ? taskCountOf(sent, job, rules) : ((request.tasksGiven ? request.tasks : null) ?? byNode);
  const inBlocks =
    sent.tool === 'sbatch' && !rules.batchTasksPerNodeFollowDistribution && request.distribution.nodes !== 'arbitrary';
  const layout = {
    tasks: asked ?? tasksHeld(job, cpusPerTask),
    tasksPerNode: null,
    distribution: inBlocks ? IN_BLOCKS : request.distribution,
    requiredNodes: request.requiredNodes,
  };
  const room = nodes.map(({ node, usableCpus }) => ({ name: node.name, cpus: usableCpus, cpusPerTask }));
  return layTasks(layout, room, settings).map((ranks) => ranks.length);
}

/**
 * `-c` in `SLURM_CPUS_PER_TASK` and in `SLURM_TRES_PER_TASK`, once MaxMemPerCPU has had its say. Where they differ, as
 * they can in a batch script, srun refuses to run. See max-memory/inherited.
 */
function cpusPerTaskTold(
  sent: JobRequest,
  { request }: Allocation,
  rules: ReleaseRules,
): Record<'plain' | 'inTres', number | null> {
  if (sent.tool !== 'sbatch' || sent.tresCpusPerTask === null) {
    const cpus = (rules.commandsLearnRaisedCpusPerTask ? request : sent).tresCpusPerTask;
    return { plain: cpus, inTres: cpus };
  }
  const follows = request.memory?.per === 'cpu' ? rules.batchTresFollowsMemPerCpu : rules.batchTresFollowsMem;
  return { plain: request.cpusPerTask, inTres: follows ? request.cpusPerTask : sent.tresCpusPerTask };
}

/** The options that come back as variables, for srun to inherit. */
function optionVariables(
  { options, use, counts, gresBindings, tool }: Intent,
  sent: JobRequest,
  job: Allocation,
  rules: ReleaseRules,
): Variables {
  const memory = tool === 'sbatch' || sent.memory ? job.memory : null;
  const { distribution } = sent;
  const tasks = taskCountOf(sent, job, rules);
  const cpus = cpusPerTaskTold(sent, job, rules);
  return {
    SLURM_NTASKS: tasks,
    SLURM_NPROCS: tasks,
    SLURM_CPUS_PER_TASK: cpus.plain,
    SLURM_TRES_PER_TASK:
      formatTresPerTask(cpus.inTres, sent.gres.perTask, rules, options['tres-per-task']?.text) || null,
    SLURM_NTASKS_PER_NODE: tool === 'sbatch' ? counts.tasksPerNode : sent.tasksPerNode,
    SLURM_NTASKS_PER_SOCKET: options['ntasks-per-socket']?.value,
    SLURM_NTASKS_PER_CORE: use.tasksPerCore,
    SLURM_NTASKS_PER_GPU: sent.gres.tasksPerGpu,
    SLURM_THREADS_PER_CORE: use.threadsPerCore,
    SLURM_HINT: use.hint,
    SLURM_OVERCOMMIT: sent.overcommit ? 1 : null,
    SLURM_DISTRIBUTION: formatDistribution(distribution) || null,
    SLURM_DIST_PLANESIZE: distribution.planeSize,
    SLURM_ARBITRARY_NODELIST:
      distribution.nodes === 'arbitrary' && tool !== 'srun' ? formatHostlist(sent.requiredNodes) : null,
    SLURM_MEM_PER_CPU: memory?.per === 'cpu' ? memory.mebibytes : null,
    SLURM_MEM_PER_NODE: memory?.per === 'node' ? memory.mebibytes || null : null,
    SLURM_MEM_PER_GPU: sent.gres.memoryPerGpu,
    SLURM_MEM_BIND: options['mem-bind']?.text,
    SLURM_CPUS_PER_GPU: sent.gres.cpusPerGpu,
    SLURM_GPUS: options.gpus?.text,
    SLURM_GPUS_PER_NODE: options['gpus-per-node']?.text,
    SLURM_GPUS_PER_SOCKET: options['gpus-per-socket']?.text,
    SLURM_TRES_BIND: gresBindings.map(formatBinding).join('+') || null,
  };
}

const BATCH_STEP_ID = -5;

/** The variables that salloc sets in its shell, or that a batch script starts with. */
export function jobEnvironment(
  id: number,
  intent: Intent,
  sent: JobRequest,
  job: Allocation,
  settings: Settings,
): Environment {
  const { rules } = settings;
  const tellsSegment = sent.tool === 'sbatch' ? rules.batchScriptLearnsSegmentSize : rules.sallocLearnsSegmentSize;
  const isCutShort =
    sent.tool === 'sbatch' && sent.distribution.nodes === 'arbitrary' && !rules.batchVariablesSurviveArbitrary;
  const nodeList = formatHostlist(job.nodes.map(({ node }) => node.name));
  return environmentOf({
    SLURM_JOB_ID: id,
    SLURM_JOBID: id,
    SLURM_JOB_NAME: sent.name,
    SLURM_JOB_USER: sent.user,
    SLURM_CLUSTER_NAME: settings.clusterName,
    SLURM_JOB_PARTITION: job.partition.name,
    SLURM_JOB_NUM_NODES: job.nodes.length,
    SLURM_NNODES: job.nodes.length,
    SLURM_JOB_NODELIST: nodeList,
    SLURM_NODELIST: nodeList,
    SLURM_JOB_SEGMENT_SIZE: tellsSegment ? job.request.segment : null,
    SLURM_JOB_CPUS_PER_NODE: formatRepeats(job.nodes.map(({ usableCpus }) => usableCpus)),
    SLURM_TASKS_PER_NODE: formatRepeats(tasksOnNodes(sent, job, settings)),
    ...(sent.tool === 'sbatch' && {
      SLURM_CPUS_ON_NODE: at(job.nodes, 0).usableCpus,
      SLURMD_NODENAME: batchNode(job).node.name,
      SLURM_PROCID: 0,
      SLURM_LOCALID: 0,
      SLURM_NODEID: 0,
      ...(rules.batchScriptHasStepId && { SLURM_STEP_ID: BATCH_STEP_ID, SLURM_STEPID: BATCH_STEP_ID }),
    }),
    ...optionVariables(intent, sent, job, rules),
    ...(isCutShort && { SLURM_TASKS_PER_NODE: null, SLURM_MEM_PER_CPU: null, SLURM_MEM_PER_NODE: null }),
  });
}
