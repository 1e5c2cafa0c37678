import type { Cluster } from '../model/cluster';
import type { JobRequest } from '../model/request';
import { isSameCluster, namesAllClusters } from '../slurm/client/clusters';

/** A plan has one cluster, so `-M` can pick no other. Null where the job names only that one, or none. */
export function otherClustersNote({ clusters }: JobRequest, { settings: { clusterName } }: Cluster): string | null {
  const others = clusters.filter((name) => !isSameCluster(name, clusterName));
  if (others.length === 0) return null;
  const unknown = namesAllClusters(clusters)
    ? 'Other clusters are'
    : `${others.length > 1 ? 'Clusters' : 'Cluster'} ${others.join(', ')} ${others.length > 1 ? 'are' : 'is'}`;
  const instead =
    others.length === clusters.length && !namesAllClusters(clusters)
      ? `The job is shown on ${clusterName}, where Slurm would not send it.`
      : `The job is shown on ${clusterName}, where Slurm sends it unless another expects to start it sooner.`;
  return `${unknown} unknown to this plan. ${instead} Compare can pick among variants as -M does.`;
}

/** What sbatch adds to its answers once `-M` has picked a cluster. */
export const onCluster = ({ clusters }: JobRequest, { settings }: Cluster): string =>
  clusters.length > 0 ? ` on cluster ${settings.clusterName.toLowerCase()}` : '';
