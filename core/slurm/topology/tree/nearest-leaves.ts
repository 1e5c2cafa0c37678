import type { NodeIndex } from '../../../base/indexes';
import { at, bump, filled } from '../../../base/lists';
import type { Offer } from '../../select/cons-tres/offer/offer';
import type { Attempt } from '../attempt';
import type { Shortlist } from '../by-weight';
import type { Census } from '../census';
import type { Fabric } from './fabric';

/** How one leaf stands against another: above 0 where it is the better. */
interface Contest {
  readonly lead: number;
  /** Whether it, or the switch above it that settled the matter, holds what the job still misses. */
  readonly suffices: boolean;
}

/** Fills a job up leaf by leaf, under one top switch. */
export class NearestLeaves {
  /** Those that it has drawn on, in order. */
  readonly used: number[] = [];
  /** For each switch, the nodes that are reckoned to be left, and the CPUs that it had at the outset. */
  private readonly nodes: number[];
  private readonly cpus: number[];
  /** For each switch, its hops to all those that the job is on, added up. */
  private readonly distances: number[];

  constructor(
    private readonly fabric: Fabric,
    private readonly attempt: Attempt,
    private readonly shortlist: Shortlist,
    offers: Census<Offer>,
    required: readonly NodeIndex[],
  ) {
    this.nodes = fabric.runs.map((runs) => shortlist.all.nodesIn(runs));
    for (const node of required) for (const place of fabric.switchesOver([node])) bump(this.nodes, place, 1);
    this.cpus = fabric.runs.map((runs) => offers.cpusIn(runs));
    this.distances = filled(fabric.switches.length, 0);
  }

  /** The leaves that the job is on already are used up first. Then comes the best of the others, until one gives nothing. */
  fill(): void {
    const { fabric, attempt, nodes, distances } = this;
    const begun = fabric.switchesOver(attempt.takenNodes);
    const mayOverrun = !attempt.shape.settings.rules.treeStopsAtMostNodes && !attempt.finished;
    let takenSoFar = 0;
    for (const place of begun) {
      this.joinAt(place);
      if (fabric.levelOf(place) > 0) continue;
      // Each of these leaves is charged with the nodes of those before it too.
      takenSoFar += this.takeFrom(place, mayOverrun);
      if (this.weighsWhatIsLeft) this.charge(place, takenSoFar);
    }
    const others = fabric.leaves.filter((leaf) => !begun.includes(leaf));
    while (!attempt.finished) {
      let best: number | null = null;
      for (const leaf of others)
        if (nodes[leaf] && distances[leaf] !== Infinity && (best === null || this.overtakes(leaf, best))) best = leaf;
      if (best === null || this.takeFrom(best) === 0 || attempt.finished) return;
      this.joinAt(best);
      if (this.weighsWhatIsLeft) this.charge(best, at(nodes, best));
      nodes[best] = 0;
    }
  }

  private get weighsWhatIsLeft(): boolean {
    return this.attempt.shape.settings.rules.treeWeighsWhatIsLeft;
  }

  /** With `mayOverrun` it goes on past the job's most nodes. */
  private takeFrom(leaf: number, mayOverrun = false): number {
    const { attempt, shortlist, fabric } = this;
    this.used.push(leaf);
    const isOver = (): boolean => (mayOverrun ? attempt.complete : attempt.finished);
    return attempt.takeUntil(shortlist.rest.within(at(fabric.runs, leaf)), isOver);
  }

  private joinAt(place: number): void {
    const { distances } = this;
    const hops = this.fabric.hopsFrom(place);
    for (let other = 0; other < hops.length; other++) distances[other] = at(distances, other) + at(hops, other);
  }

  private charge(leaf: number, taken: number): void {
    for (let place: number | null = leaf; place !== null; place = this.fabric.parentOf(place))
      this.nodes[place] = Math.max(0, at(this.nodes, place) - taken);
  }

  /** A nearer leaf takes the lead if the job can be finished there or under a switch above it, or else unless it is worse. */
  private overtakes(leaf: number, leader: number): boolean {
    const further = at(this.distances, leaf) - at(this.distances, leader);
    if (further > 0) return false;
    const { lead, suffices } = this.contest(leaf, leader);
    if (further === 0) return lead > 0;
    return this.weighsWhatIsLeft ? suffices : lead >= 0;
  }

  /**
   * A switch that suffices beats one that does not, and of two that do, the smaller wins. If neither does, their parents
   * are compared in their place. Under one parent the larger wins. Between equals the lower does.
   */
  private contest(one: number, other: number): Contest {
    const { fabric, attempt, nodes, cpus } = this;
    // The older comparison takes a surplus of CPUs for a huge lack of them.
    const cpusMissing = attempt.cpusMissing < 0 && !this.weighsWhatIsLeft ? Infinity : attempt.cpusMissing;
    const holds = (place: number): boolean =>
      at(nodes, place) >= attempt.nodesMissing && at(cpus, place) >= cpusMissing;
    const suffices = holds(one);
    if (suffices !== holds(other)) return { lead: suffices ? 1 : -1, suffices };
    const [above, aboveOther] = [fabric.parentOf(one), fabric.parentOf(other)];
    if (!suffices && above !== null && aboveOther !== null && above !== aboveOther)
      return this.contest(above, aboveOther);
    const larger = at(nodes, one) - at(nodes, other);
    return { lead: (suffices ? -larger : larger) || fabric.levelOf(other) - fabric.levelOf(one), suffices };
  }
}
