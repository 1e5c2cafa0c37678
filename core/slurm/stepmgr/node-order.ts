import { compareNames } from '../../base/hostlist';
import { at, filled, upTo } from '../../base/lists';
import type { Allocation } from '../../model/allocation';
import type { Settings } from '../../model/settings';
import { unitsOf, type Topology } from '../../model/topology';

/** The order in which steps go round a job's nodes, and in which the block distribution numbers their tasks. */
export interface NodeOrder {
  /** Whether a topology gave it. Otherwise it is the job's own. */
  readonly isRanked: boolean;
  /** The turn of the node at a place in the job. */
  readonly turnOf: (place: number) => number;
  /** The turn at which a search goes on, after one that ended with the node at this place. */
  readonly turnAfter: (place: number) => number;
}

/** By place in the job: its first leaf switch or base block. A node with none goes before the leaves, or with the first block. */
function homesOf({ nodes }: Allocation, topology: Topology): number[] {
  const places = new Map(nodes.map(({ node }, place) => [node.index, place]));
  const [lowest, highest] = [at(nodes, 0).node.index, at(nodes, nodes.length - 1).node.index];
  const homes = filled(nodes.length, topology.plugin === 'tree' ? -1 : 0);
  for (const [home, unit] of unitsOf(topology).entries()) {
    if ((unit.nodes[0] ?? Infinity) > highest || (unit.nodes.at(-1) ?? 0) < lowest) continue;
    for (const node of unit.nodes) {
      const place = places.get(node);
      if (place !== undefined) homes[place] = home;
      places.delete(node);
    }
  }
  return homes;
}

/** A search goes on with the next switch or block. If all the nodes share one, it goes on with the next node. */
function inTurns(places: readonly number[], homes: readonly number[]): NodeOrder {
  const turns = filled(places.length, 0);
  for (const [turn, place] of places.entries()) turns[place] = turn;
  const sharesOne = homes.every((home) => home === homes[0]);
  const turnOf = (place: number): number => at(turns, place);
  const nextHome = (place: number): number => places.findIndex((other) => at(homes, other) > at(homes, place));
  return {
    isRanked: true,
    turnOf,
    turnAfter: (place) => (sharesOne ? (turnOf(place) + 1) % places.length : Math.max(0, nextHome(place))),
  };
}

/** The topology of the job's partition ranks its nodes: by switch or block, in the order of the file, or by name. */
export function nodeOrderOf(job: Allocation, settings: Settings): NodeOrder {
  const { topology } = job.partition;
  const count = job.nodes.length;
  const mayRank =
    count > 1 &&
    settings.rules.stepRanksFollowTopology &&
    settings.topology.ordersRanks &&
    settings.select.plugin !== 'linear';
  if (mayRank && (topology.plugin === 'tree' || topology.plugin === 'block')) {
    const homes = homesOf(job, topology);
    const byHome = upTo(count).sort((a, b) => at(homes, a) - at(homes, b));
    return inTurns(byHome, homes);
  }
  if (mayRank && topology.plugin === 'flat' && topology.ranksByName) {
    const nameAt = (place: number): string => at(job.nodes, place).node.name;
    const byName = upTo(count).sort((a, b) => compareNames(nameAt(a), nameAt(b)));
    return inTurns(byName, filled(count, 0));
  }
  return { isRanked: false, turnOf: (place) => place, turnAfter: (place) => (place + 1) % count };
}
