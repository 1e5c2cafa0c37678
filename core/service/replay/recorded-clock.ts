import { runBackfill, runDuty } from '../../simulate/jobs/scheduling';
import { intervalOf } from '../../simulate/periodic';
import { resumeScheduler, runClock } from '../../simulate/play';
import type { World } from '../../simulate/world';
import type { Depth } from '../../slurm/sched/backfill/backfill-pass';

/** A recording moves slurmctld's clock by so many seconds at a time. */
const TICK = 30;

/** slurmctld is started so long before a recording's first second. */
const HEAD_START = 120;

/** Backfill passes if its interval is up, and anything waits or has happened since it last did. */
function isBackfillDue({ periodic, scheduler, events, cluster, now }: World): boolean {
  const last = Math.max(-HEAD_START, periodic.lastRun('backfill'));
  const hasWork = scheduler.queue.size > 0 || (events.at(-1)?.time ?? 0) >= last;
  return hasWork && now - last >= intervalOf(cluster.settings, 'backfill');
}

/** Priorities and time slices if they are due, then time limits, the main scheduler, backfill, and the main scheduler again. */
function tick(world: World, time: number, decays: boolean, depth: Depth): void {
  world.now = time;
  if (decays && time % intervalOf(world.cluster.settings, 'priorities') === 0) runDuty(world, 'priorities');
  if (time % intervalOf(world.cluster.settings, 'slice') === 0) runDuty(world, 'slice');
  world.schedulerPaused = true;
  runClock(world, time);
  runDuty(world, 'main');
  resumeScheduler(world);
  if (isBackfillDue(world)) runBackfill(world, depth);
  resumeScheduler(world);
}

/** `{"wait": seconds}` in a case with a clock. The passes that `squeue --start` could then show leave their forecast. */
export function passTime(world: World, seconds: number, decays: boolean): void {
  const end = world.now + seconds;
  const lastPasses = end - Math.max(TICK, intervalOf(world.cluster.settings, 'backfill'));
  resumeScheduler(world);
  while (world.now < end) {
    const time = Math.min(end, world.now + TICK);
    tick(world, time, decays, time > lastPasses ? 'plans' : 'starts');
  }
}

/** Without a clock a recording waits for backfill only where it has to: no other scheduler starts these jobs. */
export function awaitBackfill(world: World): void {
  const { scheduler, cluster } = world;
  const awaitsIt = (): boolean =>
    [...scheduler.queue.all].some(({ isComponent, admitted }) => isComponent || admitted.request.minTime !== null);
  if (cluster.settings.schedulerType !== 'backfill' || !awaitsIt()) return;
  runBackfill(world, 'starts');
  resumeScheduler(world);
}
