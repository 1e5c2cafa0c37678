import type { NodeIndex } from '../../base/indexes';
import { at, groupBy } from '../../base/lists';
import type { NodeCounts, NodeSearch, OfferScan } from '../topology/topology';
import type { SelectMode } from './cons-tres/offer/make-offer';
import { byWeightWith, WeighedScan } from './heavier-nodes';
import type { NodeLoad } from './node-load';
import { PoolScan } from './offer-scan';
import type { Selection } from './selection';

/** Up to so many nodes, each is asked however full it is, which gives the closest account of what it lacks. */
const ASK_EVERY_NODE = 64;

export type LoadOn = (node: NodeIndex) => NodeLoad;

/**
 * A node that offers GRES is given a weight for its nearness, and under will-run that is heavier than none. So a job
 * that is sought several times over, as one that may take busy cores is, finds the nodes that it has asked at the back.
 */
function withAskedLast(search: NodeSearch, asked: Map<NodeIndex, number>): NodeSearch {
  const turns = search.eligible.byWeight.flatMap((nodes) => {
    const byWeight = groupBy(nodes.members, (node) => asked.get(node) ?? -1);
    return [...byWeight].sort(([a], [b]) => a - b).map(([, members]) => nodes.only(members));
  });
  function scan(): OfferScan {
    const plain = search.scan();
    return {
      next(nodes, from) {
        const found = plain.next(nodes, from);
        if (found) asked.set(found.node, found.offer.weight);
        return found;
      },
      nextUnlike: (node, limit) => plain.nextUnlike(node, limit),
      report: (decisions) => plain.report(decisions),
    };
  }
  return { ...search, turns, scan };
}

/** The question that `cons_tres` puts to the topology, for one way of looking at the pool. */
export function nodeSearch(
  selection: Selection,
  counts: NodeCounts,
  mode: Omit<SelectMode, 'shape'>,
  seenAs?: LoadOn,
): NodeSearch {
  const { shape, answers, pool, nodes, required, listedTasks, isBusy, heavier, decisions } = selection;
  const { whenIdle, avoids } = mode;
  const loadOn: LoadOn = seenAs ?? ((node) => (whenIdle ? at(pool.configured.loads, node) : pool.loadOn(node)));
  const vacancies = !whenIdle && avoids === null && nodes.size > ASK_EVERY_NODE ? pool.vacancies : null;
  const view = { shape, whenIdle, loadOn, vacancies, offerOf: answers.offers(mode) };
  const scan = (): OfferScan => (heavier ? new WeighedScan(new PoolScan(view), heavier) : new PoolScan(view));
  const turns = heavier && byWeightWith(nodes, heavier, pool.cluster);
  const search = {
    shape,
    counts,
    eligible: nodes,
    required,
    listedTasks,
    whenIdle,
    isBusy,
    turns,
    scan,
    answers,
    decisions,
  };
  const asked = selection.overlay?.asked;
  return asked && shape.demands.length > 0 && counts.max === 1 ? withAskedLast(search, asked) : search;
}
