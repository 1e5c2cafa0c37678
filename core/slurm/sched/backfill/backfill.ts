import { at, cached } from '../../../base/lists';
import type { Controller } from '../../controller/controller';
import type { FeatureChoice } from '../../controller/job-in-partition';
import { secondsOf } from '../../controller/times';
import { openingAt } from '../../controller/reservations/opening';
import type { NodeSet } from '../../select/node-set';
import type { ReadonlyQueue } from '../job-queue';
import type { JobTable } from '../job-table';
import type { Turn } from '../queue-order';
import type { QueueWalk } from '../queue-walk';
import type { Futures } from '../will-run/futures';
import { BackfillPass, type Candidate } from './backfill-pass';
import type { Forecast } from './forecast';

export interface BackfillRun {
  readonly controller: Controller;
  readonly queue: ReadonlyQueue;
  readonly jobs: JobTable;
  readonly futures: Futures;
  /** Whether the CPUs found for a planned job bear on its priority. */
  readonly notesSizes: boolean;
}

function begin({ controller, queue, jobs, futures, notesSizes }: BackfillRun): [BackfillPass, () => QueueWalk] {
  const walk = (): QueueWalk => queue.walk(controller, (key) => !jobs.pending(key).hindrance);
  return [new BackfillPass(controller, jobs, futures, notesSizes), walk];
}

/** A whole pass, which gives every job that it reaches its expected start. */
export function backfill(run: BackfillRun): Forecast {
  const [pass, startWalk] = begin(run);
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
  private readonly ready = new Map<Futures, Map<FeatureChoice, NodeSet>>();

  constructor(
    private readonly run: BackfillRun,
    private readonly pass: BackfillPass,
    private readonly walk: QueueWalk,
  ) {
    this.turnsLeft = 2 * run.controller.cluster.settings.scheduling.backfill.maxJobTest;
  }

  /** Whether any turn that the pass has not yet `taken` might start its job. */
  seesStart(taken: ReadonlySet<Turn>): boolean {
    while (this.turnsLeft > 0) {
      if (this.turn && !taken.has(this.turn) && this.mightStart(this.turn)) return true;
      if (this.turn && !taken.has(this.turn) && !this.run.jobs.pending(this.turn.ticket.key).hindrance)
        this.walk.skipArray();
      this.turn = this.walk.next();
      if (!this.turn) return false;
      this.turnsLeft--;
    }
    this.sawRoom = true;
    return true;
  }

  private mightStart(turn: Turn): boolean {
    const candidate = this.run.queue.ticketOf(turn.ticket.key) ? this.pass.candidateFor(turn) : null;
    return candidate?.choices.some((choice) => this.hasRoom(candidate, choice)) ?? false;
  }

  private hasRoom(candidate: Candidate, choice: FeatureChoice): boolean {
    const { controller } = this.run;
    const { now } = controller;
    const opening = openingAt(controller, candidate, now);
    const nodes = opening.ok && this.readyNow(candidate, choice).within(opening.value.nodes);
    const { min } = at(candidate.choices, 0).counts;
    if (!nodes || nodes.size < min) return false;
    this.sawRoom = true;
    const end = now + secondsOf(candidate.minutes);
    return this.pass.space.gapFor(nodes.packed, min, candidate.licences, now, end).nodes !== null;
  }

  /** Jobs that start later in the pass can only make them fewer, and those that it preempts do not leave in time. */
  private readyNow({ futures, job }: Candidate, choice: FeatureChoice): NodeSet {
    const { pool, now } = this.run.controller;
    return cached(
      cached(this.ready, futures, () => new Map<FeatureChoice, NodeSet>()),
      choice,
      () => {
        const readyTime = futures.readyTimes(job);
        return choice.nodes.inService(pool.states).filter((node) => readyTime(node) <= now);
      },
    );
  }
}

/**
 * Starts the very jobs that a whole pass would, but plans only as far down the queue as some job might start. Says
 * whether a later pass could start more although nothing else happens meanwhile.
 */
export function backfillStarts(run: BackfillRun): boolean {
  const { controller, queue, notesSizes } = run;
  const [pass, startWalk] = begin(run);
  const [walk, lookout] = [startWalk(), new Lookout(run, pass, startWalk())];
  // Plans also set the reasons of jobs at a limit, the sizes that go into priorities, and when components may start.
  const plansAll = controller.policy.isActive || notesSizes || queue.hasHeterogeneousJobs;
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
