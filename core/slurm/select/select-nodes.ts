import type { NodeIndex } from '../../base/indexes';
import { at, unique } from '../../base/lists';
import type { Allocation } from '../../model/allocation';
import { matchesFeatures } from '../features';
import { topology } from '../topology/plugins';
import type { NodeCounts, NodeOffer } from '../topology/topology';
import { allocate } from './cons-tres/grant/allocate';
import { coreOrder } from './cons-tres/grant/keep-cores';
import type { SelectMode } from './cons-tres/offer/make-offer';
import { fitsWholeNodes, selectWholeNodes } from './linear/select-linear';
import { NodeAnswers } from './node-answers';
import { nodeSearch } from './node-search';
import type { Selection } from './selection';
import type { Shape } from './shape';

type Avoids = SelectMode['avoids'];

function chooseWith(selection: Selection, counts: NodeCounts, whenIdle: boolean, avoids: Avoids): NodeOffer[] | null {
  const { nodes, required, pool, shape } = selection;
  if (!required.every((node) => nodes.has(node))) return null;
  const partitionUsed = !whenIdle && pool.hasRunJobs(shape.partition);
  return topology.chooseNodes(nodeSearch(selection, counts, { whenIdle, avoids, partitionUsed }));
}

/**
 * A job that may oversubscribe must first fit with every core free, as if its partition had never run a job.
 * See node-resources/oversubscribed-sockets.
 */
function failsOnAllCores(selection: Selection, counts: NodeCounts): boolean {
  const { shape, nodes, required } = selection;
  if (shape.tenancy !== 'shared' || !required.every((node) => nodes.has(node))) return false;
  const mode = { whenIdle: false, avoids: () => false, partitionUsed: false };
  return topology.chooseNodes(nodeSearch(selection, counts, mode)) === null;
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

function reshaped(selection: Selection, changes: Partial<Shape>): Selection {
  const shape = { ...selection.shape, ...changes };
  return { ...selection, shape, answers: new NodeAnswers(shape) };
}

/**
 * Each `feature*count` finds its nodes first, as a job of that many nodes and CPUs, and the job as a whole must then
 * include them. The first may pick a node that the job names; the later ones must find new nodes. The first count
 * that finds none decides whether the job waits or can never run, whatever the later ones ask for.
 */
function gatherCounted(selection: Selection, whenIdle: boolean): readonly NodeIndex[] | 'busy' | 'never' {
  const { pool, shape, counts } = selection;
  let required: readonly NodeIndex[] = selection.required;
  for (const [turn, { expression, nodes: count }] of selection.featureCounts.entries()) {
    const taken = new Set(turn > 0 ? required : []);
    const nodes = selection.nodes.filter(
      (node) => !taken.has(node) && matchesFeatures(expression, at(pool.cluster.nodes, node).type.features),
    );
    const part = reshaped(
      { ...selection, nodes, required: [], decisions: [] },
      { minNodes: count, minCpus: count, tasks: shape.tasksPerNode * count || shape.tasks },
    );
    const wanted = { min: count, preferred: count, max: counts.max };
    const chosen = chooseWith(part, wanted, whenIdle, null);
    // Slurm lays all the job's tasks out on these few nodes, so a job with more tasks than that never starts.
    if (!chosen || (!whenIdle && !allocate(part.shape, chosen, null, pool).ok))
      return !whenIdle && chooseWith(part, wanted, true, null) ? 'busy' : 'never';
    required = unique([...required, ...chosen.map(({ node }) => node)]).sort((a, b) => a - b);
  }
  return required;
}

/** Slurm reports this before it finds that the job as a whole could never run. */
export const countedFeaturesBusy = (selection: Selection): boolean => gatherCounted(selection, false) === 'busy';

/** A job with counted features prefers the bottom of its range of nodes, not the top. See site-jobs/70. */
function withCountedFeatures(selection: Selection, whenIdle: boolean): Selection | null {
  const { shape, counts, featureCounts } = selection;
  if (featureCounts.length === 0) return selection;
  const required = gatherCounted(selection, whenIdle);
  if (typeof required === 'string') return null;
  const min = Math.max(counts.min, required.length);
  if (min > counts.max) return null;
  return reshaped(
    { ...selection, required, counts: { min, preferred: min, max: counts.max } },
    { minNodes: min, minCpus: Math.max(shape.minCpus, required.length) },
  );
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
    decisions.length = start;
    if (failsOnAllCores(selection, counts)) continue;
    for (const avoids of modes(selection)) {
      decisions.length = start;
      const chosen = chooseWith(selection, counts, false, avoids);
      if (!chosen) continue;
      const allocated = allocate(shape, chosen, listedTasks, pool);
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
