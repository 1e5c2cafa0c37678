import { succeed } from '../../base/result';
import type { Allocation } from '../../model/allocation';
import { exemptUntil, preemptModeOf } from '../../slurm/controller/preemption';
import { secondsOf } from '../../slurm/controller/times';
import type { GangOrder, GangView } from '../../slurm/gang/gang';
import type { Start } from '../../slurm/sched/job-table';
import { idleUsage } from '../../slurm/stepmgr/usage';
import { elapsed, isLive, isProgram, type Ending, type JobRecord, type StepRecord, type WorkKey } from '../records';
import { continueScripts } from '../shell-processes';
import { endStep, RETRY_SECONDS, wakeSteps } from '../steps/step-life';
import { sendStep } from '../steps/submit-step';
import type { World } from '../world';
import { runScript } from './job-script';
import { dequeue, enqueue } from './queueing';
import { recountIfIdle } from './stale-cores';
import { setSuspension } from './suspension';

function countTask({ runningTasks }: World, { array }: JobRecord, change: number): void {
  if (array) runningTasks.set(array.job, (runningTasks.get(array.job) ?? 0) + change);
}

/** As a task first starts, the rest of its array becomes a new job at the end of Slurm's list. */
function listNextTask(world: World, { id, array, restarts }: JobRecord): void {
  if (!array || id === array.job || restarts > 0 || world.cluster.settings.scheduling.preempt.plugin === 'none') return;
  const next = array.job + ((id - array.job + 1) % array.indexes.length);
  if (world.jobWithId(next)?.clock.started === null) world.listedAt.set(next, world.nextOrder++);
}

