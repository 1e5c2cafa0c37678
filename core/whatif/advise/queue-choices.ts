import { at, sumBy, unique } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import type { Cluster, Partition } from '../../model/cluster';
import type { ClusterSource, Workload } from '../../plan/plan';
import { limitGpusPerUser } from '../../site/edit/gpu-limit';
import { addPreemptiblePartitions, type QueueChange } from '../../site/edit/preemptible-partition';
import { siteOf, type Site } from '../../site/edit/site';
import { isPreempted } from '../../slurm/controller/preemption';
import { cardCount } from '../measure/occupancy';
import { asksForGpus, partitionsUsedBy } from '../workload/kinds';
import { preemptibleUnder } from '../workload/preemptible';

/** Changes to how the queue is run, as against where jobs land. */
export interface QueueChoices {
  /** A preemptible partition under each of those that the workload's marked kinds use. */
  readonly preemptible?: true;
  readonly gpusPerUser?: number;
}

const gpusIn = ({ nodes }: Cluster, partitions: readonly Partition[]): number =>
  sumBy(unique(partitions.flatMap((partition) => partition.nodes)), (node) => cardCount(at(nodes, node).type));

/** Those to which the workload sends jobs with GPUs, or without a workload all that have GPUs. */
function gpuPartitions(cluster: Cluster, workload: Workload | undefined): Partition[] {
  const used = workload ? partitionsUsedBy(workload.kinds.filter(asksForGpus), cluster) : cluster.partitions;
  return used.filter((partition) => gpusIn(cluster, [partition]) > 0);
}

/** Half and a quarter of the GPUs that a limit would bear on. */
export function likelyGpuLimits(cluster: Cluster, workload: Workload | undefined): number[] {
  const gpus = gpusIn(cluster, gpuPartitions(cluster, workload));
  return unique([2, 4].map((parts) => Math.max(1, Math.floor(gpus / parts))));
}

function withPreemptible(site: Site, workload: Workload | undefined): Result<QueueChange, string> {
  const { cluster } = site;
  const marked = workload?.kinds.filter(({ preemptible }) => preemptible) ?? [];
  if (marked.length === 0) return fail('No kind of job in the workload is marked as preemptible.');
  const used = partitionsUsedBy(marked, cluster);
  if (used.length === 0) return fail('The preemptible kinds of job name no partition of this cluster.');
  const lacking = used.filter((own) => !preemptibleUnder(own, cluster) && !isPreempted(own, cluster));
  return lacking.length > 0
    ? addPreemptiblePartitions(site, lacking)
    : fail('The preemptible kinds of job already have such a partition.');
}

function withGpuLimit(site: Site, workload: Workload | undefined, gpus: number): Result<QueueChange, string> {
  if (!Number.isSafeInteger(gpus) || gpus < 1) return fail('A limit on GPUs is a whole number from 1.');
  const partitions = gpuPartitions(site.cluster, workload);
  if (partitions.length > 0) return limitGpusPerUser(site, partitions, gpus);
  return fail(
    workload ? 'No job of the workload asks for GPUs in a partition that has any.' : 'No partition has GPUs.',
  );
}

/** Each change rests on the one before. The limit comes last, so that a new QOS does not bind the preemptible partition too. */
export function queueChanges(
  source: ClusterSource,
  workload: Workload | undefined,
  { preemptible, gpusPerUser }: QueueChoices,
): Result<QueueChange[], string> {
  const steps = [
    ...(preemptible ? [(site: Site) => withPreemptible(site, workload)] : []),
    ...(gpusPerUser === undefined ? [] : [(site: Site) => withGpuLimit(site, workload, gpusPerUser)]),
  ];
  const changes: QueueChange[] = [];
  for (const step of steps) {
    const change = step(siteOf(changes.at(-1)?.source ?? source));
    if (!change.ok) return change;
    changes.push(change.value);
  }
  return succeed(changes);
}

function gpuLimits({ cluster }: Site, workload: Workload): QueueChoices[] | string {
  if (unique(workload.kinds.filter(asksForGpus).map(({ user }) => user)).length < 2)
    return 'The workload does not have GPU jobs of several users.';
  if (!cluster.accounting.hasDaemon)
    return 'A QOS needs slurmdbd, which this cluster lacks. A variant can try one all the same.';
  return likelyGpuLimits(cluster, workload).map((gpusPerUser) => ({ gpusPerUser }));
}

/** For each choice, the values that can be tried, or why there are none. */
export function queueAlternatives(site: Site, workload: Workload): (QueueChoices[] | string)[] {
  const choices = {
    'Preemptible partition': [{ preemptible: true } as const],
    'GPU limits': gpuLimits(site, workload),
  };
  return Object.entries(choices).map(([name, values]) => {
    const tried = typeof values === 'string' ? fail(values) : queueChanges(site.source, workload, at(values, 0));
    return tried.ok ? values : `${name}: ${tried.problem.replace(/^[A-Z](?=[a-z ])/, (first) => first.toLowerCase())}`;
  });
}
