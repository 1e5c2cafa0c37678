import type { NodeIndex } from '../../base/indexes';
import type { TopologyDecision, TopologyError } from '../../model/decision/topology';
import type { Offer } from '../select/cons-tres/offer/offer';
import { gatherOffers, nodeCount, valueAt, type Alike } from './alike-nodes';
import type { Attempt } from './attempt';
import { isImpossible } from './bounds';
import { dropsByCount } from './drops';
import { withNodesForTasks } from './goal';
import { OfferTable, poorestFirst } from './offer-table';
import { announceChoice, explainFailure, withCpusOfCores } from './outcomes';
import type { NodeOffer, NodeSearch } from './topology';

export interface Found {
  /** One for each segment. */
  readonly attempts: readonly Attempt[];
  readonly decisions: readonly TopologyDecision[];
}

/** What is left out of the next try: the poorest node of all or of some, or all of some. */
type Loss = 'poorest' | { readonly poorestOf: readonly NodeIndex[] } | { readonly all: readonly NodeIndex[] };

export interface Failed {
  /** Null where nodes were found, but on more switches than the job allows. That ends the search. */
  readonly error: TopologyError | null;
  /** Without it, leaving out nodes cannot help. */
  readonly loss?: Loss;
  readonly attempt?: Attempt;
  readonly decision?: TopologyDecision;
}

export type Outcome = Found | Failed;

/** One try at a job's nodes among those that the table still has. */
export type Try = (search: NodeSearch, table: OfferTable, firstPass: boolean) => Outcome;

const isFound = (outcome: Outcome): outcome is Found => 'attempts' in outcome;

const isFinal = ({ error }: Failed): boolean => error === null || error === 'unavailable' || error === 'unsupported';

/** An attempt that has run out of nodes, or of the job's count of them, is tried again without the poorest that it took. */
export const fellShort = (attempt: Attempt, others: readonly NodeIndex[] = []): Failed => ({
  error: attempt.nodesAllowed > 0 ? 'unit-short' : 'node-limit',
  loss: { poorestOf: [...attempt.takenNodes, ...others] },
  attempt,
});

/** `left` holds the nodes that may still be dropped, the poorest first. */
function nodesLost(loss: Loss, left: ReadonlySet<NodeIndex>): NodeIndex[] {
  if (loss !== 'poorest' && 'all' in loss) return loss.all.filter((node) => left.has(node));
  const among = loss === 'poorest' || loss.poorestOf.length === 0 ? left : new Set(loss.poorestOf);
  for (const node of left) if (among.has(node)) return [node];
  return [];
}

/**
 * The first try wants cores beside the GRES, and the second takes any. Each later one goes without what the last one
 * blames, until no more than the job's least are left, or only required nodes. If all fail, the second says why.
 */
function withRetries(search: NodeSearch, offers: readonly Alike<Offer>[], tryWith: Try): Outcome {
  const { counts, required, shape } = search;
  const table = new OfferTable(offers, required);
  function after(failed: Failed, lost: readonly NodeIndex[]): Outcome {
    table.moveOn(failed.attempt, null);
    for (const node of lost) table.moveOn(undefined, node);
    return nodeCount(table.ranges) < counts.min ? { error: failed.error } : tryWith(search, table, false);
  }
  const first = tryWith(search, table, true);
  if (isFound(first) || isFinal(first)) return first;
  const second = after(first, []);
  if (isFound(second) || !second.loss) return second;
  // Segments are each asked for a share of the CPUs that is rounded down, so the bound does not hold for them.
  const mayChangeError = search.whenIdle && !shape.settings.rules.tellsShortageFromBadTopology;
  if (shape.request.segment === null && !mayChangeError && isImpossible(search, 'consecutive', offers, counts.min))
    return second;
  const left = new Set(poorestFirst(table));
  for (let last = second; last.loss && left.size + required.length > counts.min;) {
    const lost = nodesLost(last.loss, left);
    for (const node of lost) left.delete(node);
    if (lost.length === 0 || left.size === 0) break;
    const next = after(last, lost);
    if (isFound(next) || isFinal(next)) return next;
    last = next;
  }
  return second;
}

/** Each try after the first goes without some more poor nodes, whatever the last one blames. The last says why all fail. */
function withBlindRetries(search: NodeSearch, offers: readonly Alike<Offer>[], tryWith: Try): Outcome {
  const table = new OfferTable(offers, search.required);
  const first = tryWith(search, table, true);
  if (isFound(first) || isFinal(first)) return first;
  let last = first;
  table.moveOn(first.attempt, null);
  for (const lost of dropsByCount(table, search)) {
    for (const node of lost) table.moveOn(undefined, node);
    const next = tryWith(search, table, false);
    if (isFound(next) || isFinal(next) || !next.loss) return next;
    table.moveOn(next.attempt, null);
    last = next;
  }
  return last;
}

/** A search for several nodes under a tree or under blocks. `instead` may hand the offers to another way of choosing. */
export function searchWith(
  asked: NodeSearch,
  strategy: 'tree' | 'dragonfly' | 'block',
  tryWith: Try,
  offers = gatherOffers(asked),
): NodeOffer[] | null {
  const search = withNodesForTasks(asked);
  const { required, counts, decisions } = search;
  if (required.some((node) => !valueAt(offers, node))) return null;
  const retrying = search.shape.settings.rules.dropsNodesByProduct ? withRetries : withBlindRetries;
  const outcome = nodeCount(offers) < counts.min ? null : retrying(search, offers, tryWith);
  if (outcome && isFound(outcome)) {
    decisions.push(...outcome.decisions);
    return withCpusOfCores(announceChoice(search, outcome.attempts, strategy, nodeCount(offers)));
  }
  if (outcome?.decision) decisions.push(outcome.decision);
  else explainFailure(search, strategy, offers);
  if (outcome?.error) decisions.push({ kind: 'topology-failed', error: outcome.error });
  return null;
}
