import { fail, succeed, type Result } from '../../base/result';
import { isSharedGres } from '../../model/gres';
import type { GresRequest, JobRequest } from '../../model/request';
import { requestWith } from '../../model/request-with';
import type { Settings } from '../../model/settings';
import { ERRORS } from '../errors';
import { amountsOf, foldUntyped, gatherDemands, gpuTotal, withGpusForTasks, type GresDemand } from './demand';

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

type Scope = 'overall' | 'perNode' | 'perSocket' | 'perTask';
type Count = 'nodes' | 'tasks' | 'socketsPerNode' | 'tasksPerNode' | 'tasksPerSocket' | 'cpusPerTask';

/** Zero where either amount is not asked for. */
const quotient = (whole: Scope, part: Scope) => (demand: GresDemand) =>
  demand[part] ? demand[whole] / demand[part] : 0;

/** Two amounts of one GRES fix a count of the job: 8 GPUs at 4 a node are 2 nodes, and 4 a node at 2 a task are 2 tasks there. */
const FIXED_BY: Readonly<Record<Count, (demand: GresDemand) => number>> = {
  nodes: quotient('overall', 'perNode'),
  tasks: quotient('overall', 'perTask'),
  socketsPerNode: quotient('perNode', 'perSocket'),
  tasksPerNode: quotient('perNode', 'perTask'),
  tasksPerSocket: quotient('perSocket', 'perTask'),
  cpusPerTask: ({ cpusEach, perTask }) => cpusEach * perTask,
};

const mentionsGres = (gres: GresRequest): boolean =>
  amountsOf(gres).length > 0 || (gres.cpusPerGpu ?? gres.memoryPerGpu ?? gres.tasksPerGpu) !== null;

const asksForGpus = (gres: GresRequest): boolean => amountsOf(gres).some(({ name }) => name === 'gpu');

/**
 * A job of a fixed number of nodes that asks for anything by the task, or for `--ntasks-per-gpu`, is given a task count.
 * Only `-c` with no count for a node leaves it open.
 */
function tasksByNodes({ gres, minNodes, maxNodes, tasksPerNode, cpusPerTask }: JobRequest): number | null {
  const each = gres.tasksPerGpu ?? tasksPerNode ?? (cpusPerTask === null ? 1 : null);
  const needed = gres.perTask.length > 0 || cpusPerTask !== null || gres.tasksPerGpu !== null;
  return needed && each !== null && minNodes !== null && minNodes === maxNodes ? minNodes * each : null;
}

/** The job's sockets are counted by its nodes, or where it leaves those open, by its tasks. */
function leastSockets({ minNodes, socketsPerNode, tasksPerSocket }: JobRequest, tasks: number | null): number {
  const byTasks = minNodes === null && tasks !== null && tasksPerSocket !== null;
  return byTasks ? Math.ceil(tasks / tasksPerSocket) : (minNodes ?? 1) * (socketsPerNode ?? 1);
}

function demandsOf(sent: JobRequest, tasks: number | null, gresTypes: readonly string[]): GresDemand[] | null {
  const times = { perNode: sent.minNodes ?? 1, perSocket: leastSockets(sent, tasks), perTask: tasks ?? 1 };
  const gathered = gatherDemands(sent.gres, times, gresTypes);
  if (!gathered.ok) return null;
  const { tasksPerGpu } = sent.gres;
  if (tasksPerGpu === null || asksForGpus(sent.gres)) return gathered.value;
  return gresTypes.includes('gpu') ? withGpusForTasks(gathered.value, tasks ?? 0, tasksPerGpu) : null;
}

/** What is left open takes the count that the GRES fixes. `--ntasks-per-gpu` beside a count of GPUs overrules even `-n`. */
function withImpliedCounts(sent: JobRequest, tasks: number | null, demands: readonly GresDemand[]): JobRequest {
  const fixed = (count: Count): number | null => demands.map(FIXED_BY[count]).find((value) => value > 0) ?? null;
  const { tasksPerGpu } = sent.gres;
  const byGpus = tasksPerGpu !== null && asksForGpus(sent.gres) ? gpuTotal(demands) * tasksPerGpu : null;
  return requestWith(sent, {
    minNodes: fixed('nodes') ?? sent.minNodes,
    maxNodes: fixed('nodes') ?? sent.maxNodes,
    tasks: byGpus ?? tasks ?? fixed('tasks'),
    tasksPerNode: sent.tasksPerNode ?? fixed('tasksPerNode'),
    tasksPerSocket: sent.tasksPerSocket ?? fixed('tasksPerSocket'),
    cpusPerTask: sent.cpusPerTask ?? fixed('cpusPerTask'),
  });
}

const inAll = ({ overall, perTask }: GresDemand, { tasks }: JobRequest): number => overall || perTask * (tasks ?? 0);

interface Settled extends JobDemands {
  readonly sent: JobRequest;
}

type Rule = readonly [says: string, holds: (job: Settled) => boolean];

const ofEach =
  (holds: (demand: GresDemand, request: JobRequest) => boolean): Rule[1] =>
  ({ demands, request }) =>
    demands.every((demand) => holds(demand, request));

