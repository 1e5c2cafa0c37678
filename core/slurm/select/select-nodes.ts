import type { NodeIndex } from '../../base/indexes';
import { at, unique } from '../../base/lists';
import type { Allocation } from '../../model/allocation';
import type { JobDecision } from '../../model/decision/job';
import { matchesFeatures, type FeatureExpression } from '../controller/features';
import type { Candidates } from '../controller/eligible-nodes';
import { allocate } from './cons-tres/grant/allocate';
import { coreOrder } from './cons-tres/grant/keep-cores';
import { fitsWholeNodes, selectWholeNodes } from './linear';
import type { NodePool } from './node-pool';
import type { SelectMode } from './cons-tres/offer/make-offer';
import { chooseNodes, type ChosenNode } from '../topology/flat/choose-nodes';
import type { NodeCounts } from '../topology/flat/tally';
import type { Shape } from './shape';

/** One job looking for nodes in one partition. */
export interface Selection extends Candidates {
  readonly shape: Shape;
  readonly pool: NodePool;
  /** `feature*count`. */
  readonly featureCounts: FeatureExpression['counts'];
  readonly decisions: JobDecision[];
}

type Avoids = SelectMode['avoids'];

/** Up to so many nodes, each is asked however full it is, which gives the closest account of what it lacks. */
const ASK_EVERY_NODE = 64;

function chooseWith(selection: Selection, counts: NodeCounts, whenIdle: boolean, avoids: Avoids): ChosenNode[] | null {
  const { shape, pool, nodes, required, listedTasks, decisions } = selection;
  if (!required.every((node) => nodes.has(node))) return null;
  return chooseNodes({
    mode: { shape, whenIdle, avoids },
    loads: whenIdle ? pool.configured.loads : pool.loads,
    vacancies: !whenIdle && avoids === null && nodes.size > ASK_EVERY_NODE ? pool.vacancies : null,
    candidates: nodes,
    required,
    listedTasks,
    counts,
    decisions,
  });
}

/** Idle cores first. A job that may oversubscribe then tries other tiers' cores, and then its partition's rows. */
function* modes({ shape: { tenancy, partition }, pool }: Selection): Generator<Avoids> {
  yield null;
  if (tenancy !== 'shared') return;
  yield (held) => held.partition.priorityTier <= partition.priorityTier;
  yield (held) => held.partition.priorityTier === partition.priorityTier;
  for (const row of pool.sortRows(partition)) yield (held) => held.partition === partition && held.row === row;
}

/** A list of sizes is tried from the largest down. */
function sizesToTry({ shape, counts }: Selection): NodeCounts[] {
  const sizes = shape.request.nodeCounts?.filter((size) => size >= counts.min && size <= counts.max);
  return sizes ? sizes.toReversed().map((size) => ({ min: size, preferred: size, max: size })) : [counts];
}

/** Each `feature*count` finds its nodes first, which the job as a whole must then include. */
function gatherCounted(selection: Selection, whenIdle: boolean): readonly NodeIndex[] | null {
  const { pool, shape, counts } = selection;
  let required: readonly NodeIndex[] = selection.required;
  for (const { expression, nodes: count } of selection.featureCounts) {
    const nodes = selection.nodes.filter(
      (node) => !required.includes(node) && matchesFeatures(expression, at(pool.cluster.nodes, node).type.features),
    );
    const part = { ...shape, minNodes: count, minCpus: count, tasks: shape.tasksPerNode * count || shape.tasks };
    const chosen = chooseWith(
      { ...selection, shape: part, nodes, required: [], decisions: [] },
      { min: count, preferred: count, max: counts.max },
      whenIdle,
      null,
    );
    // Slurm lays all the job's tasks out on these few nodes, so a job with more tasks than that never starts.
    if (!chosen || (!whenIdle && !allocate(part, chosen, null, pool.cluster).ok)) return null;
    required = unique([...required, ...chosen.map(({ node }) => node)]).sort((a, b) => a - b);
  }
  return required;
}

/** Slurm reports this before it finds that the job as a whole could never run. */
export const countedFeaturesBusy = (selection: Selection): boolean =>
  gatherCounted(selection, false) === null && gatherCounted(selection, true) !== null;

function withCountedFeatures(selection: Selection, whenIdle: boolean): Selection | null {
  const { shape, counts } = selection;
  const required = gatherCounted(selection, whenIdle);
  if (required === null || required === selection.required) return required && selection;
  const min = Math.max(counts.min, required.length);
  if (min > counts.max) return null;
  const sized = { ...shape, minNodes: min, minCpus: Math.max(shape.minCpus, min) };
  return {
    ...selection,
    shape: sized,
    required,
    counts: { min, preferred: Math.max(min, counts.preferred), max: counts.max },
  };
}

/** Whether the job would start if no other were running. */
export function fitsWhenIdle(given: Selection): boolean {
  const selection = withCountedFeatures(given, true);
  if (!selection) return false;
  if (given.shape.settings.select.plugin === 'linear') return fitsWholeNodes(selection);
  return sizesToTry(selection).some((counts) => chooseWith(selection, counts, true, null) !== null);
}

/** What the job would be given now. */
export function selectNow(given: Selection): Allocation | null {
  const selection = withCountedFeatures(given, false);
  if (!selection) return null;
  const { shape, decisions, pool, listedTasks } = selection;
  if (shape.settings.select.plugin === 'linear') return selectWholeNodes(selection);
  const start = decisions.length;
  for (const counts of sizesToTry(selection)) {
    for (const avoids of modes(selection)) {
      decisions.length = start;
      const chosen = chooseWith(selection, counts, false, avoids);
      if (!chosen) continue;
      const allocated = allocate(shape, chosen, listedTasks, pool.cluster);
      const last = decisions.at(-1);
      if (avoids && last?.kind === 'nodes-chosen') decisions[decisions.length - 1] = { ...last, oversubscribed: true };
      decisions.push(
        allocated.ok
          ? { kind: 'cores-chosen', order: shape.wholeNodes ? 'whole-nodes' : coreOrder(shape) }
          : { kind: 'layout-failed', stage: allocated.problem },
      );
      return allocated.ok ? allocated.value : null;
    }
  }
  return null;
}
