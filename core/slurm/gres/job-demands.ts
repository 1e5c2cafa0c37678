import { fail, succeed, type Result } from '../../base/result';
import { isSharedGres } from '../../model/gres';
import type { JobRequest } from '../../model/request';
import { ERRORS } from '../errors';
import { amountsOf, ANY_GPU, demandFor, foldUntyped, gatherDemands, gpuTotal, type GresDemand } from './demand';

export interface JobDemands {
  /** With the counts that its GRES options imply. */
  readonly request: JobRequest;
  readonly demands: readonly GresDemand[];
}

/** Slurm's error, and which rule was broken. */
export interface GresProblem {
  readonly error: string;
  readonly cause: string;
}

type Draft = { -readonly [Field in keyof JobRequest]: JobRequest[Field] };
type Side = 'client' | 'controller';

/** Where two amounts are both given, their ratio fixes another count of the job. */
const RATIOS = [
  {
    whole: 'perNode',
    part: 'perSocket',
    fixes: 'socketsPerNode',
    says: 'GRES per node and per socket must agree with --sockets-per-node',
  },
  {
    whole: 'perNode',
    part: 'perTask',
    fixes: 'tasksPerNode',
    says: 'GRES per node and per task must agree with --ntasks-per-node',
  },
  {
    whole: 'perSocket',
    part: 'perTask',
    fixes: 'tasksPerSocket',
    says: 'GRES per socket and per task must agree with --ntasks-per-socket',
  },
] as const;

function settleTasks(demand: GresDemand, job: Draft, side: Side): string | null {
  const { overall, perTask, tasksEach } = demand;
  if (tasksEach && job.tasks !== null && job.tasks % tasksEach !== 0)
    return '-n must be a multiple of --ntasks-per-gpu';
  if (!perTask) return null;
  if (overall % perTask !== 0) return '--gpus must be a multiple of --gpus-per-task';
  if (job.tasks === null && !overall) return 'GRES per task needs -n or --gpus';
  job.tasks ??= overall / perTask;
  if (overall && overall !== job.tasks * perTask && side === 'client')
    return '--gpus and --gpus-per-task must agree with -n';
  demand.overall = job.tasks * perTask;
  if (overall && overall !== demand.overall) demand.total = demand.overall;
  return null;
}

/** Fills in the counts that one demand implies; gives the rule that it breaks, if any. */
function settleDemand(demand: GresDemand, job: Draft, side: Side): string | null {
  const { overall, perNode, perSocket, perTask, cpusEach } = demand;
  if (
    (overall && Math.max(perNode, perSocket, perTask) > overall) ||
    (perNode && Math.max(perSocket, perTask) > perNode)
  ) {
    return 'GRES in all cannot be fewer than per node, nor per node fewer than per socket or task';
  }
  if (perSocket && job.socketsPerNode === null) return '--gpus-per-socket needs --sockets-per-node';
  if (side === 'client' && cpusEach && job.cpusPerTask !== null) return '--cpus-per-gpu excludes --cpus-per-task';
  if (overall && perNode) {
    const nodes = overall / perNode;
    if (!Number.isInteger(nodes) || nodes < (job.minNodes ?? 0) || nodes > (job.maxNodes ?? Infinity))
      return 'GRES in all and per node must agree with -N';
    job.minNodes = job.maxNodes = nodes;
  }
  const taskProblem = settleTasks(demand, job, side);
  if (taskProblem) return taskProblem;
  for (const { whole, part, fixes, says } of RATIOS) {
    if (!demand[whole] || !demand[part]) continue;
    const ratio = demand[whole] / demand[part];
    if (!Number.isInteger(ratio) || (job[fixes] ?? ratio) !== ratio) return says;
    job[fixes] = ratio;
  }
  if (cpusEach && perTask) {
    job.cpusPerTask ??= cpusEach * perTask;
    if (job.cpusPerTask !== cpusEach * perTask) return '--cpus-per-gpu and --gpus-per-task must agree with -c';
  }
  if (demand.overall && demand.overall < (job.minNodes ?? 0)) return 'there are fewer GPUs than nodes';
  if (demand.overall && job.maxNodes !== null) job.maxNodes = Math.min(job.maxNodes, demand.overall);
  return null;
}

function impliedTasks({
  gres,
  minNodes,
  maxNodes,
  tasksPerNode,
  cpusPerTask,
  cpusPerTaskGiven,
}: JobRequest): number | null {
  const perTask = gres.perTask.length > 0 || cpusPerTaskGiven;
  if ((!perTask && gres.tasksPerGpu === null) || minNodes === null || minNodes !== maxNodes) return null;
  const each = gres.tasksPerGpu ?? tasksPerNode ?? (cpusPerTask === null ? 1 : null);
  return each === null ? null : minNodes * each;
}

function socketsAsked({ minNodes, socketsPerNode, tasks, tasksPerSocket }: JobRequest): number {
  if (minNodes !== null && socketsPerNode !== null) return minNodes * socketsPerNode;
  return tasks !== null && tasksPerSocket !== null ? Math.ceil(tasks / tasksPerSocket) : (socketsPerNode ?? 1);
}

/** The command works this out before it asks, and the controller does so again. */
export function jobDemands(
  request: JobRequest,
  gresTypes: readonly string[],
  side: Side,
): Result<JobDemands, GresProblem> {
  const invalid = (cause: string): Result<never, GresProblem> => fail({ error: ERRORS.invalidGres, cause });
  const job: Draft = { ...request, tasks: request.tasks ?? impliedTasks(request) };
  const { tasksPerGpu, cpusPerGpu, memoryPerGpu } = job.gres;
  const gathered = gatherDemands(
    job.gres,
    { perNode: job.minNodes ?? 1, perSocket: socketsAsked(job), perTask: job.tasks ?? 1 },
    gresTypes,
  );
  if (!gathered.ok) return invalid('GresTypes does not list this GRES');
  const demands = gathered.value;
  const asksForGpus = amountsOf(job.gres).some(({ name }) => name === 'gpu');

  if (tasksPerGpu !== null) {
    if (asksForGpus ? gpuTotal(demands) === 0 : !job.tasks || !gresTypes.includes('gpu'))
      return invalid('--ntasks-per-gpu needs a count of GPUs or tasks');
    const gpus = Math.floor((job.tasks ?? 0) / tasksPerGpu);
    if (asksForGpus) job.tasks = gpuTotal(demands) * tasksPerGpu;
    else if (gpus > 0) Object.assign(demandFor(demands, ANY_GPU), { overall: gpus, total: gpus });
    for (const demand of demands) demand.tasksEach = tasksPerGpu;
  } else if (!asksForGpus && (cpusPerGpu || memoryPerGpu !== null)) return invalid('CPUs or memory per GPU need GPUs');
  if (demands.length === 0) return succeed({ request: job, demands });

  for (const demand of demands) {
    const cause = settleDemand(demand, job, side);
    if (cause) return invalid(cause);
  }
  if (demands.some(({ name }) => name === 'gpu') && demands.some(({ name }) => isSharedGres(name)))
    return invalid('a job takes whole GPUs or shares of them, not both');
  if (tasksPerGpu !== null && !job.overcommit) job.minCpus = Math.max(job.minCpus, job.tasks ?? 0);
  job.minCpus = Math.max(job.minCpus, (cpusPerGpu ?? 0) * gpuTotal(demands), (job.cpusPerTask ?? 0) * (job.tasks ?? 0));
  const folded = foldUntyped(demands);
  return folded.ok
    ? succeed({ request: job, demands: folded.value })
    : fail({ error: folded.problem, cause: 'give a type for every GPU or for none' });
}
