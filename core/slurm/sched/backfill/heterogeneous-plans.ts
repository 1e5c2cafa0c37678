import { cached, maxBy } from '../../../base/lists';
import type { PendingJob } from '../job-table';
import type { Candidate } from './candidate';

/** Until a start is found for it, a component holds the others back for good. */
interface ComponentPlan {
  readonly candidate: Candidate | null;
  readonly start: number;
}

/** The soonest start that one pass has found for each component of each heterogeneous job. */
export class HeterogeneousPlans {
  private readonly byLeader = new Map<string | undefined, Map<string, ComponentPlan>>();

  noteTried(pending: PendingJob): void {
    cached(this.plansOf(pending), pending.key, () => ({ candidate: null, start: Infinity }));
  }

  note(candidate: Candidate, start: number): void {
    const { pending } = candidate;
    const plans = this.plansOf(pending);
    if (start < (plans.get(pending.key)?.start ?? Infinity)) plans.set(pending.key, { candidate, start });
  }

  /** A component is planned no earlier than those before it. */
  earliestFor({ key, components }: PendingJob): number {
    return maxBy(this.byLeader.get(components[0]) ?? [], ([other, { start }]) => (other === key ? 0 : start));
  }

  /** The jobs all of whose components can start now, each only once. */
  takeDue(now: number): Candidate[][] {
    return [...this.byLeader].flatMap(([leader, plans]) => {
      const ready = [...plans.values()].flatMap(({ candidate, start }) => (candidate && start <= now ? candidate : []));
      const all = ready[0]?.pending.components ?? [];
      if (ready.length === 0 || ready.length < all.length) return [];
      this.byLeader.delete(leader);
      return [ready.sort((a, b) => all.indexOf(a.pending.key) - all.indexOf(b.pending.key))];
    });
  }

  private plansOf({ components }: PendingJob): Map<string, ComponentPlan> {
    return cached(this.byLeader, components[0], () => new Map<string, ComponentPlan>());
  }
}
