import type { NodeIndex } from '../../base/indexes';
import { at, groupBy, sumBy } from '../../base/lists';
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
    return job.partition.priorityTier > other.partition.priorityTier && (!byPriority || job.priority >= other.priority);
  const [own, theirs] = [job.admitted.owner.qos, other.admitted.owner.qos];
  if (plugin === 'none' || !own || !theirs) return false;
  if (own === theirs) return (within || own.preemptsWithin) && job.priority > other.priority;
  return own.preempts.includes(theirs.name) && (!byPriority || job.priority > other.priority);
}

/** What is done to the job if it is preempted. */
export function preemptModeOf({ settings }: Cluster, { admitted, allocation }: RunningJob): PreemptMode {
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
export const componentsOf = ({ running }: Controller, { leader }: RunningJob): RunningJob[] => {
  const components: RunningJob[] = [];
  for (let next = running.get(leader); next?.leader === leader; next = running.get(next.id + 1)) components.push(next);
  return components;
};

/** The jobs on the partition's nodes that this one may preempt, those first that Slurm would rather lose. */
export function preemptable(controller: Controller, job: Contender): RunningJob[] {
  const { cluster, running, partitions, now } = controller;
  const { plugin, youngestFirst, minExemptPriority } = cluster.settings.scheduling.preempt;
  if (plugin === 'none') return [];
  const nodes = partitions.nodesOf(job.partition);
  const yields = (other: RunningJob): boolean =>
    outranks(cluster, job, contenderOf(other)) &&
    preemptModeOf(cluster, other) !== 'off' &&
    other.priority <= (minExemptPriority ?? Infinity) &&
    exemptUntil(cluster, other) <= now;
  const isNear = ({ allocation }: RunningJob): boolean => allocation.nodes.some(({ node }) => nodes.has(node.index));
  const found = running.inOrder.filter((other) => {
    if (other.id !== other.leader || !yields(other)) return false;
    const components = componentsOf(controller, other);
    return components.every(yields) && components.some(isNear);
  });
  const order = (other: RunningJob): number => (youngestFirst ? -other.started : worth(cluster, other));
  return found.sort((a, b) => order(a) - order(b) || a.id - b.id);
}

export function evictionsOf(controller: Controller, jobs: readonly RunningJob[]): Evictions {
  return new Map(
    jobs.flatMap((job) => {
      const eviction = preemptModeOf(controller.cluster, job) === 'suspend' ? 'suspended' : 'gone';
      return componentsOf(controller, job).map(({ id }) => [id, eviction] as const);
    }),
  );
}

/** The nodes that a job would get with some others gone; null for none. */
type FitWithout = (evictions: Evictions) => readonly NodeIndex[] | null;

/**
 * The jobs to cancel or requeue so that another fits; null where that cannot be had. Candidates go one by one until it
 * fits. The last to go was surely needed, so the search starts again with that one first and, unless the order is strict,
 * then those that had most of the nodes found. In the end those go that were passed and are on the nodes found.
 */
export function chooseVictims(
  controller: Controller,
  candidates: readonly RunningJob[],
  fitWithout: FitWithout,
): RunningJob[] | null {
  const { cluster } = controller;
  const { strictOrder, reorderCount } = cluster.settings.scheduling.preempt;
  let order = candidates.filter((job) => preemptModeOf(cluster, job) !== 'suspend');
  if (order.length === 0 || !fitWithout(evictionsOf(controller, order))) return null;
  for (let rounds = Math.min(reorderCount + 2, candidates.length); ; rounds--) {
    const gone = new Map<number, 'gone'>();
    let found: readonly NodeIndex[] | null = null;
    const passed: RunningJob[] = [];
    while (!found && passed.length < order.length) {
      const next = at(order, passed.length);
      passed.push(next);
      for (const { id } of componentsOf(controller, next)) gone.set(id, 'gone');
      found = fitWithout(gone);
    }
    const chosen = new Set(found);
    const nodesHeld = (job: RunningJob): number =>
      sumBy(componentsOf(controller, job), ({ allocation }) =>
        sumBy(allocation.nodes, ({ node }) => Number(chosen.has(node.index))),
      );
    if (rounds === 1) return passed.filter((job) => nodesHeld(job) > 0);
    const earlier = passed.slice(0, -1);
    const byNodes = [...groupBy(earlier, nodesHeld)].sort(([a], [b]) => b - a).flatMap(([, jobs]) => jobs);
    order = [...passed.slice(-1), ...(strictOrder ? earlier : byNodes), ...order.slice(passed.length)];
  }
}
