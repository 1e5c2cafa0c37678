import { formatHostlist } from '../../base/hostlist';
import { at, sumBy } from '../../base/lists';
import { baseName } from '../../base/paths';
import { formatDuration } from '../../base/quantities';
import { fail, succeed, type Failure, type Result } from '../../base/result';
import type { JobDecision } from '../../model/decision/job';
import type { Options } from '../../model/options';
import { pendingFor, type Pending } from '../../model/pending-reason';
import type { Refusal } from '../../model/refusal';
import type { Environment, Tool } from '../../model/request';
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
import { limitReason } from '../../slurm/controller/job-in-partition';
import type { Placed } from '../../slurm/controller/test-job';
import type { PendingJob } from '../../slurm/sched/job-table';
import { jobAhead } from '../../slurm/sched/top-priority';
import { readIntent } from '../../slurm/client/intent';
import { buildJobRequest } from '../../slurm/client/job-request';
import { showUnknowns } from '../../syntax/shell/scope';
import type { Duration, JobRecord, Origin } from '../records';
import type { StepProgram } from '../steps/followed-step';
import { announceStep } from '../steps/submit-step';
import type { World } from '../world';
import { dependencyState, parseDependency } from './dependencies';
import { enqueue, startJobs } from './job-life';
import { hindrance, jobTable } from './scheduling';

export interface JobOrder {
  readonly origin: Origin;
  readonly tool: Tool;
  readonly components: readonly { readonly options: Options; readonly program: StepProgram }[];
  readonly environment: Environment;
  readonly duration: Duration | null;
  readonly script: string | null;
  readonly scriptArguments: readonly string[];
}

type Submission = NonNullable<JobRecord['submission']>;

