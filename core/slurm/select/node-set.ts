import type { NodeIndex } from '../../base/indexes';
import { cached, groupBy } from '../../base/lists';
import { difference, intersection, isMember, membersOf, pack, sizeOf, type PackedSet } from '../../base/packed-set';
import type { Cluster, ClusterNode, NodeState } from '../../model/cluster';

/** What a set and all those made from it know of the whole cluster, so that each is narrowed 32 nodes at a time. */
class NodeClasses {
  private weights?: readonly NodeSet[];
  private readonly states = new WeakMap<readonly NodeState[], Record<'inService' | 'notDown', NodeSet>>();

  constructor(readonly cluster: Cluster) {}

  get byWeight(): readonly NodeSet[] {
    this.weights ??= [...groupBy(this.cluster.nodes, ({ type }) => type.weight)]
      .sort(([a], [b]) => a - b)
      .map(([, nodes]) => this.setOf(nodes));
    return this.weights;
  }

  byState(states: readonly NodeState[]): Record<'inService' | 'notDown', NodeSet> {
    const { nodes } = this.cluster;
    return cached(this.states, states, () => ({
      inService: this.setOf(nodes.filter(({ index }) => states[index] === 'up')),
      notDown: this.setOf(nodes.filter(({ index }) => states[index] !== 'down')),
    }));
  }

  private setOf(nodes: readonly ClusterNode[]): NodeSet {
    return new NodeSet(
      this,
      nodes.map(({ index }) => index),
    );
  }
}

/** Some of a cluster's nodes. It never changes, so it keeps what is worked out from it for as long as it is used. */
export class NodeSet {
  readonly size: number;
  private readonly classes: NodeClasses;
  private ownMembers?: readonly NodeIndex[];
  private ownPacked?: PackedSet;
  private ownByWeight?: readonly NodeSet[];
  private apart?: WeakMap<NodeSet, NodeSet>;
  private shared?: WeakMap<NodeSet, NodeSet>;

  /** A list of nodes is ascending. */
  constructor(cluster: Cluster | NodeClasses, nodes: readonly NodeIndex[] | PackedSet) {
    this.classes = cluster instanceof NodeClasses ? cluster : new NodeClasses(cluster);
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
    this.ownPacked ??= pack(this.members, this.classes.cluster.nodes.length);
    return this.ownPacked;
  }

  /** The nodes of each `Weight`, lightest first. */
  get byWeight(): readonly NodeSet[] {
    const { classes } = this;
    if (classes.cluster.nodeTypes.length === 1) return [this];
    this.ownByWeight ??= classes.byWeight.map((alike) => this.within(alike)).filter(({ size }) => size > 0);
    return this.ownByWeight;
  }

  has(node: NodeIndex): boolean {
    return isMember(this.packed, node);
  }

  /** Where no node goes, it is the same set. So it is with the methods below. */
  filter(keeps: (node: NodeIndex) => boolean): NodeSet {
    return this.narrowedTo(this.members.filter(keeps));
  }

  without(others: NodeSet): NodeSet {
    this.apart ??= new WeakMap();
    return cached(this.apart, others, () => this.narrowedTo(difference(this.packed, others.packed)));
  }

  within(others: NodeSet): NodeSet {
    if (others === this || others.size === this.classes.cluster.nodes.length) return this;
    this.shared ??= new WeakMap();
    return cached(this.shared, others, () => this.narrowedTo(intersection(this.packed, others.packed)));
  }

  /** Those that are neither down nor drained. */
  inService(states: readonly NodeState[]): NodeSet {
    return this.within(this.classes.byState(states).inService);
  }

  notDown(states: readonly NodeState[]): NodeSet {
    return this.within(this.classes.byState(states).notDown);
  }

  overlaps(others: NodeSet): boolean {
    return this.without(others) !== this;
  }

  /** Another set of the same cluster's nodes. */
  only(nodes: readonly NodeIndex[] | PackedSet): NodeSet {
    return new NodeSet(this.classes, nodes);
  }

  private narrowedTo(nodes: readonly NodeIndex[] | PackedSet): NodeSet {
    const narrower = this.only(nodes);
    return narrower.size === this.size ? this : narrower;
  }
}
