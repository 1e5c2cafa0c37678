import { nextBackfill } from '../../simulate/jobs/expected-starts';
import { hindrance } from '../../simulate/jobs/hindrance';
import { Moment } from '../../simulate/playback';
import type { WorkKey } from '../../simulate/records';
import type { World } from '../../simulate/world';
import { accountOf } from '../explain';
import { clock, nodeNames } from '../phrases';
import type { Idea } from './rewrite';

/** For a job, a start at backfill's next pass does as well as one at once. */
export interface Sooner {
  /** How many of the plan's commands that pass has seen. */
  readonly commands: number;
  /** For these ideas a later start will do too, if it is expected before `than`. */
  readonly ideas: readonly Idea[];
  readonly than: number;
}

export interface Promised {
  /** Just after the pass. */
  readonly world: World;
  readonly outcome: string;
  readonly isLater: boolean;
}

/** What backfill's next pass does for a job that does not start at once; null where that is nothing before `than`. */
export function promisedStart(present: World, key: WorkKey, than: number): Promised | null {
  const job = present.job(key);
  const outlook = job.state === 'pending' && !hindrance(present, job) ? nextBackfill(present) : null;
  if (!outlook) return null;
  const { world, forecast } = outlook;
  const preempts = world.jobs.some(({ preemption }) => preemption?.by === job.id);
  if (preempts) return null;
  if (world.job(key).state === 'running') {
    const { headline } = accountOf(new Moment(world, Infinity), world.job(key));
    return {
      world,
      isLater: false,
      outcome: `Starts at backfill’s next pass, at ${clock(forecast.time)}: ${headline}`,
    };
  }
  const [plan] = forecast.planned.get(key) ?? [];
  if (!plan?.isReserved || plan.start >= than) return null;
  const instead = than < Infinity ? ` in place of ${clock(than)}` : '';
  const outcome = `Is expected at ${clock(plan.start)}${instead}, on ${nodeNames(world.cluster, plan.nodes)}`;
  return { world, outcome, isLater: true };
}
