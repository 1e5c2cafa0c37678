import { intersection, isMember, sizeOf, type PackedSet } from '../../../base/packed-set';
import { at } from '../../../base/lists';
import type { NodeIndex } from '../../../base/indexes';
import type { Controller } from '../../controller/controller';
import type { FeatureChoice } from '../../controller/job-in-partition';
import { roundDown, roundUp, secondsOf } from '../../controller/times';
import type { JobTrial } from '../../controller/try-job';
import { firstOpening } from '../../controller/reservations/opening';
import { NodeAnswers } from '../../select/node-answers';
import type { NodeSet } from '../../select/node-set';
import type { Futures } from '../will-run/futures';
import { soonest, willRun, type WillRun, type WillRunTest } from '../will-run/will-run';
import type { Leeway } from './leeway';
import type { Claim, NodeSpace } from './node-space';
import type { Shortages } from './shortages';

/** A job that backfill looks for room for. */
export interface Search extends Pick<JobTrial, 'job' | 'choices' | 'reservation' | 'isMagnetic' | 'minutes'> {
  readonly futures: Futures;
  readonly licences: Claim['licences'];
  readonly from: number;
  /** A start after this time is of no interest. */
  readonly horizon: number;
  /** It is not to wait for any job's end. */
  readonly isNowOnly: boolean;
}

export interface Found extends WillRun {
  /** All the nodes that the plans before it leave to it then. */
  readonly usable: NodeSet;
  /** The next time that would have been worth trying; Infinity for none. */
  readonly later: number;
}

export interface Outcome {
  readonly found: Found | null;
  /** Whether it got as far as a choice of nodes, which is what `bf_max_job_test` counts. */
  readonly wasTested: boolean;
  /** The last start that it was given, even if that met a plan. */
  readonly lastRun: WillRun | null;
}

/** A plan covers whole steps of `bf_resolution`. */
export function claimOf({ cluster }: Controller, search: Search, start: number, nodes: readonly NodeIndex[]): Claim {
  const { resolution } = cluster.settings.scheduling.backfill;
  const begin = roundDown(start, resolution);
  const end = Math.max(begin + resolution, roundUp(start + secondsOf(search.minutes), resolution));
  return { nodes, licences: search.licences, start: begin, end };
}

/** A second after the first of all reservations that are not over by then has ended. */
function afterReservation({ reservations, cluster, now }: Controller, time: number): number {
  const ends = reservations.at(now).flatMap(({ end }) => (end >= time ? end : []));
  return roundUp(Math.min(...ends), cluster.settings.scheduling.backfill.resolution) + 1;
}

/** A job with `--oversubscribe` is first tested without it. Under `GANG` it may then seem able to start where it cannot. */
function willRunSharing(controller: Controller, test: WillRunTest): WillRun | null {
  const { job, from } = test;
  const { tenancy, partition, settings } = job.shape;
  const isByChoice = tenancy === 'shared' && partition.oversubscribe.mode === 'yes';
  if (!isByChoice || !settings.scheduling.preempt.gang || from > controller.now) return willRun(controller, test);
  const shape = { ...job.shape, tenancy: 'one-row' } as const;
  const alone = willRun(controller, { ...test, job: { ...job, shape, answers: new NodeAnswers(shape) }, until: from });
  return alone && alone.start <= controller.now ? alone : willRun(controller, test);
}

/** `select/linear` is not told from when on a start is sought, so it picks the nodes that are free soonest. */
function willRunOnWholeNodes(controller: Controller, test: WillRunTest): WillRun | null {
  const run = willRun(controller, { ...test, from: -Infinity });
  return run && { ...run, start: Math.max(test.from, run.start) };
}

function suitable(choice: FeatureChoice, usable: NodeSet): NodeSet | null {
  const { nodes, allowed, required, counts } = choice;
  const own = nodes === allowed ? usable.packed : intersection(usable.packed, nodes.packed);
  if (!required.every((node) => isMember(own, node))) return null;
  return nodes === allowed ? usable : sizeOf(own) >= counts.min ? usable.only(own) : null;
}

