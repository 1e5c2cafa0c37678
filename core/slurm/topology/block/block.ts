import type { NodeIndex } from '../../../base/indexes';
import { at } from '../../../base/lists';
import type { TopologyDecision } from '../../../model/decision/topology';
import type { BlockTopology } from '../../../model/topology';
import type { Offer } from '../../select/cons-tres/offer/offer';
import { gatherOffers } from '../alike-nodes';
import { Attempt } from '../attempt';
import { spareNodes } from '../by-weight';
import { Census, isIn, runsOf } from '../census';
import { firstFit } from '../first-fit';
import { amongOffers } from '../flat/flat';
import { strategyFor } from '../flat/strategies';
import type { OfferTable } from '../offer-table';
import { searchWith, type Failed, type Outcome } from '../retries';
import type { NodeSearch, TopologyPlugin } from '../topology';
import { BlockSizes, type Group } from './block-sizes';
import { cutOf, enclosingBounds, goalFor, type Cut } from './cut';
import { fragmentation } from './fragmentation';
import { bestBlock, blockOfRequired, placeIn, roomIn, type SegmentSearch } from './place-segment';
import { areScattered } from './scattered';
import { whyNoBlock } from './why-no-block';

const encloses = (outer: Group, { first }: Group): boolean => outer.first <= first && first < outer.first + outer.count;

/** One try: the segments are placed one after another, and none is moved to make room for a later one. */
class Segments {
  private readonly attempts: Attempt[] = [];
  private readonly decisions: TopologyDecision[] = [];
  private readonly closed: NodeIndex[] = [];
  private readonly enclosures: readonly Group[] | null;
  /** That which the first segment has settled. */
  private enclosure: Group | null = null;

  constructor(
    private readonly sizes: BlockSizes,
    private readonly search: NodeSearch,
    private readonly cut: Cut,
    private readonly table: OfferTable,
    private readonly firstPass: boolean,
  ) {
    const enclosing = enclosingBounds(sizes, search, cut);
    this.enclosures = enclosing && sizes.groupsOf(enclosing.width);
  }

  /** A block that cannot hold all of a consolidated job is left out of the next try. */
  placeAll(): Outcome {
    const { attempts, decisions } = this;
    while (attempts.length < this.cut.count) {
      const failed = this.placeNext();
      if (!failed) continue;
      if (!this.enclosure) return failed;
      return { ...failed, error: 'no-unit-for-segment', loss: { all: this.sizes.nodesOf(this.enclosure) } };
    }
    return { attempts, decisions };
  }

  private noBlock(): Pick<Failed, 'decision'> {
    const { sizes, search, cut, table, attempts } = this;
    return { decision: whyNoBlock(sizes, search, cut, new Census(table.ranges), attempts.length) };
  }

  /** Several segments choose among the nodes that the job names. */
  private offersLeft(): Census<Offer> {
    const { table, search, cut, closed, enclosure } = this;
    let offers = new Census(table.ranges);
    if (cut.count > 1 && search.required.length > 0) offers = new Census(offers.within(runsOf(search.required)));
    if (enclosure) offers = new Census(offers.within(enclosure.runs));
    return closed.length > 0 ? offers.without([...new Set(closed)].sort((a, b) => a - b)) : offers;
  }

