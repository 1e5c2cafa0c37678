import * as Bits from '../../base/bitmap';
import type { NodeIndex } from '../../base/indexes';
import { at, filled, upTo } from '../../base/lists';
import type { Allocation } from '../../model/allocation';
import type { Cluster, NodeState, NodeType } from '../../model/cluster';
import { NodeLoads, type NodeLoad, type Tenant } from './node-load';
import { tenancyOf } from './shape';

/** What the jobs hold of a cluster's nodes. */
export class NodePool {
  private constructor(
    readonly cluster: Cluster,
    private readonly interned: NodeLoads,
    private readonly tenants: (readonly Tenant[])[],
    private readonly nodeLoads: NodeLoad[],
    private nodeStates: readonly NodeState[],
  ) {}

  static empty(cluster: Cluster): NodePool {
    const interned = new NodeLoads();
    const idle = cluster.nodeTypes.map((type) => interned.of(type, []));
    const { nodes } = cluster;
    return new NodePool(
      cluster,
      interned,
      filled(nodes.length, []),
      nodes.map(({ type }) => at(idle, type.index)),
      nodes.map(({ initialState }) => initialState),
    );
  }

  clone(): NodePool {
    return new NodePool(this.cluster, this.interned, [...this.tenants], [...this.nodeLoads], this.nodeStates);
  }

  get loads(): readonly NodeLoad[] {
    return this.nodeLoads;
  }

  get states(): readonly NodeState[] {
    return this.nodeStates;
  }

  setStates(nodes: readonly NodeIndex[], state: (before: NodeState) => NodeState): void {
    const states = [...this.nodeStates];
    for (const node of nodes) states[node] = state(at(states, node));
    this.nodeStates = states;
  }

  /** From now on the node is a type of its own. */
  setGres(node: NodeIndex, gres: NodeType['gres']): void {
    const type = { ...at(this.nodeLoads, node).type, gres };
    this.nodeLoads[node] = this.interned.of(type, at(this.tenants, node));
  }

  jobsOn(node: NodeIndex): number[] {
    return at(this.tenants, node).map(({ job }) => job);
  }

  hold(job: number, allocation: Allocation, suspended = false): void {
    const { partition, request, wholeNodes } = allocation;
    const forced = partition.oversubscribe.mode === 'force' && partition.oversubscribe.jobs > 1;
    const common = {
      job,
      partition,
      row: this.rowFor(allocation),
      tenancy: tenancyOf(request, partition),
      keepsOthersOff: wholeNodes && !forced,
      suspended,
    };
    for (const held of allocation.nodes)
      this.settle(held.node.index, [...at(this.tenants, held.node.index), { ...common, held }]);
  }

  release(job: number, allocation: Allocation): void {
    for (const { node } of allocation.nodes)
      this.settle(
        node.index,
        at(this.tenants, node.index).filter((tenant) => tenant.job !== job),
      );
  }

  /** How many cores each row of a partition holds. */
  rowSizes(partition: Cluster['partitions'][number]): number[] {
    const sizes = filled(partition.oversubscribe.jobs, 0);
    for (const node of partition.nodes) {
      for (const { partition: owner, row, cores } of at(this.nodeLoads, node).rows)
        if (owner === partition) sizes[row] = at(sizes, row) + Bits.count(cores);
    }
    return sizes;
  }

  /** The fullest row in which the job's cores are free. */
  private rowFor({ partition, nodes }: Allocation): number {
    if (partition.oversubscribe.jobs === 1) return 0;
    const sizes = this.rowSizes(partition);
    const clashes = (row: number): boolean =>
      nodes.some(({ node, cores }) =>
        at(this.nodeLoads, node.index).rows.some(
          (other) => other.partition === partition && other.row === row && Bits.overlaps(other.cores, cores),
        ),
      );
    return (
      upTo(sizes.length)
        .sort((a, b) => at(sizes, b) - at(sizes, a))
        .find((row) => !clashes(row)) ?? 0
    );
  }

  private settle(node: NodeIndex, tenants: readonly Tenant[]): void {
    this.tenants[node] = tenants;
    this.nodeLoads[node] = this.interned.of(at(this.nodeLoads, node).type, tenants);
  }
}
