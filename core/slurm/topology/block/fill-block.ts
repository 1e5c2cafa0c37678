import { at, groupBy, sumBy } from '../../../base/lists';
import type { Attempt } from '../attempt';
import type { Shortlist } from '../by-weight';
import { isIn } from '../census';
import type { BlockSizes, Bounds, Group } from './block-sizes';

/** Higher is better: the smallest that holds the missing nodes, or else the largest. */
const tightness = (nodes: number, missing: number): number =>
  nodes >= missing ? Number.MAX_SAFE_INTEGER - nodes : nodes;

/** Fills a job or a segment up base block by base block, inside one block. */
export class BlockFilling {
  /** The base blocks that the job counts as being on. */
  readonly begun = new Set<Group>();
  private readonly bases: readonly Group[];
  private partsLeft: number;

  constructor(
    sizes: BlockSizes,
    block: Group,
    private readonly bounds: Bounds,
    private readonly attempt: Attempt,
  ) {
    this.bases = sizes.partsOf(block, 1);
    this.partsLeft = bounds.mostParts;
  }

  get usesTooManyParts(): boolean {
    return this.partsLeft < 0;
  }

  /** Notes the base blocks of the nodes taken after the first `known`. Each counts as a new part unless the last begun one before it is in its own. */
  noteTaken(known = 0): void {
    const takenNodes = this.attempt.takenNodes.slice(known);
    let lastPart = -1;
    for (const base of this.bases) {
      const isNew = !this.begun.has(base) && takenNodes.some((node) => isIn(base.runs, node));
      if (isNew) this.begun.add(base);
      if (isNew && this.partOf(base) !== lastPart) this.partsLeft--;
      if (this.begun.has(base)) lastPart = this.partOf(base);
    }
  }

  /** The base blocks that the job is on are used up first, even past its most nodes. Then comes the best of the others. */
  fill({ rest, all }: Shortlist): void {
    const { attempt, bases, begun, bounds } = this;
    for (const base of bases) if (begun.has(base)) attempt.takeUntil(rest.within(base.runs), () => attempt.complete);
    const room = new Map(bases.filter((base) => !begun.has(base)).map((base) => [base, all.nodesIn(base.runs)]));
    const inPart = groupBy([...room.keys()], (base) => this.partOf(base));
    const partRoom = new Map([...inPart].map(([part, own]) => [part, sumBy(own, (base) => room.get(base) ?? 0)]));
    while (!attempt.complete) {
      const partsBegun = new Set([...begun].map((base) => this.partOf(base)));
      const best = this.best(room, partRoom, partsBegun);
      const opensPart = best !== null && bounds.countsParts && !partsBegun.has(this.partOf(best));
      if (!best || (opensPart && this.partsLeft <= 0)) return;
      begun.add(best);
      room.delete(best);
      if (opensPart) this.partsLeft--;
      if (attempt.takeUntilFinished(rest.within(best.runs)) === 0) return;
    }
  }

  /**
   * Where parts count, one that the job is on comes first, even if it has nothing left; then the tightest part, or the
   * roomiest. Then the tightest base block, and the last of equals.
   */
  private best(
    room: ReadonlyMap<Group, number>,
    partRoom: ReadonlyMap<number, number>,
    partsBegun: ReadonlySet<number>,
  ): Group | null {
    const { nodesMissing, shape } = this.attempt;
    const wantedOfPart = shape.settings.rules.blocksFillTightestPart ? nodesMissing : Infinity;
    let leader: { readonly base: Group; readonly merits: readonly number[] } | null = null;
    for (const [base, nodes] of room) {
      const part = this.partOf(base);
      const ofPart = [Number(partsBegun.has(part)), tightness(partRoom.get(part) ?? 0, wantedOfPart)];
      const merits = [...(this.bounds.countsParts ? ofPart : []), tightness(nodes, nodesMissing)];
      const rival: readonly number[] = leader?.merits ?? merits;
      const differs = merits.findIndex((merit, place) => merit !== rival[place]);
      if (differs < 0 || at(merits, differs) > at(rival, differs)) leader = { base, merits };
    }
    return leader?.base ?? null;
  }

  private partOf({ first }: Group): number {
    return Math.floor(first / this.bounds.partWidth);
  }
}
