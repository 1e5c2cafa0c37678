import { formatHostlist } from '../../base/hostlist';
import { at, sumBy } from '../../base/lists';
import { baseName } from '../../base/paths';
import { formatDuration } from '../../base/quantities';
import { fail, succeed, type Result } from '../../base/result';
import type { JobDecision } from '../../model/decision/job';
import type { Options } from '../../model/options';
import type { Refusal } from '../../model/refusal';
import type { Environment, Tool } from '../../model/request';
import { ERRORS } from '../../slurm/errors';
import { admitJob } from '../../slurm/controller/admit-job';
import { bestPlacement, testJob, type JobPlacement } from '../../slurm/controller/test-job';
import { readIntent } from '../../slurm/client/intent';
import { buildJobRequest } from '../../slurm/client/job-request';
import { showUnknowns } from '../../syntax/shell/scope';
import type { Duration, JobRecord, Origin } from '../records';
import type { StepProgram } from '../steps/followed-step';
import { announceStep } from '../steps/submit-step';
import type { World } from '../world';
import { parseDependency } from './dependencies';
import { enqueue, startJobs } from './job-life';
import { hindrance, jobAhead } from './scheduler';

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

const controllerSays = (
  error: string,
  decisions: readonly JobDecision[] = [],
  usesId = false,
): Result<never, Turndown> => fail({ refusal: { by: 'controller', error }, decisions, usesId });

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
    held: false,
    components: [key],
    submission: null,
    reason: null,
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
    held: hold,
    timeLimit: timeLimit ?? Infinity,
    warnings,
  };
  world.nextJobId++;
  world.jobKeys.set(id, blank.key);
  return world.put(Object.assign(blank, accepted, change));
}

function firstLook(world: World, { admitted, sent }: Submission, alone: boolean): JobPlacement {
  const mayStart =
    alone && sent.tool !== 'sbatch' && !sent.hold && sent.dependency === null && !jobAhead(world, admitted.partitions);
  return bestPlacement(admitted.partitions, (partition) =>
    testJob(admitted, partition, world, { testOnly: !mayStart }),
  );
}

function queueUp(world: World, job: JobRecord, look: JobPlacement): void {
  const blocker = job.submission?.admitted.partitions
    .map((partition) => world.blockers.get(partition))
    .find((id) => id !== undefined);
  const inLine =
    look.outcome === 'pending' && look.reason !== 'Resources'
      ? look
      : {
          reason: 'Priority' as const,
          decisions: blocker === undefined ? [] : [{ kind: 'behind', job: blocker } as const],
        };
  const { reason, decisions } = hindrance(world, job) ?? inLine;
  enqueue(world, world.updateJob(job.key, { reason, decisions }));
}

/** Why `--immediate` is refused on the spot. A job past a time or memory limit is taken, and given up by its command. */
function immediateRefusal(world: World, { sent, admitted }: Submission, look: JobPlacement): Turndown | null {
  const says = (error: string, decisions = look.decisions): Turndown => ({
    refusal: { by: 'controller', error },
    decisions,
    usesId: true,
  });
  if (!sent.immediate || look.outcome === 'placed') return null;
  if (sent.hold) return says(ERRORS.dependency, [{ kind: 'held' }]);
  const ahead = jobAhead(world, admitted.partitions);
  if (ahead) return says(ERRORS.notImmediately, [{ kind: 'behind', job: ahead.id }]);
  if (look.outcome === 'rejected' || sent.dependency !== null) return null;
  if (look.reason === 'PartitionDown') return says(ERRORS.partitionDown);
  return look.reason === 'PartitionTimeLimit' || look.reason === 'MaxMemPerLimit' ? null : says(look.error);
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

export function submitJob(world: World, order: JobOrder): JobRecord[] {
  world.repeats.last = order;
  const submissions: Submission[] = [];
  const looks: JobPlacement[] = [];
  for (const { options } of order.components) {
    const prepared = prepare(world, order, options);
    if (!prepared.ok) return (turnDown(world, order, prepared.problem), []);
    const look = firstLook(world, prepared.value, order.components.length === 1);
    const impatient = order.components.length === 1 ? immediateRefusal(world, prepared.value, look) : null;
    if (impatient) return (turnDown(world, order, impatient), []);
    if (look.outcome === 'rejected')
      return (
        turnDown(world, order, {
          refusal: { by: 'controller', error: look.error },
          decisions: look.decisions,
          usesId: true,
        }),
        []
      );
    submissions.push(prepared.value);
    looks.push(look);
  }
  const jobs = createJobs(world, order, submissions);
  for (const [place, job] of jobs.entries()) {
    const look = looks[place] ?? at(looks, 0);
    if (order.tool === 'srun')
      announceStep(world, { ...order, ...at(order.components, place), origin: job.origin, job: job.key }, null);
    if (look.outcome === 'placed') startJobs(world, [{ key: job.key, ...look }]);
    else queueUp(world, job, look);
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
