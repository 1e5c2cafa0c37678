import type { NodeIndex } from '../../base/indexes';
import { at } from '../../base/lists';
import type { Allocation } from '../../model/allocation';
import type { Cluster, NodeState } from '../../model/cluster';

/** What the running jobs hold of a cluster's nodes. */
export class NodePool {
  private held = new Map<number, Allocation>();
  private suspended = new Set<number>();
  private states = new Map<NodeIndex, NodeState>();

  constructor(readonly cluster: Cluster) {}

  clone(): NodePool {
    const copy = new NodePool(this.cluster);
    copy.held = new Map(this.held);
    copy.suspended = new Set(this.suspended);
    copy.states = new Map(this.states);
    return copy;
  }

  hold(jobId: number, allocation: Allocation): void {
    this.held.set(jobId, allocation);
  }

  release(jobId: number): void {
    this.held.delete(jobId);
  }

  suspend(jobId: number): void {
    this.suspended.add(jobId);
  }

  resume(jobId: number): void {
    this.suspended.delete(jobId);
  }

  setNodeState(node: NodeIndex, state: NodeState): void {
    this.states.set(node, state);
  }

  nodeState(node: NodeIndex): NodeState {
    return this.states.get(node) ?? at(this.cluster.nodes, node).initialState;
  }

  isIdle(node: NodeIndex): boolean {
    return ![...this.held.values()].some(({ nodes }) => nodes.some((held) => held.node.index === node));
  }
}
