import type { BackfillSettings } from '../../../model/scheduling';
import type { Turn } from '../queue-order';

/** The limits on how many jobs one pass looks at, each with whose jobs it counts; null where it does not apply. */
const COUNTED_BY = {
  maxJobUserPart: ({ admitted, partition }: Turn) => JSON.stringify([admitted.owner.user, partition.name]),
  maxJobPart: ({ partition }: Turn) => partition,
  maxJobAssoc: ({ admitted }: Turn) => admitted.owner.association,
  maxJobUser: ({ admitted }: Turn) => admitted.owner.user ?? '',
} as const;

export type Quota = keyof typeof COUNTED_BY;

/** `bf_max_job_user_part`, `bf_max_job_part`, `bf_max_job_assoc` and `bf_max_job_user`, through one pass. */
export class Quotas {
  private readonly counts: readonly (readonly [Quota, Map<unknown, number>])[];

  constructor(private readonly settings: BackfillSettings) {
    const quotas = Object.keys(COUNTED_BY) as Quota[];
    this.counts = quotas.filter((quota) => settings[quota] < Infinity).map((quota) => [quota, new Map()]);
  }

  /** Counts the turn, unless that would pass a limit: then it gives the limit. One in a magnetic reservation is free. */
  take(turn: Turn): Quota | null {
    if (this.counts.length === 0) return null;
    const tallies = this.counts.flatMap(([quota, counts]) => {
      const whose = COUNTED_BY[quota](turn);
      return whose === null ? [] : [{ quota, counts, whose, count: counts.get(whose) ?? 0 }];
    });
    const reached = tallies.find(({ quota, count }) => count >= this.settings[quota]);
    if (reached) return reached.quota;
    if (!turn.isMagnetic) for (const { counts, whose, count } of tallies) counts.set(whose, count + 1);
    return null;
  }
}
