import { formatHostlist } from '../../base/hostlist';
import { at, sumBy } from '../../base/lists';
import { formatDuration } from '../../base/quantities';
import { fail, succeed, type Result } from '../../base/result';
import type { JobDecision } from '../../model/decision/job';
import type { Options } from '../../model/options';
import type { Refusal } from '../../model/refusal';
import type { Environment, Tool } from '../../model/request';
import { ERRORS } from '../../slurm/errors';
import { admitJob } from '../../slurm/job/admit-job';
import { bestPlacement, placeJob, type JobPlacement } from '../../slurm/job/place-job';
import { readIntent } from '../../slurm/submit/intent';
import { buildJobRequest } from '../../slurm/submit/job-request';
import type { Duration, JobRecord, Origin, WorkKey } from '../records';
import { announceStep } from '../steps/submit-step';
import type { World } from '../world';
import { expandedJob, parseDependency } from './dependencies';
import { enqueue, startJobs } from './job-life';
import { hindrance } from './scheduler';

export interface JobOrder {
  readonly origin: Origin;
  readonly tool: Tool;
  readonly components: readonly { readonly options: Options; readonly program: readonly string[] }[];
  readonly environment: Environment;
  readonly duration: Duration | null;
  readonly script: string | null;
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

function prepare(world: World, tool: Tool, options: Options): Result<Submission, Turndown> {
  const { settings } = world.cluster;
  const intent = readIntent(options, tool, settings);
  if (!intent.ok) return fail({ refusal: intent.problem, decisions: [] });
  const sent = buildJobRequest(intent.value, settings);
  if (!sent.ok) return fail({ refusal: sent.problem, decisions: [] });
  if ((options.array?.value.indexes.at(-1) ?? -1) >= settings.maxArraySize) return controllerSays(ERRORS.array);
  const admitted = admitJob(sent.value, world.cluster);
  if (!admitted.ok) return controllerSays(admitted.problem.error, admitted.problem.decisions);
  const dependency = sent.value.dependency === null ? { conditions: [] } : parseDependency(sent.value.dependency);
  const mayExpand = settings.schedulerParameters.includes('permit_job_expansion');
  const sound = dependency?.conditions.every(({ type, job }) =>
    type === 'expand' ? mayExpand && world.jobKeys.has(job) : !type.endsWith('ok') || world.jobKeys.has(job),
  );
  return sound
    ? succeed({ intent: intent.value, sent: sent.value, admitted: admitted.value })
    : controllerSays(ERRORS.dependency, [], true);
}

function blankJob(world: World, order: JobOrder, path: string, place: number): JobRecord {
  const { origin, tool, environment } = order;
  const { options, program } = at(order.components, place);
  const key = `j:${path}`;
  world.report(origin.command.id).submitted.push(key);
  return {
    kind: 'job',
    ...{ key, tool, environment, origin: { ...origin, path } },
    order: world.nextOrder++,
    clock: { submitted: world.now, started: null, paused: 0, pausedSince: null },
    name:
      options['job-name']?.value ??
      program[0]?.replace(/^.*\//, '') ??
      (options.wrap ? 'wrap' : options['no-shell'] ? 'no-shell' : tool === 'salloc' ? 'interactive' : tool),
    duration: tool === 'srun' ? null : order.duration,
    script: place === 0 ? order.script : null,
    state: 'rejected',
    ...{ id: 0, label: '', timeLimit: Infinity, notBefore: 0, restarts: 0, held: false, components: [key] },
    ...{ submission: null, reason: null, allocation: null, usage: null, array: null, refusal: null, ending: null },
    ...{ decisions: [], warnings: [], liveSteps: [], deferred: [] },
  };
}

function accept(world: World, blank: JobRecord, submission: Submission, change: Partial<JobRecord>): JobRecord {
  const id = world.nextJobId++;
  const { request } = submission.admitted;
  const record = {
    ...blank,
    id,
    label: String(id),
    state: 'pending' as const,
    submission,
    held: request.hold,
    timeLimit: request.timeLimit ?? Infinity,
    warnings: submission.intent.counts.warnings,
  };
  world.jobKeys.set(id, blank.key);
  return world.put({ ...record, ...change });
}

/** A job that expands another may use only other nodes, and has that job's GRES. */
function besideExpanded(world: World, job: JobRecord): void {
  const target = world.jobWithId(expandedJob(job) ?? 0);
  if (!target?.allocation || !job.submission) return;
  const { admitted } = job.submission;
  const request = { ...admitted.request, gres: target.allocation.request.gres };
  world.updateJob(job.key, {
    submission: {
      ...job.submission,
      admitted: { ...admitted, request, demands: target.submission?.admitted.demands ?? [] },
    },
  });
}

function firstLook(world: World, { admitted, sent }: Submission, alone: boolean): JobPlacement {
  const queuesEmpty = [...world.queues.values()].every(({ size }) => size === 0);
  const testOnly = !(alone && queuesEmpty && sent.tool !== 'sbatch' && !sent.hold && sent.dependency === null);
  return bestPlacement(
    admitted.partitions.map((partition) => () => placeJob(admitted, partition, world.pool, { testOnly })),
  );
}

function queueUp(world: World, key: WorkKey, look: JobPlacement): void {
  besideExpanded(world, world.job(key));
  const job = world.job(key);
  const blocker = job.submission?.admitted.partitions
    .map((partition) => world.blockers.get(partition))
    .find((id) => id !== undefined);
  const inLine =
    look.outcome === 'pending' && look.reason !== 'Resources'
      ? look
      : { reason: 'Priority', decisions: blocker === undefined ? [] : [{ kind: 'behind', job: blocker } as const] };
  const { reason, decisions } = hindrance(world, job) ?? inLine;
  enqueue(world, world.updateJob(key, { reason, decisions }));
}

function createJobs(world: World, order: JobOrder, submissions: readonly Submission[]): JobRecord[] {
  const { path } = order.origin;
  const leader = world.nextJobId;
  const array = order.components[0]?.options.array?.value;
  if (array) {
    world.arrayHeads.set(path, `j:${path}_${array.indexes[0]}`);
    return array.indexes.map((index) =>
      accept(world, blankJob(world, order, `${path}_${index}`, 0), at(submissions, 0), {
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
  if (order.tool !== 'sbatch') world.wake(order.origin.thread);
}

export function submitJob(world: World, order: JobOrder): JobRecord[] {
  const submissions: Submission[] = [];
  const looks: JobPlacement[] = [];
  for (const { options } of order.components) {
    const prepared = prepare(world, order.tool, options);
    if (!prepared.ok) return (turnDown(world, order, prepared.problem), []);
    const look = firstLook(world, prepared.value, order.components.length === 1);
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
    else queueUp(world, job.key, look);
  }
  if (order.tool === 'sbatch')
    world.report(order.origin.command.id).output.push(`Submitted batch job ${at(jobs, 0).id}`);
  return jobs;
}

/** What `--test-only` prints of a job that has started in a world that was run ahead. */
export function describeStart({ id, allocation, clock }: JobRecord): string {
  if (!allocation) return `Job ${id} would not start: nothing that it waits for ever ends`;
  const processors = sumBy(allocation.nodes, ({ cpus }) => cpus);
  const nodes = formatHostlist(allocation.nodes.map(({ node }) => node.name));
  return `Job ${id} to start at ${formatDuration(clock.started ?? 0, true)} using ${processors} processors on nodes ${nodes} in partition ${allocation.partition.name}`;
}