/** What a pass keeps from one search to the next. */
export interface Notes {
  readonly leeway?: Leeway;
  readonly shortages?: Shortages;
}

/** Nothing but plans and running jobs stands between the job and its nodes, from now on. */
const isPlain = ({ reservations, now }: Controller, { from, isNowOnly, licences, futures }: Search): boolean =>
  reservations.all.length === 0 && from === now && !isNowOnly && licences.size === 0 && futures.evictions.size === 0;

/**
 * The first start that delays no plan so far. The job is given the nodes that are free of plans for its whole time limit
 * from some time on, and may wait on them for running jobs to end, but only until the next time worth trying. A start
 * that has slipped so far as to meet a plan is sought again from there.
 */
export function findStart(controller: Controller, space: NodeSpace, search: Search, notes: Notes = {}): Outcome {
  const { pool, cluster, running } = controller;
  const { job, choices, licences, isNowOnly } = search;
  const { allowed, counts } = at(choices, 0);
  const seconds = secondsOf(search.minutes);
  const ask = cluster.settings.select.plugin === 'linear' && !isNowOnly ? willRunOnWholeNodes : willRunSharing;
  const { leeway, shortages } = notes;
  const maySkip = isPlain(controller, search);
  let isShortSoFar = true;
  let wasTested = false;
  let lastRun: WillRun | null = null;
  for (let from: number | null = search.from; from !== null;) {
    leeway?.noteOutOfReach(from);
    const opening = firstOpening(controller, search, from);
    if (!opening.ok || opening.value.start > space.end) break;
    const { start, nodes, inTheWay } = opening.value;
    const futures = search.futures.forStartAt(start);
    const wanted = allowed.within(nodes).notDown(pool.states);
    const span = space.spanOf(start, start + seconds);
    const lacksUntil = space.lacksLicencesUntil(span, licences);
    const reopening = inTheWay.length > 0 ? afterReservation(controller, start) : Infinity;
    const later = Math.min(
      lacksUntil ?? space.nextTry(span, wanted.packed) ?? Infinity,
      reopening < space.end ? reopening : Infinity,
    );
    const until = isNowOnly && futures.evictions.size === 0 ? start : later;
    from = later < Infinity && !isNowOnly ? later : null;
    // Most tries fail for want of nodes whose jobs end in time, and that is quickly told.
    const readiness = futures.readinessFor(job);
    const readyBy = (time: number): PackedSet => readiness.after(running.countEndedBy(time));
    const isHopeless = !space.freeOf(span, wanted.packed, readyBy(until), counts.min);
    const free =
      lacksUntil === null && !(isHopeless && wasTested) && space.freeOf(span, wanted.packed, wanted.packed, counts.min);
    if (start === controller.now) leeway?.noteTryForNow(span, seconds, wanted.packed, Boolean(free));
    isShortSoFar &&= isHopeless;
    if (maySkip && isHopeless && wasTested && from !== null) {
      const need = { wanted: wanted.packed, seconds, least: counts.min, readyBy };
      from = space.firstHope(from, shortages?.until(search) ?? 0, need);
      if (isShortSoFar) shortages?.note(search, from ?? space.end);
    }
    if (!free) continue;
    const usable = wanted.only(free.slice());
    const horizon = until === Infinity ? search.horizon : Infinity;
    const runs = choices.flatMap((choice) => {
      const own = suitable(choice, usable);
      if (!own) return [];
      return [isHopeless ? null : ask(controller, { job, choice, nodes: own, futures, from: start, until, horizon })];
    });
    wasTested ||= runs.length > 0;
    const run = soonest(runs);
    if (!run) continue;
    lastRun = run;
    const isClear =
      run.start <= controller.now || space.firstConflict(claimOf(controller, search, run.start, run.nodes)) === null;
    if (isClear)
      return {
        found: { start: run.start, nodes: run.nodes, selection: run.selection, usable, later },
        wasTested,
        lastRun,
      };
    from = run.start > start ? run.start : start + cluster.settings.scheduling.backfill.resolution;
  }
  return { found: null, wasTested, lastRun };
}
