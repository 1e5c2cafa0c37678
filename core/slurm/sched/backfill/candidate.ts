import { cached } from '../../../base/lists';
import type { Controller } from '../../controller/controller';
import { evictionsOf, preemptable } from '../../controller/preemption';
import { fullTimeLimit, minutesUntil } from '../../controller/time-limit';
import type { PendingJob } from '../job-table';
import type { Turn } from '../queue-order';
import { choicesIn, mayReserve } from '../turns';
import { Futures } from '../will-run/futures';
import type { Search } from './find-start';
import { NO_LICENCES } from './node-space';

/** A job's turn, with what backfill has worked out about it. */
export interface Candidate extends Search {
  readonly turn: Turn;
  readonly pending: PendingJob;
  /** The most minutes that it could be given. It is planned with `minutes`, which may be fewer. */
  readonly mostMinutes: number;
}

export const hasNoReserve = ({ admitted }: Turn): boolean => admitted.owner.qos?.flags.includes('noreserve') ?? false;

/** Works out what to look for in each turn of one pass. */
export class Candidates {
  private readonly ofPreemptors = new Map<string, Futures>();

  /** `futures` are those of a job that can preempt nobody. A start after the `horizon` is of no interest. */
  constructor(
    private readonly controller: Controller,
    private readonly futures: Futures,
    private readonly horizon: number,
  ) {}

  /** A job has started or been preempted. */
  forgetPreemptable(): void {
    this.ofPreemptors.clear();
  }

  /**
   * Null for a job that may not be tried in that way at all. A job is planned with its `--time-min`, unless it has a
   * deadline. Under `NoReserve` a job that can be preempted is planned with one minute.
   */
  of(turn: Turn, pending: PendingJob, from: number, hasHadItsPlans: boolean): Candidate | null {
    const { controller, horizon } = this;
    const { backfill, preempt } = controller.cluster.settings.scheduling;
    const { admitted, partition, reservation, isMagnetic } = turn;
    const job = controller.partitions.jobIn(admitted, partition);
    if (pending.hindrance || job.broken) return null;
    const full = fullTimeLimit(admitted, partition);
    const untilDeadline = minutesUntil(pending.deadline, controller.now);
    const shortest = untilDeadline < Infinity ? full : Math.min(full, admitted.request.minTime ?? full);
    return {
      turn,
      pending,
      job,
      reservation,
      isMagnetic,
      from,
      horizon,
      choices: choicesIn(turn, job),
      minutes: hasNoReserve(turn) && preempt.plugin !== 'none' ? 1 : shortest,
      mostMinutes: Math.min(full, untilDeadline),
      licences: backfill.licences ? admitted.request.licences : NO_LICENCES,
      futures: this.futuresFor(turn),
      isNowOnly: hasHadItsPlans || turn.prefers || !mayReserve(controller, turn, pending),
    };
  }

  private futuresFor(turn: Turn): Futures {
    const { controller } = this;
    const { plugin, byPriority, within } = controller.cluster.settings.scheduling.preempt;
    if (plugin === 'none') return this.futures;
    const { qos } = turn.admitted.owner;
    const isOwn = turn.partition.preemptsByPriority || qos?.preemptsWithin || qos?.preemptsByPriority;
    const priority = byPriority || within || isOwn ? turn.priority : 0;
    return cached(this.ofPreemptors, JSON.stringify([turn.partition.name, qos?.name, priority]), () => {
      const evictions = evictionsOf(controller, preemptable(controller, turn));
      return evictions.size === 0 ? this.futures : new Futures(controller, evictions);
    });
  }
}
