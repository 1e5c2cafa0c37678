import type { ClusterNode, NodeState } from '../../model/cluster';
import type { ClusterSource } from '../../plan/plan';
import { namesIn } from '../../syntax/config/name-lists';

export const OUT_OF_SERVICE = ['drained', 'down'] as const;

/** By node name. */
export function reportedStates(nodeStates: ClusterSource['nodeStates']): Map<string, NodeState> {
  return new Map(
    OUT_OF_SERVICE.flatMap((state) => namesIn(nodeStates?.[state] ?? '').map((name) => [name, state] as const)),
  );
}

/** Nodes start as `scontrol show node` showed them, where that was out of service. */
export function withReportedStates(nodes: ClusterNode[], nodeStates: ClusterSource['nodeStates']): ClusterNode[] {
  if (!nodeStates) return nodes;
  const states = reportedStates(nodeStates);
  return nodes.map((node) => ({ ...node, initialState: states.get(node.name) ?? node.initialState }));
}