function gresWarnings({ cluster }: World, { submission, restarts }: JobRecord, { nodes }: Allocation): string[] {
  const asked = restarts === 0 && cluster.settings.select.plugin === 'linear' && submission?.admitted.demands.length;
  return asked && nodes.every(({ gres }) => gres.length === 0)
    ? ['Under select/linear, Slurm finds nodes that have the GRES but gives the job none of it.']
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
export function noteEnd(world: World, job: JobRecord, leeway = 0): void {
  const { key, id, submission, allocation, clock, components, priority, cutoff, preemption } = job;
  if (!submission || !allocation) return;
  const started = clock.started ?? world.now;
  const limit = started + clock.paused + secondsOf(job.timeLimit);
  const end = Math.min(limit, (preemption?.isUnderWay ? cutoff : null) ?? Infinity);
  const leader = components.length > 1 ? world.job(components[0] ?? key).id : id;
  const listed = world.listedAt.get(id) ?? job.order;
  world.running.put({ id, leader, admitted: submission.admitted, allocation, started, priority, listed, end });
  if (cutoff !== null) world.timers.add(Math.max(world.now + leeway, cutoff), { kind: 'cutoff', key });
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

/**
 * `select/linear` marks the jobs that it has suspended as preempted, and so their ends are not put off when they resume.
 * See preemption-by-hand/manual-simple-linear.
 */
function fixEnds(world: World, { id, decisions }: JobRecord): void {
  for (const victim of decisions.flatMap((decision) => (decision.kind === 'preempts' ? decision.jobs : []))) {
    const [job, end] = [world.jobWithId(victim), world.running.get(victim)?.end];
    if (!job || end === undefined) continue;
    const preemption = { by: id, time: world.now, mode: 'suspend', isUnderWay: true } as const;
    noteEnd(world, world.updateJob(job.key, { preemption, cutoff: job.timeLimit === Infinity ? job.cutoff : end }));
  }
}

/** Heterogeneous jobs take no part in gang scheduling. */
function joinGang(world: World, job: JobRecord): void {
  const own = world.running.get(job.id);
  if (!own) return;
  fixEnds(world, job);
  const orders = world.gang.join(gangView(world), own);
  obeyGang(world, orders);
  const jobs = orders.flatMap((order) => (order.kind !== 'resume' && order.by === job.id ? order.job : []));
  if (jobs.length > 0 && job.decisions.at(-1)?.kind !== 'preempts')
    world.updateJob(job.key, { decisions: [...job.decisions, { kind: 'preempts', jobs }] });
  if (world.gang.hasWaitingJobs) world.periodic.ask('slice', world.now, 'repeated');
}

/** Starts a job, or all the components of a heterogeneous one. */
export function startJobs(world: World, components: readonly Start[]): void {
  const started = components.map(({ key, allocation, decisions, timeLimit, priority, reservation }) => {
    const job = world.job(key);
    dequeue(world, key);
    world.pool.hold(job.id, allocation);
    countTask(world, job, 1);
    listNextTask(world, job);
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
  if (world.cluster.settings.scheduling.preempt.gang && started.length === 1) joinGang(world, leader);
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
    world.gang.leave(job.id);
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
  const before = world.job(key);
  if (!isLive(before)) return;
  // Slurm cannot tell why a job ends in its grace time, and treats it as preempted.
  const endsByItself = ending === 'timeout' || (ending === 'completed' && before.script !== null);
  if (endsByItself && before.preemption?.isUnderWay && before.preemption.mode !== 'suspend')
    return evict(world, before);
  const job = vacate(world, key, ending);
  world.policy.left(job.id);
  world.updateJob(key, {
    state: 'ended',
    ending,
    reason: null,
    deferred: [],
    preemption: pastPreemption(job),
    suspension: null,
  });
  if (job.components[0] !== key) return;
  if (job.tool !== 'sbatch') world.wake(job.origin.shellProcess);
  for (const other of job.components.slice(1)) endJob(world, other, ending);
}

export function withTimeLimit({ submission }: JobRecord, timeLimit: number): JobRecord['submission'] {
  if (!submission || submission.admitted.request.timeLimit === timeLimit) return submission;
  const { admitted } = submission;
  return { ...submission, admitted: { ...admitted, request: { ...admitted.request, timeLimit } } };
}

/** A requeued job waits for its old credentials to expire. */
const REQUEUE_SECONDS = 121;

export function requeueJob(world: World, key: WorkKey, ending: Ending, held: boolean): void {
  const priority = world.running.get(world.job(key).id)?.priority;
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
      // A limit that --time-min or --deadline has cut stays cut.
      submission: withTimeLimit(job, job.timeLimit),
      suspension: null,
      reservation: null,
      cutoff: null,
      preemption: pastPreemption(job),
      held: held ? 'JobHeldUser' : null,
    }),
    submission ? world.priorities.serialAfterRun(submission.admitted, priority) : undefined,
  );
}

/** A job that may not be requeued is cancelled in its place. */
export function evict(world: World, { key, tool, submission, components, preemption }: JobRecord): void {
  const isRequeued = preemption?.mode === 'requeue' && tool === 'sbatch' && submission?.admitted.request.requeue;
  if (isRequeued) for (const component of components) requeueJob(world, component, 'preempted', false);
  else endJob(world, components[0] ?? key, 'preempted');
}

/** Slurm looks at time limits only now and then, so a job that resumes with no time left may be given `leeway`. */
export function resumeJob(world: World, key: WorkKey, leeway = 0): void {
  const job = setSuspension(world, key, null);
  if (leeway > 0 && world.dueTimes(job).limit <= world.now)
    world.timers.add(world.now + leeway, { kind: 'limit', key });
  else world.setTimers(job);
  noteEnd(world, job, leeway);
  wakeSteps(world, key);
  continueScripts(world, key);
}

export const gangView = (world: World): GangView => ({
  cluster: world.cluster,
  pool: world.pool,
  running: world.running,
  isHeld(id) {
    const job = world.jobWithId(id);
    return Boolean(job?.held) || job?.suspension?.cause === 'scontrol';
  },
});

/** The gang scheduler gives no grace time. */
export function obeyGang(world: World, orders: readonly GangOrder[], leeway = 0): void {
  const { running, now } = world;
  for (const order of orders) {
    const [job, own] = [world.jobWithId(order.job), running.get(order.job)];
    if (!job || !own) continue;
    if (order.kind === 'resume') {
      if (job.state === 'suspended') resumeJob(world, job.key, leeway);
      continue;
    }
    const { by } = order;
    const isSlice = by === null || running.get(by)?.allocation.partition === own.allocation.partition;
    const preemption = { by: by ?? job.id, time: now, mode: preemptModeOf(world, own), isUnderWay: false };
    if (order.kind === 'evict') evict(world, world.updateJob(job.key, { preemption }));
    else if (job.state === 'running') {
      if (!isSlice && !job.preemption?.isUnderWay)
        world.updateJob(job.key, { preemption: { ...preemption, mode: 'suspend' } });
      setSuspension(world, job.key, { cause: isSlice ? 'time-slice' : 'preemption', by });
    }
  }
  if (orders.length > 0) world.scheduler.reconsider();
}
