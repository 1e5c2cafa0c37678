import { nodeIndex, type NodeIndex } from '../../base/indexes';
import { maxBy, upTo } from '../../base/lists';
import { nodeCount } from './alike-nodes';
import { poorestFirst, type OfferTable } from './offer-table';
import type { NodeSearch } from './topology';

// Poor nodes can use up a job's count of nodes, so a search that fails is made again without them. Each list holds the
// nodes to drop before one more attempt. The table is to have the marks of the last attempt when the next is asked for.

type Drops = Generator<readonly NodeIndex[]>;

/** None at first, and then the poorest, until no more than the job's least are left, or only required ones and one more. */
function* dropsInOrder(table: OfferTable, { counts, required }: NodeSearch): Drops {
  yield [];
  const spare = nodeCount(table.ranges) - Math.max(counts.min, required.length + 1);
  for (const node of poorestFirst(table).slice(0, Math.max(0, spare))) yield [node];
}

/** Up to `most` nodes that are worth no more than `bar`, ascending. One by one, only the first may be worth just that. */
function nodesUpTo(table: OfferTable, bar: number, most: number, oneByOne: boolean): NodeIndex[] {
  const nodes: NodeIndex[] = [];
  for (const { first, count, value } of table.ranges) {
    if (value.worth > bar || table.requires(first)) continue;
    const limit = oneByOne && value.worth === bar ? 1 : most;
    for (const offset of upTo(Math.max(0, Math.min(count, limit - nodes.length))))
      nodes.push(nodeIndex(first + offset));
  }
  return nodes;
}

/**
 * A bar rises from one, and nodes that are worth no more go. It stays below the best node's worth, so nodes that are all
 * alike are never dropped. At the lowest bar there is an attempt even if no node goes.
 */
export function* dropsByCount(table: OfferTable, { shape, counts }: NodeSearch): Drops {
  const { dropsNodesOneByOne } = shape.settings.rules;
  let spare = nodeCount(table.ranges) - counts.min;
  if (spare <= 0) yield [];
  const best = maxBy(table.ranges, ({ value }) => value.worth);
  for (let bar = 1; bar < best && spare > 0;) {
    const nodes = nodesUpTo(table, bar, spare, dropsNodesOneByOne);
    spare -= nodes.length;
    if (nodes.length > 0 || bar === 1) yield nodes;
    if (nodes.length === 0 || !dropsNodesOneByOne) bar++;
  }
}

export const dropsFor = (table: OfferTable, search: NodeSearch): Drops =>
  (search.shape.settings.rules.dropsNodesByProduct ? dropsInOrder : dropsByCount)(table, search);
