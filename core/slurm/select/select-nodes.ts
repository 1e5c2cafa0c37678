import type { NodeIndex } from '../../base/indexes';
import type { Allocation } from '../../model/allocation';
import { topology } from '../topology/plugins';
import type { NodeCounts, NodeOffer } from '../topology/topology';
import { allocate } from './cons-tres/grant/allocate';
import { coreOrder } from './cons-tres/grant/keep-cores';
import type { SelectMode } from './cons-tres/offer/make-offer';
import { gatherCounted, withCountedFeatures, type NodeFinder } from './counted-features';
import { selectWholeNodes, wholeNodesWhenIdle } from './linear/select-linear';
import { nodeSearch } from './node-search';
import type { Selection } from './selection';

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

function nodesWhenIdle(selection: Selection): readonly NodeIndex[] | null {
  if (selection.shape.settings.select.plugin === 'linear') return wholeNodesWhenIdle(selection);
  for (const counts of sizesToTry(selection)) {
    const chosen = chooseWith(selection, counts, true, null);
    if (chosen) return chosen.map(({ node }) => node);
  }
  return null;
}

/** The nodes' offers under the first size and the first way of looking at the pool that will do. */
function choiceNow(selection: Selection): { offers: NodeOffer[]; isOversubscribed: boolean } | null {
  const { decisions } = selection;
  const start = decisions.length;
  for (const counts of sizesToTry(selection)) {
    decisions.length = start;
    if (failsOnAllCores(selection, counts)) continue;
    for (const avoids of modes(selection)) {
      decisions.length = start;
      const offers = chooseWith(selection, counts, false, avoids);
      if (offers) return { offers, isOversubscribed: avoids !== null };
    }
  }
  return null;
}

function allocationNow(selection: Selection): Allocation | null {
  const { shape, decisions, pool, listedTasks } = selection;
  if (shape.settings.select.plugin === 'linear') return selectWholeNodes(selection);
  const choice = choiceNow(selection);
  if (!choice) return null;
  const allocated = allocate(shape, choice.offers, listedTasks, pool);
  const last = decisions.at(-1);
  if (choice.isOversubscribed && last?.kind === 'nodes-chosen')
    decisions[decisions.length - 1] = { ...last, oversubscribed: true };
  decisions.push(
    allocated.ok
      ? { kind: 'cores-chosen', order: shape.wholeNodes ? 'whole-nodes' : coreOrder(shape) }
      : { kind: 'layout-failed', stage: allocated.problem },
  );
  return allocated.ok ? allocated.value : null;
}

const nodesNow: NodeFinder = (selection) => allocationNow(selection)?.nodes.map(({ node }) => node.index) ?? null;

/** The nodes that the job would be given, without the work of laying it out on them. */
export function chooseNodes(selection: Selection): readonly NodeIndex[] | null {
  const { shape, featureCounts } = selection;
  const isPlain = shape.settings.select.plugin !== 'linear' && featureCounts.length === 0;
  if (isPlain) return choiceNow(selection)?.offers.map(({ node }) => node) ?? null;
  return selectNow(selection)?.nodes.map(({ node }) => node.index) ?? null;
}

/** The nodes on which the job would start if no other were running. */
export function nodesIfIdle(given: Selection): readonly NodeIndex[] | null {
  const selection = withCountedFeatures(given, nodesWhenIdle);
  return selection && nodesWhenIdle(selection);
}

/** What the job would be given now. */
export function selectNow(given: Selection): Allocation | null {
  const selection = withCountedFeatures(given, nodesNow);
  return selection && allocationNow(selection);
}

/**
 * Slurm stops at the first `feature*count` that finds no nodes. If that one could have them later, the job waits, even
 * though it could never run as a whole. A job that is only tested finds any node that is not `taken` whole.
 */
export function countedFeaturesBusy(selection: Selection, taken?: (node: NodeIndex) => boolean): boolean {
  const tested: NodeFinder = (part) => nodesWhenIdle({ ...part, nodes: part.nodes.filter((node) => !taken?.(node)) });
  const gathered = gatherCounted(selection, taken ? tested : nodesNow);
  return !gathered.ok && nodesWhenIdle(gathered.problem) !== null;
}
