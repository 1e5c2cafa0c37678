import type { NodeIndex } from '../../base/indexes';
import type { Settings } from '../../model/settings';
import type { RunningJob } from './running-jobs';

/** One job's search for others to preempt. */
export interface Trial {
  /** Those whose going could help, the first to go first. */
  readonly order: readonly RunningJob[];
  /** How many it may preempt, whether they could help or not. */
  readonly candidates: number;
  /** The nodes that it would get with these gone; null for none. */
  fitWithout(jobs: readonly RunningJob[]): readonly NodeIndex[] | null;
  nodesHeld(job: RunningJob, chosen: ReadonlySet<NodeIndex>): number;
  /** How many of the other's nodes it could use at all. */
  usableNodes(job: RunningJob): number;
  /** The other has a licence that it lacks. */
  holdsLicences(job: RunningJob): boolean;
}

/** The fewest from the front of `order` with whose going the job fits, and the nodes that it then gets. */
function firstFit(trial: Trial, order: readonly RunningJob[]): { passed: RunningJob[]; chosen: Set<NodeIndex> } {
  const passed: RunningJob[] = [];
  for (const job of order) {
    passed.push(job);
    const found = trial.fitWithout(passed);
    if (found) return { passed, chosen: new Set(found) };
  }
  return { passed: [], chosen: new Set() };
}

/**
 * Candidates go one by one until the job fits. The last to go was surely needed, so the search starts again with that
 * one first and, unless the order is strict, then those that had most of the nodes found. In the end those go that were
 * passed and are on the nodes found. `select/linear` searches just twice, and counts all the nodes that the job could use.
 */
export function chooseVictims({ select, scheduling }: Settings, trial: Trial): RunningJob[] {
  const { strictOrder, reorderCount } = scheduling.preempt;
  const isLinear = select.plugin === 'linear';
  let { order } = trial;
  if (order.length === 0 || !trial.fitWithout(order)) return [];
  for (let rounds = Math.min(isLinear ? 2 : reorderCount + 2, trial.candidates); ; rounds--) {
    const { passed, chosen } = firstFit(trial, order);
    if (rounds === 1) return passed.filter((job) => trial.nodesHeld(job, chosen) > 0 || trial.holdsLicences(job));
    const weight = (job: RunningJob): number =>
      isLinear ? trial.usableNodes(job) : strictOrder ? 0 : trial.nodesHeld(job, chosen);
    const earlier = passed.slice(0, -1).sort((a, b) => weight(b) - weight(a));
    order = [...passed.slice(-1), ...earlier, ...order.slice(passed.length)];
  }
}
