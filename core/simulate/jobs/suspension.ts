import type { Clock, JobRecord, Suspension, WorkKey } from '../records';
import type { World } from '../world';
import { recountIfIdle } from './stale-cores';

const clockFrom = (clock: Clock, now: number, stops: boolean): Clock => ({
  ...clock,
  pausedSince: stops ? now : null,
  paused: clock.paused + now - (clock.pausedSince ?? now),
});

/** Says whether the job's cores are counted as in use. The gang scheduler leaves that as it is. */
function changeHold(world: World, { id, allocation, uncounted, suspension }: JobRecord, suspended: boolean): boolean {
  const { pool } = world;
  if (!allocation) return false;
  if (suspension?.cause !== 'scontrol') {
    pool.setAwaitsTurn(id, allocation, suspended);
    return !uncounted;
  }
  pool.release(id, allocation);
  const isCounted = pool.hold(id, allocation, suspended);
  recountIfIdle(world, allocation.partition);
  return isCounted;
}

/** Stops the clocks of a job and its steps, or with null sets them going again. */
export function setSuspension(world: World, key: WorkKey, suspension: Suspension | null): JobRecord {
  const { now } = world;
  const job = world.job(key);
  const stops = suspension !== null;
  const uncounted = !changeHold(world, stops ? { ...job, suspension } : job, stops);
  // A step that waits has no clock to stop.
  for (const step of job.liveSteps.map((own) => world.step(own)).filter(({ state }) => state === 'running')) {
    const changed = world.updateStep(step.key, { clock: clockFrom(step.clock, now, stops) });
    if (!stops) world.setTimers(changed);
  }
  const clock = clockFrom(job.clock, now, stops);
  return world.updateJob(key, { clock, uncounted, suspension, state: stops ? 'suspended' : 'running' });
}
