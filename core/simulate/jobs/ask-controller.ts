import { fail, succeed, type Failure, type Result } from '../../base/result';
import type { JobDecision } from '../../model/decision/job';
import type { Options } from '../../model/options';
import type { Refusal } from '../../model/refusal';
import type { Tool } from '../../model/request';
import type { Settings } from '../../model/settings';
import { requestWith } from '../../model/request-with';
import { ERRORS } from '../../slurm/errors';
import { admitJob } from '../../slurm/controller/admit-job';
import {
  answerSubmission,
  hasUncheckedFeatures,
  isDeferred,
  type Queued,
  type SubmissionAnswer,
  type SubmissionMode,
} from '../../slurm/controller/submission';
import type { Placed } from '../../slurm/controller/test-job';
import { leastMinutes } from '../../slurm/controller/time-limit';
import { timeOf } from '../../slurm/controller/times';
import { RESERVATION_ERRORS } from '../../slurm/controller/reservations/errors';
import { mayUse } from '../../slurm/controller/reservations/reservations';
import type { PendingJob } from '../../slurm/sched/job-table';
import { jobAhead } from '../../slurm/sched/top-priority';
import { readIntent } from '../../slurm/client/intent';
import { buildJobRequest } from '../../slurm/client/job-request';
import type { World } from '../world';
import { dependencyState, parseDependency } from '../../slurm/controller/dependencies';
import { rankNewcomer, type Newcomer } from './ranking';
import { jobTable } from './scheduling';
import { nameOf, type JobOrder, type Submission } from './job-order';

export interface Turndown {
  readonly refusal: Refusal;
  readonly decisions: readonly JobDecision[];
  /** The controller had already given it an id. */
  readonly usesId?: boolean;
}

const turndown = (error: string, decisions: readonly JobDecision[], usesId: boolean): Turndown => ({
  refusal: { by: 'controller', error },
  decisions,
  usesId,
});

const controllerSays = (error: string, decisions: readonly JobDecision[] = [], usesId = false): Failure<Turndown> =>
  fail(turndown(error, decisions, usesId));

function sentBy(
  tool: Tool,
  options: Options,
  settings: Settings,
  submitNode: string | null,
): Result<Pick<Submission, 'intent' | 'sent'>, Refusal> {
  const intent = readIntent(options, tool, settings);
  if (!intent.ok) return intent;
  const sent = buildJobRequest(intent.value, settings, submitNode);
  return sent.ok ? succeed({ intent: intent.value, sent: sent.value }) : sent;
}

/** What the command sends, once the controller has found it well formed. */
function wellFormed(
  world: World,
  { tool, environment, components }: JobOrder,
  options: Options,
): Result<Submission, Turndown> {
  const submitNode = environment.SLURMD_NODENAME ?? null;
  // A component of a heterogeneous job is kept off the nodes that the others name.
  const named = components.flatMap((other) => (other.options === options ? [] : (other.options.nodelist?.value ?? [])));
  const known = named.length === 0 ? world.repeats.submissions.get(options) : undefined;
  if (known?.sent.submitNode === submitNode) return succeed(known);
  const { settings } = world.cluster;
  const repeated = world.repeats.sentFor(options);
  const sending = repeated ? succeed(repeated) : sentBy(tool, options, settings, submitNode);
  if (!sending.ok) return fail({ refusal: sending.problem, decisions: [] });
  const { intent, sent } = sending.value;
  const admitted = admitJob(
    requestWith(sent, { user: sent.user ?? world.typist, excludedNodes: sent.excludedNodes.concat(named) }),
    world.cluster,
  );
  if (!admitted.ok) return controllerSays(admitted.problem.error, admitted.problem.decisions, admitted.problem.usesId);
  const dependency = sent.dependency === null ? { conditions: [] } : parseDependency(sent.dependency);
  const expands = dependency?.conditions.some(({ type }) => type === 'expand');
  if (expands && !settings.schedulerParameters.includes('permit_job_expansion'))
    return controllerSays(
      ERRORS.unsupported,
      [{ kind: 'bad-request', cause: 'SchedulerParameters lacks permit_job_expansion' }],
      true,
    );
  const sound = dependency?.conditions.every(({ type, job }) => world.jobKeys.has(job) || !/ok$|expand/.test(type));
  if (!sound) return controllerSays(ERRORS.dependency, [], true);
  const submission = { intent, sent, admitted: admitted.value };
  if (sent.dependency === null && named.length === 0) world.repeats.submissions.set(options, submission);
  return succeed(submission);
}

const beginOf = ({ now }: World, { sent: { begin } }: Submission): number =>
  Math.max(now, begin ? timeOf(begin, now) : now);

/** What the controller may refuse at one time and take at another: a deadline, a reservation, or a job too many. */
function refusalNow(world: World, submission: Submission): Failure<Turndown> | null {
  const { sent, admitted } = submission;
  const { reservations, policy, now } = world;
  const deadline = sent.deadline ? timeOf(sent.deadline, now) : Infinity;
  const minutes = sent.minTime ?? admitted.request.timeLimit ?? 0;
  if (deadline < beginOf(world, submission) + Math.min(minutes, leastMinutes(admitted)) * 60) {
    const error =
      sent.minTime === null || deadline < beginOf(world, submission) ? ERRORS.timeLimit : ERRORS.minTimeLimit;
    return controllerSays(error, [{ kind: 'deadline-missed', deadline, minutes }]);
  }
  const refused = policy.refusal(admitted, sent.array?.tasks ?? 1);
  if (refused) return controllerSays(refused.error, refused.decisions);
  if (sent.reservation === null) return null;
  const reservation = reservations.named(sent.reservation, now);
  if (reservation && mayUse(reservation, admitted.owner)) return null;
  const cause = reservation
    ? `reservation ${reservation.name} is for others`
    : `there is no reservation ${sent.reservation}`;
  return controllerSays(RESERVATION_ERRORS[reservation ? 'access' : 'invalid'], [{ kind: 'bad-request', cause }], true);
}

