import type { NodeIndex } from '../../../base/indexes';
import type { Fit } from '../../select/cons-tres/fit/fit-node';
import type { Attempt } from '../attempt';
import { aroundRequired, bestSet } from '../best-fit';
import { visitNodes, visitNodesDown } from './alike-nodes';
import { devicesOf, type FittedSet, type Member, type UnusedSets } from './consecutive-sets';

const covers = ({ gresMissing }: Attempt, devices: readonly number[]): boolean =>
  gresMissing.every((missing, place) => (devices[place] ?? 0) >= missing);

const suffices = (attempt: Attempt, { cpus, size, devices }: FittedSet): boolean =>
  cpus >= attempt.cpusMissing && attempt.nodes + size >= attempt.goal.enoughNodes && covers(attempt, devices);

/** Where one more node will do: the one with the fewest CPUs that has all that is missing, and the first of equals. */
function smallestSufficient(attempt: Attempt, { members }: FittedSet): { node: NodeIndex; fit: Fit } | null {
  const { goal, shape, cpusMissing } = attempt;
  if (attempt.nodes + 1 < goal.wantedNodes) return null;
  let smallest: { node: NodeIndex; fit: Fit } | null = null;
  for (const { first, value } of members) {
    const { fit } = value;
    if (!fit || fit.cpus < cpusMissing || (smallest && smallest.fit.cpus <= fit.cpus)) continue;
    const devices = shape.demands.map((demand) => devicesOf(fit, demand));
    if (covers(attempt, devices)) smallest = { node: first, fit };
  }
  return smallest;
}

/**
 * Around a required node the job grows upwards, and then downwards. Elsewhere it starts at the set's first node, but
 * does not spend its last node on one that has fewer CPUs than are missing.
 */
function takeFrom(attempt: Attempt, set: FittedSet, isOver: () => boolean): void {
  const { anchor, members } = set;
  function take(node: NodeIndex, { fit }: Member): boolean {
    if (isOver()) return false;
    if (fit && (anchor !== null || attempt.nodesAllowed > 1 || fit.cpus >= attempt.cpusMissing))
      attempt.take(node, fit);
    return true;
  }
  if (anchor !== null) {
    visitNodes(
      members.filter(({ first }) => first > anchor),
      take,
    );
    visitNodesDown(
      members.filter(({ first }) => first < anchor),
      take,
    );
    return;
  }
  const single = smallestSufficient(attempt, set);
  if (single) attempt.take(single.node, single.fit);
  else visitNodes(members, take);
}

/** Slurm's default: the job takes one best set of consecutive nodes after another, until it has what it wants. */
export function takeConsecutive(attempt: Attempt, sets: UnusedSets, isOver: () => boolean): void {
  const { contiguous } = attempt.shape.request;
  const bound = contiguous && attempt.nodes > 0;
  const fits = (set: FittedSet): boolean => suffices(attempt, set);
  while (!isOver()) {
    const contenders = sets.contenders(attempt.cpusMissing);
    const best = bestSet(bound ? aroundRequired(contenders) : contenders, fits, contiguous);
    if (!best || (contiguous && !fits(best))) return;
    takeFrom(attempt, best, isOver);
    sets.use(best);
  }
}
