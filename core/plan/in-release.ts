import { defined } from '../base/data';
import { CURRENT_RELEASE } from '../releases/release';
import type { ClusterSource, Plan } from './plan';

export const releaseOf = ({ release = CURRENT_RELEASE }: ClusterSource): string => release;

/** The same object if it already runs that release, since caches and selectors go by identity. */
export function running(cluster: ClusterSource, slurm: string): ClusterSource {
  const release = slurm === CURRENT_RELEASE ? undefined : slurm;
  return cluster.release === release ? cluster : defined({ ...cluster, release });
}

/** The plan under a release, by default its own. A cluster is loaded and edited apart from its plan, so it is told too. */
export function inRelease<Some extends Pick<Plan, 'slurm' | 'cluster'>>(plan: Some, slurm: string = plan.slurm): Some {
  const cluster = running(plan.cluster, slurm);
  return cluster === plan.cluster && slurm === plan.slurm ? plan : { ...plan, slurm, cluster };
}
