import { pendingFor, type Pending } from '../../model/pending-reason';
import type { JobTable, PendingJob } from '../../slurm/sched/job-table';
import type { JobRecord, WorkKey } from '../records';
import type { World } from '../world';
import { dependencyState, dependencyTimes, isCancelledWhenInvalid } from '../../slurm/controller/dependencies';
import { endJob, startJobs } from './job-life';

/** What keeps a job from even looking for nodes. */
export function hindrance(world: World, job: JobRecord): Pending | null {
  const { held, notBefore, array } = job;
  if (held === 'JobHeldUser') return { ...pendingFor(held, { kind: 'held' }), reasonDetail: job.reasonDetail };
  if (held) return pendingFor(held, ...job.decisions);
  if (notBefore > world.now) return pendingFor('BeginTime');
  const state = dependencyState(world, job);
  if (state !== 'ready') {
    const never = state === 'never';
    const text = job.submission?.sent.dependency ?? '';
    return pendingFor(never ? 'DependencyNeverSatisfied' : 'Dependency', { kind: 'dependency', text, never });
  }
  const isAtLimit = array?.atOnce && (world.runningTasks.get(array.job) ?? 0) >= array.atOnce;
  return isAtLimit ? pendingFor('JobArrayTaskLimit') : null;
}

function pendingJob(world: World, job: JobRecord): PendingJob {
  const { key, id, reason, components, submission } = job;
  if (!submission) throw new RangeError(`Job ${key} was never submitted`);
  return { key, id, reason, components, admitted: submission.admitted, hindrance: hindrance(world, job) };
}

/** The world's jobs, as Slurm's scheduler works on them. */
export const jobTable = (world: World): JobTable => ({
  pending: (key) => pendingJob(world, world.job(key)),
  start: (components) => startJobs(world, components),
  keepWaiting(key, { reason, reasonDetail, decisions }) {
    const before = world.job(key);
    const isNews = before.reason !== reason || reason === 'Resources' || before.decisions.length < decisions.length;
    if (isNews) world.updateJob(key, { reason, reasonDetail, decisions });
  },
  hold(key, reason, decisions) {
    world.updateJob(key, { held: reason, reason, reasonDetail: null, decisions });
  },
});

/** The scheduler comes back when the clock meets a dependency, and a job whose dependency has failed may be cancelled. */
function followDependency(world: World, job: JobRecord): void {
  for (const time of dependencyTimes(world, job)) world.timers.add(time, { kind: 'schedule' });
  if (job.reason === 'DependencyNeverSatisfied' && isCancelledWhenInvalid(world, job))
    endJob(world, job.components[0] ?? job.key, 'cancelled');
}

export function schedule(world: World): void {
  world.needsScheduling = false;
  const table = jobTable(world);
  const dependent = new Set<WorkKey>();
  world.scheduler.run(world, {
    ...table,
    keepWaiting(key, pending) {
      table.keepWaiting(key, pending);
      if (pending.reason === 'Dependency' || pending.reason === 'DependencyNeverSatisfied') dependent.add(key);
    },
  });
  for (const key of dependent) followDependency(world, world.job(key));
}
