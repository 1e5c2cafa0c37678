import type { ReadonlyQueue } from '../job-queue';
import type { QueueWalk } from '../queue-walk';
import { BackfillPass, type BackfillRun, type Depth } from './backfill-pass';
import type { Forecast } from './forecast';
import { Lookout } from './lookout';

const walkOf = ({ controller, jobs }: BackfillRun, queue: ReadonlyQueue): QueueWalk =>
  queue.walk(controller, (key) => !jobs.pending(key).hindrance);

/** A whole pass, which gives every job that it reaches its expected start. */
export function backfill(run: BackfillRun, queue: ReadonlyQueue, depth: Exclude<Depth, 'starts'>): Forecast {
  const pass = new BackfillPass(run, depth);
  const walk = walkOf(run, queue);
  for (let turn = walk.next(); turn && !pass.stoppedBy; turn = walk.next()) if (!pass.take(turn)) walk.skipArray();
  pass.startHeterogeneous();
  return pass;
}

/**
 * Starts the very jobs that a whole pass would, but plans only as far down the queue as some job might start. Gives
 * the first time at which a later pass could start more although nothing else happens meanwhile.
 */
export function backfillStarts(run: BackfillRun, queue: ReadonlyQueue): number {
  const { controller, notesSizes } = run;
  // Plans also set the reasons of jobs at a limit, the sizes that go into priorities, and when components may start.
  const plansAll = controller.policy.isActive || notesSizes || queue.hasHeterogeneousJobs;
  const pass = new BackfillPass(run, plansAll ? 'plans' : 'starts');
  const walk = walkOf(run, queue);
  const lookout = new Lookout(controller, pass, walkOf(run, queue));
  while (!pass.stoppedBy && (lookout.seesStart() || plansAll)) {
    const turn = walk.next();
    if (!turn) break;
    lookout.noteTaken(turn);
    if (!pass.take(turn)) walk.skipArray();
  }
  pass.startHeterogeneous();
  return lookout.sawRoom ? pass.leeway.end : Infinity;
}