interface Turndown {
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

const readBefore = new WeakMap<Options, Submission>();

function prepare(world: World, { tool, environment }: JobOrder, options: Options): Result<Submission, Turndown> {
  const submitNode = environment.SLURMD_NODENAME ?? null;
  const known = readBefore.get(options);
  if (known?.sent.submitNode === submitNode) return succeed(known);
  const { settings } = world.cluster;
  const intent = readIntent(options, tool, settings);
  if (!intent.ok) return fail({ refusal: intent.problem, decisions: [] });
  const sent = buildJobRequest(intent.value, settings, submitNode);
  if (!sent.ok) return fail({ refusal: sent.problem, decisions: [] });
  const admitted = admitJob(sent.value, world.cluster);
  if (!admitted.ok) return controllerSays(admitted.problem.error, admitted.problem.decisions, admitted.problem.usesId);
  const dependency = sent.value.dependency === null ? { conditions: [] } : parseDependency(sent.value.dependency);
  const expands = dependency?.conditions.some(({ type }) => type === 'expand');
  if (expands && !settings.schedulerParameters.includes('permit_job_expansion'))
    return controllerSays(
      ERRORS.unsupported,
      [{ kind: 'bad-request', cause: 'SchedulerParameters lacks permit_job_expansion' }],
      true,
    );
  const sound = dependency?.conditions.every(({ type, job }) => world.jobKeys.has(job) || !/ok$|expand/.test(type));
  if (!sound) return controllerSays(ERRORS.dependency, [], true);
  const submission = { intent: intent.value, sent: sent.value, admitted: admitted.value };
  if (sent.value.dependency === null) readBefore.set(options, submission);
  return succeed(submission);
}

function nameOf({ tool, components }: JobOrder, place: number): string {
  const { options, program } = at(components, place);
  return (
    options['job-name']?.value ??
    at(components, 0).options['job-name']?.value ??
    (program.words[0] === undefined ? undefined : baseName(showUnknowns(program.words[0]))) ??
    (options.wrap ? 'wrap' : options['no-shell'] ? 'no-shell' : tool === 'salloc' ? 'interactive' : tool)
  );
}

const NONE: readonly never[] = [];

function blankJob(world: World, order: JobOrder, path: string, place: number): JobRecord {
  const { origin, tool, environment } = order;
  const key = `j:${path}`;
  world.report(origin.command.id).submitted.push(key);
  return {
    kind: 'job',
    key,
    tool,
    environment,
    origin: path === origin.path ? origin : { ...origin, path },
    order: world.nextOrder++,
    clock: { submitted: world.now, started: null, paused: 0, pausedSince: null },
    name: nameOf(order, place),
    duration: tool === 'srun' ? null : order.duration,
    script: place === 0 ? order.script : null,
    scriptArguments: order.scriptArguments,
    state: 'rejected',
    id: 0,
    label: '',
    timeLimit: Infinity,
    notBefore: 0,
    restarts: 0,
    files: at(order.components, place).program.files,
    assumedSeconds: null,
    scriptEnd: 'last-line',
    assumedEnd: null,
    held: null,
    components: [key],
    submission: null,
    reason: null,
    reasonDetail: null,
    allocation: null,
    usage: null,
    array: null,
    refusal: null,
    ending: null,
    decisions: NONE,
    warnings: NONE,
    liveSteps: NONE,
    deferred: NONE,
  };
}

function accept(world: World, blank: JobRecord, submission: Submission, change: Partial<JobRecord>): JobRecord {
  const id = change.id ?? world.nextJobId;
  const { hold, timeLimit } = submission.admitted.request;
  const { warnings } = submission.intent.counts;
  const accepted = {
    id,
    label: String(id),
    state: 'pending',
    submission,
    held: hold ? 'JobHeldUser' : null,
    timeLimit: timeLimit ?? Infinity,
    warnings,
  };
  world.nextJobId++;
  world.jobKeys.set(id, blank.key);
  return world.put(Object.assign(blank, accepted, change));
}

const aheadOf = (world: World, { admitted }: Submission): PendingJob | null =>
  jobAhead(admitted.partitions, world.scheduler.queue, jobTable(world), world.partitions);

const isIndependent = (world: World, order: JobOrder, submission: Submission): boolean =>
  submission.sent.dependency === null ||
  dependencyState(world, { id: world.nextJobId, name: nameOf(order, 0), array: null, submission }) === 'ready';

/** Only a lone salloc or srun with nothing in its way is started by its own submission. The scheduler starts the rest. */
function modeOf(world: World, order: JobOrder, submission: Submission): SubmissionMode {
  const { sent, admitted } = submission;
  const isFree =
    order.components.length === 1 && sent.tool !== 'sbatch' && !sent.hold && isIndependent(world, order, submission);
  const isLeft = isDeferred(admitted, world.cluster) || hasUncheckedFeatures(admitted, world.cluster);
  if (isFree && !isLeft && !aheadOf(world, submission)) return 'start';
  return world.schedulerPaused ? 'test' : 'accept';
}

/** The reason that a job has until the scheduler's next pass. */
function firstReason(world: World, job: JobRecord, submission: Submission, answer: Queued): Pending {
  if (answer.reason !== null && !job.held) return answer;
  const ahead = job.array || job.components.length > 1 ? null : aheadOf(world, submission);
  const inLine = ahead && pendingFor('Priority', { kind: 'behind', job: ahead.id });
  // sched/builtin looks at a batch job's limits a moment before the main scheduler tries to start it.
  const limit = job.tool === 'sbatch' ? limitReason(world.partitions.jobInEach(submission.admitted)) : null;
  return hindrance(world, job) ?? inLine ?? limit ?? answer;
}

function queueUp(world: World, job: JobRecord, submission: Submission, answer: Queued): void {
  const { reason, reasonDetail, decisions } = firstReason(world, job, submission, answer);
  enqueue(
    world,
    world.updateJob(job.key, { reason, reasonDetail, decisions, held: answer.isHeld ? 'JobHeldAdmin' : job.held }),
  );
}

/** Why `--immediate` is refused on the spot. A job past a time or memory limit is taken, and given up by its command. */
function immediateRefusal(
  world: World,
  order: JobOrder,
  submission: Submission,
  answer: SubmissionAnswer,
): Turndown | null {
  const { sent, admitted } = submission;
  if (!sent.immediate || answer.outcome === 'placed') return null;
  if (sent.hold) return turndown(ERRORS.dependency, [{ kind: 'held' }], true);
  if (isDeferred(admitted, world.cluster)) return turndown(ERRORS.deferred, [{ kind: 'deferred' }], true);
  const ahead = aheadOf(world, submission);
  if (ahead) return turndown(ERRORS.notImmediately, [{ kind: 'behind', job: ahead.id }], true);
  if (answer.outcome === 'rejected' || answer.error === null || !isIndependent(world, order, submission)) return null;
  return turndown(answer.error, answer.decisions, true);
}

function createJobs(world: World, order: JobOrder, submissions: readonly Submission[]): JobRecord[] {
  const { path } = order.origin;
  const leader = world.nextJobId;
  const array = order.components[0]?.options.array?.value;
  if (array) {
    world.arrayHeads.set(path, `j:${path}_${array.indexes[0]}`);
    return array.indexes.map((index, place) =>
      accept(world, blankJob(world, order, `${path}_${index}`, 0), at(submissions, 0), {
        id: leader + ((place + 1) % array.indexes.length),
        label: `${leader}_${index}`,
        array: { job: leader, index, ...array },
      }),
    );
  }
  const paths = submissions.map((_, place) => (place > 0 ? `${path}+${place}` : path));
  const components = paths.map((own) => `j:${own}`);
  return submissions.map((submission, place) =>
    accept(
      world,
      blankJob(world, order, at(paths, place), place),
      submission,
      paths.length > 1 ? { components, label: `${leader}+${place}` } : {},
    ),
  );
}

function turnDown(world: World, order: JobOrder, { refusal, decisions, usesId }: Turndown): void {
  if (usesId) world.nextJobId++;
  world.put({ ...blankJob(world, order, order.origin.path, 0), refusal, decisions });
  if (order.tool !== 'sbatch') world.wake(order.origin.shellProcess);
}

interface Answered {
  readonly submission: Submission;
  readonly answer: Placed | Queued;
}

/** The controller's answer to each component. The first that it refuses ends the matter. */
function answerAll(world: World, order: JobOrder): Result<Answered[], Turndown> {
  const { components } = order;
  const answers: Answered[] = [];
  const isAlone = components.length === 1;
  for (const { options } of components) {
    const prepared = prepare(world, order, options);
    if (!prepared.ok) return prepared;
    const submission = prepared.value;
    const answer = answerSubmission(world, submission.admitted, modeOf(world, order, submission));
    const impatient = isAlone ? immediateRefusal(world, order, submission, answer) : null;
    if (impatient) return fail(impatient);
    if (answer.outcome === 'rejected') return controllerSays(answer.error, answer.decisions, true);
    answers.push({ submission, answer });
  }
  return succeed(answers);
}

export function submitJob(world: World, order: JobOrder): JobRecord[] {
  world.repeats.last = order;
  const answers = answerAll(world, order);
  if (!answers.ok) {
    turnDown(world, order, answers.problem);
    return [];
  }
  const submissions = answers.value.map(({ submission }) => submission);
  const jobs = createJobs(world, order, submissions);
  for (const [place, job] of jobs.entries()) {
    const { submission, answer } = answers.value[place] ?? at(answers.value, 0);
    if (order.tool === 'srun')
      announceStep(world, { ...order, ...at(order.components, place), origin: job.origin, job: job.key }, null);
    if (answer.outcome === 'placed') startJobs(world, [{ key: job.key, ...answer }]);
    else queueUp(world, job, submission, answer);
  }
  if (order.tool === 'sbatch')
    world
      .report(order.origin.command.id)
      .output.push(`Submitted batch job ${at(jobs, 0).array?.job ?? at(jobs, 0).id}`);
  return jobs;
}

/** What `--test-only` prints of a job that has started in a world that was run ahead. */
export function describeStart({ id, allocation, clock }: JobRecord): string {
  if (!allocation) return `Job ${id} would not start: nothing that it waits for ever ends`;
  const processors = sumBy(allocation.nodes, ({ cpus }) => cpus);
  const nodes = formatHostlist(allocation.nodes.map(({ node }) => node.name));
  return `Job ${id} to start at ${formatDuration(clock.started ?? 0, true)} using ${processors} processors on nodes ${nodes} in partition ${allocation.partition.name}`;
}
