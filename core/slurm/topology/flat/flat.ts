import type { Offer } from '../../select/cons-tres/offer/offer';
import { gatherOffers, nodeCount, valueAt, type Alike } from '../alike-nodes';
import { Attempt } from '../attempt';
import { isImpossible, lostAttempts, staysImpossible } from '../bounds';
import { dropsFor } from '../drops';
import { firstFit } from '../first-fit';
import { withNodesForTasks } from '../goal';
import { OfferTable } from '../offer-table';
import { announceChoice, explainFailure, withCpusOfCores } from '../outcomes';
import type { NodeOffer, NodeSearch, TopologyPlugin } from '../topology';
import { allSets } from './consecutive-sets';
import { SetIndex } from './set-index';
import { makeAttempt, strategyFor, type FlatSearch, type FlatStrategy } from './strategies';

type Offers = readonly Alike<Offer>[];

/** The first attempt wants cores beside the GRES. Later ones take any, on ever fewer nodes. See unlike-at-scale/large-nodes. */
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
  index.note(table.moveOn(last.attempt, null));
  let turn = 0;
  for (const dropped of dropsFor(table, search)) {
    index.note(dropped.flatMap((node) => table.moveOn(undefined, node)));
    if (turn++ === 1 && staysImpossible(search, strategy, table, new Attempt(search.answers, last.attempt.goal, false)))
      break;
    last = makeAttempt(later, false);
    if (last.outcome !== 'failed') break;
    index.note(table.moveOn(last.attempt, null));
  }
  return last.outcome === 'found' ? last.attempt : null;
}

/** `given` are the offers of the eligible nodes, where they have been asked already. */
export function amongOffers(asked: NodeSearch, given?: Offers): NodeOffer[] | null {
  const strategy = strategyFor(asked);
  if (strategy === 'first-fit') return firstFit(asked);
  if (asked.listedTasks && strategy !== 'consecutive' && asked.shape.settings.rules.arbitraryNeedsDefaultSearch) {
    asked.decisions.push({ kind: 'arbitrary-unsupported', strategy });
    return null;
  }
  const search = withNodesForTasks(asked);
  const offers = given ?? gatherOffers(search);
  if (search.required.some((node) => !valueAt(offers, node))) return null;
  const found = isImpossible(search, strategy, offers, search.counts.min)
    ? null
    : firstSuccess(search, strategy, offers);
  if (found) return withCpusOfCores(announceChoice(search, [found], strategy, nodeCount(offers)));
  explainFailure(search, strategy, offers);
  return null;
}

/** `topology/flat`: nodes are near each other if they are consecutive in `slurm.conf`. */
export const flat: TopologyPlugin = { chooseNodes: amongOffers };
