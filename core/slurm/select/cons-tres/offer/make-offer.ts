import * as Bits from '../../../../base/bitmap';
import type { CoreIndex } from '../../../../base/indexes';
import { maxBy, sumBy } from '../../../../base/lists';
import { fail, succeed, type Result } from '../../../../base/result';
import { coreCount, cpusPerCore, type NodeType } from '../../../../model/cluster';
import type { Misfit } from '../../../../model/decision/job';
import { isSharedGres } from '../../../../model/gres';
import { restrictedCores } from '../../../gres/restricted-cores';
import { specializedCores } from '../../specialized-cores';
import type { NodeLoad, RowCores } from '../../node-load';
import type { Shape } from '../../shape';
import { bySocket, type GresOffer, type Offer } from './offer';
import { offerCpus } from './offer-cpus';
import { limitGres, offerGres } from './offer-gres';

/** One way of looking at the nodes. */
export interface SelectMode {
  readonly shape: Shape;
  /** As if no job were running: could the job ever start? */
  readonly whenIdle: boolean;
  /** Whose cores are out of reach; null for everyone's. Only an oversubscribing job reaches any. */
  readonly avoids: ((row: RowCores) => boolean) | null;
}

function keptForSystem({ request: { specialized }, settings }: Shape, type: NodeType): Bits.Bitmap<CoreIndex> {
  const count =
    specialized?.unit === 'core' || (specialized && type.cpus === coreCount(type)) ? specialized.count : null;
  if (count === null) return type.reservedCores;
  const configured = Bits.of(Bits.members(type.reservedCores).slice(0, count));
  return Bits.union(configured, specializedCores(type, count - Bits.count(configured), settings, configured));
}

/** All that the job could have of a node: not the system's cores, nor those kept for GPUs that it does not ask for. */
export function reachableCores(shape: Shape, type: NodeType): Bits.Bitmap<CoreIndex> {
  const usesGpus = shape.wholeNodes || shape.demands.some(({ name }) => name === 'gpu' || isSharedGres(name));
  const forGpus = usesGpus ? Bits.EMPTY : Bits.unionAll(restrictedCores(type) ?? []);
  return Bits.without(Bits.span<CoreIndex>(0, coreCount(type)), Bits.union(keptForSystem(shape, type), forGpus));
}

export const freeMemory = ({ type, memory }: NodeLoad): number =>
  Math.max(0, type.memory - type.reservedMemory - memory);

function leastMemory(shape: Shape): number {
  const { memory, tasksPerNode, minCpusPerNode, cpusPerTask } = shape;
  if (shape.memoryByGpus) return maxBy(shape.demands, ({ memoryOrDefault }) => memoryOrDefault);
  return memory.mebibytes * (memory.per === 'cpu' ? Math.max(tasksPerNode, minCpusPerNode, cpusPerTask) : 1);
}

/** Whether the jobs already there let this one join them at all. */
function misfitOfNeighbours(shape: Shape, load: NodeLoad): Misfit | null {
  if (load.closed || (!shape.joinsOthers && !load.idle) || (shape.wholeNodes && load.gres.length > 0))
    return { resource: load.closed ? 'sharing' : 'whole node', needed: 1, free: 0 };
  const needed = leastMemory(shape) || load.type.memory - load.type.reservedMemory;
  if (shape.tracksMemory && freeMemory(load) < needed) return { resource: 'memory', needed, free: freeMemory(load) };
  const { tenancies, rows } = load;
  const othersShare =
    tenancies.includes('shared') &&
    rows.some(({ partition }) => partition !== shape.partition && partition.oversubscribe.jobs > 1);
  const barred =
    tenancies.includes('reserved') || (shape.tenancy === 'one-row' ? othersShare : tenancies.includes('one-row'));
  return barred ? { resource: 'sharing', needed: 1, free: 0 } : null;
}

