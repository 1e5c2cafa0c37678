import type { Shape } from '../select/shape';
import type { NodeCounts, NodeSearch } from './topology';

/** What one attempt at choosing nodes has to reach. */
export interface Goal {
  /** Some of the job's CPUs, tasks and GPUs are held back for each node up to this count. */
  readonly minNodes: number;
  /** The attempt goes on until it has so many. */
  readonly wantedNodes: number;
  /** With so many it succeeds all the same, when no more are to be had. */
  readonly enoughNodes: number;
  readonly maxNodes: number;
  readonly minCpus: number;
  /** The CPUs and tasks that there are to hand out among the nodes. */
  readonly cpus: number;
  readonly tasks: number;
  /** It is for one of so many segments, each with an equal part of what the job counts of a GRES as a whole. */
  readonly segments: number;
}

/** Whether the job counts some GRES as a whole, as with `--gpus` or `--gpus-per-task`. */
export const hasJobGres = ({ demands }: Shape): boolean => demands.some(({ overall }) => overall > 0);

/** A job needs at least the nodes that its tasks fill at `--ntasks-per-node`. */
export function withNodesForTasks(search: NodeSearch): NodeSearch {
  const { shape, counts } = search;
  const min = shape.tasksPerNode && Math.ceil(shape.tasks / shape.tasksPerNode);
  return min > counts.min ? { ...search, counts: { ...counts, min } } : search;
}

/** A job has no more nodes than tasks. Most searches heed that only in their first pass, and not with `--ntasks-per-node`. */
export function mostNodesIn(
  { tasks, tasksPerNode, settings }: Shape,
  { min, max }: NodeCounts,
  firstPass: boolean,
): number {
  const heedsTasks = !tasksPerNode && (firstPass || !settings.rules.retriesOnMoreNodesThanTasks);
  return heedsTasks ? Math.min(max, Math.max(tasks || Infinity, min)) : max;
}

export function tasksFor({ request, cpusPerTask, tasksPerNode }: Shape, cpus: number, maxNodes: number): number {
  const taskForEachCpu = request.overcommit || cpusPerTask === 1;
  return taskForEachCpu ? cpus : tasksPerNode * maxNodes || Math.floor(cpus / cpusPerTask);
}

/** A job wants the top of its range of nodes; but the bottom if it counts GPUs as a whole, for those then decide. */
export function goalOf(shape: Shape, { min, preferred, max }: NodeCounts): Goal {
  const { minCpus, gresCpus, gresCpusPerNode } = shape;
  const wantedNodes = hasJobGres(shape) ? Math.min(min, preferred) : Math.max(min, preferred);
  const cpus = Math.max(minCpus, gresCpus, gresCpusPerNode * wantedNodes);
  return {
    minNodes: min,
    wantedNodes,
    enoughNodes: min,
    maxNodes: max,
    minCpus,
    cpus,
    tasks: tasksFor(shape, cpus, max),
    segments: 1,
  };
}
