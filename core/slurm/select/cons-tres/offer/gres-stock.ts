import * as Bits from '../../../../base/bitmap';
import type { CoreIndex, DeviceIndex } from '../../../../base/indexes';
import { at, inOrder, maxBy, sum, sumBy, upTo } from '../../../../base/lists';
import type { NodeType } from '../../../../model/cluster';
import { isSharedGres, type GresGroup, type NodeGres } from '../../../../model/gres';
import type { NodeLoad } from '../../node-load';
import type { JobDemand, Shape } from '../../shape';
import { fillInOrder } from '../dealing';
import { freeCount, freeInGroups, kindsOf, usedCount } from './free-gres';
import type { GresOffer, SocketCores } from './offer';

/** What is free on a node of the GRES that one demand names. */
export type GresStock = Pick<GresOffer, 'bySocket' | 'devicesBySocket' | 'anywhere' | 'devicesAnywhere' | 'total'> & {
  /** For MPS and shards, the most on any one GPU. */
  readonly mostOnOneGpu: number;
};

export const leastOnNode = ({ perNode, perSocket, perTask }: JobDemand): number =>
  Math.max(1, perNode, perSocket, perTask);

const suits = ({ type }: JobDemand, other: string | null): boolean => type === null || type === other;

/** Without topology, each type counts only if it can serve the demand by itself. */
function countedStock(demand: JobDemand, gres: NodeGres, load: NodeLoad): GresStock {
  const inAll = freeCount(load, gres);
  const free = kindsOf(gres)
    .filter(({ name }) => suits(demand, name))
    .map(({ name, count }) => Math.min(inAll, count - usedCount(load, gres.name, name)));
  const total = sum(free.filter((count) => count >= leastOnNode(demand)));
  return { bySocket: null, devicesBySocket: [], anywhere: total, devicesAnywhere: Bits.EMPTY, total, mostOnOneGpu: 0 };
}

interface FreeGroup {
  readonly free: number;
  readonly devices: Bits.Bitmap<DeviceIndex>;
  /** Null for a group that belongs to no socket in particular. */
  readonly sockets: readonly number[] | null;
}

/** A group near every socket belongs to none, unless cores are restricted to it. */
function socketsOf({ cores }: GresGroup, type: NodeType, sockets: readonly Bits.Bitmap<CoreIndex>[]): number[] | null {
  if (cores === null) return null;
  const near = upTo(sockets.length).filter((socket) => Bits.overlaps(cores, at(sockets, socket)));
  return near.length === type.sockets && type.restrictedCoresPerGpu === 0 ? null : near;
}

const freeOf = (groups: readonly FreeGroup[]): number => sumBy(groups, ({ free }) => free);

const devicesOf = (groups: readonly FreeGroup[]): Bits.Bitmap<DeviceIndex> =>
  Bits.unionAll(groups.map(({ devices }) => devices));

/** The groups of gres.conf that have something for the demand. Enforced binding hides sockets with no free core. */
function freeGroups(
  demand: JobDemand,
  gres: NodeGres,
  { settings: { rules } }: Shape,
  load: NodeLoad,
  inReach: readonly boolean[],
): FreeGroup[] {
  // A task's shares cannot span GPUs.
  const least = isSharedGres(gres.name) && rules.skipsGpusTooFullForTask ? Math.max(1, demand.perTask) : 1;
  const { coresPerSocket } = load.type;
  const all = inReach.map((_, socket) => Bits.span<CoreIndex>(socket * coresPerSocket, coresPerSocket));
  const freeIn = freeInGroups(load, gres);
  const groups = gres.groups
    .map((group) => ({ group, free: suits(demand, group.type) ? freeIn(group) : 0 }))
    .filter(({ free }) => free >= least)
    .map(({ group, free }) => ({
      free,
      devices: group.devices,
      sockets: socketsOf(group, load.type, all)?.filter((socket) => inReach[socket]) ?? null,
    }));
  if (!rules.gresServesEverySocketNear)
    return groups
      .filter(({ sockets }) => sockets?.length !== 0)
      .map((group) => ({ ...group, sockets: group.sockets?.slice(0, 1) ?? null }));
  // Slurm counts every group after the first that is in reach, even those that are not.
  const first = groups.findIndex(({ sockets }) => sockets?.length !== 0);
  return first < 0 ? [] : groups.slice(first);
}

