import type { Cluster } from '../../model/cluster';
import type { LimitHit } from '../../model/decision/limit';
import type { JobRequest } from '../../model/request';
import { ERRORS } from '../errors';
import { refusedFor, type PolicyRefusal } from './owner';

type Licences = JobRequest['licences'];

/**
 * Slurm refuses a licence that it does not know. The plan cannot know those that slurmdbd serves, which are named
 * `name@server`, and a slurm.conf with neither slurmdbd nor `Licenses` may be only a sketch of the site's. Those are taken to be free.
 */
export const isAssumedFree = (name: string, { settings, accounting }: Cluster): boolean =>
  !settings.scheduling.licences.has(name) &&
  (accounting.hasDaemon ? name.includes('@') : settings.scheduling.licences.size === 0);

/** With `allow_zero_lic`, a job that asks for more than there are waits. */
export function licenceFault({ licences }: JobRequest, cluster: Cluster): PolicyRefusal | null {
  const { scheduling, schedulerParameters } = cluster.settings;
  for (const [name, asked] of licences) {
    if (asked === 0 || isAssumedFree(name, cluster)) continue;
    const total = scheduling.licences.get(name) ?? null;
    if (total === null || (asked > total && !schedulerParameters.includes('allow_zero_lic')))
      return refusedFor(ERRORS.licences, { kind: 'licences-lacking', name, asked, total });
  }
  return null;
}

/** The licences that running jobs leave. */
export class LicencePool {
  private readonly left: Map<string, number>;

  constructor(
    private readonly all: Licences,
    original?: LicencePool,
  ) {
    this.left = new Map(original?.left ?? all);
  }

  free(name: string): number {
    return this.left.get(name) ?? Infinity;
  }

  /** With a sign of -1 they are given back. */
  take(licences: Licences, sign: 1 | -1): void {
    for (const [name, count] of licences) if (this.all.has(name)) this.left.set(name, this.free(name) - sign * count);
  }

  lacks(licences: Licences): LimitHit | null {
    for (const [name, asked] of licences) {
      const [free, total] = [this.free(name), this.all.get(name) ?? Infinity];
      if (asked > total) return { reason: 'Licenses', decision: { kind: 'licences-lacking', name, asked, total } };
      if (asked > free) return { reason: 'Licenses', decision: { kind: 'licences-in-use', name, asked, free } };
    }
    return null;
  }
}
