import type { NodeIndex } from '../../base/indexes';
import { at, cached, groupBy } from '../../base/lists';
import { difference, intersection, isMember, membersOf, pack, sizeOf, type PackedSet } from '../../base/packed-set';
import type { Cluster, NodeState } from '../../model/cluster';

/** Some of a cluster's nodes. It never changes, so it keeps what is worked out from it for as long as it is used. */
export class NodeSet {
  readonly size: number;
  private ownMembers?: readonly NodeIndex[];
  private ownPacked?: PackedSet;
  private ownByWeight?: readonly NodeSet[];
  private narrowed?: WeakMap<NodeSet | readonly NodeState[], NodeSet>;
  private running?: WeakMap<readonly NodeState[], NodeSet>;
  private shared?: WeakMap<NodeSet, NodeSet>;

  /** A list of nodes is ascending. */
  constructor(
    private readonly cluster: Cluster,
    nodes: readonly NodeIndex[] | PackedSet,
  ) {
    if (nodes instanceof Int32Array) this.ownPacked = nodes;
    else this.ownMembers = nodes;
    this.size = nodes instanceof Int32Array ? sizeOf(nodes) : nodes.length;
  }

  /** Ascending. */
  get members(): readonly NodeIndex[] {
    this.ownMembers ??= membersOf(this.packed) as NodeIndex[];
    return this.ownMembers;
  }

  get packed(): PackedSet {
    this.ownPacked ??= pack(this.members, this.cluster.nodes.length);
    return this.ownPacked;
  }

  /** The nodes of each `Weight`, lightest first. */
  get byWeight(): readonly NodeSet[] {
    const { cluster } = this;
    if (cluster.nodeTypes.length === 1) return [this];
    this.ownByWeight ??= [...groupBy(this.members, (node) => at(cluster.nodes, node).type.weight)]
      .sort(([a], [b]) => a - b)
      .map(([, own]) => new NodeSet(cluster, own));
    return this.ownByWeight;
  }

  has(node: NodeIndex): boolean {
    return isMember(this.packed, node);
  }

  /** Where no node goes, it is the same set. */
  filter(keeps: (node: NodeIndex) => boolean): NodeSet {
    return this.narrowedTo(this.members.filter(keeps));
  }

  /** Another set of the same cluster's nodes. */
  only(nodes: readonly NodeIndex[] | PackedSet): NodeSet {
    return new NodeSet(this.cluster, nodes);
  }

  without(others: NodeSet): NodeSet {
    this.narrowed ??= new WeakMap();
    return cached(this.narrowed, others, () => this.narrowedTo(difference(this.packed, others.packed)));
  }

  within(others: NodeSet): NodeSet {
    this.shared ??= new WeakMap();
    return cached(this.shared, others, () => this.narrowedTo(intersection(this.packed, others.packed)));
  }

  overlaps(others: NodeSet): boolean {
    return this.without(others) !== this;
  }

  /** Those that are neither down nor drained. */
  inService(states: readonly NodeState[]): NodeSet {
    this.narrowed ??= new WeakMap();
    return cached(this.narrowed, states, () => this.filter((node) => states[node] === 'up'));
  }

  notDown(states: readonly NodeState[]): NodeSet {
    this.running ??= new WeakMap();
    return cached(this.running, states, () => this.filter((node) => states[node] !== 'down'));
  }

  private narrowedTo(nodes: readonly NodeIndex[] | PackedSet): NodeSet {
    const narrower = this.only(nodes);
    return narrower.size === this.size ? this : narrower;
  }
}
