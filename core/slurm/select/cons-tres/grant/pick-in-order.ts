import * as Bits from '../../../../base/bitmap';
import type { DeviceIndex } from '../../../../base/indexes';
import { inOrder, maxBy, sum, sumBy, unique, upTo } from '../../../../base/lists';
import { bestLinked, devicesAt, drawDevices, hasLinks, linksBetween, type Draw, type Source } from './draw-devices';
import {
  byQuota,
  coreCounts,
  fromAny,
  servedByCores,
  socketsCounted,
  socketsWith,
  type Helping,
  type NodeDemand,
  type Picked,
} from './pick-devices';

// Without `picksGresByShareOfCores`, it counts only whether the job has a core on a socket, and not how many. The
// devices of no socket in particular come first, and enforced binding rules nothing out at this stage.

type Held = readonly DeviceIndex[];
type Closeness = (device: DeviceIndex) => number;

const GRADES = 4;

/** How well each device is linked to those held, in at most four grades above none. */
function gradedLinks({ offer: { gres }, inUse }: NodeDemand, held: Held): Closeness {
  const links: Closeness = (device) =>
    Bits.has(inUse, device) ? 0 : sumBy(held, (other) => linksBetween(gres, other, device));
  const perGrade = Math.ceil(maxBy(gres.devices, ({ index }) => links(index), 1) / GRADES);
  return (device) => Math.floor(links(device) / perGrade);
}

/** Up to `count` more free devices of `sources`: the closest first, and equals in order. */
function closest(
  asked: NodeDemand,
  held: Held,
  sources: readonly Source[],
  count: number,
  by: Closeness,
): DeviceIndex[] {
  const free = sources.flatMap((source) => Bits.members(Bits.without(devicesAt(asked.offer, source), asked.inUse)));
  const others = unique(free).filter((device) => !held.includes(device));
  return inOrder(others, (a, b) => by(b) - by(a)).slice(0, Math.max(0, count));
}

const everySource = ({ node }: NodeDemand): Source[] => ['anywhere', ...node.cores.keys()];

function sourcesByNearness(asked: NodeDemand): { near: Source[]; far: Source[] } {
  const counts = coreCounts(asked);
  return { near: ['anywhere', ...socketsWith(counts)], far: upTo(counts.length).filter((socket) => !counts[socket]) };
}

/** After the `first` draws, each of the `later` groups of sources makes up what is missing by links to those devices. */
function pick(asked: NodeDemand, wanted: number, first: readonly Draw[], later: readonly Source[][]): Picked {
  const devices = drawDevices(asked, [], first, null);
  const links = gradedLinks(asked, [...devices]);
  for (const sources of later) devices.push(...closest(asked, devices, sources, wanted - devices.length, links));
  return { devices, isMet: devices.length === wanted };
}

/**
 * By the node, each socket with a core gives one device before any gives a second. By the task, a socket also makes up
 * for what the lower ones lacked.
 */
export function pickInOrder(asked: NodeDemand): Picked {
  const { perNode, perSocket, perTask } = asked.offer.demand;
  if (perNode) {
    const { near, far } = sourcesByNearness(asked);
    return pick(
      asked,
      perNode,
      near.map((source) => ({ source, most: 1, until: perNode })),
      [near, far],
    );
  }
  if (perSocket) {
    const sockets = socketsCounted(asked);
    const wanted = sockets.length * perSocket;
    const quotas = asked.node.cores.map((_, socket) => (sockets.includes(socket) ? perSocket : 0));
    return pick(asked, wanted, [...byQuota(quotas, wanted), ...fromAny(['anywhere'], wanted)], []);
  }
  const tasks = asked.tasks?.bySocket ?? [];
  const draws = socketsWith(tasks).flatMap((socket) => fromAny([socket], sum(tasks.slice(0, socket + 1)) * perTask));
  return pick(asked, sum(tasks) * perTask, draws, [everySource(asked)]);
}

/** Of a demand for the whole job: the lowest devices beside the node's cores, or their best linked; else one from elsewhere. */
export function firstHelpingInOrder(asked: NodeDemand, spare: number): Helping {
  const { gres } = asked.offer;
  const { near, far } = sourcesByNearness(asked);
  const most = Math.min(spare, servedByCores(asked));
  const byLinks = most > 1 && hasLinks(gres);
  const found = drawDevices(asked, [], [...fromAny(near, byLinks ? Infinity : most), ...fromAny(far, 1)], null);
  const devices = byLinks ? bestLinked(gres, found, most) : found;
  return { count: devices.length, devices, isTied: false };
}

/** What is still missing comes from any socket, by links to the node's lowest device of the job. */
export function secondHelpingInOrder(asked: NodeDemand, held: Held, missing: number): DeviceIndex[] {
  const [lowest] = inOrder(held, (a, b) => a - b);
  const links: Closeness = (device) => (lowest === undefined ? 0 : linksBetween(asked.offer.gres, lowest, device));
  return closest(asked, held, everySource(asked), missing, links);
}
