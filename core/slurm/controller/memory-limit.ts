import { at, maxBy } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import type { Cluster, Partition } from '../../model/cluster';
import type { JobRequest } from '../../model/request';
import type { MemoryLimit } from '../../model/settings';
import { requestWith } from '../../model/request-with';
import type { ReleaseRules } from '../../releases/rules';
import { mostNodes } from '../select/most-nodes';
import { limitBroken, type BrokenLimit } from './partition-limits';

const WHOLE_NODE: MemoryLimit = { per: 'node', mebibytes: 0 };

export const memoryInForce = (request: JobRequest, partition: Partition, { settings }: Cluster): MemoryLimit =>
  request.memory?.mebibytes === 0
    ? WHOLE_NODE
    : (request.memory ?? partition.defaultMemory ?? settings.defaultMemory ?? WHOLE_NODE);

/** All of a node's memory is weighed as that of the partition's first node, whichever the job gets. See max-memory/whole-node. */
function wholeNodeMemory({ nodes }: Partition, cluster: Cluster): number {
  if (nodes.length === 0) return 0;
  const { memory, reservedMemory } = at(cluster.nodes, at(nodes, 0)).type;
  return memory - reservedMemory;
}

/** The CPUs that a job is sure to have on one node. An exclusive job is weighed on the partition's largest, or its first. */
function cpusOnNode(request: JobRequest, partition: Partition, cluster: Cluster): number {
  if (partition.oversubscribe.mode === 'exclusive' || request.sharing === 'exclusive') {
    const types = cluster.settings.rules.weighsExclusiveJobOnLargestNode
      ? partition.nodesByType.keys()
      : partition.nodes.slice(0, 1).map((node) => at(cluster.nodes, node).type);
    return maxBy(types, ({ cpus }) => cpus);
  }
  const { tasks, tasksPerNode, cpusPerTask, minCpusPerNode } = request;
  const evenShare = Math.ceil((tasks ?? 0) / (mostNodes(request, cluster) ?? Infinity));
  return Math.max(Math.max(1, tasksPerNode ?? 1, evenShare) * (cpusPerTask ?? 1), minCpusPerNode ?? 1);
}

/** Too much for a CPU is split over a whole number of CPUs for each that was asked for: 5G under a limit of 2G is 3 CPUs. */
function splitOverCpus(request: JobRequest, mebibytes: number, limit: number, rules: ReleaseRules): JobRequest {
  const parts = Math.ceil(mebibytes / limit);
  if (parts <= 1) return request;
  const { tasks, tresCpusPerTask } = request;
  const cpus = (request.cpusPerTask ?? 1) * parts;
  const cpusPerTask = rules.memoryLimitKeepsCpusPerTask && tresCpusPerTask ? request.cpusPerTask : cpus;
  return {
    ...request,
    memory: { per: 'cpu', mebibytes: Math.ceil(mebibytes / parts) },
    cpusPerTask,
    tresCpusPerTask: tresCpusPerTask && cpusPerTask,
    minCpus: tasks ? tasks * cpus : request.minCpus,
    minCpusPerNode: tasks ? request.minCpusPerNode : cpus,
  };
}

/**
 * Memory for a node is covered by CPUs, which are shared out over the node's tasks. The new count for a task replaces
 * `-c` even where it is lower, and TresPerTask keeps the old one. See max-memory/inherited.
 */
function coveredByCpus(request: JobRequest, cpus: number, rules: ReleaseRules): JobRequest {
  if (cpus <= (request.minCpusPerNode ?? 1)) return request;
  if (!rules.memoryLimitSharesCpusOverTasks) {
    const cpusPerTask = request.tasksPerNode ? Math.ceil(cpus / request.tasksPerNode) : request.cpusPerTask;
    return { ...request, cpusPerTask, minCpusPerNode: cpus };
  }
  const byTotal = request.tasksPerNode === null && request.tasks !== null;
  const [tasks, nodes] = byTotal ? [request.tasks, request.minNodes ?? 1] : [request.tasksPerNode ?? 1, 1];
  const cpusPerTask = Math.ceil((cpus * nodes) / tasks);
  const minCpusPerNode = Math.floor((cpusPerTask * tasks) / nodes);
  const minCpus = byTotal ? minCpusPerNode : Math.max(request.minCpus, cpus);
  return { ...request, cpusPerTask, minCpusPerNode, minCpus };
}

/** MaxMemPerCPU is met by giving the job more CPUs, and MaxMemPerNode is met or not. The result carries the memory in force. */
export function withinMemoryLimit(
  asked: JobRequest,
  partition: Partition,
  cluster: Cluster,
): Result<JobRequest, BrokenLimit> {
  const memory = memoryInForce(asked, partition, cluster);
  const request = requestWith(asked, { memory });
  const limit = partition.maxMemory ?? cluster.settings.maxMemory;
  if (!limit) return succeed(request);
  const onNode =
    memory.per === 'cpu'
      ? memory.mebibytes * cpusOnNode(request, partition, cluster)
      : memory.mebibytes || wholeNodeMemory(partition, cluster);
  if (limit.per === 'node')
    return onNode > limit.mebibytes
      ? fail(limitBroken(partition, 'memory', onNode, limit.mebibytes))
      : succeed(request);
  return succeed(
    memory.per === 'cpu'
      ? splitOverCpus(request, memory.mebibytes, limit.mebibytes, cluster.settings.rules)
      : coveredByCpus(request, Math.ceil(onNode / limit.mebibytes), cluster.settings.rules),
  );
}
