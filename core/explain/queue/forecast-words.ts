import { counted } from '../../base/units';
import type { BackfillSettings } from '../../model/scheduling';
import type { JobRecord } from '../../simulate/records';
import type { Forecast, Unplanned } from '../../slurm/sched/backfill/forecast';
import { clock } from '../phrases';

/** Why backfill gives a job no start: what its pass says, or that the site runs none. */
export type NoPlan = Unplanned | NonNullable<Forecast['stoppedBy']> | 'no-backfill';

const onlyFirst = (count: number, ofWhom: string, option: string): string =>
  `backfill looks only at the first ${counted(count, 'job')} of ${ofWhom} (${option})`;

const CAUSES: Readonly<Record<NoPlan, (settings: BackfillSettings) => string>> = {
  'no-backfill': ({ interval }) =>
    `${interval === Infinity ? 'bf_interval=-1 turns backfill off' : 'the site runs sched/builtin'}, so nothing is planned ahead`,
  window: ({ window }) => `backfill finds no nodes for it in the ${clock(window)} that it looks ahead (bf_window)`,
  'now-only': () =>
    'backfill starts it if it fits at once, but keeps no nodes for it (bf_min_prio_reserve, bf_min_age_reserve, bf_job_part_count_reserve or MinPrioThreshold)',
  limit: () => 'backfill plans nothing for a job that is at a limit or lacks licences',
  array: ({ maxJobArrayResv }) =>
    `backfill plans at most ${counted(maxJobArrayResv, 'task')} of an array (bf_max_job_array_resv), and none after one that gets no plan`,
  maxJobUser: ({ maxJobUser }) => onlyFirst(maxJobUser, 'each user', 'bf_max_job_user'),
  maxJobPart: ({ maxJobPart }) => onlyFirst(maxJobPart, 'each partition', 'bf_max_job_part'),
  maxJobAssoc: ({ maxJobAssoc }) => onlyFirst(maxJobAssoc, 'each association', 'bf_max_job_assoc'),
  maxJobUserPart: ({ maxJobUserPart }) => onlyFirst(maxJobUserPart, 'each user in a partition', 'bf_max_job_user_part'),
  bf_max_job_test: ({ maxJobTest }) => onlyFirst(maxJobTest, 'the queue', 'bf_max_job_test'),
  bf_max_job_start: ({ maxJobStart }) =>
    `backfill’s pass ends once it has started ${counted(maxJobStart, 'job')} (bf_max_job_start)`,
  bf_node_space_size: () => 'backfill’s table of plans is full before its turn (bf_node_space_size)',
};

/** For a job that the pass gave no start; null where it passed over the job. */
export const whyUnplanned = (
  { unplanned, stoppedBy }: Forecast,
  { key, array }: JobRecord,
): Exclude<NoPlan, 'no-backfill'> | null => unplanned.get(key) ?? stoppedBy ?? (array && 'array');

export const noPlanWords = (why: NoPlan | null, settings: BackfillSettings): string =>
  `It has no expected start: ${why ? CAUSES[why](settings) : 'backfill passes over a job that may not start yet'}.`;

export const forecastAssumption = ({ interval }: BackfillSettings): string =>
  `Backfill takes every job to run to its time limit. Its passes are assumed to come every ${counted(interval, 'second')} from the start of the plan.`;
