import type { Cluster } from '../../model/cluster';
import type { JobRequest } from '../../model/request';
import type { Intent } from '../client/intent';

export type JobState = 'running' | 'pending' | 'suspended' | 'rejected' | 'ended';

/** A job need not have been accepted yet. */
interface Dependent {
  readonly id: number;
  readonly name: string;
  readonly array: { readonly job: number; readonly index: number; readonly indexes: readonly number[] } | null;
  readonly submission: { readonly intent: Intent; readonly sent: JobRequest } | null;
}

interface KnownJob extends Dependent {
  readonly state: JobState;
  readonly ending: string | null;
  readonly clock: { readonly started: number | null };
}

/** The jobs that the controller has on its books at one moment. */
interface KnownJobs {
  readonly cluster: Cluster;
  readonly now: number;
  readonly jobs: readonly KnownJob[];
  jobWithId(id: number): KnownJob | undefined;
  tasksOf(array: NonNullable<KnownJob['array']>): KnownJob[];
}

const isLive = ({ state }: KnownJob): boolean => state !== 'ended' && state !== 'rejected';

export type Readiness = 'ready' | 'waiting' | 'never';

interface Condition {
  readonly type: string;
  readonly job: number;
  /** The index of one task, where `job` is an array. */
  readonly task: number | null;
  /** For `after`: how long the other job must have run. */
  readonly minutes: number;
}

const TYPES = /^(after|afterany|afterburstbuffer|afterok|afternotok|aftercorr|expand)$/;

function conditionOf(type: string, id: string): Condition {
  const [, job, task, minutes = '0'] = /^(\d+)(?:_(?:(\d+)|\*))?(?:\+(\d+))?/.exec(id) ?? [];
  return { type, job: Number(job), task: task === undefined ? null : Number(task), minutes: Number(minutes) };
}

/** Null where Slurm would not read it. */
export function parseDependency(text: string): { conditions: Condition[]; any: boolean } | null {
  const conditions = text.split(/[,?]/).flatMap((item) => {
    const [type = '', ...ids] = /^\d+(_\d+)?$/.test(item) ? ['afterany', item] : item.split(':');
    if (type === 'singleton') return [conditionOf(type, '0')];
    return ids.length > 0 && TYPES.test(type) ? ids.map((id) => conditionOf(type, id)) : [conditionOf(type, '')];
  });
  return conditions.some(({ job }) => Number.isNaN(job)) ? null : { conditions, any: text.includes('?') };
}

/** When `after:JOB+MINUTES` is met. A job that was cancelled before it started counts as having started long ago. */
const dueTime = ({ minutes }: Condition, { clock }: KnownJob): number => (clock.started ?? -Infinity) + minutes * 60;

function readinessOn(known: KnownJobs, condition: Condition, other: KnownJob): Readiness {
  const { type } = condition;
  if (type === 'expand') return other.state === 'running' ? 'ready' : isLive(other) ? 'waiting' : 'never';
  if (type === 'after') return other.state === 'pending' || dueTime(condition, other) > known.now ? 'waiting' : 'ready';
  if (isLive(other)) return 'waiting';
  if (type === 'afterany' || type === 'afterburstbuffer') return 'ready';
  return (other.ending === 'completed') === (type !== 'afternotok') ? 'ready' : 'never';
}

const worst = (all: readonly Readiness[]): Readiness =>
  all.includes('never') ? 'never' : all.includes('waiting') ? 'waiting' : 'ready';

/** An array's id stands for all of its tasks, unless one is named. See manuals/array-depends. */
function jobsAwaited(known: KnownJobs, job: Dependent, { type, job: id, task }: Condition): KnownJob[] {
  const named = known.jobWithId(id);
  if (named?.array?.job !== id) return named ? [named] : [];
  const wanted = task ?? (type === 'aftercorr' ? job.array?.index : null);
  return known.tasksOf(named.array).filter(({ array }) => wanted === null || array?.index === wanted);
}

function readinessOf(known: KnownJobs, job: Dependent, condition: Condition): Readiness {
  if (condition.type === 'singleton')
    return known.jobs.some((other) => other.id < job.id && other.name === job.name && isLive(other))
      ? 'waiting'
      : 'ready';
  return worst(jobsAwaited(known, job, condition).map((other) => readinessOn(known, condition, other)));
}

export const conditionsOf = ({ submission }: KnownJob): Condition[] =>
  (submission?.sent.dependency ? parseDependency(submission.sent.dependency)?.conditions : null) ?? [];

export function dependencyState(known: KnownJobs, job: Dependent): Readiness {
  const text = job.submission?.sent.dependency;
  const parsed = text ? parseDependency(text) : null;
  if (!parsed) return 'ready';
  const each = parsed.conditions.map((condition) => readinessOf(known, job, condition));
  if (!parsed.any) return worst(each);
  return each.includes('ready') ? 'ready' : each.includes('waiting') ? 'waiting' : 'never';
}

/** The times to come at which the clock alone meets one of the job's dependencies. */
export const dependencyTimes = (known: KnownJobs, job: KnownJob): number[] =>
  conditionsOf(job)
    .filter(({ type, minutes }) => type === 'after' && minutes > 0)
    .flatMap((condition) => jobsAwaited(known, job, condition).map((other) => dueTime(condition, other)))
    .filter((time) => time > known.now);

/**
 * A job whose dependency can never be met stays pending, unless `--kill-on-invalid-dep` or else the site's
 * `kill_invalid_depend` has it cancelled. See settings/kill-invalid-depend.
 */
export function isCancelledWhenInvalid(known: KnownJobs, { submission }: KnownJob): boolean {
  const asked = submission?.intent.options['kill-on-invalid-dep']?.value;
  return asked ? asked === 'yes' : known.cluster.settings.dependencyParameters.includes('kill_invalid_depend');
}

/** The job that this one was submitted to expand. */
export const expandedJob = (job: KnownJob): number | null =>
  conditionsOf(job).find(({ type }) => type === 'expand')?.job ?? null;
