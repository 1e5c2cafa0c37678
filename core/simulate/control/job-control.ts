import type { Cancel, JobControl, JobUpdate } from '../../model/command';
import { ERRORS } from '../../slurm/errors';
import { expandedJob } from '../jobs/dependencies';
import { endJob, requeueJob, setSuspended } from '../jobs/job-life';
import { isLive, type JobRecord } from '../records';
import { endStep, wakeSteps } from '../steps/step-life';
import type { World } from '../world';
import { expandJob, shrinkJob } from './resize';
import { jobsNamed, passes, stepsNamed } from './targets';

/** Slurm's error, or null where the command did its work. */
export type ControlError = string | null;

/** A program that has no handler for a signal dies of it, but for these. */
const HARMLESS_SIGNALS = new Set(['CONT', 'STOP', 'TSTP', 'CHLD', 'URG', 'WINCH', '0']);

export function cancel(world: World, { targets, signal, batch, full, filter }: Cancel): ControlError {
  if (signal !== null && HARMLESS_SIGNALS.has(signal)) return null;
  const ofSteps = targets.filter(({ step }) => step !== null && step !== 'batch');
  const ofJobs = targets.filter((id) => !ofSteps.includes(id));
  const jobs = (targets.length > 0 ? ofJobs.flatMap((id) => jobsNamed(world, id)) : world.jobs).filter(
    (job) => isLive(job) && passes(job, filter),
  );
  const steps = ofSteps.flatMap((id) => stepsNamed(world, id));
  for (const { key } of steps) endStep(world, key, 'cancelled');
  for (const job of jobs) {
    const reachesScript = job.tool === 'sbatch' && (batch || full);
    if (signal === null || signal === 'KILL' || reachesScript) endJob(world, job.key, 'cancelled');
    else for (const { key, state } of world.stepsOf(job)) if (state === 'running') endStep(world, key, 'cancelled');
  }
  return targets.length > 0 && jobs.length + steps.length === 0 ? ERRORS.jobId : null;
}

function controlOne(world: World, job: JobRecord, action: JobControl['action']): ControlError {
  if (!isLive(job)) return ERRORS.jobFinished;
  if (action === 'hold' || action === 'release') {
    world.updateJob(job.key, { held: action === 'hold' ? 'JobHeldUser' : null, reason: null, reasonDetail: null });
    world.scheduler.reconsiderJob(job.key);
    world.reschedule();
  } else if (job.state === 'pending') return ERRORS.jobPending;
  else if (action === 'suspend' || action === 'resume') {
    if ((job.state === 'suspended') === (action === 'suspend'))
      return action === 'suspend' ? null : 'Job is not suspended';
    setSuspended(world, job.key, action === 'suspend');
    if (action === 'resume') wakeSteps(world, job.key);
  } else if (job.tool !== 'sbatch') return 'Only batch jobs are accepted or processed';
  else if (!job.submission?.admitted.request.requeue) return ERRORS.disabled;
  else requeueJob(world, job.key, 'cancelled', action === 'requeuehold');
  return null;
}

export function controlJobs(world: World, { action, targets }: JobControl): ControlError {
  const jobs = targets.flatMap((id) => jobsNamed(world, id));
  return jobs.length === 0
    ? ERRORS.jobId
    : (jobs.map((job) => controlOne(world, job, action)).find((error) => error !== null) ?? null);
}

function resize(world: World, job: JobRecord, { nodeList, nodeCount }: JobUpdate): ControlError {
  const nodes = job.allocation?.nodes.map(({ node }) => node) ?? [];
  if (job.state !== 'running')
    return job.state === 'pending'
      ? 'Resizing a pending job is not modelled: edit its command instead'
      : 'Job is no longer pending execution';
  const target = world.jobWithId(expandedJob(job) ?? 0);
  if (nodeCount === 0 && target?.state === 'running') {
    if ([job, target].some(({ allocation }) => allocation?.nodes.some(({ gres }) => gres.length > 0)))
      return `${ERRORS.unspecified}: Slurm cannot merge jobs that hold GRES`;
    expandJob(world, job, target);
    return null;
  }
  if (nodeCount === 'all') return null;
  if (nodeCount === 0 || (nodeCount ?? 0) > nodes.length)
    return nodeCount === 0 ? ERRORS.nodeCount : ERRORS.unsupported;
  if (nodeList?.some((name) => !nodes.some((node) => node.name === name))) return ERRORS.nodeName;
  if (nodeList && job.tool === 'sbatch' && !nodeList.includes(nodes[0]?.name ?? '')) return ERRORS.nodeName;
  const lost = nodes.filter(({ name }, place) =>
    nodeList ? !nodeList.includes(name) : place >= (nodeCount ?? Infinity),
  );
  if (lost.length > 0) shrinkJob(world, job.key, new Set(lost.map(({ index }) => index)), 'resized');
  return null;
}

export function updateJob(world: World, update: JobUpdate): ControlError {
  const [job] = jobsNamed(world, update.target);
  if (!job) return ERRORS.jobId;
  if (!isLive(job)) return 'Job has already finished';
  if (update.timeLimit) {
    const { change, minutes } = update.timeLimit;
    const timeLimit = Math.max(
      0,
      change === 'set' ? minutes || Infinity : job.timeLimit + (change === 'add' ? minutes : -minutes),
    );
    const { submission } = job;
    const changed = world.updateJob(job.key, {
      timeLimit,
      submission: submission && {
        ...submission,
        admitted: { ...submission.admitted, request: { ...submission.admitted.request, timeLimit } },
      },
    });
    if (job.state === 'running') world.setTimers(changed);
    else world.reschedule();
  }
  return update.nodeList || update.nodeCount !== null ? resize(world, world.job(job.key), update) : null;
}
