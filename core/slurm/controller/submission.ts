import type { Cluster } from '../../model/cluster';
import type { JobDecision } from '../../model/decision/job';
import { pendingFor, type Pending } from '../../model/pending-reason';
import { ERRORS } from '../errors';
import type { AdmittedJob } from './admit-job';
import type { Controller } from './controller';
import type { JobInPartition } from './job-in-partition';
import { RESERVATION_ERRORS } from './reservations/errors';
import { testEver, testJob, testWithoutStart, type NotPlaced, type Placed } from './test-job';
import { fullTimeLimit } from './time-limit';
import { TOPOLOGY_ERRORS } from './topology-errors';
import { isUnlisted, tryJob } from './try-job';

export interface Queued extends Pending {
  readonly outcome: 'queued';
  /** What `--immediate` is told; null where the controller takes the job all the same. */
  readonly error: string | null;
  readonly isHeld?: boolean;
}

export type SubmissionAnswer =
  | Placed
  | Queued
  | { readonly outcome: 'rejected'; readonly error: string; readonly decisions: readonly JobDecision[] };

/**
 * How far the controller goes with a new job.
 * - `start`: it starts the job if it can.
 * - `test`: it only gives the job a pending reason.
 * - `accept`: as `test`, for a caller that runs the scheduler next, and so needs no reason.
 */
export type SubmissionMode = 'start' | 'test' | 'accept';

/** What one partition made of the job. */
interface Trial {
  readonly job: JobInPartition;
  readonly verdict: NotPlaced;
}

const ERROR_OF: Readonly<Record<NotPlaced['outcome'], string | null>> = {
  fits: null,
  busy: ERRORS.busy,
  licences: ERRORS.licencesInUse,
  limited: ERRORS.accountingPolicy,
  reserved: RESERVATION_ERRORS.notUsable,
  unavailable: ERRORS.nodeUnavailable,
  held: ERRORS.busy,
  never: ERRORS.nodeConfiguration,
};

/** The partition allows fewer nodes than the job needs. */
const hasNoSize = ({ constrained }: JobInPartition): boolean =>
  constrained.every(({ counts }) => counts.min > counts.max);

/** Slurm does not look at the nodes of a partition that is too small, nor under `EnforcePartLimits=ANY` of any with a limit broken. */
function isPassedOver(job: JobInPartition, isAlone: boolean, { settings }: Cluster): boolean {
  const { broken } = job;
  const { rules, enforcePartLimits } = settings;
  if (broken === null) return false;
  if (isAlone && !rules.testsNodesOfOnlyPartition) return broken.reason !== 'PartitionDown';
  return (
    enforcePartLimits === 'any' ||
    (broken.reason === 'PartitionConfig' && rules.waitsForPartitionTooSmall) ||
    (broken.reason === 'PartitionNodeLimit' && (rules.waitsOutsideNodeLimits || hasNoSize(job)))
  );
}

/** Later partitions are tried while one of them might still start the job, or until one could ever run it. */
function settlesIt({ job, verdict }: Trial, mode: SubmissionMode, { settings }: Cluster): boolean {
  const { outcome } = verdict;
  if (outcome === 'never') return false;
  if (outcome === 'busy' || outcome === 'held') return mode !== 'start';
  return settings.enforcePartLimits !== 'all' || (mode === 'start' && job.broken === null);
}

/** A job that no partition looked at is refused where limits are enforced, and otherwise waits for ever. */
function withoutTrial(jobs: readonly JobInPartition[], { settings }: Cluster): SubmissionAnswer {
  const broken = jobs.at(-1)?.broken;
  const decisions = broken ? [broken.decision] : [];
  if (broken?.reason === 'PartitionDown')
    return { outcome: 'queued', error: ERRORS.partitionDown, ...pendingFor('PartitionDown', ...decisions) };
  return settings.enforcePartLimits === 'no'
    ? { outcome: 'queued', error: ERRORS.partitionConfiguration, ...pendingFor('PartitionConfig', ...decisions) }
    : { outcome: 'rejected', error: ERRORS.partitionConfiguration, decisions };
}

function refusalAfter(last: JobDecision | undefined, { settings }: Cluster): string {
  if (last?.kind === 'arbitrary-unsupported') return ERRORS.unsupported;
  const error = last?.kind === 'topology-failed' && settings.rules.topologyHasOwnRefusal ? last.error : null;
  return error === 'unavailable' || error === 'unsupported' ? TOPOLOGY_ERRORS[error] : ERRORS.nodeConfiguration;
}