/** `--gpus-per-socket` takes just so many of each socket's own devices, and none where there are fewer. */
function stockBySocket({ perSocket }: JobDemand, groups: readonly FreeGroup[], socketCount: number): GresStock {
  const anywhere = groups.filter(({ sockets }) => sockets === null);
  const local = upTo(socketCount).map((socket) => groups.filter(({ sockets }) => sockets?.includes(socket)));
  const free = local.map(freeOf);
  const bySocket = perSocket ? free.map((count) => (count >= perSocket ? perSocket : 0)) : free;
  return {
    bySocket,
    devicesBySocket: local.map(devicesOf),
    anywhere: freeOf(anywhere),
    devicesAnywhere: devicesOf(anywhere),
    total: freeOf(groups) - sum(free) + sum(bySocket),
    mostOnOneGpu: maxBy(groups, (group) => group.free),
  };
}

export function stockOf(
  demand: JobDemand,
  gres: NodeGres,
  shape: Shape,
  load: NodeLoad,
  cores: SocketCores,
): GresStock {
  if (gres.groups.length === 0) return countedStock(demand, gres, load);
  const inReach = cores.map(({ length }) => length > 0 || !shape.enforceBinding);
  return stockBySocket(demand, freeGroups(demand, gres, shape, load, inReach), load.type.sockets);
}

/** With enforced binding, a demand by the socket closes the sockets that cannot meet it. */
export function coresLeftBy(demand: JobDemand, { bySocket }: GresStock, shape: Shape, cores: SocketCores): SocketCores {
  if (!bySocket || !demand.perSocket || !shape.enforceBinding) return cores;
  return cores.map((own, socket) => (at(bySocket, socket) > 0 ? own : []));
}

/** The sockets that the job's tasks fill on a node; null where its options do not tell. */
export function socketsFilled({ tasks, cpusPerTask, minCpus, minNodes, demands, request }: Shape): number | null {
  const forGres = sumBy(demands, ({ cpusEach, total }) => cpusEach * total);
  if (Math.max(minCpus, tasks * cpusPerTask, forGres) < 2 * minNodes) return 1;
  return request.tasksPerSocket && Math.ceil(Math.floor(tasks / minNodes) / request.tasksPerSocket);
}

/** The sockets with a free core and some of the stock that a bound job has to give up: the poorest, and the lowest of equals. */
export function surplusSockets(demand: JobDemand, { bySocket }: GresStock, shape: Shape, cores: SocketCores): number[] {
  const isLimited = shape.enforceBinding && shape.settings.rules.bindingLimitsSockets;
  if (!isLimited || !bySocket || !demand.overall || demand.perSocket) return [];
  const stocked = upTo(bySocket.length).filter((socket) => at(bySocket, socket) > 0 && at(cores, socket).length > 0);
  const surplus = Math.max(0, stocked.length - (socketsFilled(shape) ?? Infinity));
  return inOrder(stocked, (a, b) => at(bySocket, a) - at(bySocket, b)).slice(0, surplus);
}

export function withoutSockets(stock: GresStock, sockets: readonly number[]): GresStock {
  if (!stock.bySocket || sockets.length === 0) return stock;
  const bySocket = stock.bySocket.map((count, socket) => (sockets.includes(socket) ? 0 : count));
  return { ...stock, bySocket, total: stock.total - sum(stock.bySocket) + sum(bySocket) };
}

/** The fewest sockets with a free core, best stocked first, that cover what the demand needs on every node. */
export function socketsNeeded({ perNode, perTask }: JobDemand, stock: GresStock, cores: SocketCores): number[] {
  const counts = (stock.bySocket ?? []).map((count, socket) => ({
    socket,
    count: at(cores, socket).length > 0 ? count : 0,
  }));
  const stocked = inOrder(counts, (a, b) => b.count - a.count);
  const drawn = fillInOrder(
    stocked.map(({ count }) => count),
    Math.max(perNode, perTask) - stock.anywhere,
  );
  return stocked.filter((_, place) => at(drawn, place) > 0).map(({ socket }) => socket);
}
