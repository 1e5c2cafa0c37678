import { at } from '../../base/lists';
import type { Cluster } from '../../model/cluster';
import { askedTres } from './job-tres';
import { deniesOnLimit, enforcesLimits, inForce, limitsOver } from './limits-in-force';
import { TESTED_AT } from './limit-table';
import type { OwnedJob } from './owner';

/**
 * The time limit that limits give a job which has none from `--time` or `DefaultTime`; null if they give none. It is the
 * least `MaxWall` or `GrpWall` of a QOS, or else an association's nearest. Under `DenyOnLimit` it is the least of them all,
 * and of the time that each limit on TRES minutes allows.
 */
export function timeFromLimits(job: OwnedJob, cluster: Cluster): number | null {
  if (!enforcesLimits(cluster)) return null;
  const { owner, partitions } = job;
  const asked = askedTres(job, at(partitions, 0), cluster);
  const times: number[] = [];
  for (const partition of partitions) {
    const isStrict = deniesOnLimit(owner, partition, cluster);
    const limits = inForce(limitsOver(owner, partition, cluster), ['GrpWall', ...TESTED_AT.submission]);
    for (const { measure, holder, tres, allowed } of limits) {
      const count = tres === null ? 1 : (asked.get(tres) ?? 0);
      const counts = isStrict || (tres === null && (holder.kind === 'qos' || times.length === 0));
      if (counts && measure.includes('minutes') && count > 0) times.push(Math.floor(allowed / count));
    }
  }
  return times.length > 0 ? Math.min(...times) : null;
}
