import { DAY } from '../../base/quantities';
import { leastMinutes } from '../../slurm/controller/time-limit';
import type { JobRecord, WorkKey } from '../records';
import type { World } from '../world';
import { ticketFor } from './ranking';

/** Every pattern of recurring reservations repeats within a week. */
const LONGEST_WAIT_FOR_RESERVATION = 8 * DAY;

/** While jobs wait, the schedulers come back at the next start or end of a reservation. */
export function awaitReservations(world: World): void {
  const { reservations, scheduler, timers, now } = world;
  const lastChange = world.events.at(-1)?.time ?? now;
  const current = reservations.at(now).filter(({ flags }) => !flags.includes('time_float'));
  const next = Math.min(...current.map(({ start, end }) => (start > now ? start : end + 1)));
  const recursInVain =
    now - lastChange > LONGEST_WAIT_FOR_RESERVATION && current.some((own) => !reservations.all.includes(own));
  if (scheduler.queue.size === 0 || next === Infinity || next === world.awaitedBoundary || recursInVain) return;
  world.awaitedBoundary = next;
  timers.add(next, { kind: 'schedule' });
}

/** A job joins the queue, or takes a new place in it. With a `serial` it counts as newly arrived. */
export function enqueue(world: World, job: JobRecord, serial?: number): void {
  const { key, submission, notBefore, deadline } = job;
  if (!submission) return;
  const { admitted } = submission;
  world.scheduler.enqueue(ticketFor(world, job, admitted, serial));
  world.needsScheduling = true;
  if (notBefore > world.now) world.timers.add(notBefore, { kind: 'schedule' });
  if (deadline !== null)
    world.timers.add(Math.max(world.now, deadline - leastMinutes(admitted) * 60 + 1), { kind: 'deadline', key });
}

export function dequeue(world: World, key: WorkKey): void {
  world.scheduler.dequeue(key);
  world.ranks.delete(key);
  world.preemptedAt.delete(key);
}
