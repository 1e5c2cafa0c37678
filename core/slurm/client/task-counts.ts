import { unique } from '../../base/lists';
import { isInherited, type Options } from '../../model/options';
import type { Distribution, Tool } from '../../model/request';
import type { ThreadUse } from './thread-use';

/** Nodes and tasks as the command reconciles them before it asks. */
export interface TaskCounts {
  minNodes: number;
  /** Null where there is no upper bound. */
  maxNodes: number | null;
  nodesSet: boolean;
  tasks: number;
  /** Given, or worked out from something that was. */
  tasksSet: boolean;
  /** Given by `-n` or its variable. */
  tasksWritten: boolean;
  tasksPerNode: number | null;
  readonly warnings: string[];
}

function startingCounts(options: Options, distribution: Distribution, tool: Tool): TaskCounts {
  const arbitrary = distribution.nodes === 'arbitrary';
  const ignored = (name: 'nodes' | 'ntasks'): boolean => tool === 'srun' && arbitrary && isInherited(options[name]);
  const counts: TaskCounts = {
    minNodes: options.nodes?.value.min ?? 1,
    maxNodes: options.nodes?.value.max || null,
    nodesSet: options.nodes !== undefined && !ignored('nodes'),
    tasks: options.ntasks?.value ?? 1,
    tasksSet: options.ntasks !== undefined && !ignored('ntasks'),
    tasksWritten: options.ntasks !== undefined,
    tasksPerNode: options['ntasks-per-node']?.value ?? null,
    warnings: [],
  };
  const listed = options.nodelist?.value;
  if (listed && arbitrary && !counts.tasksSet) Object.assign(counts, { tasks: listed.length, tasksSet: true });
  if (listed && !counts.nodesSet) {
    counts.minNodes = unique(listed).length;
    counts.nodesSet = true;
    if (arbitrary) counts.maxNodes = counts.minNodes;
  }
  return counts;
}

function oneTaskEach(
  counts: TaskCounts,
  { socketsPerNode, coresPerSocket, threadsPerCore }: ThreadUse,
  tool: Tool,
): void {
  const factors = [socketsPerNode, coresPerSocket, threadsPerCore].filter((factor) => factor !== null);
  // srun multiplies only by a full layout; salloc and sbatch by any part of one.
  counts.tasksSet = factors.length >= (tool === 'srun' ? 3 : 1);
  counts.tasks = (counts.tasksSet ? factors : []).reduce(
    (product, factor) => product * factor,
    Math.max(1, counts.minNodes),
  );
}

/** Gives whether the node count had to be lowered. */
function noMoreNodesThanTasks(counts: TaskCounts): boolean {
  const { tasks, minNodes, maxNodes } = counts;
  if (maxNodes !== null) counts.maxNodes = Math.min(maxNodes, tasks);
  if (tasks >= minNodes) return false;
  counts.warnings.push(`can't run ${tasks} processes on ${minNodes} nodes, setting nnodes to ${tasks}`);
  counts.minNodes = counts.maxNodes = tasks;
  return true;
}

function settleTasksPerNode(counts: TaskCounts, options: Options, nodesInherited: boolean, packed: boolean): void {
  const { tasks, tasksPerNode, maxNodes, minNodes } = counts;
  if (tasksPerNode === null) return;
  if (isInherited(options.ntasks) && !nodesInherited) {
    Object.assign(counts, { tasks: 1, tasksSet: false, tasksWritten: false });
    return;
  }
  const tooMany = packed
    ? tasks !== minNodes * tasksPerNode && tasks > tasksPerNode
    : options.jobid && maxNodes !== null && tasks > maxNodes * tasksPerNode;
  if (!tooMany) return;
  counts.warnings.push(
    `can't honor --ntasks-per-node set to ${tasksPerNode} which doesn't match the requested tasks ${tasks}`,
  );
  counts.tasksPerNode = null;
}

export function reconcileCounts(options: Options, use: ThreadUse, distribution: Distribution, tool: Tool): TaskCounts {
  const counts = startingCounts(options, distribution, tool);
  const packed = tool === 'srun' && distribution.pack === true && isInherited(options.nodes);
  if (packed) counts.minNodes = 1;
  const fixedSize = counts.maxNodes === null || counts.maxNodes === counts.minNodes;
  if (
    (counts.nodesSet || options['extra-node-info']) &&
    fixedSize &&
    counts.tasksPerNode === null &&
    !counts.tasksSet
  ) {
    oneTaskEach(counts, use, tool);
  } else if (counts.nodesSet && counts.tasksSet) {
    const lowered = noMoreNodesThanTasks(counts);
    if (tool === 'srun') settleTasksPerNode(counts, options, isInherited(options.nodes) && !lowered, packed);
  }
  if (tool === 'srun' && counts.tasksPerNode !== null && !counts.tasksSet) {
    Object.assign(counts, { tasks: counts.minNodes * counts.tasksPerNode, tasksSet: true });
  }
  return counts;
}
