import { isLive, type JobRecord } from '../records';
import type { World } from '../world';

export type Readiness = 'ready' | 'waiting' | 'never';

interface Condition {
  readonly type: string;
  readonly job: number;
}

const TYPES = /^(after|afterany|afterok|afternotok|aftercorr|expand)$/;

/** Null where Slurm would not read it. */
export function parseDependency(text: string): { conditions: Condition[]; any: boolean } | null {
  const conditions = text.split(/[,?]/).flatMap((item) => {
    const [type = '', ...ids] = /^\d+$/.test(item) ? ['afterany', item] : item.split(':');
    if (type === 'singleton') return [{ type, job: 0 }];
    return ids.length > 0 && TYPES.test(type)
      ? ids.map((id) => ({ type, job: parseInt(id, 10) }))
      : [{ type, job: NaN }];
  });
  return conditions.some(({ job }) => Number.isNaN(job)) ? null : { conditions, any: text.includes('?') };
}

function readinessOn(type: string, other: JobRecord): Readiness {
  if (type === 'expand') return other.state === 'running' ? 'ready' : isLive(other) ? 'waiting' : 'never';
  if (type === 'after') return other.state === 'pending' ? 'waiting' : 'ready';
  if (isLive(other)) return 'waiting';
  return type === 'afterany' || (other.ending === 'completed') === (type !== 'afternotok') ? 'ready' : 'never';
}

const worst = (all: readonly Readiness[]): Readiness =>
  all.includes('never') ? 'never' : all.includes('waiting') ? 'waiting' : 'ready';

/** A job need not have been accepted yet. */
type Dependent = Pick<JobRecord, 'id' | 'name' | 'array' | 'submission'>;

function readinessOf(world: World, job: Dependent, { type, job: id }: Condition): Readiness {
  if (type === 'singleton')
    return world.jobs.some((other) => other.id < job.id && other.name === job.name && isLive(other))
      ? 'waiting'
      : 'ready';
  const named = world.jobWithId(id);
  const all =
    named?.array?.job === id
      ? world.tasksOf(named.array).filter(({ array }) => type !== 'aftercorr' || array?.index === job.array?.index)
      : named
        ? [named]
        : [];
  return worst(all.map((other) => readinessOn(type, other)));
}

export function dependencyState(world: World, job: Dependent): Readiness {
  const text = job.submission?.sent.dependency;
  const parsed = text ? parseDependency(text) : null;
  if (!parsed) return 'ready';
  const each = parsed.conditions.map((condition) => readinessOf(world, job, condition));
  if (!parsed.any) return worst(each);
  return each.includes('ready') ? 'ready' : each.includes('waiting') ? 'waiting' : 'never';
}

/** The job that this one was submitted to expand. */
export const expandedJob = ({ submission }: JobRecord): number | null =>
  parseDependency(submission?.sent.dependency ?? '')?.conditions.find(({ type }) => type === 'expand')?.job ?? null;
