import { intersection, sizeOf } from '../../../base/packed-set';
import type { Controller } from '../../controller/controller';
import type { FeatureChoice, JobInPartition } from '../../controller/job-in-partition';
import { secondsOf } from '../../controller/times';
import { openingAt } from '../../controller/reservations/opening';
import type { ReadonlyQueue } from '../job-queue';
import type { JobTable } from '../job-table';
import type { Turn } from '../queue-order';
import type { QueueWalk } from '../queue-walk';
import type { Futures } from '../will-run/futures';
import { BackfillPass, type Candidate } from './backfill-pass';
import { isSameSearch } from './find-start';
import type { Forecast } from './forecast';

export interface BackfillRun {
  readonly controller: Controller;
  readonly queue: ReadonlyQueue;
  readonly jobs: JobTable;
  readonly futures: Futures;
  /** Whether the CPUs found for a planned job bear on its priority. */
  readonly notesSizes: boolean;
}

function begin(
  { controller, queue, jobs, futures, notesSizes }: BackfillRun,
  seeksAllStarts: boolean,
): [BackfillPass, () => QueueWalk] {
  const walk = (): QueueWalk => queue.walk(controller, (key) => !jobs.pending(key).hindrance);
  return [new BackfillPass(controller, jobs, futures, notesSizes, seeksAllStarts), walk];
}

/** A whole pass, which gives every job that it reaches its expected start. */
export function backfill(run: BackfillRun, notesGaps = false): Forecast {
  const [pass, startWalk] = begin(run, true);
  pass.notesGaps = notesGaps;
  const walk = startWalk();
  for (let turn = walk.next(); turn && !pass.stoppedBy; turn = walk.next()) if (!pass.take(turn)) walk.skipArray();
  pass.finish();
  return pass;
}

/** Looks down the queue for a job that might start in a pass. It errs only towards yes. */
class Lookout {
  /** Some job has room now, and only a plan may keep it waiting. */
  sawRoom = false;
  private turn: Turn | null = null;
  private turnsLeft: number;
  /** How many turns the pass will have taken before that one is looked at again. */
  private nextLook = 0;
  /** The jobs that were found to have no room, which later plans and starts can only confirm. */
  private readonly crowdedOut = new Map<JobInPartition, Candidate>();

  constructor(
    private readonly run: BackfillRun,
    private readonly pass: BackfillPass,
    private readonly walk: QueueWalk,
  ) {
    this.turnsLeft = 2 * run.controller.cluster.settings.scheduling.backfill.maxJobTest;
  }

  /** Whether any turn that the pass has not yet `taken` might start its job. */
  seesStart(taken: ReadonlySet<Turn>): boolean {
    if (this.turn && !taken.has(this.turn) && taken.size < this.nextLook) return true;
    this.nextLook = taken.size * 2;
    while (this.turnsLeft > 0) {
      if (this.turn && !taken.has(this.turn) && this.mightStart(this.turn)) return true;
      this.turn = this.walk.next();
      if (!this.turn) return false;
      this.turnsLeft--;
    }
    this.sawRoom = true;
    return true;
  }

  private mightStart(turn: Turn): boolean {
    const candidate = this.run.queue.ticketOf(turn.ticket.key) ? this.pass.candidateFor(turn) : null;
    if (!candidate) return false;
    const known = this.crowdedOut.get(candidate.job);
    const isKnown = known !== undefined && isSameSearch(known, candidate);
    if (!isKnown && candidate.choices.some((choice) => this.hasRoom(candidate, choice))) return true;
    this.crowdedOut.set(candidate.job, candidate);
    this.walk.skipArray();
    return false;
  }

  private hasRoom(candidate: Candidate, choice: FeatureChoice): boolean {
    const { controller } = this.run;
    const { now, pool } = controller;
    const { futures, job, minutes } = candidate;
    const opening = openingAt(controller, candidate, now);
    if (!opening.ok) return false;
    const nodes = choice.nodes.inService(pool.states).within(opening.value.nodes).packed;
    const ready = intersection(nodes, futures.readinessFor(job).now);
    if (sizeOf(ready) < choice.counts.min) return false;
    this.sawRoom = true;
    const { space } = this.pass;
    return space.freeOf(space.spanOf(now, now + secondsOf(minutes)), ready, ready, choice.counts.min) !== null;
  }
}

/**
 * Starts the very jobs that a whole pass would, but plans only as far down the queue as some job might start. Says
 * whether a later pass could start more although nothing else happens meanwhile.
 */
export function backfillStarts(run: BackfillRun): boolean {
  const { controller, queue, notesSizes } = run;
  // Plans also set the reasons of jobs at a limit, the sizes that go into priorities, and when components may start.
  const plansAll = controller.policy.isActive || notesSizes || queue.hasHeterogeneousJobs;
  const [pass, startWalk] = begin(run, plansAll);
  const [walk, lookout] = [startWalk(), new Lookout(run, pass, startWalk())];
  const taken = new Set<Turn>();
  while (!pass.stoppedBy && (lookout.seesStart(taken) || plansAll)) {
    const turn = walk.next();
    if (!turn) break;
    taken.add(turn);
    if (!pass.take(turn)) walk.skipArray();
  }
  pass.finish();
  return lookout.sawRoom;
}
