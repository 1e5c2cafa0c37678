import type { Shape } from '../select/shape';
import type { NodeCounts } from './topology';

/** What one attempt at choosing nodes has to reach. */
export interface Goal {
  /** Some of the job's CPUs, tasks and GPUs are held back for each node up to this count. */
  readonly minNodes: number;
  /** The attempt goes on until it has so many. */
  readonly wantedNodes: number;
  /** With so many it succeeds all the same, when no more are to be had. */
  readonly enoughNodes: number;
  readonly maxNodes: number;
  /** The CPUs and tasks that there are to hand out among the nodes. */
  readonly cpus: number;
  readonly tasks: number;
}

/** Whether the job counts some GRES as a whole, as with `--gpus` or `--gpus-per-task`. */
export const hasJobGres = ({ demands }: Shape): boolean => demands.some(({ overall }) => overall > 0);

/** A job wants the top of its range of nodes; but the bottom if it counts GPUs as a whole, for those then decide. */
export function goalOf(shape: Shape, { min, preferred, max }: NodeCounts): Goal {
  const { minCpus, gresCpus, gresCpusPerNode, cpusPerTask, tasksPerNode, request } = shape;
  const wantedNodes = hasJobGres(shape) ? Math.min(min, preferred) : Math.max(min, preferred);
  const cpus = Math.max(minCpus, gresCpus, gresCpusPerNode * wantedNodes);
  const taskForEachCpu = request.overcommit || cpusPerTask === 1;
  const tasks = taskForEachCpu ? cpus : tasksPerNode * max || Math.floor(cpus / cpusPerTask);
  return { minNodes: min, wantedNodes, enoughNodes: min, maxNodes: max, cpus, tasks };
}
