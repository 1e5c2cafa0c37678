import { at, sum, sumBy } from '../../../../base/lists';
import { cpusPerCore, type NodeType } from '../../../../model/cluster';
import { threadsAsked, type Shape } from '../../shape';
import { coresForCpus, coreUseOf, cpusPlaced, fullCores, type CoreUse } from '../core-use';
import { fillInOrder } from '../dealing';
import type { OpenCores } from './open-cores';

export interface CpuOffer {
  /** How many of each socket's lowest free cores. */
  readonly counts: readonly number[];
  readonly cpus: number;
}

/** The options on sockets, cores and threads, against the node and the sockets that the job's GRES need. */
function layoutFits(shape: Shape, type: NodeType, open: OpenCores, gresSockets: readonly number[]): boolean {
  const { socketsPerNode, tasksPerSocket } = shape.request;
  const threads = threadsAsked(shape, type) ?? 1;
  const contentWithOneCpu = Math.max(shape.tasksPerCore, tasksPerSocket ?? 1, threads, shape.cpusPerTask) === 1;
  return (
    gresSockets.every((socket) => at(open.counts, socket) > 0) &&
    open.counts.filter((count) => count > 0).length >= (socketsPerNode ?? 1) &&
    open.allowance >= (contentWithOneCpu ? 1 : 2) &&
    (tasksPerSocket ?? 1) <= type.coresPerSocket * cpusPerCore(type) &&
    threads <= cpusPerCore(type)
  );
}

/**
 * The tasks that some cores hold, and their CPUs. A job with GRES keeps every CPU until its devices are known. For it,
 * and for tasks with cores of their own, Slurm counts a task on every CPU.
 */
function tasksAndCpus(shape: Shape, use: CoreUse, counts: readonly number[]): { tasks: number; cpus: number } {
  const { request, cpusPerTask, tasksPerNode, joinsOthers } = shape;
  const cores = sum(counts);
  const allowed = Math.min(
    sumBy(counts, (count) => Math.min(count * use.threads, request.tasksPerSocket ?? Infinity)),
    (joinsOthers && tasksPerNode) || Infinity,
  );
  if (shape.demands.length > 0) return { tasks: allowed, cpus: cores * use.threads };
  if (use.cores > 1) return { tasks: allowed, cpus: Math.floor(cores / use.cores) * cpusPerTask };
  const tasks = Math.min(allowed, Math.floor((cores * use.threads) / cpusPerTask));
  return { tasks, cpus: tasks * cpusPerTask };
}

/** The CPUs that the job would take of some cores; zero where they do not hold its least. */
function cpusWanted(shape: Shape, use: CoreUse, counts: readonly number[]): number {
  const { minCpusPerNode, cpusRaised, tasksPerNode, request } = shape;
  const { tasks, cpus } = tasksAndCpus(shape, use, counts);
  const enoughTasks = tasks >= (request.overcommit ? 1 : Math.max(1, tasksPerNode));
  // CPUs that MaxMemPerCPU added need not belong to any task.
  const enoughCpus = (cpusRaised ? sum(counts) * use.threads : cpus) >= minCpusPerNode;
  return enoughTasks && enoughCpus ? Math.max(cpus, minCpusPerNode) : 0;
}

/**
 * The sockets that the job's GRES need come first, lowest first and until the CPUs are met. Each gives all its cores,
 * or one more than an even share where they have more between them than is wanted.
 */
function coresBesideGres(
  use: CoreUse,
  { open, rooms }: { open: readonly number[]; rooms: readonly number[] },
  gresSockets: readonly number[],
  wanted: number,
): number[] {
  const plenty = sumBy(gresSockets, (socket) => at(open, socket)) * use.threads > wanted;
  const most = plenty ? Math.floor(wanted / gresSockets.length / use.threads) + 1 : Infinity;
  const shares = rooms.map((room, socket) => (gresSockets.includes(socket) ? Math.min(room, most) : 0));
  return fillInOrder(shares, coresForCpus(use, wanted)).map((needed, socket) => needed && at(shares, socket));
}

/** `--thread-spec` comes out of the job's count only if the node has not so many CPUs to spare. */
function lessSpecializedThreads({ request: { specialized } }: Shape, type: NodeType, cpus: number): number {
  const kept = specialized?.unit === 'thread' && cpusPerCore(type) === type.threadsPerCore ? specialized.count : 0;
  return cpus + kept > type.cpus ? Math.max(0, cpus - kept) : cpus;
}

/** The cores and CPUs that a node can give a job, going by its counts of tasks, sockets, cores and threads. */
export function offerCpus(shape: Shape, type: NodeType, given: OpenCores, gresSockets: readonly number[]): CpuOffer {
  const { coresPerSocket, tasksPerSocket } = shape.request;
  const open = given.counts.map((count) => (count >= (coresPerSocket ?? 1) ? count : 0));
  const byTasks = coreUseOf(shape, type);
  const fits = layoutFits(shape, type, { counts: open, allowance: given.allowance }, gresSockets);
  const wanted = fits ? cpusWanted(shape, byTasks, open) : 0;

  // With CPUs for each GPU, the offer counts on every thread of a core.
  const use = shape.settings.select.oneTaskPerCore && shape.gresCpusPerNode > 0 ? fullCores(byTasks.threads) : byTasks;
  const perSocket = Math.ceil(((tasksPerSocket ?? Infinity) * shape.cpusPerTask) / use.threads);
  const rooms = open.map((count) => Math.min(count, perSocket));
  const first = coresBesideGres(use, { open, rooms }, gresSockets, wanted);
  const counts = fillInOrder(
    rooms.map((room, socket) => room - at(first, socket)),
    coresForCpus(use, wanted) - sum(first),
  ).map((more, socket) => more + at(first, socket));
  const cpus = lessSpecializedThreads(shape, type, cpusPlaced(use, wanted, sum(counts)));
  return { counts, cpus: Math.min(cpus, given.allowance) };
}
