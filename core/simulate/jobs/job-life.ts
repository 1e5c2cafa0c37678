import { succeed } from '../../base/result';
import type { Allocation } from '../../model/allocation';
import { exemptUntil } from '../../slurm/controller/preemption';
import { secondsOf } from '../../slurm/controller/times';
import type { Start } from '../../slurm/sched/job-table';
import { idleUsage } from '../../slurm/stepmgr/usage';
import { elapsed, isLive, isProgram, type Ending, type JobRecord, type StepRecord, type WorkKey } from '../records';
import { endStep, RETRY_SECONDS } from '../steps/step-life';
import { sendStep } from '../steps/submit-step';
import type { World } from '../world';
import { runScript } from './job-script';
import { dequeue, enqueue } from './queueing';
import { recountIfIdle } from './stale-cores';

function countTask({ runningTasks }: World, { array }: JobRecord, change: number): void {
  if (array) runningTasks.set(array.job, (runningTasks.get(array.job) ?? 0) + change);
}

function gresWarnings({ cluster }: World, { submission, restarts }: JobRecord, { nodes }: Allocation): string[] {
  const asked = restarts === 0 && cluster.settings.select.plugin === 'linear' && submission?.admitted.demands.length;
  return asked && nodes.every(({ gres }) => gres.length === 0)
    ? ['Under select/linear, Slurm 26.05 finds nodes that have the GRES but gives the job none of it.']
    : [];
}

/** When a job in a reservation is ended for that one's being over, `ResvOverRun` included. */
export function cutoffOf({ reservations, cluster, now }: World, name: string | null): number | null {
  const reservation = name === null ? undefined : reservations.named(name, now);
  const { reservationOverRun } = cluster.settings.scheduling;
  if (!reservation || reservation.flags.includes('flex') || reservationOverRun === Infinity) return null;
  return reservation.end + reservationOverRun * 60 + 1;
}

/** Tells the schedulers what a job holds, and until when at the most. */
export function noteEnd(world: World, job: JobRecord): void {
  const { key, id, submission, allocation, clock, components, priority, cutoff, preemption } = job;
  if (!submission || !allocation) return;
  const started = clock.started ?? world.now;
  const limit = started + clock.paused + secondsOf(job.timeLimit);
  const end = Math.min(limit, (preemption?.isUnderWay ? cutoff : null) ?? Infinity);
  const leader = components.length > 1 ? world.job(components[0] ?? key).id : id;
  world.running.put({ id, leader, admitted: submission.admitted, allocation, started, priority, end });
  if (cutoff !== null) world.timers.add(Math.max(world.now, cutoff), { kind: 'cutoff', key });
}

function charge(world: World, job: JobRecord): void {
  const { policy, priorities, running, cluster, now } = world;
  const { id, timeLimit } = job;
  noteEnd(world, job);
  const own = running.get(id);
  if (!own) return;
  policy.started(id, own.admitted, own.allocation, timeLimit, now);
  priorities.started(id, own.admitted, own.allocation, now);
  // Another job may now be at a limit, and so no longer in anyone's way.
  if (policy.isActive) world.reschedule();
  const isExemptUntil = cluster.settings.scheduling.preempt.plugin === 'none' ? now : exemptUntil(cluster, own);
  if (isExemptUntil > now) world.timers.add(isExemptUntil, { kind: 'schedule' });
  if (priorities.changesWithTime || policy.changesWithTime) world.periodic.ask('priorities', now, 'repeated');
}

/** Starts a job, or all the components of a heterogeneous one. */
export function startJobs(world: World, components: readonly Start[]): void {
  const started = components.map(({ key, allocation, decisions, timeLimit, priority, reservation }) => {
    const job = world.job(key);
    dequeue(world, key);
    world.pool.hold(job.id, allocation);
    countTask(world, job, 1);
    return world.updateJob(key, {
      state: 'running',
      reason: null,
      allocation,
      decisions,
      timeLimit,
      priority,
      reservation,
      cutoff: cutoffOf(world, reservation),
      warnings: job.warnings.concat(gresWarnings(world, job, allocation)),
      usage: idleUsage(allocation),
      clock: { ...job.clock, started: world.now },
    });
  });
  for (const job of started) {
    charge(world, job);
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
  if (job.state === 'pending') {
    dequeue(world, key);
    world.priorities.stopsAccruing(job.id);
  } else if (job.allocation) {
    world.running.delete(job.id);
    world.policy.stopped(job.id, world.now);
    world.priorities.stopped(job.id, world.now);
    world.pool.release(job.id, job.allocation);
    recountIfIdle(world, job.allocation.partition);
    countTask(world, job, -1);
  }
  world.reschedule();
  return job;
}

const pastPreemption = ({ preemption }: JobRecord): JobRecord['preemption'] =>
  preemption && { ...preemption, isUnderWay: false };

export function endJob(world: World, key: WorkKey, ending: Ending): void {
  if (!isLive(world.job(key))) return;
  const job = vacate(world, key, ending);
  world.policy.left(job.id);
  world.updateJob(key, { state: 'ended', ending, reason: null, deferred: [], preemption: pastPreemption(job) });
  if (job.components[0] !== key) return;
  if (job.tool !== 'sbatch') world.wake(job.origin.shellProcess);
  for (const other of job.components.slice(1)) endJob(world, other, ending);
}

/** A requeued job waits for its old credentials to expire. */
const REQUEUE_SECONDS = 121;

export function requeueJob(world: World, key: WorkKey, ending: Ending, held: boolean): void {
  const job = vacate(world, key, ending);
  const { restarts, origin, submission } = job;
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
      // Slurm tells a job's runs apart by their submit times.
      queuedAt: world.now + Number((job.queuedAt ?? job.clock.submitted) === world.now),
      timeLimit: submission?.admitted.request.timeLimit ?? Infinity,
      reservation: null,
      cutoff: null,
      preemption: pastPreemption(job),
      held: held ? 'JobHeldUser' : null,
    }),
    submission ? world.priorities.nextSerial(submission.admitted) : undefined,
  );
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
  noteEnd(world, world.job(key));
  world.reschedule();
}
