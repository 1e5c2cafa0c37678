import { fail, succeed, type Result } from '../../base/result';
import type { Cluster, Partition } from '../../model/cluster';
import type { Refusal } from '../../model/refusal';
import type { JobRequest } from '../../model/request';

/** A job that slurmctld has taken into its queue. */
export interface AdmittedJob {
  /** With the controller's defaults. */
  readonly request: JobRequest;
  /** In the order in which they are tried. */
  readonly partitions: readonly Partition[];
}

export function admitJob(request: JobRequest, cluster: Cluster): Result<AdmittedJob, Refusal> {
  const partitions = cluster.partitions.filter(({ name, isDefault }) =>
    request.partitions.length > 0 ? request.partitions.includes(name) : isDefault,
  );
  if (partitions.length === 0) return fail({ by: 'controller', error: 'Invalid partition name specified' });
  return succeed({ request, partitions });
}
