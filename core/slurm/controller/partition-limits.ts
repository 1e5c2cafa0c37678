import { sumBy } from '../../base/lists';
import type { Cluster, Partition } from '../../model/cluster';
import type { JobDecision, PartitionLimit } from '../../model/decision/job';
import type { PendingReason } from '../../model/pending-reason';
import type { JobRequest } from '../../model/request';
import type { Owner } from '../accounting/owner';
import { boundsFor, closedTo, unlistedIn, type Barred } from '../accounting/partition-access';
import { ERRORS } from '../errors';
import { mostNodes } from '../select/most-nodes';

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

export function limitBroken({ name }: Partition, limit: PartitionLimit, needed: number, allowed: number): BrokenLimit {
  const [error, reason] = CONSEQUENCES[limit];
  return { error, reason, decision: { kind: 'partition-limit', partition: name, limit, needed, allowed } };
}

type Measure = readonly [limit: PartitionLimit, needed: number, allowed: number];

function firstBroken(partition: Partition, measures: readonly Measure[]): BrokenLimit | null {
  const broken = measures.find(([limit, needed, allowed]) =>
    limit === 'min-nodes' ? needed < allowed : needed > allowed,
  );
  return broken ? limitBroken(partition, ...broken) : null;
}

/** A partition that is down or inactive is not held to its limits. */
export const schedulesJobs = ({ state }: Partition): boolean => state === 'up' || state === 'drain';

const asBroken = (barred: Barred | null): BrokenLimit | null =>
  barred && {
    error: barred.error,
    reason: 'PartitionConfig',
    decision: barred.decision,
  };

/**
 * AllocNodes. A command that no job runs is taken to be typed on a login host that the list names, if it names any host
 * but compute nodes. Slurm reads `ALL` on a partition's own line as the name of a host. See alloc-nodes/NO.
 */
function deniedHost({ submitNode }: JobRequest, partition: Partition, cluster: Cluster): BrokenLimit | null {
  const isSubmitHost = (host: string): boolean =>
    submitNode === null ? !cluster.nodesByName.has(host) && host.toUpperCase() !== 'ALL' : host === submitNode;
  if (partition.allocNodes?.some(isSubmitHost) ?? true) return null;
  const decision = { kind: 'submit-host-denied', partition: partition.name, node: submitNode } as const;
  return { error: ERRORS.accessDenied, reason: 'PartitionConfig', decision };
}

/** What keeps a job out of a partition whatever EnforcePartLimits says. */
export const deniedAccess = (
  request: JobRequest,
  owner: Owner,
  partition: Partition,
  cluster: Cluster,
): BrokenLimit | null => asBroken(closedTo(request, owner, partition)) ?? deniedHost(request, partition, cluster);

/** Without EnforcePartLimits, the lists of accounts and QOS are looked at only when the job is about to be given nodes. */
export const notListed = (
  request: JobRequest,
  owner: Owner,
  partition: Partition,
  cluster: Cluster,
): BrokenLimit | null =>
  cluster.settings.enforcePartLimits === 'no' ? null : asBroken(unlistedIn(request, owner, partition, cluster));

export const totalCpus = ({ nodesByType }: Partition): number =>
  sumBy([...nodesByType], ([type, count]) => type.cpus * count);

/** The job wants more CPUs or nodes than the partition has at all. */
export function exceedsSize({ minCpus, minNodes }: JobRequest, partition: Partition): BrokenLimit | null {
  const { nodes, maxCpusPerNode } = partition;
  const cpus = totalCpus(partition);
  return firstBroken(partition, [
    ['cpus', minCpus, Math.min(cpus, (maxCpusPerNode ?? cpus) * nodes.length)],
    ['nodes', minNodes ?? 1, nodes.length],
  ]);
}

/** MinNodes, MaxNodes and MaxTime. A range of nodes has to lie wholly within the partition's. */
export function exceedsBounds(
  { minNodes, maxNodes, timeLimit }: Pick<JobRequest, 'minNodes' | 'maxNodes' | 'timeLimit'>,
  owner: Owner,
  partition: Partition,
): BrokenLimit | null {
  const bounds = boundsFor(owner, partition);
  return firstBroken(partition, [
    ['min-nodes', minNodes ?? 1, bounds.minNodes],
    ['nodes', maxNodes ?? 0, bounds.maxNodes ?? Infinity],
    ['minutes', timeLimit ?? 0, bounds.maxTime ?? Infinity],
  ]);
}

/** The limit, other than on memory, that keeps an admitted job out of a partition. */
export function brokenLimit(
  request: JobRequest,
  owner: Owner,
  partition: Partition,
  cluster: Cluster,
): BrokenLimit | null {
  const denied = deniedAccess(request, owner, partition, cluster);
  if (denied || !schedulesJobs(partition)) return denied ?? notListed(request, owner, partition, cluster);
  // Only the backfill scheduler shortens a job to its `--time-min`.
  const timeLimit = (cluster.settings.schedulerType === 'backfill' ? request.minTime : null) ?? request.timeLimit;
  return (
    exceedsSize(request, partition) ??
    exceedsBounds(
      { minNodes: request.minNodes, timeLimit, maxNodes: mostNodes(request, cluster) ?? request.minNodes },
      owner,
      partition,
    ) ??
    notListed(request, owner, partition, cluster)
  );
}
