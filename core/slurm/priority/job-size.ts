import { UNLIMITED_MINUTES } from '../../base/quantities';
import type { PrioritySettings } from '../../model/scheduling';

export interface Size {
  readonly nodes: number;
  readonly cpus: number;
}

/** The CPUs that the job takes for each minute of its limit. A node counts for the cluster's average. */
function sizeOverTime(job: Size, cluster: Size, minutes: number): number {
  const cpus = Math.max(job.cpus, (job.nodes * cluster.cpus) / cluster.nodes);
  return cpus / Math.min(minutes, UNLIMITED_MINUTES) / cluster.cpus;
}

/** The mean of the job's part of the cluster's nodes and of its CPUs, or with `PriorityFavorSmall` of the parts it leaves. */
export function jobSizeFactor(job: Size, cluster: Size, minutes: number, settings: PrioritySettings): number {
  const { favorSmall, flags } = settings;
  if (flags.includes('small_relative_to_time')) {
    const size = Math.min(1, sizeOverTime(job, cluster, minutes));
    return favorSmall ? 1 - size : size;
  }
  const part = (asked: number, all: number): number => (favorSmall ? Math.max(0, all - asked) : asked) / all;
  return Math.min(1, (part(job.nodes, cluster.nodes) + part(job.cpus, cluster.cpus)) / 2);
}
