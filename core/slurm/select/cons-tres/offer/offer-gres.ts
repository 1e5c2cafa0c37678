import * as Bits from '../../../../base/bitmap';
import type { CoreIndex, DeviceIndex } from '../../../../base/indexes';
import { at, bump, cached, filled, sumBy, unique, upTo } from '../../../../base/lists';
import { fail, succeed, type Result } from '../../../../base/result';
import { cpusPerCore } from '../../../../model/cluster';
import type { Misfit } from '../../../../model/decision/job';
import { isSharedGres, type GresGroup, type NodeGres } from '../../../../model/gres';
import { restrictedCores } from '../../../gres/restricted-cores';
import type { NodeLoad } from '../../node-load';
import type { JobDemand, Shape } from '../../shape';
import { freeInGroup, usedCount } from './free-gres';
import type { GresOffer, SocketCores } from './offer';

type Stock = Pick<GresOffer, 'bySocket' | 'devicesBySocket' | 'anywhere' | 'devicesAnywhere' | 'total' | 'most'>;

/** The node's free cores as the GRES demands narrow them, and the sockets that the job cannot do without. */
export interface GresGround {
  readonly shape: Shape;
  readonly load: NodeLoad;
  readonly whenIdle: boolean;
  readonly cores: CoreIndex[][];
  readonly neededSockets: Set<number>;
}

const leastOnNode = ({ perNode, perSocket, perTask }: JobDemand): number => Math.max(1, perNode, perSocket, perTask);

function countedStock(demand: JobDemand, gres: NodeGres, load: NodeLoad): Stock {
  const kinds = gres.types.length > 0 ? gres.types : [{ name: null, count: gres.count }];
  const free = kinds
    .filter(({ name }) => demand.type === null || name === demand.type)
    .map(({ name, count }) => count - usedCount(load, gres.name, name));
  const inAll = gres.count - usedCount(load, gres.name);
  const enough = Math.min(
    inAll,
    sumBy(free, (count) => (count >= leastOnNode(demand) ? count : 0)),
  );
  return { bySocket: null, devicesBySocket: [], anywhere: enough, devicesAnywhere: Bits.EMPTY, total: enough, most: 0 };
}

const socketsNear = new WeakMap<GresGroup, readonly number[]>();

function stockBySocket(demand: JobDemand, gres: NodeGres, { shape, load, whenIdle, cores }: GresGround): Stock {
  const { sockets, coresPerSocket, restrictedCoresPerGpu } = load.type;
  const shared = isSharedGres(gres.name);
  const counts = filled(sockets, 0);
  const devicesBySocket = filled<Bits.Bitmap<DeviceIndex>>(sockets, Bits.EMPTY);
  let devicesAnywhere: Bits.Bitmap<DeviceIndex> = Bits.EMPTY;
  let [anywhere, total, most] = [0, 0, 0];
  for (const group of gres.groups) {
    const free = demand.type === null || demand.type === group.type ? freeInGroup(load, gres, group) : 0;
    if (free <= 0 || (shared && demand.perTask > free)) continue;
    if (shared && !shape.settings.select.multipleSharingGres && !whenIdle) most = Math.max(most, free);
    const near = cached(socketsNear, group, () =>
      unique(Bits.members(group.cores ?? Bits.EMPTY).map((core) => Math.floor(core / coresPerSocket))),
    );
    if (group.cores === null || (near.length === sockets && restrictedCoresPerGpu === 0)) {
      anywhere += free;
      devicesAnywhere = Bits.union(devicesAnywhere, group.devices);
    } else {
      for (const socket of near.filter((candidate) => !shape.enforceBinding || at(cores, candidate).length > 0)) {
        bump(counts, socket, free);
        devicesBySocket[socket] = Bits.union(at(devicesBySocket, socket), group.devices);
      }
    }
    // Once any group has been in reach, Slurm counts the later ones in the total even if they are not.
    if (anywhere > 0 || counts.some((count) => count > 0)) total += free;
  }
  for (const socket of demand.perSocket ? upTo(sockets) : []) {
    const kept = at(counts, socket) < demand.perSocket ? 0 : demand.perSocket;
    total -= at(counts, socket) - kept;
    counts[socket] = kept;
    if (kept === 0 && shape.enforceBinding) cores[socket] = [];
  }
  return { bySocket: counts, devicesBySocket, anywhere, devicesAnywhere, total, most };
}

/** The best-stocked sockets with a free core, until they cover what the job needs on every node. */
function markNeededSockets(
  demand: JobDemand,
  { bySocket, anywhere }: Stock,
  { cores, neededSockets }: GresGround,
): void {
  let missing = Math.max(demand.perNode, demand.perTask) - anywhere;
  const stocked = [...(bySocket ?? []).entries()].filter(
    ([socket, count]) => count > 0 && at(cores, socket).length > 0,
  );
  for (const [socket, count] of stocked.sort((a, b) => b[1] - a[1])) {
    if (missing <= 0) return;
    neededSockets.add(socket);
    missing -= count;
  }
}

