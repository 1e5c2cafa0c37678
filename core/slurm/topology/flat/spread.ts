import type { NodeIndex } from '../../../base/indexes';
import { at, sum } from '../../../base/lists';
import { shareEvenly } from '../../../base/shares';
import type { Fit } from '../../select/cons-tres/fit/fit-node';
import type { Attempt } from '../attempt';
import { hasJobGres } from '../goal';
import { alike, firstNodes } from './alike-nodes';
import type { OfferTable } from './offer-table';

interface Usable {
  readonly node: NodeIndex;
  readonly value: Fit;
}

interface Spread extends Usable {
  readonly tasks: number;
}

/** Every node gets one task. The rest go round the nodes in order, as far as each has a CPU left. */
function dealTasks({ shape }: Attempt, nodes: readonly Usable[], tasks: number): Spread[] {
  const ascending = nodes.toSorted((a, b) => a.node - b.node);
  const room = ascending.map(({ value }) => Math.ceil(value.cpus / shape.cpusPerTask) - 1);
  const more = shareEvenly(room, tasks - nodes.length);
  return ascending.map(({ node, value }, place) => ({ node, value, tasks: 1 + at(more, place) }));
}

/**
 * How many nodes each weight gives at first: the lightest, up to the count that the job wants. Every heavier weight
 * gives one even then, which can take the job past the most nodes that it allows.
 */
function openingCounts(sizes: readonly number[], wanted: number): number[] {
  return sizes.map((size, place) => {
    const lighter = sum(sizes.slice(0, place));
    return Math.min(size, Math.max(1, wanted - lighter));
  });
}

/**
 * `--spread-job`: a task on each of as many nodes as the job wants, and the other tasks evenly among them. While some
 * are left over, one more node of every weight joins. A job that counts its GPUs as a whole adds nodes for as long as it
 * may, since none of its GPUs is counted before the end.
 */
export function takeSpread(attempt: Attempt, table: OfferTable, required: readonly Usable[]): void {
  const { shape, goal } = attempt;
  const tasks = Math.ceil(shape.minCpus / shape.cpusPerTask);
  const groups = table.byWeight().map((ranges) => {
    const fitted = ranges.map((range) => alike(range.first, range.count, table.fit(attempt, range)));
    return firstNodes(
      fitted.filter(({ value }) => value.cpus > 0),
      hasJobGres(shape) ? Infinity : Math.max(tasks, goal.wantedNodes),
    );
  });
  const sizes = groups.map(({ length }) => (required.length === goal.maxNodes ? 0 : length));
  const opening = openingCounts(sizes, Math.min(goal.wantedNodes, goal.maxNodes) - required.length);
  const nodes = dealTasks(
    attempt,
    [...required, ...groups.flatMap((own, place) => own.slice(0, opening[place]))],
    tasks,
  );
  let left = tasks - sum(nodes.map((spread) => spread.tasks));
  for (let round = 0; nodes.length !== goal.maxNodes && (left > 0 || hasJobGres(shape)); round++) {
    const joining = dealTasks(
      attempt,
      groups.flatMap((own, place) => own[at(opening, place) + round] ?? []),
      left,
    );
    if (joining.length === 0) break;
    nodes.push(...joining);
    left -= sum(joining.map((spread) => spread.tasks));
  }
  for (const spread of nodes.sort((a, b) => a.node - b.node))
    attempt.take(spread.node, spread.value, Math.max(spread.tasks * shape.cpusPerTask, shape.minCpusPerNode));
}
