import { maxBy, sumBy } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import type { Cluster, Partition } from '../../model/cluster';
import type { JobDecision, PartitionLimit } from '../../model/decision/job';
import type { PendingReason } from '../../model/pending-reason';
import type { JobRequest } from '../../model/request';
import type { MemoryLimit } from '../../model/settings';
import { ERRORS } from '../errors';

export interface BrokenLimit {
  /** What the job is refused with under EnforcePartLimits, and its reason for waiting otherwise. */
  readonly error: string;
  readonly reason: PendingReason;
  readonly decision: JobDecision;
}

const CONSEQUENCES: Readonly<Record<PartitionLimit, readonly [error: string, reason: PendingReason]>> = {
  cpus: [ERRORS.tooManyCpus, 'PartitionConfig'],
  nodes: [ERRORS.nodeCount, 'PartitionNodeLimit'],
  'min-nodes': [ERRORS.nodeCount, 'PartitionNodeLimit'],
  minutes: [ERRORS.timeLimit, 'PartitionTimeLimit'],
  memory: [ERRORS.taskMemory, 'MaxMemPerLimit'],
};

function broken({ name }: Partition, limit: PartitionLimit, needed: number, allowed: number): BrokenLimit {
  const [error, reason] = CONSEQUENCES[limit];
  return { error, reason, decision: { kind: 'partition-limit', partition: name, limit, needed, allowed } };
}

const sizeOf = ({ nodesByType }: Partition): { cpus: number; mostCpus: number; mostMemory: number } => ({
  cpus: sumBy(nodesByType, ([{ cpus }, count]) => cpus * count),
  mostCpus: maxBy(nodesByType.keys(), ({ cpus }) => cpus),
  mostMemory: maxBy(nodesByType.keys(), ({ memory, reservedMemory }) => memory - reservedMemory),
});

/** The job wants more CPUs or nodes than the partition has at all. */
export function exceedsSize({ minCpus, minNodes }: JobRequest, partition: Partition): BrokenLimit | null {
  const { length } = partition.nodes;
  const cpus = Math.min(sizeOf(partition).cpus, (partition.maxCpusPerNode ?? Infinity) * length || 0);
  if (minCpus > cpus) return broken(partition, 'cpus', minCpus, cpus);
  return (minNodes ?? 1) > length ? broken(partition, 'nodes', minNodes ?? 1, length) : null;
}

export function brokenLimit(request: JobRequest, partition: Partition, cluster: Cluster): BrokenLimit | null {
  if (partition.state !== 'up' && partition.state !== 'drain') return null;
  const { minNodes, maxNodes, timeLimit } = request;
  const tooLarge = exceedsSize(request, partition);
  if (tooLarge) return tooLarge;
  if ((minNodes ?? 1) < partition.minNodes) return broken(partition, 'min-nodes', minNodes ?? 1, partition.minNodes);
  const most = maxNodes ?? minNodes ?? 1;
  if (most > (partition.maxNodes ?? Infinity)) return broken(partition, 'nodes', most, partition.maxNodes ?? 0);
  // Only the backfill scheduler shortens a job to its `--time-min`.
  const minutes = (cluster.settings.schedulerType === 'backfill' ? request.minTime : null) ?? timeLimit ?? 0;
  return minutes > (partition.maxTime ?? Infinity)
    ? broken(partition, 'minutes', minutes, partition.maxTime ?? 0)
    : null;
}

export const memoryInForce = (request: JobRequest, partition: Partition, { settings }: Cluster): MemoryLimit =>
  request.memory?.mebibytes === 0
    ? { per: 'node', mebibytes: 0 }
    : (request.memory ?? partition.defaultMemory ?? settings.defaultMemory ?? { per: 'node', mebibytes: 0 });

/** What a job's CPUs on one node are taken to be when a limit for each CPU meets a request for a node, or the reverse. */
function cpusOnNode(request: JobRequest, partition: Partition): number {
  if (partition.oversubscribe.mode === 'exclusive' || request.sharing === 'exclusive')
    return sizeOf(partition).mostCpus;
  const { tasks, tasksPerNode, cpusPerTask, minCpusPerNode } = request;
  const tasksOnNode = Math.max(tasksPerNode ?? 1, Math.ceil((tasks ?? 0) / (request.maxNodes ?? tasks ?? 1)));
  return Math.max(tasksOnNode * (cpusPerTask ?? 1), minCpusPerNode ?? 1);
}

function withCpusForMemory(request: JobRequest, cpus: number): JobRequest {
  const { tasks, tasksPerNode } = request;
  const nodes = request.minNodes ?? 1;
  const minCpus = Math.max(request.minCpus, cpus);
  if (tasksPerNode === null && tasks === null)
    return { ...request, minCpus, minCpusPerNode: cpus, cpusPerTask: Math.max(cpus, request.cpusPerTask ?? 1) };
  const cpusPerTask = Math.ceil(tasksPerNode === null ? (cpus * nodes) / (tasks ?? 1) : cpus / tasksPerNode);
  const minCpusPerNode =
    tasksPerNode === null ? Math.floor((cpusPerTask * (tasks ?? 1)) / nodes) : cpusPerTask * tasksPerNode;
  return { ...request, cpusPerTask, minCpusPerNode, minCpus: tasksPerNode === null ? minCpusPerNode : minCpus };
}

/** MaxMemPerCPU is met by giving the job more CPUs. The result carries the memory in force. */
export function withinMemoryLimit(
  asked: JobRequest,
  partition: Partition,
  cluster: Cluster,
): Result<JobRequest, BrokenLimit> {
  const memory = memoryInForce(asked, partition, cluster);
  const request = { ...asked, memory };
  const limit = partition.maxMemory ?? cluster.settings.maxMemory;
  if (!limit) return succeed(request);
  if (memory.per === 'cpu' && limit.per === 'cpu') {
    const factor = Math.ceil(memory.mebibytes / limit.mebibytes);
    if (factor <= 1) return succeed(request);
    const cpusPerTask = (request.cpusPerTask ?? 1) * factor;
    const cpus = request.tasks === null ? { minCpusPerNode: cpusPerTask } : { minCpus: request.tasks * cpusPerTask };
    return succeed({
      ...request,
      ...cpus,
      cpusPerTask,
      memory: { per: 'cpu', mebibytes: Math.ceil(memory.mebibytes / factor) },
    });
  }
  const onNode =
    memory.per === 'cpu'
      ? memory.mebibytes * cpusOnNode(request, partition)
      : memory.mebibytes || sizeOf(partition).mostMemory;
  if (limit.per === 'node')
    return onNode <= limit.mebibytes ? succeed(request) : fail(broken(partition, 'memory', onNode, limit.mebibytes));
  const cpus = Math.ceil(onNode / limit.mebibytes);
  return succeed(cpus > (request.minCpusPerNode ?? 1) ? withCpusForMemory(request, cpus) : request);
}