/** The restricted cores that come with a demand's GPUs: only those that make up a GPU's full set. */
function openedCores(demand: JobDemand, { load: { type }, cores }: GresGround): Bits.Bitmap<CoreIndex> | null {
  const each = type.restrictedCoresPerGpu;
  if (each === 0 || (demand.name !== 'gpu' && !isSharedGres(demand.name))) return null;
  const groups = type.gres.find(({ name }) => name === 'gpu')?.groups ?? [];
  const opened = (restrictedCores(type) ?? []).flatMap((kept, index) => {
    if (demand.type !== null && demand.type !== at(groups, index).type) return [];
    const free = cores.map((onSocket) => onSocket.filter((core) => Bits.has(kept, core)));
    return free.flatMap((own) => (demand.name === 'gpu' ? own.slice(0, own.length - (own.length % each)) : own));
  });
  return Bits.of(opened);
}

export function offerGres(ground: GresGround): Result<GresOffer[], Misfit> {
  const { shape, load, cores } = ground;
  const opened = shape.demands.map((demand) => openedCores(demand, ground));
  const closed = Bits.without(
    Bits.unionAll(restrictedCores(load.type) ?? []),
    Bits.unionAll(opened.filter((some) => some !== null)),
  );
  if (shape.demands.length > 0 && !Bits.isEmpty(closed))
    cores.forEach((onSocket, socket) => (cores[socket] = onSocket.filter((core) => !Bits.has(closed, core))));
  const offers: GresOffer[] = [];
  for (const [index, demand] of shape.demands.entries()) {
    const gres = load.type.gres.find(({ name }) => name === demand.name);
    if (cores.every(({ length }) => length === 0))
      return fail({ resource: 'cpus', needed: shape.minCpusPerNode, free: 0 });
    const stock =
      gres && (gres.groups.length > 0 ? stockBySocket(demand, gres, ground) : countedStock(demand, gres, load));
    if (!gres || !stock || stock.total < Math.max(1, demand.perNode, demand.perTask)) {
      const free =
        gres && !stock?.bySocket
          ? Math.min(gres.count - usedCount(load, gres.name), leastOnNode(demand) - 1)
          : (stock?.total ?? 0);
      return fail({ resource: demand.name, needed: leastOnNode(demand), free });
    }
    markNeededSockets(demand, stock, ground);
    const { bySocket, devicesBySocket, anywhere, devicesAnywhere, total, most } = stock;
    const restricted = opened[index] ?? null;
    offers.push({
      demand,
      gres,
      bySocket,
      devicesBySocket,
      anywhere,
      devicesAnywhere,
      total,
      untrimmed: 0,
      most,
      restricted,
    });
  }
  return succeed(offers);
}

/** How many sockets the job is likely to use on a node; null where there is no telling. */
function likelySockets({ tasks, cpusPerTask, minCpus, minNodes, request }: Shape): number | null {
  if (Math.floor(Math.max(minCpus, tasks * cpusPerTask) / minNodes) <= 1) return 1;
  return request.tasksPerSocket === null ? null : Math.ceil(Math.floor(tasks / minNodes) / request.tasksPerSocket);
}

const lesser = (limit: number, other: number): number => (limit && other ? Math.min(limit, other) : limit || other);

/** Cuts a GRES offer down to what the node's CPUs and memory can serve. `near` counts those beside a free core. */
export function limitGres(
  offer: GresOffer,
  shape: Shape,
  load: NodeLoad,
  room: { cores: SocketCores; cpus: number; memory: number },
): Result<{ offer: GresOffer; near: number }, Misfit> {
  const { demand } = offer;
  const { perNode, perSocket, perTask, memoryOrDefault } = demand;
  const least = Math.max(
    shape.wholeNodes ? offer.total : perNode || 1,
    perSocket * (likelySockets(shape) ?? 1),
    perTask * shape.tasksPerNode,
  );
  const cpusEach = demand.cpusEach || demand.tasksEach * shape.cpusPerTask || demand.cpusOrDefault;
  if (room.cpus < cpusEach * leastOnNode(demand))
    return fail({ resource: 'cpus', needed: cpusEach * leastOnNode(demand), free: room.cpus });
  const byMemory = memoryOrDefault > 0 && room.memory < Infinity ? Math.floor(room.memory / memoryOrDefault) : null;
  if (byMemory !== null && byMemory < least)
    return fail({ resource: 'memory', needed: memoryOrDefault * least, free: room.memory });

  const coreless = (socket: number): boolean => at(room.cores, socket).length === 0;
  const far = sumBy((offer.bySocket ?? []).entries(), ([socket, count]) => (coreless(socket) ? count : 0));
  const bySocket =
    offer.bySocket?.map((count, socket) => (shape.enforceBinding && coreless(socket) ? 0 : count)) ?? null;
  const total = Math.min(offer.total - (shape.enforceBinding ? far : 0), byMemory ?? Infinity);
  let most = byMemory ?? offer.most;
  if (!shape.wholeNodes) most = perNode && (most === 0 || most > perNode) ? perNode : lesser(most, demand.overall);
  if (cpusEach && !(demand.tasksEach && shape.wholeNodes)) {
    const cpus = sumBy(room.cores, ({ length }) => length) * cpusPerCore(load.type);
    if (cpus < cpusEach * least) return fail({ resource: 'cpus', needed: cpusEach * least, free: cpus });
    most = lesser(most, Math.floor(cpus / cpusEach));
  }
  if (lesser(total, most) < least || total === 0)
    return fail({ resource: demand.name, needed: least, free: total && lesser(total, most) });
  return succeed({ offer: { ...offer, bySocket, total, most }, near: Math.min(offer.total - far, most || Infinity) });
}