  private placeNext(): Failed | null {
    const { sizes, search, cut, table, firstPass, attempts } = this;
    const { counts, answers, shape } = search;
    const earlier = attempts.flatMap(({ takenNodes }) => takenNodes);
    table.moveOn(attempts.at(-1), null);
    const gresMissing = shape.settings.rules.segmentsShareJobGres ? undefined : attempts.at(-1)?.gresMissing;
    const attempt = new Attempt(answers, goalFor(search, cut, firstPass), firstPass, gresMissing);
    if (cut.count === 1 && !table.takeRequired(attempt)) return { error: 'required-short', attempt };
    const offers = this.offersLeft();
    if (offers.nodes === 0)
      return { error: 'no-unit-for-segment', loss: { poorestOf: earlier }, attempt, ...this.noBlock() };
    const bounds = sizes.boundsFor(cut.segment ?? cut.nodes);
    const roomy = this.enclosure ? null : this.enclosures?.filter(({ runs }) => offers.nodesIn(runs) >= cut.nodes);
    const blocks = roomy?.flatMap((outer) => sizes.partsOf(outer, bounds.width)) ?? sizes.groupsOf(bounds.width);
    const shares = shape.settings.rules.segmentsShareNodeRange ? cut.count : 1;
    const spare = spareNodes({ min: counts.min, preferred: Math.floor(counts.preferred / shares) });
    const own: SegmentSearch = { sizes, bounds, table, attempt, offers, blocks, spare };
    const { block, candidates } = attempt.nodes > 0 ? { block: blockOfRequired(own), candidates: 1 } : bestBlock(own);
    if (block === null) return { error: 'required-apart', attempt };
    if (!block) {
      const lacksNodes = blocks.every((other) => roomIn(own, other).free < attempt.nodesMissing);
      return { error: cut.count > 1 ? 'no-unit-for-segment' : 'no-unit', attempt, ...(lacksNodes && this.noBlock()) };
    }
    this.enclosure ??= this.enclosures?.find((outer) => encloses(outer, block)) ?? null;
    const outcome = placeIn(own, block, candidates);
    if ('error' in outcome) return withEarlier(outcome, earlier);
    attempts.push(attempt);
    this.decisions.push(outcome.decision);
    this.closed.push(...attempt.takenNodes);
    if (shape.request.spreadSegments)
      for (const base of outcome.begun) this.closed.push(...at(sizes.topology.blocks, base.first).nodes);
    return null;
  }
}

/** Where a block falls short, the poorest node of an earlier segment may be the one to go. */
function withEarlier(failed: Failed, earlier: readonly NodeIndex[]): Failed {
  const { error, loss } = failed;
  const isShort = error === 'unit-short' && typeof loss === 'object' && 'poorestOf' in loss;
  return isShort ? { ...failed, loss: { poorestOf: [...loss.poorestOf, ...earlier] } } : failed;
}

/**
 * Segments must divide the job's nodes, and what it counts of a GRES as a whole. The nodes that it names must all be in
 * blocks, and for several segments be enough by themselves.
 */
function tryBlocks(sizes: BlockSizes, search: NodeSearch, table: OfferTable, firstPass: boolean): Outcome {
  const { required, listedTasks } = search;
  const cut = cutOf(search);
  const { nodes, segment, count } = cut;
  const { rules } = search.shape.settings;
  if (listedTasks && rules.arbitraryBypassesTopology) return { error: 'unsupported' };
  if (segment !== null && segment > sizes.baseSize && !rules.segmentsMaySpanBaseBlocks)
    return {
      error: 'unavailable',
      decision: { kind: 'segment-too-large', topology: sizes.topology, nodes, segment, most: sizes.baseSize },
    };
  const isUneven = !Number.isInteger(count);
  const shared = isUneven || !rules.segmentsShareJobGres ? [] : search.shape.demands;
  const odd = shared.find(({ overall }) => overall % count !== 0);
  if (segment !== null && (isUneven || odd)) {
    const gres = odd ? { name: odd.name, count: odd.overall } : null;
    return {
      error: 'unavailable',
      decision: { kind: 'uneven-segments', topology: sizes.topology, nodes, segment, gres },
    };
  }
  if (!required.every((node) => isIn(sizes.whole.runs, node)))
    return { error: rules.tellsShortageFromBadTopology ? 'required-apart' : 'unavailable' };
  const mayChoose = rules.segmentsChooseAmongNamedNodes && required.length >= nodes;
  if (count > 1 && required.length > 0 && !mayChoose) return { error: 'unavailable' };
  return new Segments(sizes, search, cut, table, firstPass).placeAll();
}

/**
 * `topology/block`. It overrides every other way of choosing nodes, unless the job is for one node, or no node in a block
 * has anything to offer it. Only then can a job have nodes that are in no block.
 */
export function block(topology: BlockTopology): TopologyPlugin {
  const sizes = new BlockSizes(topology);
  return {
    fragmentation: (taken) => fragmentation(topology, taken),
    areScattered: (nodes, job) => areScattered(sizes, nodes, job),
    chooseNodes(search) {
      if (strategyFor(search) === 'first-fit') return firstFit(search);
      const offers = gatherOffers(search);
      if (new Census(offers).nodesIn(sizes.whole.runs) === 0) return amongOffers(search, offers);
      return searchWith(search, 'block', (...given) => tryBlocks(sizes, ...given), offers);
    },
  };
}
