import type { NodeIndex } from '../../base/indexes';
import { at, unique } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import { matchesFeatures } from '../features';
import { ABOVE_ANY_WEIGHT } from './heavier-nodes';
import { NodeAnswers } from './node-answers';
import type { Selection } from './selection';
import type { Shape } from './shape';

type Nodes = readonly NodeIndex[];

/** The nodes that a job with no counted features would get; null for none. */
export type NodeFinder = (selection: Selection) => Nodes | null;

function reshaped(selection: Selection, changes: Partial<Shape>): Selection {
  const shape = { ...selection.shape, ...changes };
  return { ...selection, shape, answers: new NodeAnswers(shape) };
}

/**
 * One `feature*count` is sought as a job of that many nodes and CPUs. It keeps all the job's tasks, unless they are
 * given by the node, so a job with more tasks than these few nodes can run never starts.
 */
function partFor(selection: Selection, turn: number, taken: Nodes): Selection {
  const { shape, pool, counts, featureCounts } = selection;
  const { expression, nodes: count } = at(featureCounts, turn);
  const barred = new Set(taken);
  const nodes = selection.nodes.filter(
    (node) => !barred.has(node) && matchesFeatures(expression, at(pool.cluster.nodes, node).type.features),
  );
  // Slurm weighs a node that lacks the last feature of `(a|b)*count` as one that must reboot. See node-choice/either-counted.
  const last = at(expression.names, expression.names.length - 1);
  const lacking = nodes.filter((node) => !at(pool.cluster.nodes, node).type.features.includes(last));
  const heavier = lacking.size > 0 ? { nodes: lacking, by: ABOVE_ANY_WEIGHT } : selection.heavier;
  return reshaped(
    {
      ...selection,
      nodes,
      heavier,
      required: [],
      counts: { min: count, preferred: count, max: counts.max },
      decisions: [],
    },
    { minNodes: count, minCpus: count, tasks: shape.tasksPerNode * count || shape.tasks },
  );
}

/**
 * The job's required nodes together with those of each `feature*count`, or else the first count that finds none. The
 * first may pick a node that the job names; the later ones must find new nodes. See node-choice/counted-feature-range.
 */
export function gatherCounted(selection: Selection, find: NodeFinder): Result<Nodes, Selection> {
  let { required } = selection;
  for (const turn of selection.featureCounts.keys()) {
    const part = partFor(selection, turn, turn > 0 ? required : []);
    const found = find(part);
    if (!found) return fail(part);
    required = unique([...required, ...found]).sort((a, b) => a - b);
  }
  return succeed(required);
}

/** The job as it must include the nodes of its counts. It then prefers the bottom of its range of nodes, not the top. */
export function withCountedFeatures(selection: Selection, find: NodeFinder): Selection | null {
  const { shape, counts, featureCounts } = selection;
  if (featureCounts.length === 0) return selection;
  const gathered = gatherCounted(selection, find);
  if (!gathered.ok || gathered.value.length > counts.max) return null;
  const required = gathered.value;
  const min = Math.max(counts.min, required.length);
  return reshaped(
    { ...selection, required, counts: { min, preferred: min, max: counts.max } },
    { minNodes: min, minCpus: Math.max(shape.minCpus, required.length) },
  );
}
