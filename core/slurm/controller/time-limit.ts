import type { Partition } from '../../model/cluster';
import { boundsFor } from '../accounting/partition-access';
import type { AdmittedJob } from './admit-job';

const mostMinutes = ({ owner }: AdmittedJob, partition: Partition): number =>
  boundsFor(owner, partition).maxTime ?? Infinity;

/** The minutes that a job gets in a partition, unless `--time-min` or `--deadline` cuts them short. */
export const fullTimeLimit = (admitted: AdmittedJob, partition: Partition): number =>
  Math.min(admitted.request.timeLimit ?? partition.maxTime ?? Infinity, mostMinutes(admitted, partition));

/** Only backfill shortens a job towards its `--time-min`. */
export const needsShortening = (admitted: AdmittedJob, partition: Partition): boolean =>
  admitted.request.minTime !== null && (admitted.request.timeLimit ?? 0) > mostMinutes(admitted, partition);

/** The minutes that must be left before a job's deadline. One with no limit will make do with one. */
export const leastMinutes = ({ request: { minTime, timeLimit } }: AdmittedJob): number =>
  minTime ?? (timeLimit === null ? 1 : timeLimit === Infinity ? 0 : timeLimit);

export const minutesUntil = (deadline: number | null, now: number): number =>
  deadline === null ? Infinity : Math.floor((deadline - now) / 60) || Infinity;
