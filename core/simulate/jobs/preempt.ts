import { maxBy } from '../../base/lists';
import { componentsOf, graceTimeOf, preemptModeOf } from '../../slurm/controller/preemption';
import type { RunningJob } from '../../slurm/controller/running-jobs';
import type { JobRecord, WorkKey } from '../records';
import { endStep } from '../steps/step-life';
import type { World } from '../world';
import { evict, noteEnd } from './job-life';

export const getsOwnSignal = ({ cluster }: World, { submission }: JobRecord): boolean =>
  cluster.settings.scheduling.preempt.sendsUserSignal && submission?.intent.options.signal !== undefined;

/** The SIGTERM at the start of a grace time goes to the steps, and not to the batch script or a suspended job. */
function warn(world: World, job: JobRecord): void {
  if (job.state !== 'running' || getsOwnSignal(world, job)) return;
  for (const { key, state } of world.stepsOf(job)) if (state === 'running') endStep(world, key, 'preempted');
}

/** A victim runs on through its grace time, though not past its time limit, and goes at once if it has none. */
function beginPreemption(world: World, victim: RunningJob, by: number): void {
  const { cluster, now } = world;
  const job = world.jobWithId(victim.id);
  if (!job) return;
  if (job.preemption?.isUnderWay) {
    // The clock ends only a job that runs.
    if ((job.cutoff ?? Infinity) <= now) evict(world, job);
    return;
  }
  const grace = maxBy(componentsOf(world, victim), (component) => graceTimeOf(cluster, component));
  const preemption = { by, time: now, mode: preemptModeOf(world, victim), isUnderWay: true };
  const cutoff = Math.min(job.cutoff ?? Infinity, victim.end, now + grace);
  const marked = job.components.map((key) => world.updateJob(key, { preemption, cutoff }));
  if (grace === 0) return evict(world, world.job(job.key));
  for (const component of marked) noteEnd(world, component);
  for (const component of marked) warn(world, component);
}

/** A job that has preempted gives its victims `KillWait` and `MessageTimeout` to go before it preempts again. */
export function preempt(world: World, key: WorkKey, victims: readonly RunningJob[]): boolean {
  const { preemptedAt, timers, now, cluster } = world;
  const { retrySeconds } = cluster.settings.scheduling.preempt;
  if ((preemptedAt.get(key) ?? -Infinity) > now - retrySeconds) return false;
  const isNews = victims.some(({ id }) => !world.jobWithId(id)?.preemption?.isUnderWay);
  preemptedAt.set(key, now);
  if (isNews) timers.add(now + retrySeconds, { kind: 'schedule' });
  for (const victim of victims) beginPreemption(world, victim, world.job(key).id);
  return true;
}
