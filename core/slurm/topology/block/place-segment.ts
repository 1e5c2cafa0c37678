import { sum } from '../../../base/lists';
import type { BlockRoom, TopologyDecision } from '../../../model/decision/topology';
import type { Offer } from '../../select/cons-tres/offer/offer';
import { firstNodes } from '../alike-nodes';
import type { Attempt } from '../attempt';
import { holdsEnough, Weights } from '../by-weight';
import { isIn, type Census } from '../census';
import type { OfferTable } from '../offer-table';
import { fellShort, type Failed } from '../retries';
import type { BlockSizes, Bounds, Group } from './block-sizes';
import { BlockFilling } from './fill-block';

/** One segment looking for a block. A job without `--segment` is one segment. */
export interface SegmentSearch {
  readonly sizes: BlockSizes;
  readonly bounds: Bounds;
  readonly table: OfferTable;
  /** It has the nodes that the job names. */
  readonly attempt: Attempt;
  /** Those that earlier segments have left to it. */
  readonly offers: Census<Offer>;
  /** The blocks that it may take, if it names no nodes. */
  readonly blocks: readonly Group[];
  /** With so many nodes fewer than it wants, a block counts as enough. */
  readonly spare: number;
}

export interface Placed {
  /** The base blocks that `--spread-segments` keeps later segments out of. */
  readonly begun: ReadonlySet<Group>;
  readonly decision: TopologyDecision;
}

/**
 * Where parts count, only the nodes of the roomiest that the segment may use do. For a job larger than any size, base
 * blocks at the end that make no full part count for nothing.
 */
export function roomIn(
  { sizes, bounds, offers }: Pick<SegmentSearch, 'sizes' | 'bounds' | 'offers'>,
  block: Group,
): BlockRoom {
  const { first, count, runs } = block;
  if (!bounds.countsParts) return { first, count, free: offers.nodesIn(runs) };
  const counted = sizes.partsOf(block, bounds.partWidth).slice(0, Math.floor(bounds.width / bounds.partWidth));
  const parts = counted.map((part) => offers.nodesIn(part.runs));
  return { first, count, free: sum(parts.sort((a, b) => b - a).slice(0, bounds.mostParts)) };
}

/** Of the blocks with the nodes and the CPUs, that with the lightest node, then with the fewest nodes, then the last. */
export function bestBlock(search: SegmentSearch): { readonly block: Group | undefined; readonly candidates: number } {
  const { attempt, bounds, offers, blocks, spare } = search;
  const { cpusMissing, nodesMissing } = attempt;
  const weights = new Weights(offers);
  const needed = Math.max(1, nodesMissing - spare);
  let best: Group | undefined;
  let [lightest, fewest, candidates] = [Infinity, Infinity, 0];
  for (const block of blocks) {
    const nodes = offers.nodesIn(block.runs);
    if (nodes < needed || offers.cpusIn(block.runs) < cpusMissing) continue;
    const room = bounds.countsParts ? roomIn(search, block).free : nodes;
    if (room < needed) continue;
    const size = attempt.shape.settings.rules.blocksCompareAllFreeNodes ? nodes : room;
    candidates++;
    const weight = weights.lightestIn(block.runs);
    if (weight > lightest || (weight === lightest && size > fewest)) continue;
    best = block;
    lightest = weight;
    fewest = size;
  }
  return { block: best, candidates };
}

/** The first that has a node that the job names. It must have them all. */
export function blockOfRequired({ sizes, bounds, attempt: { takenNodes } }: SegmentSearch): Group | null {
  const block = sizes.groupsOf(bounds.width).find(({ runs }) => takenNodes.some((node) => isIn(runs, node)));
  return block && takenNodes.every((node) => isIn(block.runs, node)) ? block : null;
}

/** The named nodes come first, then all the lighter ones, wherever in the block they are, and then the rest. */
export function placeIn(search: SegmentSearch, block: Group, candidates: number): Placed | Failed {
  const { sizes, bounds, table, attempt, offers, spare } = search;
  const filling = new BlockFilling(sizes, block, bounds, attempt);
  function placed(): Placed {
    const nodes = attempt.takenNodes.toSorted((a, b) => a - b);
    const decision = {
      kind: 'block-chosen',
      topology: sizes.topology,
      size: bounds.size,
      block: roomIn(search, block),
      candidates,
      nodes,
    } as const;
    return { begun: filling.begun, decision };
  }
  const hasRequired = attempt.nodes > 0;
  if (hasRequired && bounds.countsParts) filling.noteTaken();
  if (filling.usesTooManyParts) return { error: 'unavailable' };
  if (hasRequired && attempt.finished) return attempt.complete ? placed() : { error: 'node-limit', attempt };
  const required = attempt.nodes;
  const shortlist = new Weights(offers).shortlist(attempt, table, block.runs, 0);
  if (!holdsEnough(attempt, shortlist.all.ranges, spare)) return { error: 'unit-short', loss: 'poorest', attempt };
  if (shortlist.lighter.length > 0) {
    attempt.takeUntilFinished(shortlist.lighter);
    if (attempt.complete) return placed();
    const lighter = firstNodes(shortlist.lighter, Infinity).map(({ node }) => node);
    if (attempt.finished) return fellShort(attempt, lighter);
    filling.noteTaken(required);
    if (filling.usesTooManyParts) return { error: 'weights', loss: 'poorest', attempt };
  }
  filling.fill(shortlist);
  return attempt.succeeded ? placed() : { ...fellShort(attempt), error: 'unit-short' };
}
