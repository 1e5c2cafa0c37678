import type { NodeIndex } from '../../base/indexes';
import { at } from '../../base/lists';
import type { NodeCounts, NodeSearch } from '../topology/topology';
import type { SelectMode } from './cons-tres/offer/make-offer';
import type { NodeLoad } from './node-load';
import { PoolScan } from './offer-scan';
import type { Selection } from './selection';

/** Up to so many nodes, each is asked however full it is, which gives the closest account of what it lacks. */
const ASK_EVERY_NODE = 64;

export type LoadOn = (node: NodeIndex) => NodeLoad;

/** The question that `cons_tres` puts to the topology, for one way of looking at the pool. */
export function nodeSearch(
  selection: Selection,
  counts: NodeCounts,
  mode: Omit<SelectMode, 'shape'>,
  seenAs?: LoadOn,
): NodeSearch {
  const { shape, answers, pool, nodes, required, listedTasks, isBusy, decisions } = selection;
  const { whenIdle, avoids } = mode;
  const loadOn: LoadOn = seenAs ?? ((node) => (whenIdle ? at(pool.configured.loads, node) : pool.loadOn(node)));
  const vacancies = !whenIdle && avoids === null && nodes.size > ASK_EVERY_NODE ? pool.vacancies : null;
  const view = { shape, whenIdle, loadOn, vacancies, offerOf: answers.offers(mode) };
  const scan = (): PoolScan => new PoolScan(view);
  return { shape, counts, eligible: nodes, required, listedTasks, whenIdle, isBusy, scan, answers, decisions };
}
