import { nodeIndex, type NodeIndex } from '../../base/indexes';
import { groupBy } from '../../base/lists';
import type { Fit } from '../select/cons-tres/fit/fit-node';
import type { Offer } from '../select/cons-tres/offer/offer';
import { alike, overwrite, valueAt, type Alike } from './alike-nodes';
import type { Attempt } from './attempt';

/** Some nodes have a new offer, or with null are dropped from the search. */
export type OfferChange = Alike<Offer | null>;

/** The nodes that a search still considers, with their offers as the failed attempts have left them. */
export class OfferTable {
  private readonly offers: Alike<Offer>[];
  private readonly requiredNodes: ReadonlySet<number>;
  private noted: OfferChange[] = [];

  constructor(
    offers: readonly Alike<Offer>[],
    readonly required: readonly NodeIndex[],
  ) {
    this.offers = offers.slice();
    this.requiredNodes = new Set(required);
  }

  /** Ascending. */
  get ranges(): readonly Alike<Offer>[] {
    return this.offers;
  }

  requires(node: number): boolean {
    return this.required.length > 0 && this.requiredNodes.has(node);
  }

  /** The nodes that are not required and have CPUs to give, in groups of one weight, the lightest first. */
  byWeight(): Alike<Offer>[][] {
    const open = this.offers.filter(({ first, value }) => value.cpus > 0 && !this.requires(first));
    return [...groupBy(open, ({ value }) => value.weight)].sort(([a], [b]) => a - b).map(([, ranges]) => ranges);
  }

  /** What some nodes could give now. Even a look at them can leave its mark on their offer. */
  fit(attempt: Attempt, range: Alike<Offer>, before = range.value): Fit {
    return this.marked(range, before, attempt.fitter(range.value, before));
  }

  /** Notes what a look at some nodes has left of their offer. */
  marked({ first, count }: Alike<unknown>, before: Offer, fit: Fit): Fit {
    if (fit.leftover !== before) this.noted.push(alike(first, count, fit.leftover));
    return fit;
  }

  fitRequired(attempt: Attempt, node: NodeIndex): Fit | null {
    const offer = valueAt(this.offers, node);
    return offer && this.fit(attempt, alike(node, 1, offer));
  }

  /** The required nodes are taken first, in order. False where one of them will not do. */
  takeRequired(attempt: Attempt, listedTasks: readonly number[] | null = null): boolean {
    return this.required.every((node, place) => {
      const fit = attempt.nodesAllowed > 0 ? this.fitRequired(attempt, node) : null;
      const tasks = listedTasks?.[place];
      return fit !== null && (tasks === undefined ? attempt.take(node, fit) : attempt.takeFor(node, fit, tasks));
    });
  }

  /** Takes in the marks of a failed attempt and the loss of a node, and gives all that has changed, in order. */
  moveOn(attempt: Attempt | undefined, dropped: NodeIndex | null): OfferChange[] {
    const changes = this.noted;
    this.noted = [];
    for (const { node, offer } of attempt?.altered ?? []) changes.push(alike(node, 1, offer));
    if (dropped !== null) changes.push(alike(dropped, 1, null));
    for (const change of changes) overwrite(this.offers, change);
    return changes;
  }
}

/** The order in which nodes are dropped: by their CPUs, times their GPUs for a job that asks for some, then by place. */
export function poorestFirst(table: OfferTable): NodeIndex[] {
  return table.ranges
    .filter(({ first }) => !table.requires(first))
    .sort((a, b) => a.value.worth - b.value.worth)
    .flatMap(({ first, count }) => Array.from({ length: count }, (_, offset) => nodeIndex(first + offset)));
}
