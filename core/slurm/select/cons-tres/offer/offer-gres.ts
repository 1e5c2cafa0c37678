import type * as Bits from '../../../../base/bitmap';
import type { CoreIndex } from '../../../../base/indexes';
import { at, sum, sumBy } from '../../../../base/lists';
import { fail, succeed, type Result } from '../../../../base/result';
import { cpusPerCore } from '../../../../model/cluster';
import type { Misfit } from '../../../../model/decision/job';
import { isSharedGres, type NodeGres } from '../../../../model/gres';
import { freeMemory, type NodeLoad } from '../../node-load';
import type { JobDemand, Shape } from '../../shape';
import { freeCount } from './free-gres';
import {
  coresLeftBy,
  leastOnNode,
  socketsFilled,
  socketsNeeded,
  stockOf,
  surplusSockets,
  withoutSockets,
  type GresStock,
} from './gres-stock';
import type { GresOffer, SocketCores } from './offer';

export interface StockedDemand {
  readonly demand: JobDemand;
  readonly gres: NodeGres;
  readonly stock: GresStock;
}

export interface NodeStock {
  readonly demands: readonly StockedDemand[];
  /** The free cores that the demands leave to the job. */
  readonly cores: SocketCores;
  /** The sockets on which the job must have a core. */
  readonly sockets: readonly number[];
}

function shortage({ demand, gres, stock }: StockedDemand, load: NodeLoad): Misfit | null {
  if (stock.total >= Math.max(1, demand.perNode, demand.perTask)) return null;
  const needed = leastOnNode(demand);
  const free = stock.bySocket ? stock.total : Math.min(freeCount(load, gres), needed - 1);
  return { resource: demand.name, needed, free };
}

/** What a node has free for each of a job's demands, or the first that it cannot meet. */
export function takeStock(shape: Shape, load: NodeLoad, free: SocketCores): Result<NodeStock, Misfit> {
  let found: NodeStock = { demands: [], cores: free, sockets: [] };
  for (const demand of shape.demands) {
    if (found.cores.every(({ length }) => length === 0))
      return fail({ resource: 'cpus', needed: shape.minCpusPerNode, free: 0 });
    const gres = load.type.gres.find(({ name }) => name === demand.name);
    if (!gres) return fail({ resource: demand.name, needed: leastOnNode(demand), free: 0 });
    const all = stockOf(demand, gres, shape, load, found.cores);
    const surplus = surplusSockets(demand, all, shape, found.cores);
    const stocked = { demand, gres, stock: withoutSockets(all, surplus) };
    const lack = shortage(stocked, load);
    if (lack) return fail(lack);
    const cores = coresLeftBy(demand, all, shape, found.cores).map((own, socket) =>
      surplus.includes(socket) ? [] : own,
    );
    const { demands, sockets } = found;
    const more = socketsNeeded(demand, stocked.stock, cores).filter((socket) => !sockets.includes(socket));
    found = { demands: demands.concat(stocked), cores, sockets: sockets.concat(more) };
  }
  return succeed(found);
}

/** What a node gives a job apart from GRES. */
export interface NodeRoom {
  readonly load: NodeLoad;
  readonly whenIdle: boolean;
  readonly cores: SocketCores;
  readonly cpus: number;
}

/** The fewest devices that the job takes of a node. On whole nodes that is all of them. */
const fewestTaken = ({ demand, stock }: StockedDemand, shape: Shape): number =>
  Math.max(
    shape.wholeNodes ? stock.total : Math.max(1, demand.perNode),
    demand.perSocket && demand.perSocket * (socketsFilled(shape) ?? 1),
    demand.perTask * shape.tasksPerNode,
  );

/** What each device needs of another resource, and how much there is of it. */
interface Cost {
  readonly resource: 'cpus' | 'memory';
  readonly each: number;
  readonly free: number;
}

const devicesServed = ({ each, free }: Cost): number => (each > 0 ? Math.floor(free / each) : Infinity);

const misfitOf = (cost: Cost, devices: number): Misfit | null =>
  devicesServed(cost) < devices ? { resource: cost.resource, needed: cost.each * devices, free: cost.free } : null;

function costsOf(demand: JobDemand, shape: Shape, room: NodeRoom): Record<'cpus' | 'cores' | 'memory', Cost> {
  const each = demand.cpusEach || demand.tasksEach * shape.cpusPerTask || demand.cpusOrDefault;
  const onCores = sumBy(room.cores, ({ length }) => length) * cpusPerCore(room.load.type);
  return {
    cpus: { resource: 'cpus', each, free: room.cpus },
    // On whole nodes `--ntasks-per-gpu` does not ask for tasks on every GPU.
    cores: { resource: 'cpus', each: demand.tasksEach && shape.wholeNodes ? 0 : each, free: onCores },
    memory: { resource: 'memory', each: shape.tracksMemory ? demand.memoryOrDefault : 0, free: freeMemory(room.load) },
  };
}

/** Unless the site lets a job span GPUs, its shares come from one. Slurm does not refuse a job for good on that. */
const sharesWithinReach = ({ gres, stock }: StockedDemand, { settings }: Shape, { whenIdle }: NodeRoom): number =>
  isSharedGres(gres.name) && !settings.select.multipleSharingGres && !whenIdle
    ? stock.mostOnOneGpu || Infinity
    : Infinity;

/** What a node offers of one GRES, given the CPUs and memory that go with it. `near` counts those beside a core. */
export function offerGres(
  stocked: StockedDemand,
  restricted: Bits.Bitmap<CoreIndex> | null,
  shape: Shape,
  room: NodeRoom,
): Result<{ offer: GresOffer; near: number }, Misfit> {
  const { demand, gres, stock } = stocked;
  const costs = costsOf(demand, shape, room);
  const fewest = fewestTaken(stocked, shape);
  const lack =
    misfitOf(costs.cpus, leastOnNode(demand)) ?? misfitOf(costs.memory, fewest) ?? misfitOf(costs.cores, fewest);
  if (lack) return fail(lack);

  const beside = stock.bySocket?.map((count, socket) => (at(room.cores, socket).length > 0 ? count : 0)) ?? null;
  const near = stock.total - sum(stock.bySocket ?? []) + sum(beside ?? []);
  const total = Math.min(shape.enforceBinding ? near : stock.total, devicesServed(costs.memory));
  const most = Math.min(
    costs.memory.each > 0 ? devicesServed(costs.memory) : sharesWithinReach(stocked, shape, room),
    devicesServed(costs.cores),
    (!shape.wholeNodes && (demand.perNode || demand.overall)) || Infinity,
  );
  if (Math.min(total, most) < fewest)
    return fail({ resource: demand.name, needed: fewest, free: Math.min(total, most) });
  const offer = {
    demand,
    gres,
    bySocket: shape.enforceBinding ? beside : stock.bySocket,
    devicesBySocket: stock.devicesBySocket,
    anywhere: stock.anywhere,
    devicesAnywhere: stock.devicesAnywhere,
    total,
    untrimmed: 0,
    most: most === Infinity ? 0 : most,
    restricted,
  };
  return succeed({ offer, near: Math.min(near, most) });
}
