import type { Cluster } from '../../model/cluster';
import type { JobRequest } from '../../model/request';

/**
 * A job with no upper bound gets one from its tasks: with `--spread-job` a node for each, up to all of the cluster's, and
 * with `--ntasks-per-node` the nodes that they fill. See part-limits/implied-nodes-NO.
 */
export function mostNodes(
  { minNodes, maxNodes, spread, tasks, tasksPerNode }: JobRequest,
  { nodes, settings }: Cluster,
): number | null {
  if (maxNodes !== null || !tasks) return maxNodes;
  if (spread) return Math.min(tasks, nodes.length);
  if (!settings.rules.boundsNodesByTasks) return null;
  return tasksPerNode && Math.max(minNodes ?? 1, Math.ceil(tasks / tasksPerNode));
}
