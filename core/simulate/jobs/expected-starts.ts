import type { Forecast } from '../../slurm/sched/backfill/forecast';
import { intervalOf } from '../periodic';
import type { JobRecord } from '../records';
import type { World } from '../world';
import { runBackfill } from './scheduling';

/** What backfill's next pass would make of the queue if nothing else happened first. */
export interface Outlook {
  readonly forecast: Forecast;
  /** Just after that pass, with the jobs that it has started. */
  readonly world: World;
}

/** Null where the site runs no backfill. The world is left as it is. */
export function nextBackfill(present: World): Outlook | null {
  if (intervalOf(present.cluster.settings, 'backfill') === Infinity) return null;
  if (present.periodic.isByHand) return present.forecast && { forecast: present.forecast, world: present };
  const world = present.clone();
  world.now = world.periodic.nextTime('backfill', world.now);
  runBackfill(world, 'gaps');
  return world.forecast && { forecast: world.forecast, world };
}

/** When `squeue --start` expects a pending job to start, in seconds; null for N/A. */
export function expectedStart({ now }: World, outlook: Outlook | null, { key, notBefore }: JobRecord): number | null {
  const planned = outlook?.world.job(key).clock.started ?? outlook?.forecast.planned.get(key)?.[0]?.start;
  if (planned !== undefined) return Math.max(now, planned);
  return notBefore > now ? notBefore : null;
}
