import type { Cluster, Partition } from '../../model/cluster';
import type { PreemptMode } from '../../model/scheduling';
import { qosInOrder } from '../accounting/owner';
import type { Evictions } from '../select/changed-pool';
import type { AdmittedJob } from './admit-job';
import type { Controller } from './controller';
import type { RunningJob } from './running-jobs';

/** A job in one partition, whether it waits or runs. */
export interface Contender {
  readonly admitted: AdmittedJob;
  readonly partition: Partition;
  readonly priority: number;
}

const contenderOf = ({ admitted, allocation, priority }: RunningJob): Contender => ({
  admitted,
  partition: allocation.partition,
  priority,
});

/**
 * Under `preempt/partition_prio` a higher tier preempts a lower. Under `preempt/qos` a QOS preempts those that it lists,
 * and with `WITHIN` its own jobs of lower priority. With `PRIORITY` the job's priority has to bear that out.
 */
export function outranks({ settings }: Cluster, job: Contender, other: Contender): boolean {
  const { plugin, byPriority, within } = settings.scheduling.preempt;
  if (plugin === 'partition_prio')
    return (
      job.partition.priorityTier > other.partition.priorityTier &&
      (!(byPriority || job.partition.preemptsByPriority) || job.priority >= other.priority)
    );
  const [own, theirs] = [job.admitted.owner.qos, other.admitted.owner.qos];
  if (plugin === 'none' || !own || !theirs) return false;
  if (own === theirs) return (within || own.preemptsWithin) && job.priority > other.priority;
  return (
    own.preempts.includes(theirs.name) && (!(byPriority || own.preemptsByPriority) || job.priority > other.priority)
  );
}

function ownMode({ settings }: Cluster, { admitted, allocation }: RunningJob): PreemptMode {
  const { plugin, mode } = settings.scheduling.preempt;
  if (plugin === 'none') return 'off';
  return (plugin === 'qos' ? admitted.owner.qos?.preemptMode : allocation.partition.preemptMode) ?? mode;
}

export const graceTimeOf = ({ settings }: Cluster, { admitted, allocation }: RunningJob): number =>
  settings.scheduling.preempt.plugin === 'qos' ? (admitted.owner.qos?.graceTime ?? 0) : allocation.partition.graceTime;

/** Until when `PreemptExemptTime` protects a job. That of a QOS comes before the cluster's. */
export function exemptUntil(cluster: Cluster, { admitted, allocation, started }: RunningJob): number {
  const own = qosInOrder(admitted.owner, allocation.partition, cluster).find((qos) => qos.preemptExemptTime !== null);
  return started + (own?.preemptExemptTime ?? cluster.settings.scheduling.preempt.exemptTime);
}

const MOST_TOLD_APART = 0xffff;

/** The lowest tier or QOS priority goes first, and within it the job on the fewest nodes. */
function worth({ settings }: Cluster, { admitted, allocation }: RunningJob): number {
  const byQos = settings.scheduling.preempt.plugin === 'qos';
  const rank = byQos ? (admitted.owner.qos?.priority ?? 0) : allocation.partition.priorityTier;
  return Math.min(rank, MOST_TOLD_APART) * (MOST_TOLD_APART + 1) + Math.min(allocation.nodes.length, MOST_TOLD_APART);
}

/** The components of a heterogeneous job are preempted together, or not at all. */
export const componentsOf = ({ running }: Pick<Controller, 'running'>, { leader }: RunningJob): RunningJob[] => {
  const components: RunningJob[] = [];
  for (let next = running.get(leader); next?.leader === leader; next = running.get(next.id + 1)) components.push(next);
  return components;
};

/** What is done to the job if it is preempted. A heterogeneous job goes by the mildest mode of its components. */
export function preemptModeOf(controller: Pick<Controller, 'cluster' | 'running'>, job: RunningJob): PreemptMode {
  const modes = componentsOf(controller, job).map((component) => ownMode(controller.cluster, component));
  return (['suspend', 'requeue'] as const).find((mode) => modes.includes(mode)) ?? ownMode(controller.cluster, job);
}

/** The jobs that this one may preempt, on its partition's nodes or with its licences. Those come first that Slurm would rather lose. */
export function preemptable(controller: Controller, job: Contender): RunningJob[] {
  const { cluster, running, partitions, now } = controller;
  const { plugin, youngestFirst, minExemptPriority } = cluster.settings.scheduling.preempt;
  if (plugin === 'none') return [];
  const nodes = partitions.nodesOf(job.partition);
  const yields = (other: RunningJob): boolean =>
    outranks(cluster, job, contenderOf(other)) &&
    (plugin === 'qos' || other.allocation.partition.preemptMode !== 'off') &&
    other.priority <= (minExemptPriority ?? Infinity) &&
    exemptUntil(cluster, other) <= now;
  const licences = [...job.admitted.request.licences.keys()];
  const isNear = ({ allocation, admitted }: RunningJob): boolean =>
    allocation.nodes.some(({ node }) => nodes.has(node.index)) ||
    licences.some((name) => admitted.request.licences.has(name));
  const found = running.inOrder.filter((other) => {
    if (other.id !== other.leader || !yields(other)) return false;
    const components = componentsOf(controller, other);
    return components.every(yields) && components.some(isNear);
  });
  const order = (other: RunningJob): number => (youngestFirst ? -other.started : worth(cluster, other));
  return found.sort((a, b) => order(a) - order(b) || a.listed - b.listed);
}

/** A job whose QOS has no mode is a candidate all the same. It is neither preempted nor waited for. */
const EVICTIONS = { cancel: 'gone', requeue: 'gone', suspend: 'suspended', off: 'stays' } as const;

export function evictionsOf(controller: Controller, jobs: readonly RunningJob[]): Evictions {
  return new Map(
    jobs.flatMap((job) => {
      const eviction = EVICTIONS[preemptModeOf(controller, job)];
      return componentsOf(controller, job).map(({ id }) => [id, eviction] as const);
    }),
  );
}

/** Whether `upper` has a higher tier than `lower`, and some of its nodes. */
export function liesOver(upper: Partition, lower: Partition): boolean {
  if (upper.priorityTier <= lower.priorityTier) return false;
  const nodes = new Set(lower.nodes);
  return upper.nodes.some((node) => nodes.has(node));
}

export function isPreemptible({ settings }: Cluster, partition: Partition): boolean {
  const { plugin, mode } = settings.scheduling.preempt;
  return plugin === 'partition_prio' && (partition.preemptMode ?? mode) !== 'off';
}

/** Whether some partition over its nodes may preempt its jobs. */
export const isPreempted = (own: Partition, cluster: Cluster): boolean =>
  isPreemptible(cluster, own) && cluster.partitions.some((other) => liesOver(other, own));
