import * as Bits from '../../../../base/bitmap';
import type { DeviceIndex } from '../../../../base/indexes';
import { at, sum, upTo } from '../../../../base/lists';
import type { Shape } from '../../shape';
import { threadsCounted } from '../fit/gres-terms';
import { bestLinked, devicesAt, drawDevices, hasLinks, type Devices, type Draw, type Source } from './draw-devices';
import type { SettledNode } from './settle-nodes';
import type { SocketTasks } from './socket-tasks';

/** One GRES demand on one node whose cores are settled. */
export interface NodeDemand extends Devices {
  readonly shape: Shape;
  readonly node: SettledNode;
  /** Only for a demand by the task. */
  readonly tasks: SocketTasks | null;
}

export const coreCounts = ({ node }: NodeDemand): number[] => node.cores.map(({ length }) => length);

export const socketsWith = (counts: readonly number[]): number[] =>
  upTo(counts.length).filter((socket) => at(counts, socket) > 0);

/** The other sockets, which enforced binding rules out. */
export const socketsBeyond = ({ shape, node }: NodeDemand, near: readonly number[]): number[] =>
  shape.enforceBinding ? [] : upTo(node.cores.length).filter((socket) => !near.includes(socket));

export const byQuota = (quotas: readonly number[], until: number): Draw[] =>
  quotas.map((most, source) => ({ source, most, until }));

export const fromAny = (sources: readonly Source[], until: number): Draw[] =>
  sources.map((source) => ({ source, most: Infinity, until }));

/** The GPUs that go with the restricted cores that a job holds. They come before all others. */
interface Tied {
  readonly devices: readonly DeviceIndex[];
  /** What the cores call for, which counts against the demand even where it is not found. */
  readonly count: number;
}

function tiedToCores(asked: NodeDemand): Tied {
  const { restricted } = asked.offer;
  if (restricted === null || asked.shape.wholeNodes) return { devices: [], count: 0 };
  const each = asked.node.offer.load.type.restrictedCoresPerGpu;
  const quotas = asked.node.cores.map((own) =>
    Math.ceil(own.filter((core) => Bits.has(restricted, core)).length / each),
  );
  return { devices: drawDevices(asked, [], byQuota(quotas, Infinity), []), count: sum(quotas) };
}

/** How many more devices a node is to give, and where they are looked for. */
interface Search {
  readonly wanted: number;
  readonly draws: readonly Draw[];
}

/** Each socket gives devices in proportion to the job's cores on it. */
function searchPerNode(asked: NodeDemand, tied: Tied): Search {
  const wanted = asked.offer.demand.perNode - tied.count;
  const counts = coreCounts(asked);
  const near = socketsWith(counts);
  const quotas = counts.map((count) => Math.floor(count * (wanted / sum(counts))));
  const draws = [...byQuota(quotas, wanted), ...fromAny(['anywhere', ...near, ...socketsBeyond(asked, near)], wanted)];
  return { wanted, draws };
}

/** Every socket with cores of the job counts, and as many well-stocked others as `--sockets-per-node` still lacks. */
export function socketsCounted(asked: NodeDemand): number[] {
  const { offer, inUse, shape, node } = asked;
  const { perSocket } = offer.demand;
  const all = upTo(node.cores.length);
  const held = socketsWith(coreCounts(asked));
  const added = all
    .filter(
      (socket) => !held.includes(socket) && Bits.count(Bits.without(devicesAt(offer, socket), inUse)) >= perSocket,
    )
    .slice(0, Math.max(0, (shape.request.socketsPerNode ?? 1) - held.length));
  return all.filter((socket) => held.includes(socket) || added.includes(socket));
}

function searchPerSocket(asked: NodeDemand, tied: Tied): Search {
  const { offer, node } = asked;
  const { perSocket } = offer.demand;
  const near = socketsCounted(asked);
  const tiedAt = (socket: number): number =>
    tied.devices.filter((device) => Bits.has(devicesAt(offer, socket), device)).length;
  const quotas = node.cores.map((_, socket) => (near.includes(socket) ? perSocket - tiedAt(socket) : 0));
  const wanted = near.length * perSocket - tied.count;
  const draws = [
    ...byQuota(quotas, Infinity),
    ...fromAny(['anywhere', ...near, ...socketsBeyond(asked, near)], wanted),
  ];
  return { wanted, draws };
}