/** How many of `cpus` the free memory can serve. */
function withinMemory({ shape, whenIdle }: SelectMode, type: NodeType, cpus: number, free: number): number {
  const { memory, unit, cpusPerTask, request } = shape;
  if (!shape.tracksMemory || (shape.memoryByGpus && !whenIdle)) return cpus;
  if (memory.per === 'node') return memory.mebibytes > free ? 0 : cpus;
  const affordable = Math.floor(free / memory.mebibytes);
  if (shape.wholeNodes && cpus > affordable) return 0;
  const threads = cpusPerCore(type);
  const unitSize = unit === 'socket' ? type.coresPerSocket * threads : unit === 'core' ? threads : 1;
  const step = Math.min(
    unitSize,
    shape.tasksPerCore ? Math.min(threads, shape.tasksPerCore * cpusPerTask) : Infinity,
    request.threadsPerCore ?? Infinity,
  );
  const paysForCores = unit !== 'cpu' && shape.tasksPerCore === 1 && cpusPerTask === 1;
  const served = paysForCores
    ? Math.min(cpus, Math.floor(affordable / threads))
    : Math.max(0, cpus - Math.max(0, Math.ceil((cpus - affordable) / step)) * step);
  const inTasks = served - (served % cpusPerTask);
  return inTasks < shape.tasksPerNode ? 0 : inTasks;
}

export function leastCpus({ tasksPerNode, request, maxNodes, tasks, cpusPerTask }: Shape): number {
  return cpusPerTask * (tasksPerNode || (!request.overcommit && maxNodes === 1 && tasks) || 1);
}

/** What a node under a load can give the job, or why it can give nothing. */
export function makeOffer(mode: SelectMode, load: NodeLoad): Result<Offer, Misfit> {
  const { shape, whenIdle } = mode;
  const { type } = load;
  const misfit = whenIdle ? null : misfitOfNeighbours(shape, load);
  if (misfit) return fail(misfit);
  const reachable = reachableCores(shape, type);
  const coresOf = (rows: readonly RowCores[]): Bits.Bitmap<CoreIndex> => Bits.unionAll(rows.map(({ cores }) => cores));
  const free = Bits.without(reachable, coresOf(mode.avoids ? load.rows.filter(mode.avoids) : load.rows));
  if (shape.wholeNodes && free !== reachable) return fail({ resource: 'whole node', needed: 1, free: 0 });

  const ground = { shape, load, whenIdle, cores: bySocket(free, type), neededSockets: new Set<number>() };
  const stocked = offerGres(ground);
  if (!stocked.ok) return stocked;
  const ownRows = load.rows.filter(({ partition }) => partition === shape.partition);
  const { cores, cpus, freeCpus } = offerCpus({
    shape,
    cores: ground.cores,
    neededSockets: ground.neededSockets,
    type,
    partitionCores: ownRows.length > 0 ? coresOf(ownRows) : null,
  });
  if (cpus < leastCpus(shape))
    return fail({ resource: 'cpus', needed: Math.max(leastCpus(shape), shape.minCpusPerNode), free: freeCpus });

  const memory = shape.tracksMemory ? freeMemory(load) : Infinity;
  const gres: GresOffer[] = [];
  let nearGpus = 0;
  for (const stock of stocked.value) {
    const limited = limitGres(stock, shape, load, { cores, cpus, memory });
    if (!limited.ok) return limited;
    gres.push(limited.value.offer);
    if (stock.demand.name === 'gpu') nearGpus += limited.value.near;
  }
  const served = withinMemory(mode, type, cpus, memory);
  if (served === 0)
    return fail({
      resource: 'memory',
      needed: shape.memory.mebibytes * (shape.memory.per === 'node' ? 1 : shape.wholeNodes ? cpus : leastCpus(shape)),
      free: memory,
    });
  const gpus = gres.filter(({ demand }) => demand.name === 'gpu');
  return succeed({
    load,
    whenIdle,
    cores,
    cpus: served,
    freeCpus,
    gres,
    weight: type.weight * 256 + 255 - Math.min(255, nearGpus),
    worth: served * (gpus.length > 0 ? sumBy(gpus, ({ total }) => total) : 1),
    gresMinCpus: 0,
    gresMaxTasks: 0,
  });
}
