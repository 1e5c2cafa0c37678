import type { NodeIndex } from '../../base/indexes';
import { at, cached, groupBy } from '../../base/lists';
import { isMember, pack, type PackedSet } from '../../base/packed-set';
import type { Cluster, NodeState } from '../../model/cluster';

/** Some of a cluster's nodes. It never changes, so it keeps what is worked out from it for as long as it is used. */
export class NodeSet {
  private ownPacked?: PackedSet;
  private ownByWeight?: readonly NodeSet[];
  private narrowed?: WeakMap<NodeSet | readonly NodeState[], NodeSet>;

  constructor(
    private readonly cluster: Cluster,
    /** Ascending. */
    readonly members: readonly NodeIndex[],
  ) {}

  get size(): number {
    return this.members.length;
  }

  get packed(): PackedSet {
    this.ownPacked ??= pack(this.members, this.cluster.nodes.length);
    return this.ownPacked;
  }

  /** The nodes of each `Weight`, lightest first. */
  get byWeight(): readonly NodeSet[] {
    const { cluster, members } = this;
    if (cluster.nodeTypes.length === 1) return [this];
    this.ownByWeight ??= [...groupBy(members, (node) => at(cluster.nodes, node).type.weight)]
      .sort(([a], [b]) => a - b)
      .map(([, own]) => new NodeSet(cluster, own));
    return this.ownByWeight;
  }

  has(node: NodeIndex): boolean {
    return isMember(this.packed, node);
  }

  /** Where no node goes, it is the same set. */
  filter(keeps: (node: NodeIndex) => boolean): NodeSet {
    const kept = this.members.filter(keeps);
    return kept.length === this.size ? this : new NodeSet(this.cluster, kept);
  }

  /** Another set of the same cluster's nodes. */
  only(members: readonly NodeIndex[]): NodeSet {
    return new NodeSet(this.cluster, members);
  }

  without(others: NodeSet): NodeSet {
    return this.narrow(others, (node) => !others.has(node));
  }

  overlaps(others: NodeSet): boolean {
    return this.without(others) !== this;
  }

  /** Those that are neither down nor drained. */
  inService(states: readonly NodeState[]): NodeSet {
    return this.narrow(states, (node) => states[node] === 'up');
  }

  private narrow(cause: NodeSet | readonly NodeState[], keeps: (node: NodeIndex) => boolean): NodeSet {
    this.narrowed ??= new WeakMap();
    return cached(this.narrowed, cause, () => this.filter(keeps));
  }
}
