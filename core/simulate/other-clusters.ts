import type { Cluster } from '../model/cluster';
import type { JobRequest } from '../model/request';
import { isSameCluster, namesAllClusters } from '../slurm/client/clusters';

const NEEDS_DAEMON = 'Slurm refuses -M unless slurmdbd runs, which this slurm.conf does not use.';

function unknownClusters(named: readonly string[], own: string): string | null {
  const others = named.filter((name) => !isSameCluster(name, own));
  if (others.length === 0) return null;
  const isAll = namesAllClusters(named);
  const listed = others.length > 1 ? `Clusters ${others.join(', ')} are` : `Cluster ${others.join()} is`;
  const there =
    isAll || others.length < named.length
      ? 'Slurm sends it unless another expects to start it sooner'
      : 'Slurm would not send it';
  return `${isAll ? 'Other clusters are' : listed} unknown to this plan. The job is shown on ${own}, where ${there}. Compare can pick among variants as -M does.`;
}

/** A plan has one cluster, so `-M` can pick no other. Null where that leaves nothing to say. */
export function otherClustersNote({ clusters }: JobRequest, { settings, accounting }: Cluster): string | null {
  if (clusters.length === 0) return null;
  const notes = [unknownClusters(clusters, settings.clusterName), accounting.hasDaemon ? null : NEEDS_DAEMON];
  return notes.filter((note) => note !== null).join(' ') || null;
}

/** What sbatch adds to its answers once `-M` has picked a cluster. */
export const onCluster = ({ clusters }: JobRequest, { settings }: Cluster): string =>
  clusters.length > 0 ? ` on cluster ${settings.clusterName.toLowerCase()}` : '';
