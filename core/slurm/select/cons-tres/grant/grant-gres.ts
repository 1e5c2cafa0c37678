import { at, filled, mapRuns, sum, upTo } from '../../../../base/lists';
import type { NodeType } from '../../../../model/cluster';
import { isSharedGres, type GresGrant } from '../../../../model/gres';
import type { JobDemand, Shape } from '../../shape';
import { freeCount, usedDevices } from '../offer/free-gres';
import { grantCount, grantDevices, grantShares, wholeNodeGres } from './gres-grants';
import {
  coreCounts,
  firstHelping,
  pickDevices,
  secondHelping,
  socketsWith,
  type Helping,
  type NodeDemand,
} from './pick-devices';
import { firstHelpingInOrder, pickInOrder, secondHelpingInOrder } from './pick-in-order';
import { pickShares } from './pick-shares';
import type { SettledNode } from './settle-nodes';
import { tasksBySocket, type SocketTasks } from './socket-tasks';

type Grants = readonly GresGrant[];

function demandOn(shape: Shape, demand: JobDemand, node: SettledNode, tasks: SocketTasks | null): NodeDemand {
  const { gres, load } = node.offer;
  const place = gres.findIndex((offer) => offer.demand === demand);
  return { shape, node, tasks, offer: at(gres, place), inUse: usedDevices(load, demand.name) };
}

const BY_SHARE_OF_CORES = { onNode: pickDevices, first: firstHelping, second: secondHelping };
const IN_ORDER = { onNode: pickInOrder, first: firstHelpingInOrder, second: secondHelpingInOrder };

const pickerFor = ({ shape }: NodeDemand): typeof IN_ORDER =>
  shape.settings.rules.picksGresByShareOfCores ? BY_SHARE_OF_CORES : IN_ORDER;

const hasTopology = ({ offer }: NodeDemand): boolean => offer.gres.groups.length > 0;

const counted = ({ offer, node }: NodeDemand, count: number): Grants =>
  grantCount(offer.gres, offer.demand, node.offer.load, count);

/** For a demand by the node, socket or task, each node decides by itself. */
function grantOnNode(asked: NodeDemand): Grants | null {
  const { gres, demand } = asked.offer;
  if (!hasTopology(asked)) {
    const counts = coreCounts(asked);
    const sockets = asked.shape.settings.rules.takesCoresForSockets ? sum(counts) : socketsWith(counts).length;
    const bySockets = demand.perSocket * sockets;
    return counted(asked, demand.perNode || bySockets || demand.perTask * (asked.tasks?.total ?? 0));
  }
  if (isSharedGres(gres.name)) {
    const shares = pickShares(asked);
    return shares && grantShares(gres, shares);
  }
  const { devices, isMet } = pickerFor(asked).onNode(asked);
  return isMet || asked.shape.settings.rules.startsWithoutMissingGres ? grantDevices(gres, devices) : null;
}

function helpingOn(asked: NodeDemand, spare: number): Helping {
  if (hasTopology(asked)) return pickerFor(asked).first(asked, spare);
  const { gres } = asked.offer;
  return {
    count: Math.min(spare < 0 ? Infinity : spare, freeCount(asked.node.offer.load, gres)),
    devices: null,
    isTied: false,
  };
}

/**
 * A demand for the whole job is met from the first node on, keeping one device back for each node to come; where too
 * few are left for that, nothing holds a node back. Any still missing are then made up in the same order.
 */
function grantOverNodes(nodes: readonly NodeDemand[], { overall, name }: JobDemand): Grants[] | null {
  if (isSharedGres(name) && nodes.some(hasTopology)) return null;
  let missing = overall;
  const helpings = nodes.map((asked, place) => {
    const helping = helpingOn(asked, missing - (nodes.length - 1 - place));
    missing -= helping.count;
    return helping;
  });
  // Where restricted cores settled every node, the job starts even with too few. See node-resources/fewer-gpus-than-asked.
  if (helpings.every(({ isTied }) => isTied)) missing = 0;
  const grants = nodes.map((asked, place) => {
    const { count, devices } = at(helpings, place);
    if (!devices) return counted(asked, count);
    const more = missing > 0 ? pickerFor(asked).second(asked, devices, missing) : [];
    missing -= more.length;
    return grantDevices(asked.offer.gres, [...devices, ...more]);
  });
  return missing > 0 && nodes.some(hasTopology) ? null : grants;
}

/** One demand's grants on each node; null where the devices cannot be found after all. */
function grantDemand(shape: Shape, demand: JobDemand, nodes: readonly SettledNode[]): Grants[] | null {
  const { perNode, perSocket, perTask } = demand;
  if (!perNode && !perSocket && !perTask)
    return grantOverNodes(
      nodes.map((node) => demandOn(shape, demand, node, null)),
      demand,
    );
  const tasks = perTask ? tasksBySocket(shape, nodes) : [];
  if (!tasks) return null;
  const grants = mapRuns(
    nodes,
    (a, b) => !perTask && a.cores === b.cores && a.offer.gres === b.offer.gres,
    (node, place) => grantOnNode(demandOn(shape, demand, node, tasks[place] ?? null)),
  );
  return grants.every((some) => some !== null) ? grants : null;
}

/** Each node's GRES for a job whose cores are settled. `share` may swap a node's grants for an equal list. */
export function grantGres(
  shape: Shape,
  nodes: readonly SettledNode[],
  share: (grants: Grants) => Grants,
): Grants[] | null {
  if (shape.demands.length === 0 && !shape.wholeNodes) return filled(nodes.length, share([]));
  // A node that got no task can be left with no core by which to choose its devices.
  const lacksCores = ({ cores, cpus }: SettledNode): boolean => cpus === 0 && cores.every(({ length }) => length === 0);
  if (shape.demands.length > 0 && shape.settings.rules.picksGresByShareOfCores && nodes.some(lacksCores)) return null;
  const byDemand = shape.demands.map((demand) => grantDemand(shape, demand, nodes));
  if (!byDemand.every((grants) => grants !== null)) return null;
  const typeAt = (place: number): NodeType => at(nodes, place).offer.load.type;
  return mapRuns(
    upTo(nodes.length),
    (a, b) => typeAt(a) === typeAt(b) && byDemand.every((grants) => grants[a] === grants[b]),
    (place) => {
      const asked = byDemand.reduce<Grants>((all, grants) => all.concat(at(grants, place)), []);
      return share(shape.wholeNodes ? wholeNodeGres(shape, typeAt(place), asked) : asked);
    },
  );
}
