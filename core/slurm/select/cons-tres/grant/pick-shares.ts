import * as Bits from '../../../../base/bitmap';
import type { DeviceIndex } from '../../../../base/indexes';
import { at, sum, unique } from '../../../../base/lists';
import { fillInOrder } from '../dealing';
import { mustUseBusyGpu, usedShares } from '../offer/free-gres';
import { devicesAt } from './draw-devices';
import { coreCounts, socketsBeyond, socketsWith, type NodeDemand } from './pick-devices';
import type { SocketTasks } from './socket-tasks';

/** A count for each GPU of a node. */
type Shares = readonly number[];

const freeShares = ({ offer: { gres }, node }: NodeDemand): Shares =>
  gres.devices.map(({ index, count }) => count - usedShares(node.offer.load, gres.name, index));

/**
 * The GPUs to take shares from: those of the `near` sockets, those of no socket, and then the others. Each of these
 * groups is in order, or under `LL_SHARED_GRES` has first the GPUs with the largest part free.
 */
function gpusToTry(asked: NodeDemand, near: readonly number[]): DeviceIndex[] {
  const { offer, inUse, shape, node } = asked;
  const { gres } = offer;
  const free = freeShares(asked);
  const partFree = (gpu: DeviceIndex): number =>
    Math.floor((at(free, gpu) * gres.count) / (at(gres.devices, gpu).count || Infinity));
  const gpus = [...near, 'anywhere' as const, ...socketsBeyond(asked, near)].flatMap((source) => {
    const own = Bits.members(devicesAt(offer, source));
    return shape.settings.select.leastLoadedSharedGres ? own.sort((a, b) => partFree(b) - partFree(a)) : own;
  });
  return unique(gpus).filter((gpu) => Bits.has(inUse, gpu) || !mustUseBusyGpu(node.offer.load, gres));
}

/** Up to `total` from the `rooms` of some GPUs, each drained before the next. */
function drain(rooms: Shares, gpus: readonly DeviceIndex[], total: number): Shares {
  const taken = fillInOrder(
    gpus.map((gpu) => at(rooms, gpu)),
    total,
  );
  return rooms.map((_, gpu) => taken[gpus.indexOf(gpu as DeviceIndex)] ?? 0);
}

/** All from the first GPU that has enough. Failing one, `MULTIPLE_SHARING_GRES_PJ` lets them span several. */
function sharesForNode(asked: NodeDemand, near: readonly number[], count: number): Shares | null {
  const free = freeShares(asked);
  const gpus = gpusToTry(asked, near);
  const single = gpus.find((gpu) => at(free, gpu) >= count);
  if (single === undefined && !asked.shape.settings.select.multipleSharingGres) return null;
  const shares = drain(free, single === undefined ? gpus : [single], count);
  return sum(shares) === count ? shares : null;
}

/** Each task's shares come from one GPU, beside its socket if possible. `one-task-per-sharing` gives it its own. */
function sharesByTask(asked: NodeDemand, { bySocket, total }: SocketTasks): Shares | null {
  const { perTask } = asked.offer.demand;
  const most = asked.shape.request.gresFlags.includes('one-task-per-sharing') ? 1 : Infinity;
  const rooms = freeShares(asked).map((free) => Math.min(most, Math.floor(free / perTask)));
  const tasks = bySocket.reduce<Shares>(
    (placed, count, socket) => {
      const left = rooms.map((room, gpu) => room - at(placed, gpu));
      const more = drain(left, gpusToTry(asked, [socket]), Math.min(count, total - sum(placed)));
      return placed.map((before, gpu) => before + at(more, gpu));
    },
    rooms.map(() => 0),
  );
  return sum(tasks) === total ? tasks.map((count) => count * perTask) : null;
}

/** The MPS shares or shards that a job gets on each GPU of a node; null if they are not found. */
export function pickShares(asked: NodeDemand): Shares | null {
  const { shape, offer, tasks } = asked;
  const { perNode, perTask } = offer.demand;
  if (perNode) return sharesForNode(asked, socketsWith(coreCounts(asked)), perNode);
  if (!tasks) return null;
  return shape.settings.select.multipleSharingGres
    ? sharesByTask(asked, tasks)
    : sharesForNode(asked, socketsWith(tasks.bySocket), perTask * tasks.total);
}
