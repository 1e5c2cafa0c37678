import { sumBy } from '../../../base/lists';
import type { Offer } from '../../select/cons-tres/offer/offer';
import { Attempt } from '../attempt';
import { firstFit } from '../first-fit';
import { announceChoice, MOST_NODES_LOOKED_INTO, reportMemoryLimits, withCpusOfCores } from '../outcomes';
import type { NodeOffer, NodeSearch, Topology } from '../topology';
import { firstNodes, gatherOffers, valueAt, type Alike } from './alike-nodes';
import { isImpossible, lostAttempts, shortfall, staysImpossible } from './bounds';
import { allSets } from './consecutive-sets';
import { OfferTable, poorestFirst } from './offer-table';
import { SetIndex } from './set-index';
import { makeAttempt, strategyFor, type FlatSearch, type FlatStrategy } from './strategies';

type Offers = readonly Alike<Offer>[];

const nodeCount = (offers: Offers): number => sumBy(offers, ({ count }) => count);

/**
 * The first attempt wants cores beside the GRES, and the second takes any. After that the poorest node is dropped before
 * each attempt, since poor nodes can use up the job's count of nodes. That ends when no more than the job's least are
 * left, or only required ones. See unlike-at-scale/large-nodes.
 */
function firstSuccess(search: NodeSearch, strategy: FlatStrategy, offers: Offers): Attempt | null {
  const table = new OfferTable(offers, search.required);
  const first: FlatSearch = {
    search,
    strategy,
    table,
    setsFor: (attempt) => allSets(table, attempt),
    isLost: () => false,
  };
  let last = makeAttempt(first, true);
  if (last.outcome === 'found') return last.attempt;

  const index = new SetIndex(table);
  const later: FlatSearch = {
    ...first,
    setsFor: (attempt) => index.setsFor(attempt),
    isLost: lostAttempts(search, strategy, offers),
  };
  const spare = nodeCount(offers) - Math.max(search.counts.min, search.required.length + 1);
  const drops = [null, ...poorestFirst(table).slice(0, Math.max(0, spare))];
  for (const [turn, dropped] of drops.entries()) {
    index.note(table.moveOn(last.attempt, dropped));
    if (turn === 1 && staysImpossible(search, strategy, table, new Attempt(search.answers, last.attempt.goal, false)))
      break;
    last = makeAttempt(later, false);
    if (last.outcome !== 'failed') break;
  }
  return last.outcome === 'found' ? last.attempt : null;
}

function explainFailure(search: NodeSearch, strategy: FlatStrategy, offers: Offers): void {
  const { whenIdle, decisions } = search;
  const lack = shortfall(search, strategy, offers);
  decisions.push(
    lack
      ? { kind: 'too-little', ...lack, whenIdle }
      : { kind: 'no-combination', candidates: nodeCount(offers), whenIdle },
  );
  if (lack && lack.resource !== 'cpus') return;
  const offered = firstNodes(offers, MOST_NODES_LOOKED_INTO).map(({ node, value }) => ({ node, offer: value }));
  reportMemoryLimits(search, offered);
}

/** A job needs at least the nodes that its tasks fill at `--ntasks-per-node`. */
export function withNodesForTasks(search: NodeSearch): NodeSearch {
  const { shape, counts } = search;
  const min = shape.tasksPerNode && Math.ceil(shape.tasks / shape.tasksPerNode);
  return min > counts.min ? { ...search, counts: { ...counts, min } } : search;
}

function chooseNodes(asked: NodeSearch): NodeOffer[] | null {
  const strategy = strategyFor(asked);
  if (strategy === 'first-fit') return firstFit(asked);
  if (asked.listedTasks && strategy !== 'consecutive') {
    asked.decisions.push({ kind: 'arbitrary-unsupported', strategy });
    return null;
  }
  const search = withNodesForTasks(asked);
  const offers = gatherOffers(search);
  if (search.required.some((node) => !valueAt(offers, node))) return null;
  const found = isImpossible(search, strategy, offers, search.counts.min)
    ? null
    : firstSuccess(search, strategy, offers);
  if (found) return withCpusOfCores(announceChoice(search, found, strategy, nodeCount(offers)));
  explainFailure(search, strategy, offers);
  return null;
}

/** `topology/flat`: nodes are near each other if they are consecutive in `slurm.conf`. */
export const flat: Topology = { chooseNodes };
