import type { NodeIndex } from '../../../base/indexes';
import { groupBy, sumBy, upTo } from '../../../base/lists';
import type { PoolState } from '../node-pool';
import type { Selection } from '../selection';
import { pickNodes } from './pick-nodes';

type Nodes = readonly NodeIndex[];

/** The most jobs that may already be on a node. */
interface Crowding {
  readonly running: number;
  readonly all: number;
}

const SUSPENDED_TOLERATED = 4;

/**
 * From the emptiest nodes to the fullest that `OverSubscribe` allows. For each count of running jobs, nodes that also
 * hold a few suspended ones come second. In the end suspended jobs do not count at all.
 */
function crowdings({ shape, takesAnyCrowding }: Selection): Crowding[] {
  const most = shape.joinsOthers ? shape.partition.oversubscribe.jobs - 1 : 0;
  const lighter = upTo(takesAnyCrowding ? 0 : most).flatMap((running) => [
    { running, all: running },
    { running, all: running + SUSPENDED_TOLERATED },
  ]);
  return [...lighter, { running: most, all: Infinity }];
}

function within(pool: PoolState, { running, all }: Crowding, node: NodeIndex): boolean {
  const tenants = pool.tenantsOn(node);
  return tenants.length <= all && tenants.filter(({ suspended }) => !suspended).length <= running;
}

/** The nodes of the oldest running job that has just as many as this one prefers, all usable, and enough CPUs. */
function nodesOfMate({ shape, counts, required, pool }: Selection, usable: Nodes): NodeIndex[] | null {
  const open = new Set(usable);
  const running = pool.cluster.nodes.flatMap(({ index }) =>
    pool.tenantsOn(index).filter(({ suspended, awaitsTurn }) => !suspended && !awaitsTurn),
  );
  const mate = [...groupBy(running, ({ job }) => job)]
    .sort(([a], [b]) => a - b)
    .map(([, parts]) => ({
      nodes: parts.map(({ held }) => held.node.index),
      cpus: sumBy(parts, ({ held }) => held.cpus),
    }))
    .filter(({ nodes, cpus }) => nodes.length === counts.preferred && cpus >= shape.minCpus)
    .find(({ nodes }) => nodes.every((node) => open.has(node)) && required.every((node) => nodes.includes(node)));
  return mate?.nodes ?? null;
}

export const includesRequired = ({ required }: Selection, usable: Nodes): boolean =>
  required.every((node) => usable.includes(node));

/** A job goes on the least crowded nodes that will do. If it has to share, it would rather join one job of its size. */
export function leastCrowded(selection: Selection, nodes: Nodes): NodeIndex[] | null {
  for (const crowding of crowdings(selection)) {
    const usable = nodes.filter((node) => within(selection.pool, crowding, node));
    if (usable.length < selection.counts.min || !includesRequired(selection, usable)) continue;
    const seeksMate = crowding.running > 0 && !selection.takesAnyCrowding;
    const chosen = (seeksMate ? nodesOfMate(selection, usable) : null) ?? pickNodes(selection, usable);
    if (chosen) return chosen;
  }
  return null;
}
