import * as Bits from '../../../../base/bitmap';
import { at, cached, sumBy } from '../../../../base/lists';
import { fail, succeed, type Result } from '../../../../base/result';
import type { Allocation, NodeAllocation } from '../../../../model/allocation';
import { cpusPerCore, type Cluster, type NodeType } from '../../../../model/cluster';
import type { JobDecision } from '../../../../model/decision/job';
import type { GresGrant } from '../../../../model/gres';
import { freeMemory, reachableCores } from '../offer/make-offer';
import { bySocket, type Offer, type SocketCores } from '../offer/offer';
import type { NodeOffer } from '../../../topology/topology';
import { usableThreads, type Shape } from '../../shape';
import { grantGres, isLost, type SettledNode } from './grant-gres';
import { coreOrder, keepCores } from './keep-cores';
import { countTasksOnWholeNodes, shareTasks } from './share-tasks';

type Stage = Extract<JobDecision, { kind: 'layout-failed' }>['stage'];

const countsWholeCores = ({ unit }: Shape): boolean => unit !== 'cpu';

const coreTotal = (cores: SocketCores): number => sumBy(cores, ({ length }) => length);

const wholeNodeCores = new WeakMap<Shape, Map<NodeType, SocketCores>>();

function settleWholeNodes(shape: Shape, offers: readonly Offer[]): Result<SettledNode[], Stage> {
  const { specialized, threadsPerCore } = shape.request;
  const coresOf = cached(wholeNodeCores, shape, () => new Map<NodeType, SocketCores>());
  const nodes = offers.map((offer) => {
    const { type } = offer.load;
    const cores = specialized ? offer.cores : cached(coresOf, type, () => bySocket(reachableCores(shape, type), type));
    return {
      offer,
      cores,
      cpus: specialized ? offer.cpus : coreTotal(cores) * Math.min(cpusPerCore(type), threadsPerCore ?? Infinity),
    };
  });
  const tasks = countTasksOnWholeNodes(
    shape,
    offers,
    nodes.map(({ cpus }) => cpus),
  );
  if (!tasks) return fail('tasks');
  // Slurm scales the counts back up to whole cores, but steps to the next count only when it has scaled one.
  const factors =
    threadsPerCore !== null && countsWholeCores(shape)
      ? offers.map(({ load }) => cpusPerCore(load.type)).filter((threads) => threads !== threadsPerCore)
      : [];
  return succeed(
    nodes.map(({ offer, cores, cpus }, place) => ({
      offer,
      cores,
      share: { tasks: at(tasks, place), cpus: cpus * (factors[place] ?? 1) },
    })),
  );
}

function settleParts(
  shape: Shape,
  offers: readonly Offer[],
  listedTasks: readonly number[] | null,
): Result<SettledNode[], Stage> {
  const shares = shareTasks(shape, offers, listedTasks);
  if (!shares) return fail('tasks');
  const nodes: SettledNode[] = [];
  let gaveUp = false;
  for (let place = 0; place < offers.length; place++) {
    const offer = at(offers, place);
    const { type } = offer.load;
    const { tasks, cpus } = at(shares, place);
    if (gaveUp) {
      nodes.push({ offer, cores: offer.cores, share: { tasks, cpus } });
      continue;
    }
    const twin = place > 0 && at(offers, place - 1).cores === offer.cores && at(shares, place - 1).cpus === cpus;
    const kept = twin ? at(nodes, place - 1).cores : keepCores(shape, type, offer.cores, cpus);
    if (!kept) return fail('cores');
    // Where Slurm finds too few cores it stops, leaving the count unrounded and the later nodes' offers uncut.
    gaveUp = coreOrder(shape) === 'block' && coreTotal(kept) * usableThreads(shape, type) < cpus;
    nodes.push({
      offer,
      cores: kept,
      share: { tasks, cpus: shape.unit === 'cpu' || cpus === 0 || gaveUp ? cpus : coreTotal(kept) * cpusPerCore(type) },
    });
  }
  return succeed(nodes);
}

function usableCpus(shape: Shape, { offer, share }: SettledNode): number {
  const threads = cpusPerCore(offer.load.type);
  const used = shape.request.threadsPerCore ?? threads;
  return countsWholeCores(shape) && used < threads ? Math.ceil(share.cpus / threads) * used : share.cpus;
}

function memoryOn(shape: Shape, node: SettledNode, gres: readonly GresGrant[]): number {
  const { type } = node.offer.load;
  const { memory, demands } = shape;
  if (!shape.tracksMemory) return 0;
  if (!shape.memoryByGpus)
    return memory.per === 'cpu'
      ? memory.mebibytes * usableCpus(shape, node)
      : memory.mebibytes || type.memory - type.reservedMemory;
  const serves = (demand: Shape['demands'][number], grant: GresGrant): boolean =>
    grant.name === demand.name && (shape.wholeNodes || (demand.type ?? grant.type) === grant.type);
  return sumBy(
    demands,
    (demand) => demand.memoryOrDefault * sumBy(gres, (grant) => (serves(demand, grant) ? grant.count : 0)),
  );
}

/** `NumCPUs`. */
function countedCpus(
  { wholeNodes, unit }: Shape,
  {
    offer: {
      load: { type },
    },
    cores,
    share,
  }: SettledNode,
): number {
  if (wholeNodes) return type.cpus - Bits.count(type.reservedCores) * cpusPerCore(type);
  return unit === 'socket'
    ? cores.filter(({ length }) => length > 0).length * type.coresPerSocket * cpusPerCore(type)
    : share.cpus;
}

/** Settles tasks, cores, GRES and memory on the chosen nodes. A failure names the stage at which they did not fit. */
export function allocate(
  shape: Shape,
  chosen: readonly NodeOffer[],
  listedTasks: readonly number[] | null,
  cluster: Cluster,
): Result<Allocation, Stage> {
  const offers = chosen.map(({ offer }) => offer);
  const settled = shape.wholeNodes ? settleWholeNodes(shape, offers) : settleParts(shape, offers, listedTasks);
  if (!settled.ok) return settled;
  const grants = grantGres(shape, settled.value);
  if (!grants) return fail('gres');
  const bitmaps = new Map<SocketCores, Allocation['nodes'][number]['cores']>();
  const nodes = settled.value.map((node, place): NodeAllocation => {
    const gres = at(grants, place);
    const held = {
      node: at(cluster.nodes, at(chosen, place).node),
      cores: cached(bitmaps, node.cores, () => Bits.unionAll(node.cores.map((cores) => Bits.of(cores)))),
      cpus: node.share.cpus,
      usableCpus: usableCpus(shape, node),
      memory: memoryOn(shape, node, gres),
      gres,
    };
    if (gres.length === 0) return held;
    const lostGres = gres.filter((grant) => isLost(grant, node.offer.load.type));
    return lostGres.length > 0 ? { ...held, gres: gres.filter((grant) => !lostGres.includes(grant)), lostGres } : held;
  });
  if (!shape.memoryByGpus && nodes.some(({ memory }, place) => memory > freeMemory(at(offers, place).load)))
    return fail('memory');
  const { request, partition, unit, wholeNodes } = shape;
  return succeed({
    request,
    partition,
    nodes,
    cpus: sumBy(settled.value, (node) => countedCpus(shape, node)),
    unit,
    wholeNodes,
    memory: shape.memoryByGpus ? null : shape.memory,
  });
}
