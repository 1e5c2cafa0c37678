import type { World } from '../world';
import { gangView, obeyGang } from './job-life';

/** Jobs that the gang scheduler has suspended resume on the cores of those that have ended. */
export function refillGang(world: World): void {
  const { gang, periodic, now } = world;
  if (!gang.hasVacancy) return;
  obeyGang(world, gang.refill(gangView(world)), 1);
  periodic.ask('slice', now, 'repeated');
}

/** Jobs that never end could take turns for ever, so a time slice is owed only to work that has come due while it waited. */
export function oweTimeSlice({ gang, periodic, now }: World): void {
  if (gang.hasWaitingJobs) periodic.ask('slice', now, 'owed');
}

export function endTimeSlice(world: World): void {
  const { gang, periodic, scheduler, now } = world;
  periodic.ran('slice', now);
  const orders = gang.rotate(gangView(world));
  if (!orders) return;
  obeyGang(world, orders);
  periodic.ask('slice', now, 'repeated');
  if (orders.length === 0 || scheduler.queue.size === 0) return;
  for (const duty of ['main', 'backfill'] as const) periodic.ask(duty, now, 'repeated');
}