/** The last partition that could ever run the job decides. A reason that an earlier one left stays, unless that gives another. */
function afterTrials(trials: readonly Trial[], cluster: Cluster): SubmissionAnswer {
  const hopeful = trials.findLast(({ verdict }) => verdict.outcome !== 'never');
  if (!hopeful) {
    const decisions = trials[0]?.verdict.decisions ?? [];
    return { outcome: 'rejected', error: refusalAfter(decisions.at(-1), cluster), decisions };
  }
  const { job, verdict } = hopeful;
  if (verdict.outcome === 'fits' && job.broken?.reason === 'PartitionDown')
    return { outcome: 'queued', error: ERRORS.partitionDown, ...pendingFor('PartitionDown', job.broken.decision) };
  const last = verdict.reason === null ? trials.findLast((trial) => trial.verdict.reason !== null) : hopeful;
  const { reason, reasonDetail, decisions } = (last ?? hopeful).verdict;
  return {
    outcome: 'queued',
    error: ERROR_OF[verdict.outcome],
    isHeld: verdict.outcome === 'held',
    reason,
    reasonDetail,
    decisions,
  };
}

/** The answer of the job's partitions, under one of its sets of features. */
function askPartitions(
  controller: Controller,
  admitted: AdmittedJob,
  priority: number,
  mode: SubmissionMode,
  features: 'atSubmission' | 'constrained',
): SubmissionAnswer {
  const { cluster, partitions } = controller;
  const { reservation } = admitted.request;
  const jobs = partitions.jobInEach(admitted);
  const trials: Trial[] = [];
  let unlisted: NotPlaced | null = null;
  for (const job of jobs) {
    if (cluster.settings.enforcePartLimits === 'all' && job.broken && job.broken.reason !== 'PartitionDown')
      return withoutTrial([job], cluster);
    if (isPassedOver(job, jobs.length === 1, cluster)) continue;
    const tested =
      mode === 'start' && trials.length === 0 ? partitions.jobAtFirstTest(admitted, job.shape.partition) : job;
    const minutes = fullTimeLimit(admitted, job.shape.partition);
    const verdict = tryJob(
      controller,
      {
        admitted,
        priority,
        job: tested,
        choices: tested[features],
        minutes,
        reservation,
        isMagnetic: false,
        promised: [],
      },
      mode === 'accept' ? testEver : mode === 'test' || job.broken ? testWithoutStart : testJob,
    );
    if (verdict.outcome === 'placed') return verdict;
    if (isUnlisted(verdict)) {
      unlisted = verdict;
      continue;
    }
    trials.push({ job, verdict });
    if (settlesIt({ job, verdict }, job.broken && mode === 'start' ? 'test' : mode, cluster)) break;
  }
  if (unlisted && trials.every(({ verdict }) => verdict.outcome === 'never'))
    return { ...unlisted, outcome: 'queued', error: ERRORS.partitionConfiguration, reason: 'PartitionConfig' };
  // Of partitions that could never run the job, the last that Slurm asks has the last word.
  const { rules, enforcePartLimits } = cluster.settings;
  const endsOutOfBounds =
    !rules.waitsOutsideNodeLimits &&
    enforcePartLimits === 'no' &&
    jobs.slice(-1).every(hasNoSize) &&
    trials.every(({ verdict }) => verdict.outcome === 'never');
  return trials.length > 0 && !endsOutOfBounds ? afterTrials(trials, cluster) : withoutTrial(jobs, cluster);
}

const overlooksPrefer = ({ request }: AdmittedJob, { settings }: Cluster): boolean =>
  request.prefer !== null && settings.schedulerParameters.includes('ignore_prefer_validation');

/**
 * What slurmctld answers to a new job. It takes nothing from the pool. Where it tests a `--prefer` that it is to overlook,
 * a job that no nodes suit is tested again without. The first test has held it by then, unless the second starts it.
 */
export function answerSubmission(
  controller: Controller,
  admitted: AdmittedJob,
  priority: number,
  mode: SubmissionMode,
): SubmissionAnswer {
  const { cluster } = controller;
  const first = askPartitions(controller, admitted, priority, mode, 'atSubmission');
  const suitsNone = first.outcome === 'rejected' && first.error === ERRORS.nodeConfiguration;
  if (!suitsNone || !overlooksPrefer(admitted, cluster) || cluster.settings.rules.leavesPreferToScheduler) return first;
  const second = askPartitions(controller, admitted, priority, mode, 'constrained');
  return second.outcome === 'queued'
    ? { ...second, ...pendingFor('BadConstraints', ...first.decisions), isHeld: true }
    : second;
}

/** Whether the site has the controller leave every job, or this one, to the scheduler. */
export function isDeferred({ request }: AdmittedJob, { settings: { schedulerParameters } }: Cluster): boolean {
  return schedulerParameters.includes('defer_batch')
    ? request.tool === 'sbatch'
    : schedulerParameters.includes('defer');
}

/** Features that the controller has not checked are left to the scheduler too. */
export const hasUncheckedFeatures = (job: AdmittedJob, cluster: Cluster): boolean =>
  (overlooksPrefer(job, cluster) && cluster.settings.rules.leavesPreferToScheduler) ||
  (job.request.constraint !== null && cluster.settings.schedulerParameters.includes('ignore_constraint_validation'));
