import type { NodeIndex } from '../../base/indexes';
import { at, cached, groupBy } from '../../base/lists';
import type { Cluster } from '../../model/cluster';
import type { JobDecision } from '../../model/decision/job';
import type { NodeOffer, OfferScan } from '../topology/topology';
import { ONE_WEIGHT } from './cons-tres/offer/make-offer';
import type { Offer } from './cons-tres/offer/offer';
import type { NodeSet } from './node-set';

export const ABOVE_ANY_WEIGHT = 2 ** 32;

/** Some nodes count for one job as if their `Weight` were so much more. */
export interface Heavier {
  readonly nodes: NodeSet;
  readonly by: number;
}

export class WeighedScan implements OfferScan {
  private readonly raised = new Map<Offer, Offer>();

  constructor(
    private readonly scan: OfferScan,
    private readonly heavier: Heavier,
  ) {}

  next(nodes: NodeSet, from: number): NodeOffer | null {
    const found = this.scan.next(nodes, from);
    if (!found || !this.heavier.nodes.has(found.node)) return found;
    const { node, offer } = found;
    return {
      node,
      offer: cached(this.raised, offer, () => ({ ...offer, weight: offer.weight + this.heavier.by * ONE_WEIGHT })),
    };
  }

  nextUnlike(node: NodeIndex, limit: number): number {
    const [last, isHeavier] = [this.scan.nextUnlike(node, limit), this.heavier.nodes.has(node)];
    let end = node + 1;
    while (end < last && this.heavier.nodes.has(end as NodeIndex) === isHeavier) end++;
    return end;
  }

  report(decisions: JobDecision[]): void {
    this.scan.report(decisions);
  }
}

/** As `NodeSet.byWeight`, where some nodes weigh more. */
export function byWeightWith(nodes: NodeSet, heavier: Heavier, cluster: Cluster): NodeSet[] {
  const parts = nodes.byWeight.flatMap((same) => {
    const { weight } = at(cluster.nodes, same.members[0] ?? 0).type;
    return [
      { weight, own: same.without(heavier.nodes) },
      { weight: weight + heavier.by, own: same.within(heavier.nodes) },
    ];
  });
  return [
    ...groupBy(
      parts.sort((a, b) => a.weight - b.weight),
      ({ weight }) => weight,
    ).values(),
  ].map((same) =>
    same.map(({ own }) => own).reduce((a, b) => a.only(a.packed.map((word, place) => word | (b.packed[place] ?? 0)))),
  );
}
