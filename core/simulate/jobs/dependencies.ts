import { isLive, type JobRecord } from '../records';
import type { World } from '../world';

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
const dueTime = ({ minutes }: Condition, { clock }: JobRecord): number => (clock.started ?? -Infinity) + minutes * 60;

function readinessOn(world: World, condition: Condition, other: JobRecord): Readiness {
  const { type } = condition;
  if (type === 'expand') return other.state === 'running' ? 'ready' : isLive(other) ? 'waiting' : 'never';
  if (type === 'after') return other.state === 'pending' || dueTime(condition, other) > world.now ? 'waiting' : 'ready';
  if (isLive(other)) return 'waiting';
  if (type === 'afterany' || type === 'afterburstbuffer') return 'ready';
  return (other.ending === 'completed') === (type !== 'afternotok') ? 'ready' : 'never';
}

const worst = (all: readonly Readiness[]): Readiness =>
  all.includes('never') ? 'never' : all.includes('waiting') ? 'waiting' : 'ready';

/** A job need not have been accepted yet. */
type Dependent = Pick<JobRecord, 'id' | 'name' | 'array' | 'submission'>;

/** An array's id stands for all of its tasks, unless one is named. See manuals/array-depends. */
function jobsAwaited(world: World, job: Dependent, { type, job: id, task }: Condition): JobRecord[] {
  const named = world.jobWithId(id);
  if (named?.array?.job !== id) return named ? [named] : [];
  const wanted = task ?? (type === 'aftercorr' ? job.array?.index : null);
  return world.tasksOf(named.array).filter(({ array }) => wanted === null || array?.index === wanted);
}

function readinessOf(world: World, job: Dependent, condition: Condition): Readiness {
  if (condition.type === 'singleton')
    return world.jobs.some((other) => other.id < job.id && other.name === job.name && isLive(other))
      ? 'waiting'
      : 'ready';
  return worst(jobsAwaited(world, job, condition).map((other) => readinessOn(world, condition, other)));
}

export const conditionsOf = ({ submission }: JobRecord): Condition[] =>
  (submission?.sent.dependency ? parseDependency(submission.sent.dependency)?.conditions : null) ?? [];

export function dependencyState(world: World, job: Dependent): Readiness {
  const text = job.submission?.sent.dependency;
  const parsed = text ? parseDependency(text) : null;
  if (!parsed) return 'ready';
  const each = parsed.conditions.map((condition) => readinessOf(world, job, condition));
  if (!parsed.any) return worst(each);
  return each.includes('ready') ? 'ready' : each.includes('waiting') ? 'waiting' : 'never';
}

/** The times to come at which the clock alone meets one of the job's dependencies. */
export const dependencyTimes = (world: World, job: JobRecord): number[] =>
  conditionsOf(job)
    .filter(({ type, minutes }) => type === 'after' && minutes > 0)
    .flatMap((condition) => jobsAwaited(world, job, condition).map((other) => dueTime(condition, other)))
    .filter((time) => time > world.now);

/**
 * A job whose dependency can never be met stays pending, unless `--kill-on-invalid-dep` or else the site's
 * `kill_invalid_depend` has it cancelled. See settings/kill-invalid-depend.
 */
export function isCancelledWhenInvalid(world: World, { submission }: JobRecord): boolean {
  const asked = submission?.intent.options['kill-on-invalid-dep']?.value;
  return asked ? asked === 'yes' : world.cluster.settings.dependencyParameters.includes('kill_invalid_depend');
}

/** The job that this one was submitted to expand. */
export const expandedJob = (job: JobRecord): number | null =>
  conditionsOf(job).find(({ type }) => type === 'expand')?.job ?? null;
