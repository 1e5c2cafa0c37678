import { at } from '../../base/lists';
import { UNLIMITED_MINUTES } from '../../base/quantities';
import type { Cluster } from '../../model/cluster';
import type { LimitHit } from '../../model/decision/limit';
import { askedTres } from './job-tres';
import { Ledger } from './ledger';
import type { LimitBook } from './limit-book';
import type { OwnedJob } from './owner';
import { claimToStart, firstHit } from './test-limits';

export interface Books {
  readonly cluster: Cluster;
  readonly book: LimitBook;
  readonly ledger: Ledger;
}

/** Submit counts refuse a job, and under `DenyOnLimit` so does any limit that it passes by itself, in any of its partitions. */
export function hitAtSubmission(job: OwnedJob, tasks: number, { cluster, book, ledger }: Books): LimitHit | null {
  const limits = job.partitions.flatMap((partition) => book.termsFor(job.owner, partition).submission);
  if (limits.length === 0) return null;
  const tres = askedTres(job, at(job.partitions, 0), cluster);
  const minutes = Math.min(job.request.timeLimit ?? 0, UNLIMITED_MINUTES);
  const claim = { jobs: tasks, minutes, tres, nodes: [], mustFinish: true, isFree: false };
  return firstHit(limits, claim, (limit) => (limit.measure === 'submitted' ? ledger.tallyOf(limit) : undefined));
}

/** The first component that passes a limit together with those before it. */
export interface ComponentHit {
  readonly place: number;
  readonly hit: LimitHit;
}

/**
 * The components of a heterogeneous job have to keep to the limits together. At submission it is as if nothing else ran:
 * only under a partition's QOS are the jobs that run now counted as well.
 */
export function hitTogether(
  components: readonly OwnedJob[],
  { cluster, book, ledger }: Books,
  when: 'submission' | 'start',
): ComponentHit | null {
  const trial = new Ledger(cluster.settings.scheduling.priority);
  for (const [place, job] of components.entries()) {
    const { owner, request, partitions } = job;
    const terms = book.termsFor(owner, at(partitions, 0));
    const limits = [...terms.beforeSelection, ...terms.afterSelection];
    for (const { holder, tally } of limits)
      if (tally && (when === 'start' || (holder.kind === 'qos' && holder.name !== owner.qos?.name)))
        trial.adopt(tally, ledger);
    const tres = askedTres(job, at(partitions, 0), cluster);
    const claim = claimToStart(owner, cluster, request.timeLimit ?? Infinity, tres);
    const hit = firstHit(limits, claim, trial.tallyOf);
    if (hit) return { place, hit };
    const endsBy = Math.min(request.timeLimit ?? Infinity, UNLIMITED_MINUTES) * 60;
    trial.start(place, { terms, tres, nodes: [], factor: owner.qos?.usageFactor ?? 1, chargedTo: 0, endsBy });
  }
  return null;
}
