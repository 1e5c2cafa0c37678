import { DAY } from '../../base/quantities';
import type { Moment } from '../../model/reservation';

/** What Slurm plans with where there is no limit. */
export const YEAR = 365 * DAY;

export const secondsOf = (minutes: number): number => (minutes === Infinity ? YEAR : minutes * 60);

export const roundDown = (time: number, step: number): number => Math.floor(time / step) * step;

export const roundUp = (time: number, step: number): number => Math.ceil(time / step) * step;

/** The second of the plan that a command means, if it is typed `now`. */
export function timeOf({ from, seconds }: Moment, now: number): number {
  if (from === 'now') return now + seconds;
  if (from === 'start') return seconds;
  const today = roundDown(now, DAY) + seconds;
  return from === 'clock' && roundDown(today, 60) <= now ? today + DAY : today;
}
