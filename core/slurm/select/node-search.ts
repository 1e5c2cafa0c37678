import type { NodeCounts, NodeSearch } from '../topology/topology';
import type { SelectMode } from './cons-tres/offer/make-offer';
import { PoolScan } from './offer-scan';
import type { Selection } from './selection';

/** Up to so many nodes, each is asked however full it is, which gives the closest account of what it lacks. */
const ASK_EVERY_NODE = 64;

/** The question that `cons_tres` puts to the topology, for one way of looking at the pool. */
export function nodeSearch(selection: Selection, counts: NodeCounts, mode: Omit<SelectMode, 'shape'>): NodeSearch {
  const { shape, answers, pool, nodes, required, listedTasks, decisions } = selection;
  const { whenIdle, avoids } = mode;
  const loads = whenIdle ? pool.configured.loads : pool.loads;
  const vacancies = !whenIdle && avoids === null && nodes.size > ASK_EVERY_NODE ? pool.vacancies : null;
  const view = { shape, whenIdle, loads, vacancies, offerOf: answers.offers(mode) };
  const scan = (): PoolScan => new PoolScan(view);
  return { shape, counts, eligible: nodes, required, listedTasks, whenIdle, scan, answers, decisions };
}