const agreesOn = (count: Count): Rule[1] =>
  ofEach((demand, request) => {
    const fixed = FIXED_BY[count](demand);
    return fixed === 0 || (Number.isInteger(fixed) && fixed === request[count === 'nodes' ? 'minNodes' : count]);
  });

/** Slurm has one error for all of these, so their order only chooses which is told. */
const RULES: readonly Rule[] = [
  [
    '--ntasks-per-gpu needs a count of GPUs or tasks',
    ({ request }) => request.gres.tasksPerGpu === null || Boolean(request.tasks),
  ],
  [
    'CPUs or memory per GPU need GPUs',
    ({ request: { gres } }) =>
      (!gres.cpusPerGpu && gres.memoryPerGpu === null) || asksForGpus(gres) || gres.tasksPerGpu !== null,
  ],
  [
    'GRES in all cannot be fewer than per node, nor per node fewer than per socket or task',
    ofEach(
      ({ overall, perNode, perSocket, perTask }) =>
        (overall || Infinity) >= perNode && (perNode || overall || Infinity) >= Math.max(perSocket, perTask),
    ),
  ],
  [
    '--gpus-per-socket needs --sockets-per-node',
    ofEach(({ perSocket }, { socketsPerNode }) => !perSocket || socketsPerNode !== null),
  ],
  [
    'GRES in all and per node must agree with -N',
    (job) =>
      agreesOn('nodes')(job) &&
      (job.request.minNodes ?? 0) >= (job.sent.minNodes ?? 0) &&
      (job.request.maxNodes ?? 0) <= (job.sent.maxNodes ?? Infinity),
  ],
  [
    '-n must be a multiple of --ntasks-per-gpu',
    ofEach((_, { tasks, gres }) => (tasks ?? 0) % (gres.tasksPerGpu ?? 1) === 0),
  ],
  ['--gpus must be a multiple of --gpus-per-task', ofEach((demand) => Number.isInteger(FIXED_BY.tasks(demand)))],
  ['GRES per task needs -n or --gpus', ofEach(({ perTask }, { tasks }) => !perTask || tasks !== null)],
  ['--gpus and --gpus-per-task must agree with -n', agreesOn('tasks')],
  ['GRES per node and per socket must agree with --sockets-per-node', agreesOn('socketsPerNode')],
  ['GRES per node and per task must agree with --ntasks-per-node', agreesOn('tasksPerNode')],
  ['GRES per socket and per task must agree with --ntasks-per-socket', agreesOn('tasksPerSocket')],
  ['--cpus-per-gpu and --gpus-per-task must agree with -c', agreesOn('cpusPerTask')],
  [
    'there are fewer GPUs than nodes',
    ofEach((demand, request) => (inAll(demand, request) || Infinity) >= (request.minNodes ?? 0)),
  ],
  [
    'a job takes whole GPUs or shares of them, not both',
    ({ demands }) => !demands.some(({ name }) => name === 'gpu') || !demands.some(({ name }) => isSharedGres(name)),
  ],
];

/** A range of nodes ends where each node would have the last of a GRES, and the CPUs cover all GPUs and all tasks. */
function sizedFor(request: JobRequest, demands: readonly GresDemand[], { rules }: Settings): JobRequest {
  if (demands.length === 0) return request;
  const { maxNodes, minCpus, gres, cpusPerTask, tasks } = request;
  const forGpus = rules.cpusPerGpuRaisesCpus ? (gres.cpusPerGpu ?? 0) * gpuTotal(demands) : 0;
  const forTasks = rules.gresJobHasCpusOfAllTasks ? (cpusPerTask ?? 0) * (tasks ?? 0) : 0;
  return requestWith(request, {
    maxNodes: maxNodes && Math.min(maxNodes, ...demands.map(({ overall }) => overall || Infinity)),
    minCpus: Math.max(minCpus, forGpus, forTasks),
  });
}

/** The command works this out before it asks, and the controller does so again after its own defaults. */
export function jobDemands(sent: JobRequest, settings: Settings): Result<JobDemands, GresProblem> {
  const tasks = sent.tasks ?? tasksByNodes(sent);
  if (!mentionsGres(sent.gres))
    return succeed({ request: tasks === sent.tasks ? sent : requestWith(sent, { tasks }), demands: [] });
  const demands = demandsOf(sent, tasks, settings.gresTypes);
  if (!demands) return fail({ error: ERRORS.invalidGres, cause: 'GresTypes does not list this GRES' });
  const request = withImpliedCounts(sent, tasks, demands);
  const broken = RULES.find(([, holds]) => !holds({ sent, request, demands }));
  if (broken) return fail({ error: ERRORS.invalidGres, cause: broken[0] });

  const tasksEach = sent.gres.tasksPerGpu ?? 0;
  const folded = foldUntyped(demands.map((one) => ({ ...one, overall: inAll(one, request), tasksEach })));
  if (!folded.ok) return fail({ error: folded.problem, cause: 'give a type for every GPU or for none' });
  return succeed({ request: sizedFor(request, folded.value, settings), demands: folded.value });
}
