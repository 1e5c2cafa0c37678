import { cached, maxBy } from '../../../base/lists';
import type { PendingJob } from '../job-table';

interface Component {
  readonly pending: PendingJob;
}

/** The soonest start that one pass has found for each component of each heterogeneous job. */
export class HeterogeneousPlans<Planned extends Component> {
  private readonly byLeader = new Map<string | undefined, Map<string, { planned: Planned | null; start: number }>>();

  /** Until a start is found for it, a component holds the others back for good. */
  noteTried(pending: PendingJob): void {
    cached(this.componentsOf(pending), pending.key, () => ({ planned: null, start: Infinity }));
  }

  note(planned: Planned, start: number): void {
    const components = this.componentsOf(planned.pending);
    if (start < (components.get(planned.pending.key)?.start ?? Infinity))
      components.set(planned.pending.key, { planned, start });
  }

  /** A component is planned no earlier than those before it. */
  earliestFor({ key, components }: PendingJob): number {
    const known = this.byLeader.get(components[0]) ?? [];
    return maxBy(known, ([other, { start }]) => (other === key ? 0 : start));
  }

  /** The jobs all of whose components can start now. */
  due(now: number): Planned[][] {
    return [...this.byLeader.values()].flatMap((components) => {
      const ready = [...components.values()].flatMap(({ planned, start }) =>
        planned && start <= now ? [planned] : [],
      );
      const all = ready[0]?.pending.components ?? [];
      if (ready.length === 0 || ready.length < all.length) return [];
      return [ready.sort((a, b) => all.indexOf(a.pending.key) - all.indexOf(b.pending.key))];
    });
  }

  private componentsOf({ components }: PendingJob): Map<string, { planned: Planned | null; start: number }> {
    return cached(this.byLeader, components[0], () => new Map());
  }
}
