import type { NodeStrategy } from '../../../model/decision/job';
import { alike, visitNodes, visitNodesDown } from '../alike-nodes';
import { Attempt } from '../attempt';
import { goalOf, mostNodesIn, type Goal } from '../goal';
import type { OfferTable } from '../offer-table';
import type { NodeSearch } from '../topology';
import { takeConsecutive } from './consecutive';
import type { UnusedSets } from './consecutive-sets';
import { takeLeastLoaded } from './least-loaded';
import { takeSpread } from './spread';

export type FlatStrategy = Exclude<NodeStrategy, 'first-fit' | 'tree' | 'dragonfly' | 'block'>;

/** What all the attempts of one search work with. */
export interface FlatSearch {
  readonly search: NodeSearch;
  readonly strategy: FlatStrategy;
  readonly table: OfferTable;
  readonly setsFor: (attempt: Attempt) => UnusedSets;
  /** Whether an attempt may end early, because it can neither succeed nor change an offer any more. */
  readonly isLost: (attempt: Attempt) => boolean;
}

/** `LLN`, and `pack_serial_at_end` for a job of one CPU, apply even to a job for one node. `--spread-job` does not. */
export function strategyFor({ shape, counts, isBusy }: NodeSearch): FlatStrategy | 'first-fit' {
  const { request, settings, partition, minCpus } = shape;
  const leastLoaded = settings.select.leastLoadedNodes || partition.leastLoadedNodes;
  const serial = minCpus === 1 && counts.preferred === 1 && settings.schedulerParameters.includes('pack_serial_at_end');
  if (counts.max === 1 && !leastLoaded && !serial && settings.rules.takesFirstNodeThatFits) return 'first-fit';
  if (request.spread) return settings.rules.spreadsTasksEvenly ? 'spread' : 'in-order';
  if (isBusy && !request.contiguous) return 'busy-first';
  if (leastLoaded) return 'least-loaded';
  return serial ? 'from-the-end' : 'consecutive';
}

/** The search for consecutive nodes forgives as many nodes as the job's range is wide, counted from those that it wants. */
function goalFor({ search: { shape, counts }, strategy }: FlatSearch, firstPass: boolean): Goal {
  const { min, preferred, max } = counts;
  if (strategy !== 'consecutive') return goalOf(shape, { min, preferred, max: Math.min(max, shape.tasks || Infinity) });
  const goal = goalOf(shape, { min, preferred, max: mostNodesIn(shape, counts, firstPass) });
  return { ...goal, enoughNodes: goal.wantedNodes - Math.max(0, preferred - min) };
}

/** Every node that will do, lightest first. `pack_serial_at_end` visits each weight's from the end. See node-choice/serial-at-end. */
function takeInOrder(attempt: Attempt, table: OfferTable, isOver: () => boolean, visit: typeof visitNodes): void {
  for (const ranges of table.byWeight()) {
    visit(ranges, (node, offer) => {
      if (isOver()) return false;
      attempt.take(node, table.fit(attempt, alike(node, 1, offer)));
      return true;
    });
  }
}

/**
 * `bf_busy_nodes`: within each weight, the nodes that run a job now and then the idle ones, each in their order. A job
 * that the busy ones have satisfied is given an idle one all the same. See backfill/2.
 */
function takeBusyFirst(attempt: Attempt, { table, search: { isBusy } }: FlatSearch, isOver: () => boolean): void {
  for (const ranges of table.byWeight()) {
    if (isOver()) return;
    for (const busy of [true, false])
      visitNodes(ranges, (node, offer) => {
        const isTaken = isBusy?.(node) === busy && attempt.take(node, table.fit(attempt, alike(node, 1, offer)));
        return !isTaken || !(attempt.complete || attempt.nodesAllowed === 0);
      });
  }
}

/** False where the required nodes are at fault: one will not do, or they leave no room for what is missing. */
function takeNodes(attempt: Attempt, flat: FlatSearch): boolean {
  const { strategy, table } = flat;
  if (strategy === 'spread') {
    takeSpread(attempt, table);
    return true;
  }
  if (!table.takeRequired(attempt, strategy === 'consecutive' ? flat.search.listedTasks : null)) return false;
  if (attempt.nodes > 0 && attempt.finished) return attempt.complete;
  const isOver = (): boolean => attempt.finished || flat.isLost(attempt);
  if (strategy === 'consecutive') takeConsecutive(attempt, flat.setsFor(attempt), isOver);
  else if (strategy === 'busy-first') takeBusyFirst(attempt, flat, isOver);
  else if (strategy === 'least-loaded') takeLeastLoaded(attempt, table, isOver);
  else takeInOrder(attempt, table, isOver, strategy === 'in-order' ? visitNodes : visitNodesDown);
  return true;
}

export interface Verdict {
  readonly attempt: Attempt;
  /** `hopeless`: leaving out nodes that are not required cannot help. */
  readonly outcome: 'found' | 'failed' | 'hopeless';
}

export function makeAttempt(flat: FlatSearch, firstPass: boolean): Verdict {
  const attempt = new Attempt(flat.search.answers, goalFor(flat, firstPass), firstPass);
  if (!takeNodes(attempt, flat)) return { attempt, outcome: 'hopeless' };
  return { attempt, outcome: attempt.succeeded ? 'found' : 'failed' };
}
