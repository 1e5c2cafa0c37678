import type { NodeIndex } from '../../base/indexes';
import { at, cached, groupBy } from '../../base/lists';
import type { Cluster } from '../../model/cluster';
import type { JobDecision } from '../../model/decision/job';
import type { NodeOffer, OfferScan } from '../topology/topology';
import { ONE_WEIGHT } from './cons-tres/offer/make-offer';
import type { Offer } from './cons-tres/offer/offer';
import type { NodeSet } from './node-set';

/** A scan in which some nodes count as if their `Weight` were one more. */
export class WeighedScan implements OfferScan {
  private readonly raised = new Map<Offer, Offer>();

  constructor(
    private readonly scan: OfferScan,
    private readonly heavier: NodeSet,
  ) {}

  next(nodes: NodeSet, from: number): NodeOffer | null {
    const found = this.scan.next(nodes, from);
    if (!found || !this.heavier.has(found.node)) return found;
    const { node, offer } = found;
    return { node, offer: cached(this.raised, offer, () => ({ ...offer, weight: offer.weight + ONE_WEIGHT })) };
  }

  nextUnlike(node: NodeIndex, limit: number): number {
    const [last, isHeavier] = [this.scan.nextUnlike(node, limit), this.heavier.has(node)];
    let end = node + 1;
    while (end < last && this.heavier.has(end as NodeIndex) === isHeavier) end++;
    return end;
  }

  report(decisions: JobDecision[]): void {
    this.scan.report(decisions);
  }
}

/** As `NodeSet.byWeight`, where some nodes weigh one more. */
export function byWeightWith(nodes: NodeSet, heavier: NodeSet, cluster: Cluster): NodeSet[] {
  const parts = nodes.byWeight.flatMap((same) => {
    const { weight } = at(cluster.nodes, same.members[0] ?? 0).type;
    return [
      { weight, own: same.without(heavier) },
      { weight: weight + 1, own: same.within(heavier) },
    ];
  });
  return [...groupBy(parts, ({ weight }) => weight).values()].map((same) =>
    same.map(({ own }) => own).reduce((a, b) => a.only(a.packed.map((word, place) => word | (b.packed[place] ?? 0)))),
  );
}
