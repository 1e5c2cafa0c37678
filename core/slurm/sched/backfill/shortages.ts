import { maxBy } from '../../../base/lists';
import type { JobTrial } from '../../controller/try-job';

type Search = Pick<JobTrial, 'choices' | 'minutes'>;

interface Shortage {
  readonly minutes: number;
  readonly until: number;
}

/**
 * Until when each kind of job is known to find too few nodes, through one pass. Later plans leave no more room, and a
 * longer job of that kind needs more, so its search can skip that time.
 */
export class Shortages {
  private readonly known = new Map<Search['choices'], Shortage[]>();

  until({ choices, minutes }: Search): number {
    return maxBy(this.known.get(choices) ?? [], (known) => (known.minutes <= minutes ? known.until : 0));
  }

  note(search: Search, until: number): void {
    const { choices, minutes } = search;
    if (until <= this.until(search)) return;
    const others = this.known.get(choices)?.filter((known) => known.minutes < minutes || known.until > until) ?? [];
    this.known.set(choices, [...others, { minutes, until }]);
  }

  /** Jobs have been preempted. */
  clear(): void {
    this.known.clear();
  }
}
