import { at, maxBy } from '../../../base/lists';
import type { TopologyError } from '../../../model/decision/topology';
import type { TreeTopology } from '../../../model/topology';
import type { Offer } from '../../select/cons-tres/offer/offer';
import { firstNodes } from '../alike-nodes';
import { Attempt } from '../attempt';
import { holdsEnough, spareNodes, Weights } from '../by-weight';
import { Census, isIn, joined } from '../census';
import { flat } from '../flat/flat';
import { strategyFor } from '../flat/strategies';
import { goalOf, mostNodesIn } from '../goal';
import type { OfferTable } from '../offer-table';
import { fellShort, searchWith, type Failed, type Outcome } from '../retries';
import type { NodeSearch, TopologyPlugin } from '../topology';
import { tryDragonfly } from './dragonfly';
import { Fabric } from './fabric';
import { NearestLeaves } from './nearest-leaves';
import { switchesAllowed, withinSwitches } from './switch-count';

const shortage = ({ shape }: NodeSearch, error: TopologyError): TopologyError =>
  shape.settings.rules.tellsShortageFromBadTopology ? error : 'unavailable';

/**
 * A job stays under one switch: the highest above the nodes that it names. If it names none, the switches that have
 * its nodes and CPUs are gone through in order, and each takes the lead unless it is lower, or its lightest node heavier.
 */
function topSwitch(fabric: Fabric, search: NodeSearch, attempt: Attempt, offers: Census<Offer>): number | Failed {
  const { required, counts } = search;
  if (required.length > 0) {
    const top = fabric.highest(fabric.switchesOver(required));
    return top !== null && required.every((node) => isIn(at(fabric.runs, top), node)) ? top : { error: 'unavailable' };
  }
  const needed = Math.max(1, attempt.nodesMissing - spareNodes(counts));
  const weights = new Weights(offers);
  let top: { readonly place: number; readonly weight: number } | null = null;
  const { cpusMissing } = attempt;
  for (const place of fabric.places) {
    if (top && fabric.levelOf(place) < fabric.levelOf(top.place)) continue;
    const runs = at(fabric.runs, place);
    if (offers.nodesIn(runs) < needed || offers.cpusIn(runs) < cpusMissing) continue;
    const weight = weights.lightestIn(runs);
    if (weight <= (top?.weight ?? Infinity)) top = { place, weight };
  }
  if (top) return top.place;
  const most = maxBy(fabric.runs, (runs) => offers.nodesIn(runs));
  const error = shortage(search, 'unit-short');
  if (most >= needed) return { error, attempt };
  const [free, nodes] = [offers.nodes, joined(offers.ranges)];
  return {
    error,
    attempt,
    decision: { kind: 'no-switch', topology: fabric.topology, needed, free, most, nodes },
  };
}

/** A switch that turns out to hold too little is left out of the next try altogether. */
function fillUnder(fabric: Fabric, top: number, search: NodeSearch, table: OfferTable, attempt: Attempt): Outcome {
  const found = (leaves: readonly number[]): Outcome => ({
    attempts: [attempt],
    decisions: [{ kind: 'switches-chosen', topology: fabric.topology, top, leaves }],
  });
  if (attempt.complete) return found(fabric.leavesOf(attempt.takenNodes));
  if (attempt.finished) return { error: shortage(search, 'node-limit'), attempt };
  const offers = new Census(table.ranges);
  const shortlist = new Weights(offers).shortlist(attempt, table, at(fabric.runs, top), 0);
  if (!holdsEnough(attempt, shortlist.all.ranges, spareNodes(search.counts)))
    return { error: 'unit-short', loss: { all: at(fabric.switches, top).nodes }, attempt };
  attempt.takeUntilFinished(shortlist.lighter);
  const leaves = new NearestLeaves(fabric, attempt, shortlist, offers, search.required);
  leaves.fill();
  if (attempt.succeeded) return found(leaves.used);
  const lighter = firstNodes(shortlist.lighter, Infinity).map(({ node }) => node);
  return fellShort(attempt, lighter);
}

/** A job with a range of nodes gives up one node after another to stay within `--switches`. */
function tryTree(fabric: Fabric, search: NodeSearch, table: OfferTable, firstPass: boolean): Outcome {
  const { shape, answers, counts, required } = search;
  const goal = goalOf(shape, { ...counts, max: mostNodesIn(shape, counts, firstPass) });
  let attempt = new Attempt(answers, goal, firstPass);
  if (!table.takeRequired(attempt)) return { error: 'required-short', attempt };
  const top = topSwitch(fabric, search, attempt, new Census(table.ranges));
  if (typeof top !== 'number') return top;
  for (let preferred = counts.preferred; ; preferred--) {
    const filled = fillUnder(fabric, top, { ...search, counts: { ...counts, preferred } }, table, attempt);
    const outcome = withinSwitches(fabric, search, table, filled);
    if (outcome === filled || preferred <= counts.min || attempt.nodes === required.length) return outcome;
    table.moveOn(attempt, null);
    attempt = new Attempt(answers, { ...goal, wantedNodes: preferred - 1 }, firstPass);
    table.takeRequired(attempt);
  }
}

/**
 * `topology/tree`. It gives way to any other way of choosing nodes that the job or the site asks for, to `--contiguous`
 * and to the arbitrary distribution. Under `TopoOptional` it counts only for a job with `--switches`.
 */
export function tree(topology: TreeTopology): TopologyPlugin {
  const fabric = new Fabric(topology);
  return {
    chooseNodes(search) {
      const { request, settings } = search.shape;
      const { dragonfly, optional } = settings.topology;
      const isArbitrary = search.listedTasks !== null && settings.rules.arbitraryBypassesTopology;
      const givesWay = strategyFor(search) !== 'consecutive' || request.contiguous || isArbitrary;
      if (givesWay || (optional && switchesAllowed(search.shape) === null)) return flat.chooseNodes(search);
      const tryWith = dragonfly ? tryDragonfly : tryTree;
      return searchWith(search, dragonfly ? 'dragonfly' : 'tree', (...given) => tryWith(fabric, ...given));
    },
  };
}
