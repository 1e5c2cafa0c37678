import * as Bits from '../../../../base/bitmap';
import type { CoreIndex } from '../../../../base/indexes';
import { at, sum, sumBy } from '../../../../base/lists';
import { cpusPerCore, type NodeType } from '../../../../model/cluster';
import { usableThreads, type Shape } from '../../shape';
import { bySocket, type SocketCores } from './offer';

export interface CpuOffer {
  readonly cores: SocketCores;
  readonly cpus: number;
  /** Before the job's own limits on tasks. */
  readonly freeCpus: number;
}

export interface CpuGround {
  readonly shape: Shape;
  readonly type: NodeType;
  readonly cores: SocketCores;
  /** What the job's own partition holds on the node; null where that does not count. */
  readonly partitionCores: Bits.Bitmap<CoreIndex> | null;
  readonly neededSockets: ReadonlySet<number>;
}

/** How many of each socket's free cores may be used, and how many CPUs the partition has left on the node. */
function countFree({ shape, type, cores, partitionCores }: CpuGround): { free: number[]; allowance: number } {
  const threads = cpusPerCore(type);
  const { maxCpusPerSocket, maxCpusPerNode } = shape.partition;
  const wholeSockets = shape.unit === 'socket' && shape.request.specialized === null;
  const ofPartition =
    partitionCores === null || (!wholeSockets && maxCpusPerSocket === null && maxCpusPerNode === null)
      ? null
      : bySocket(Bits.without(partitionCores, Bits.of(cores.flat())), type);
  let usedCpus = 0;
  const free = cores.map(({ length }, socket) => {
    const used = ofPartition ? at(ofPartition, socket).length : type.coresPerSocket - length;
    const spoiled = wholeSockets && used > 0;
    if (ofPartition) usedCpus += (used + (spoiled ? length : 0)) * threads;
    if (spoiled || (ofPartition && used * threads >= (maxCpusPerSocket ?? Infinity))) return 0;
    return Math.min(length, Math.floor((maxCpusPerSocket ?? Infinity) / threads));
  });
  const over = sum(free) * threads + usedCpus > (maxCpusPerNode ?? Infinity);
  return { free, allowance: !over ? Infinity : shape.wholeNodes ? 0 : Math.max(0, (maxCpusPerNode ?? 0) - usedCpus) };
}

/** The CPUs that whole tasks can use; zero where the node cannot hold the job's least. */
function cpusForTasks({ shape, neededSockets }: CpuGround, cpusBySocket: readonly number[], threads: number): number {
  const { request, cpusPerTask, tasksPerNode, demands, minCpusPerNode } = shape;
  let cpus = sum(cpusBySocket);
  if (cpus < minCpusPerNode || [...neededSockets].some((socket) => cpusBySocket[socket] === 0)) return 0;
  let tasks = sumBy(cpusBySocket, (count) => Math.min(count, request.tasksPerSocket ?? count));
  if (tasksPerNode && shape.joinsOthers && !demands.some(({ cpusOrDefault }) => cpusOrDefault > 0))
    tasks = Math.min(tasks, tasksPerNode);
  if (demands.length === 0 && shape.tasksPerCore === 1 && cpusPerTask > threads) {
    cpus = Math.floor(cpus / (Math.ceil(cpusPerTask / threads) * threads)) * cpusPerTask;
  } else if (demands.length === 0) {
    tasks = Math.min(tasks, Math.floor(cpus / cpusPerTask));
    cpus = tasks * cpusPerTask;
  }
  if (shape.cpusRaised) cpus = Math.max(cpus, minCpusPerNode);
  return tasks === 0 || (tasks < tasksPerNode && !request.overcommit) || cpus < minCpusPerNode ? 0 : cpus;
}

/** Sets aside cores for `wanted` CPUs: first on the sockets that the job's GRES need, then from the lowest up. */
function gatherCores(
  ground: CpuGround,
  free: readonly number[],
  wanted: number,
  threads: number,
): { cores: CoreIndex[][]; cpus: number } {
  const { shape, neededSockets } = ground;
  const { cpusPerTask, request } = shape;
  const perSocket =
    request.tasksPerSocket === null ? Infinity : Math.ceil((request.tasksPerSocket * cpusPerTask) / threads);
  const ownCores =
    shape.tasksPerCore === 1 &&
    cpusPerTask > threads &&
    !(shape.settings.select.oneTaskPerCore && shape.gresCpusPerNode > 0);
  const taken = ground.cores.map(() => 0);
  let [left, leftOfTask] = [wanted, cpusPerTask];
  function takeOn(socket: number, enough: () => boolean): void {
    while (at(taken, socket) < Math.min(at(free, socket), perSocket) && !enough()) {
      taken[socket] = at(taken, socket) + 1;
      const used = left < threads ? left : ownCores ? Math.min(leftOfTask, threads) : threads;
      left -= used;
      leftOfTask = leftOfTask <= used ? cpusPerTask : leftOfTask - used;
    }
  }
  const needed = [...neededSockets].sort((a, b) => a - b);
  const share =
    sumBy(needed, (socket) => at(free, socket) * threads) > wanted ? Math.floor(wanted / needed.length) : Infinity;
  for (const socket of needed) if (left > 0) takeOn(socket, () => at(taken, socket) * threads > share);
  for (const socket of taken.keys()) takeOn(socket, () => left === 0);
  return { cores: ground.cores.map((cores, socket) => cores.slice(0, at(taken, socket))), cpus: wanted - left };
}

/** The cores and CPUs that a node can give a job, going by its counts of tasks, sockets, cores and threads. */
export function offerCpus(ground: CpuGround): CpuOffer {
  const { shape, type } = ground;
  const { request } = shape;
  const counted = countFree(ground);
  const freeCpus = sum(counted.free) * cpusPerCore(type);
  const free = counted.free.map((count) => (count < (request.coresPerSocket ?? 1) ? 0 : count));
  const perCore = Math.min(
    shape.tasksPerCore ? Math.min(cpusPerCore(type), shape.tasksPerCore * shape.cpusPerTask) : Infinity,
    request.threadsPerCore ?? Infinity,
  );
  const needsSeveral =
    Math.max(shape.tasksPerCore, request.tasksPerSocket ?? 0, perCore < Infinity ? perCore : 0, shape.cpusPerTask) > 1;
  const impossible =
    (perCore < Infinity && perCore > cpusPerCore(type)) ||
    (request.tasksPerSocket ?? 0) > cpusPerCore(type) * type.coresPerSocket ||
    counted.allowance < (needsSeveral ? 2 : 1) ||
    free.filter((count) => count > 0).length < (request.socketsPerNode ?? 1);
  const threads = usableThreads(shape, type);
  const wanted = impossible
    ? 0
    : cpusForTasks(
        ground,
        free.map((count) => count * threads),
        threads,
      );
  const { cores, cpus } = gatherCores(ground, free, wanted, threads);
  const kept =
    request.specialized?.unit === 'thread' && cpusPerCore(type) === type.threadsPerCore ? request.specialized.count : 0;
  return {
    cores,
    freeCpus,
    cpus: Math.min(cpus + kept > type.cpus ? Math.max(0, cpus - kept) : cpus, counted.allowance),
  };
}
