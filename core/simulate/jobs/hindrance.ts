import { pendingFor, type Pending } from '../../model/pending-reason';
import { dependencyState } from '../../slurm/controller/dependencies';
import type { JobRecord } from '../records';
import type { World } from '../world';

/** How many more tasks of the job's array may run. */
export const tasksAllowed = ({ runningTasks }: World, { array }: JobRecord): number =>
  array?.atOnce ? array.atOnce - (runningTasks.get(array.job) ?? 0) : Infinity;

/** A job whose reservation is over is held. */
function awaitedReservation({ reservations, now }: World, name: string): Pending | null {
  const reservation = reservations.named(name, now);
  if (!reservation) return pendingFor('ReservationDeleted', { kind: 'awaits-reservation', name, start: null });
  const { start, flags } = reservation;
  return start > now && !flags.includes('flex')
    ? pendingFor('Reservation', { kind: 'awaits-reservation', name, start })
    : null;
}

/** What keeps a job from even looking for nodes. */
export function hindrance(world: World, job: JobRecord): Pending | null {
  const { held, notBefore, submission, restarts } = job;
  if (held === 'JobHeldUser') return { ...pendingFor(held, { kind: 'held' }), reasonDetail: job.reasonDetail };
  if (held) return pendingFor(held, ...job.decisions);
  const state = dependencyState(world, job);
  if (state !== 'ready') {
    const never = state === 'never';
    const text = submission?.sent.dependency ?? '';
    return pendingFor(never ? 'DependencyNeverSatisfied' : 'Dependency', { kind: 'dependency', text, never });
  }
  if (tasksAllowed(world, job) <= 0) return pendingFor('JobArrayTaskLimit');
  if (notBefore > world.now)
    return pendingFor('BeginTime', { kind: 'begins-later', time: notBefore, isRequeued: restarts > 0 });
  const reservation = submission?.sent.reservation ?? null;
  return reservation === null ? null : awaitedReservation(world, reservation);
}
