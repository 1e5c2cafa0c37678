import { sum } from '../../base/lists';
import type { SchedulingSettings } from '../../model/scheduling';
import type { AdmittedJob } from '../controller/admit-job';

/** What decides the order of two jobs, before their times of submission. */
export interface Standing {
  readonly isInReservation: boolean;
  readonly tier: number;
  readonly priority: number;
}

/** Jobs in a reservation come first, then the higher `PriorityTier`, then the higher priority. */
export const byStanding = (a: Standing, b: Standing): number =>
  Number(b.isInReservation) - Number(a.isInReservation) || b.tier - a.tier || b.priority - a.priority;

type Rule = NonNullable<SchedulingSettings['backfill']['hetjobPriority']>;

const COMBINED: Record<Rule, (values: readonly number[]) => number> = {
  min: (values) => Math.min(...values),
  max: (values) => Math.max(...values),
  avg: (values) => Math.floor(sum(values) / values.length),
};

interface Component {
  readonly admitted: AdmittedJob;
  readonly priorities: readonly number[];
}

/** Under `bf_hetjob_prio`, the components of a heterogeneous job stand together against other jobs. */
export function sharedStanding(rule: Rule, components: readonly Component[]): Standing {
  const combined = COMBINED[rule];
  return {
    isInReservation: components.some(({ admitted }) => admitted.request.reservation !== null),
    tier: combined(components.flatMap(({ admitted }) => admitted.partitions.map(({ priorityTier }) => priorityTier))),
    priority: combined(components.flatMap(({ priorities }) => priorities)),
  };
}
