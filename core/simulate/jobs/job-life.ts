import { succeed } from '../../base/result';
import type { Allocation } from '../../model/allocation';
import type { Start } from '../../slurm/sched/job-table';
import { idleUsage } from '../../slurm/stepmgr/usage';
import { elapsed, isLive, isProgram, type Ending, type JobRecord, type StepRecord, type WorkKey } from '../records';
import { endStep, RETRY_SECONDS } from '../steps/step-life';
import { sendStep } from '../steps/submit-step';
import type { World } from '../world';
import { runScript } from './job-script';
import { recountIfIdle } from './stale-cores';

export function enqueue(world: World, { key, submission, array }: JobRecord): void {
  world.scheduler.enqueue(key, submission?.admitted.partitions ?? [], array?.job ?? null);
  world.needsScheduling = true;
}

function countTask({ runningTasks }: World, { array }: JobRecord, change: number): void {
  if (array) runningTasks.set(array.job, (runningTasks.get(array.job) ?? 0) + change);
}

function gresWarnings({ cluster }: World, { submission, restarts }: JobRecord, { nodes }: Allocation): string[] {
  const asked = restarts === 0 && cluster.settings.select.plugin === 'linear' && submission?.admitted.demands.length;
  return asked && nodes.every(({ gres }) => gres.length === 0)
    ? ['Under select/linear, Slurm 26.05 finds nodes that have the GRES but gives the job none of it.']
    : [];
}

/** Starts a job, or all the components of a heterogeneous one. */
export function startJobs(world: World, components: readonly Start[]): void {
  const started = components.map(({ key, allocation, decisions }) => {
    const job = world.job(key);
    world.scheduler.dequeue(key);
    world.pool.hold(job.id, allocation);
    countTask(world, job, 1);
    const timeLimit = Math.min(job.timeLimit, allocation.partition.maxTime ?? Infinity);
    return world.updateJob(key, {
      state: 'running',
      reason: null,
      allocation,
      decisions,
      timeLimit,
      warnings: job.warnings.concat(gresWarnings(world, job, allocation)),
      usage: idleUsage(allocation),
      clock: { ...job.clock, started: world.now },
    });
  });
  for (const job of started) {
    world.setTimers(job);
    const [ownStep] = job.liveSteps;
    if (job.tool === 'srun' && job.submission && ownStep !== undefined)
      sendStep(world, ownStep, succeed(job.submission.intent));
  }
  const [leader] = started;
  if (!leader) return;
  runScript(world, leader);
  for (const command of leader.deferred) world.timers.add(world.now, { kind: 'deferred', command });
}

/** Work of an unknown length may well be over once it has had so long. */
const BRIEF_SECONDS = 10;

/** How work ends that is still there when its job does. */
function endingWithJob(world: World, job: JobRecord, step: StepRecord, ending: Ending): Ending {
  if (ending !== 'completed' || job.script === null) return 'job-ended';
  const isScriptRunning = [...world.shellProcesses.values()].some(
    (shellProcess) => shellProcess.job === job.key && shellProcess.parent === null,
  );
  if (isProgram(step) && isScriptRunning) return 'completed';
  const followedAssumed = job.assumedEnd !== null && job.assumedEnd > step.clock.submitted;
  const mayBeOver = step.duration?.source === 'assumed' && elapsed(step.clock, world.now) >= BRIEF_SECONDS;
  return followedAssumed || mayBeOver || job.scriptEnd === 'error' ? 'outlived' : 'script-ended';
}

/** Until when a job is let off its time limit, which it has reached only by assumed durations; null where the limit holds. */
export function reprieveOf(world: World, { liveSteps, assumedEnd }: JobRecord): number | null {
  const steps = liveSteps.map((key) => world.step(key));
  const assumed = steps.find(({ state, duration }) => state === 'running' && duration?.source === 'assumed');
  if (assumed) return Math.max(world.now, world.dueTimes(assumed).finish) + 1;
  const isBetweenSteps = steps.some(({ wait }) => wait !== null) && steps.every(({ state }) => state !== 'running');
  const until = (assumedEnd ?? -Infinity) + (isBetweenSteps ? RETRY_SECONDS : 0);
  return until >= world.now ? until + 1 : null;
}

function vacate(world: World, key: WorkKey, ending: Ending): JobRecord {
  const before = world.job(key);
  for (const step of before.liveSteps) endStep(world, step, endingWithJob(world, before, world.step(step), ending));
  const job = world.job(key);
  if (job.state === 'pending') world.scheduler.dequeue(key);
  else if (job.allocation) {
    world.pool.release(job.id, job.allocation);
    recountIfIdle(world, job.allocation.partition);
    countTask(world, job, -1);
  }
  world.reschedule();
  return job;
}

export function endJob(world: World, key: WorkKey, ending: Ending): void {
  if (!isLive(world.job(key))) return;
  const job = vacate(world, key, ending);
  world.updateJob(key, { state: 'ended', ending, reason: null, deferred: [] });
  if (job.components[0] !== key) return;
  if (job.tool !== 'sbatch') world.wake(job.origin.shellProcess);
  for (const other of job.components.slice(1)) endJob(world, other, ending);
}

/** A requeued job waits for its old credentials to expire. */
const REQUEUE_SECONDS = 121;

export function requeueJob(world: World, key: WorkKey, ending: Ending, held: boolean): void {
  const { restarts, origin } = vacate(world, key, ending);
  const clock = { submitted: world.now, started: null, paused: 0, pausedSince: null };
  const notBefore = world.now + REQUEUE_SECONDS;
  world.shells.delete(origin.command.id);
  for (const shellProcess of world.shellProcesses.values())
    if (shellProcess.job === key) world.shellProcesses.delete(shellProcess.id);
  enqueue(
    world,
    world.updateJob(key, {
      state: 'pending',
      reason: held ? 'JobHeldUser' : 'BeginTime',
      reasonDetail: held ? 'job requeued in held state' : null,
      allocation: null,
      usage: null,
      uncounted: false,
      decisions: [],
      deferred: [],
      restarts: restarts + 1,
      clock,
      notBefore,
      held: held ? 'JobHeldUser' : null,
    }),
  );
  world.timers.add(notBefore, { kind: 'schedule' });
}

export function setSuspended(world: World, key: WorkKey, suspended: boolean): void {
  const job = world.job(key);
  if (!job.allocation) return;
  world.pool.release(job.id, job.allocation);
  const uncounted = !world.pool.hold(job.id, job.allocation, suspended);
  recountIfIdle(world, job.allocation.partition);
  // A step that waits has no clock to stop.
  const started = job.liveSteps.map((step) => world.step(step)).filter(({ state }) => state === 'running');
  for (const record of [job, ...started]) {
    const { paused, pausedSince } = record.clock;
    const clock = {
      ...record.clock,
      pausedSince: suspended ? world.now : null,
      paused: paused + world.now - (pausedSince ?? world.now),
    };
    const changed = world.put(
      record.kind === 'job'
        ? { ...record, clock, uncounted, state: suspended ? ('suspended' as const) : ('running' as const) }
        : { ...record, clock },
    );
    if (!suspended) world.setTimers(changed);
  }
  world.reschedule();
}