/** Each socket gives the devices of the tasks that its cores could hold. */
function searchPerTask(asked: NodeDemand, tied: Tied): Search {
  const { perTask } = asked.offer.demand;
  const wanted = (asked.tasks?.total ?? 0) * perTask - tied.count;
  const quotas = asked.tasks?.bySocket.map((tasks) => tasks * perTask) ?? [];
  return { wanted, draws: [...byQuota(quotas, wanted), ...fromAny(['anywhere', ...socketsBeyond(asked, [])], wanted)] };
}

/** The devices for a demand by the node, socket or task, and whether they are just as many as it wants. */
export interface Picked {
  readonly devices: readonly DeviceIndex[];
  readonly isMet: boolean;
}

/** Restricted cores can bring a job more GPUs than it asks for. See node-resources/restricted-cores-bring-too-many. */
export function pickDevices(asked: NodeDemand): Picked {
  const { perNode, perSocket } = asked.offer.demand;
  const tied = tiedToCores(asked);
  const search = perNode ? searchPerNode : perSocket ? searchPerSocket : searchPerTask;
  const { wanted, draws } = search(asked, tied);
  const drawn = drawDevices(asked, tied.devices, draws, []);
  if (drawn.length <= wanted) return { devices: [...tied.devices, ...drawn], isMet: drawn.length === wanted };
  // A search that has passed its count never reaches it, and takes every device that it may.
  const near = socketsWith(coreCounts(asked));
  const all = fromAny(['anywhere', ...near, ...socketsBeyond(asked, near)], Infinity);
  return { devices: drawDevices(asked, [], all, null), isMet: false };
}

/** The devices that a node's cores serve, of a demand for the whole job. The site's default of CPUs does not count. */
export function servedByCores(asked: NodeDemand): number {
  const { shape, offer, node } = asked;
  const threads = threadsCounted(shape, node.offer);
  const cpusEach = offer.demand.cpusEach || offer.demand.tasksEach * shape.cpusPerTask;
  return cpusEach ? Math.floor((sum(coreCounts(asked)) * threads) / cpusEach) : Infinity;
}

/** What a node gives of a demand for the whole job. */
export interface Helping {
  readonly count: number;
  /** Null without topology, where only the count is settled here. */
  readonly devices: readonly DeviceIndex[] | null;
  /** The job's restricted cores brought all of it. */
  readonly isTied: boolean;
}

/**
 * A node's first helping of a demand for the whole job: at most `spare` devices beside its cores, or else one from
 * elsewhere. Where devices have links, it is the best linked of all those beside its cores.
 */
export function firstHelping(asked: NodeDemand, spare: number): Helping {
  const tied = tiedToCores(asked);
  const most = Math.min(spare < 0 ? Infinity : spare, asked.offer.total, servedByCores(asked));
  if (tied.count > 0 && tied.count >= most) return { ...tied, isTied: true };
  const { gres } = asked.offer;
  const counts = coreCounts(asked);
  const near = socketsWith(counts);
  const byLinks = most - tied.count > 1 && hasLinks(gres);
  const wanted = byLinks ? Infinity : Math.max(1, most - tied.count);
  // In single precision, as Slurm has it.
  const quotas = counts.map((count) => count && Math.floor(Math.fround(count * Math.fround(wanted / sum(counts)))));
  const draws = [
    ...byQuota(quotas, wanted),
    ...fromAny(['anywhere', ...near], wanted),
    ...fromAny(socketsBeyond(asked, near), 1),
  ];
  const found = [...tied.devices, ...drawDevices(asked, tied.devices, draws, null)];
  const devices = byLinks ? bestLinked(gres, found, most) : found;
  return { count: devices.length, devices, isTied: false };
}

/** What the first helpings left missing comes from any socket, even under enforced binding. */
export const secondHelping = (asked: NodeDemand, held: readonly DeviceIndex[], missing: number): DeviceIndex[] =>
  drawDevices(asked, held, fromAny([...asked.node.cores.keys(), 'anywhere'], missing), held);
