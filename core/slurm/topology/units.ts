import type { NodeIndex } from '../../base/indexes';
import { at, cached } from '../../base/lists';
import { unitsOf, type Topology } from '../../model/topology';
import type { ReleaseRules } from '../../releases/rules';

type Unit = readonly NodeIndex[];

/** A topology's leaf switches or base blocks, found by their nodes. */
export class Units {
  private readonly all: readonly Unit[];
  private readonly places = new Map<NodeIndex, number[]>();

  constructor(topology: Topology, { wholeTopoCoversLeaves }: ReleaseRules) {
    const hasUnits = topology.plugin !== 'tree' || wholeTopoCoversLeaves;
    this.all = hasUnits ? unitsOf(topology).map(({ nodes }) => nodes) : [];
    for (const [place, unit] of this.all.entries())
      for (const node of unit) cached(this.places, node, () => []).push(place);
  }

  /** Ascending: the nodes, with all others of their units. Where leaves share nodes, one draws in those later in the file. */
  around(nodes: readonly NodeIndex[]): NodeIndex[] {
    const places = new Set(nodes.flatMap((node) => this.places.get(node) ?? []));
    const reached = new Set(nodes);
    for (const place of places)
      for (const node of at(this.all, place)) {
        reached.add(node);
        for (const other of this.places.get(node) ?? []) if (other > place) places.add(other);
      }
    return [...reached].sort((a, b) => a - b);
  }

  /** The nodes of the units that have any for which `isTouched` holds. */
  touched(isTouched: (node: NodeIndex) => boolean): NodeIndex[] {
    return this.all.filter((unit) => unit.some(isTouched)).flat();
  }
}
