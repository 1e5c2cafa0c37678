import type { NodeIndex } from '../../base/indexes';
import type { Allocation } from '../../model/allocation';
import type { NodeCounts, NodeOffer } from '../topology/topology';
import { allocate } from './cons-tres/grant/allocate';
import { coreOrder } from './cons-tres/grant/keep-cores';
import { mayTakeBusyCores, onBusyCores, type Avoids, type Look } from './cons-tres/busy-cores';
import { gatherCounted, withCountedFeatures, type NodeFinder } from './counted-features';
import { selectWholeNodes, wholeNodesWhenIdle } from './linear/select-linear';
import { nodeSearch, type LoadOn } from './node-search';
import type { Selection } from './selection';
import { outsideTakenUnits } from './whole-topo';

const NOBODY: Avoids = () => false;

function chooseWith(
  selection: Selection,
  counts: NodeCounts,
  whenIdle: boolean,
  avoids: Avoids,
  seenAs?: LoadOn,
): NodeOffer[] | null {
  const { nodes, required, pool, shape, overlay, topology } = selection;
  if (!required.every((node) => nodes.has(node))) return null;
  const partitionUsed = !whenIdle && avoids !== NOBODY && pool.hasRunJobs(shape.partition);
  const stacked = overlay?.isForeseen ? 'none' : overlay?.extraRow && 'all';
  return topology.chooseNodes(nodeSearch(selection, counts, { whenIdle, avoids, partitionUsed, stacked }, seenAs));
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

const fitsAllCores = (selection: Selection, counts: NodeCounts): boolean =>
  chooseWith({ ...selection, decisions: [] }, counts, false, NOBODY) !== null;

/**
 * The nodes' offers under the first size that will do, on idle cores if it can be. A job that may take busy ones must
 * first fit with every core free, as if its partition had never run a job. See node-resources/oversubscribed-sockets.
 * Under `triesAllCoresFirst` every job must. That seldom fails, so it is asked only of a job that has found idle cores.
 */
function choiceNow(selection: Selection): { offers: NodeOffer[]; isOversubscribed: boolean } | null {
  const { decisions, shape } = selection;
  const start = decisions.length;
  const mayOverlap = mayTakeBusyCores(shape);
  for (const counts of sizesToTry(selection)) {
    const look: Look = (avoids, seenAs) => {
      decisions.length = start;
      return chooseWith(selection, counts, false, avoids, seenAs);
    };
    if (mayOverlap && !look(NOBODY)) continue;
    decisions.length = start;
    const nodes = outsideTakenUnits(selection);
    const idle = chooseWith(nodes === selection.nodes ? selection : { ...selection, nodes }, counts, false, null);
    if (idle && !mayOverlap && shape.settings.rules.triesAllCoresFirst && !fitsAllCores(selection, counts)) {
      decisions.length = start;
      look(NOBODY);
      continue;
    }
    const offers = idle ?? (mayOverlap ? onBusyCores(selection, look) : null);
    if (offers) return { offers, isOversubscribed: !idle };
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

/**
 * The nodes that the job would be given, mostly without the work of laying it out on them. Segments may have too few CPUs,
 * and the node too many that `bf_busy_nodes` can add may get no task.
 */
export function chooseNodes(selection: Selection): readonly NodeIndex[] | null {
  const { shape, featureCounts } = selection;
  const isPlain =
    shape.settings.select.plugin !== 'linear' && featureCounts.length === 0 && shape.request.segment === null;
  if (isPlain) {
    const nodes = choiceNow(selection)?.offers.map(({ node }) => node) ?? null;
    if (!nodes || nodes.length <= selection.counts.max) return nodes;
  }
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
