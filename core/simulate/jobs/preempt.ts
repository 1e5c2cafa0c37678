import { graceTimeOf, preemptModeOf } from '../../slurm/controller/preemption';
import type { RunningJob } from '../../slurm/controller/running-jobs';
import type { JobRecord, WorkKey } from '../records';
import type { World } from '../world';
import { endJob, noteEnd, requeueJob } from './job-life';

/** A job that may not be requeued is cancelled in its place. */
export function evict(world: World, { key, tool, submission, components, preemption }: JobRecord): void {
  const isRequeued = preemption?.mode === 'requeue' && tool === 'sbatch' && submission?.admitted.request.requeue;
  if (isRequeued) for (const component of components) requeueJob(world, component, 'preempted', false);
  else endJob(world, components[0] ?? key, 'preempted');
}

/** A victim runs on through its grace time, and goes at once if it has none. */
function beginPreemption(world: World, victim: RunningJob, by: number): void {
  const { cluster, now } = world;
  const job = world.jobWithId(victim.id);
  if (!job || job.preemption?.isUnderWay) return;
  const grace = graceTimeOf(cluster, victim);
  const preemption = { by, time: now, mode: preemptModeOf(cluster, victim), isUnderWay: true };
  const marked = job.components.map((key) =>
    world.updateJob(key, { preemption, cutoff: Math.min(job.cutoff ?? Infinity, now + grace) }),
  );
  if (grace === 0) return evict(world, world.job(job.key));
  for (const component of marked) noteEnd(world, component);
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