/** What the command sends, once the controller has taken it so far as to look at the nodes. */
export function prepare(world: World, order: JobOrder, options: Options): Result<Submission, Turndown> {
  const prepared = wellFormed(world, order, options);
  return (prepared.ok && refusalNow(world, prepared.value)) || prepared;
}

export const aheadOf = (world: World, { admitted }: Submission, priority: number): PendingJob | null =>
  jobAhead(world, world.scheduler.queue, jobTable(world), admitted, priority);

const isIndependent = (world: World, order: JobOrder, submission: Submission): boolean =>
  beginOf(world, submission) <= world.now &&
  (submission.sent.dependency === null ||
    dependencyState(world, { id: world.nextJobId, name: nameOf(order, 0), array: null, submission }) === 'ready');

/** Only a lone salloc or srun with nothing in its way is started by its own submission. The scheduler starts the rest. */
function modeOf(world: World, order: JobOrder, submission: Submission, priority: number): SubmissionMode {
  const { sent, admitted } = submission;
  const isFree =
    order.components.length === 1 && sent.tool !== 'sbatch' && !sent.hold && isIndependent(world, order, submission);
  const mayBeDrawn =
    sent.reservation === null && world.reservations.at(world.now).some(({ flags }) => flags.includes('magnetic'));
  const isLeft =
    sent.deadline !== null ||
    mayBeDrawn ||
    isDeferred(admitted, world.cluster) ||
    hasUncheckedFeatures(admitted, world.cluster);
  if (isFree && !isLeft && !aheadOf(world, submission, priority)) return 'start';
  // No pass gives a heterogeneous job a reason, and under bf_licenses one may end before it reaches a job.
  const { scheduling, rules } = world.cluster.settings;
  const { backfill, licences } = scheduling;
  const mayBeSkipped = sent.reservation !== null && !rules.flexibleJobMayExceedReservation;
  const mayBeMissed = order.components.length > 1 || (backfill.licences && licences.size > 0) || mayBeSkipped;
  return world.schedulerPaused || mayBeMissed ? 'test' : 'accept';
}

/** Why `--immediate` is refused on the spot. A job past a time or memory limit is taken, and given up by its command. */
function immediateRefusal(
  world: World,
  order: JobOrder,
  submission: Submission,
  priority: number,
  answer: SubmissionAnswer,
): Turndown | null {
  const { sent, admitted } = submission;
  if (!sent.immediate || answer.outcome === 'placed') return null;
  if (sent.hold) return turndown(ERRORS.dependency, [{ kind: 'held' }], true);
  if (isDeferred(admitted, world.cluster)) return turndown(ERRORS.deferred, [{ kind: 'deferred' }], true);
  const ahead = aheadOf(world, submission, priority);
  if (ahead) return turndown(ERRORS.notImmediately, [{ kind: 'behind', job: ahead.id }], true);
  if (answer.outcome === 'rejected' || answer.error === null || !isIndependent(world, order, submission)) return null;
  return turndown(answer.error, answer.decisions, true);
}

export interface Answered extends Newcomer {
  readonly submission: Submission;
  readonly answer: Placed | Queued;
}

const LEFT_IN_QUEUE: JobDecision = {
  kind: 'bad-request',
  cause:
    'Slurm also leaves the component that passed the limit in the queue as a job of its own, which is not modelled',
};

/** The controller's answer to each component. The first that it refuses ends the matter. */
export function answerAll(world: World, order: JobOrder): Result<Answered[], Turndown> {
  const { components } = order;
  const answers: Answered[] = [];
  const isAlone = components.length === 1;
  // Only the backfill scheduler starts heterogeneous jobs. See settings/hetjob-needs-backfill.
  if (!isAlone && world.cluster.settings.schedulerType !== 'backfill')
    return controllerSays(ERRORS.unsupported, [
      { kind: 'bad-request', cause: 'a heterogeneous job needs SchedulerType=sched/backfill' },
    ]);
  for (const { options } of components) {
    const prepared = prepare(world, order, options);
    if (!prepared.ok) return prepared;
    const submission = prepared.value;
    const { serial, priority } = rankNewcomer(world, submission.admitted);
    const answer = answerSubmission(world, submission.admitted, priority, modeOf(world, order, submission, priority));
    const impatient = isAlone ? immediateRefusal(world, order, submission, priority, answer) : null;
    if (impatient) return fail(impatient);
    if (answer.outcome === 'rejected') return controllerSays(answer.error, answer.decisions, true);
    answers.push({ submission, answer, serial, priority });
  }
  const refused = isAlone ? null : world.policy.refusalTogether(answers.map(({ submission }) => submission.admitted));
  return refused ? controllerSays(refused.error, [...refused.decisions, LEFT_IN_QUEUE], true) : succeed(answers);
}
