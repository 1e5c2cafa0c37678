import { intersection, isMember, setMember, sizeOf, type PackedSet } from '../../../base/packed-set';
import { at } from '../../../base/lists';
import type { NodeIndex } from '../../../base/indexes';
import type { Controller } from '../../controller/controller';
import type { FeatureChoice } from '../../controller/job-in-partition';
import { roundUp, secondsOf } from '../../controller/times';
import type { JobTrial } from '../../controller/try-job';
import { firstOpening } from '../../controller/reservations/opening';
import { NodeAnswers } from '../../select/node-answers';
import type { NodeSet } from '../../select/node-set';
import { takesWholeTopo } from '../../select/shape';
import { reachOf } from '../../select/whole-topo';
import type { Futures } from '../will-run/futures';
import { soonest, willRun, type WillRun, type WillRunTest } from '../will-run/will-run';
import type { Leeway } from './leeway';
import { inWholeSteps, type Claim, type Need, type NodeSpace, type Span } from './node-space';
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

export function claimOf(
  { cluster, pool }: Controller,
  search: Search,
  start: number,
  nodes: readonly NodeIndex[],
): Claim {
  const steps = inWholeSteps(cluster.settings, start, start + secondsOf(search.minutes));
  return { nodes: reachOf(pool, search.job.shape, nodes), licences: search.licences, ...steps };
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

/** A test that is not told which times are of use picks the nodes that are free soonest, however late that is. */
function willRunFromNow(controller: Controller, test: WillRunTest, isNowOnly: boolean): WillRun | null {
  const { settings } = controller.cluster;
  const until = isNowOnly ? controller.now : settings.rules.backfillLooksAtEachTime ? test.until : Infinity;
  const ask = settings.select.plugin === 'linear' ? willRun : willRunSharing;
  const run = ask(controller, { ...test, from: -Infinity, until });
  return run && { ...run, start: Math.max(test.from, run.start) };
}

function suitable(choice: FeatureChoice, usable: NodeSet): NodeSet | null {
  const { nodes, allowed, required, counts } = choice;
  const own = nodes === allowed ? usable.packed : intersection(usable.packed, nodes.packed);
  if (!required.every((node) => isMember(own, node))) return null;
  return nodes === allowed ? usable : sizeOf(own) >= counts.min ? usable.only(own) : null;
}

/** One of the times that a search tries. */
interface Try {
  readonly start: number;
  readonly span: Span;
  readonly need: Need;
  readonly futures: Futures;
  readonly hasLicences: boolean;
  /** The next time worth trying; Infinity for none. */
  readonly later: number;
  /** Running jobs that end after this are not waited for. */
  readonly until: number;
}

/** At the first time from then on that reservations allow. Null where that is past the window. */
function tryAt(controller: Controller, space: NodeSpace, search: Search, from: number): Try | null {
  const opening = firstOpening(controller, search, from);
  if (!opening.ok || opening.value.start > space.end) return null;
  const { rules } = controller.cluster.settings;
  const { start, nodes, inTheWay } = opening.value;
  const { allowed, counts } = at(search.choices, 0);
  const seconds = secondsOf(search.minutes);
  const futures = rules.backfillLooksAtEachTime ? search.futures.forStartAt(start) : search.futures;
  const wanted = allowed.within(nodes).notDown(controller.pool.states).packed;
  const span = space.spanOf(start, start + seconds);
  const lacksUntil = space.lacksLicencesUntil(span, search.licences);
  const reopening = inTheWay.length > 0 ? afterReservation(controller, start) : Infinity;
  const later = Math.min(
    lacksUntil ?? space.nextTry(span, wanted) ?? Infinity,
    reopening < space.end ? reopening : Infinity,
  );
  const until = search.isNowOnly && futures.evictions.size === 0 ? start : later;
  const readiness = futures.readinessFor(search.job);
  const readyBy = (time: number): PackedSet =>
    time === Infinity ? wanted : readiness.after(controller.running.countEndedBy(time));
  const need = { wanted, seconds, least: counts.min, readyBy };
  return { start, span, need, futures, hasLicences: lacksUntil === null, later, until };
}

/** One for each choice of features that the nodes suffice for. A test that `isHopeless` counts, but need not be run. */
function runsOn(
  controller: Controller,
  { job, choices, isNowOnly, horizon }: Search,
  { start: from, until, futures }: Try,
  usable: NodeSet,
  isHopeless: boolean,
): (WillRun | null)[] {
  const { select, rules } = job.shape.settings;
  const isTold = rules.backfillLooksAtEachTime && (select.plugin !== 'linear' || isNowOnly);
  return choices.flatMap((choice) => {
    const nodes = suitable(choice, usable);
    if (!nodes) return [];
    const test = { job, choice, nodes, futures, from, until, horizon: until === Infinity ? horizon : Infinity };
    if (isHopeless) return [null];
    return [isTold ? willRunSharing(controller, test) : willRunFromNow(controller, test, isNowOnly)];
  });
}

/** A job that takes whole blocks or leaves does without those in which another's plan starts before it would end. */
function usableOf(
  { partitions, pool }: Controller,
  space: NodeSpace,
  { job: { shape } }: Search,
  { span, need }: Try,
  free: PackedSet,
): NodeSet | null {
  const left = free.slice();
  if (!takesWholeTopo(shape) || !shape.settings.rules.backfillKeepsWholeTopoOffPlans)
    return partitions.allNodes.only(left);
  for (const node of reachOf(pool, shape, space.plannedLaterIn(span))) setMember(left, node, false);
  return sizeOf(left) < need.least ? null : partitions.allNodes.only(left);
}

function isClear(controller: Controller, space: NodeSpace, search: Search, { start, nodes }: WillRun): boolean {
  if (start <= controller.now) return true;
  const claim = claimOf(controller, search, start, nodes);
  const { rules } = controller.cluster.settings;
  const isWithinOneStep =
    !rules.shortPlansKeepApart && !rules.plansRoundEndsUp && start + secondsOf(search.minutes) < claim.end;
  return space.firstConflict(isWithinOneStep ? { ...claim, end: claim.start } : claim) === null;
}

/**
 * A start that meets a plan at once is put off by `bf_resolution`, again and again. A job that takes whole blocks can go on
 * so to the window's end. The steps before the next end of a job, slot or reservation would all come to the same.
 */
function afterClash(
  { cluster, running, reservations, now }: Controller,
  space: NodeSpace,
  { start, span, need }: Try,
): number {
  const { backfill, preempt } = cluster.settings.scheduling;
  const changes = [
    space.afterSpan({ ...span, beyond: span.first + 1 }),
    space.afterSpan(span) - need.seconds,
    space.end,
    running.inOrder[running.countEndedBy(start)]?.end ?? Infinity,
    ...reservations
      .at(now)
      .flatMap((other) => [other.start - need.seconds, other.start, other.end].filter((time) => time >= start)),
  ];
  const steps = preempt.gang ? 1 : Math.floor((Math.min(...changes) - start) / backfill.resolution);
  return start + Math.max(1, steps) * backfill.resolution;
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
  const { leeway, shortages } = notes;
  const { backfillLooksAtEachTime, backfillRetriesPastPlans } = controller.cluster.settings.rules;
  const maySkip = backfillLooksAtEachTime && backfillRetriesPastPlans && isPlain(controller, search);
  // A test that looks past the next try finds a start that is then dropped, and `lastRun` may be wanted for the job's size.
  const maySpare = backfillLooksAtEachTime || shortages !== undefined;
  const shortUntil = maySkip ? (shortages?.until(search) ?? 0) : 0;
  let isShortSoFar = maySkip;
  let wasTested = false;
  let lastRun: WillRun | null = null;
  for (let from: number | null = search.from; from !== null;) {
    leeway?.noteOutOfReach(from);
    const attempt = tryAt(controller, space, search, from);
    if (!attempt) break;
    const { start, span, need, later, until, hasLicences } = attempt;
    const { wanted, least, seconds, readyBy } = need;
    // Most tries fail for want of nodes whose jobs end in time, and that is quickly told.
    const isShort = (): boolean => !space.freeOf(span, wanted, readyBy(until), least);
    const isHopeless: boolean = maySpare && (wasTested || until <= shortUntil) && isShort();
    const free: PackedSet | null =
      hasLicences && !(isHopeless && wasTested) ? space.freeOf(span, wanted, wanted, least) : null;
    if (start === controller.now) leeway?.noteTryForNow(span, seconds, wanted, free !== null);
    const usable: NodeSet | null = free && usableOf(controller, space, search, attempt, free);
    const runs: (WillRun | null)[] = usable ? runsOn(controller, search, attempt, usable, isHopeless) : [];
    wasTested ||= runs.length > 0;
    const first = soonest(runs);
    lastRun = first ?? lastRun;
    const run = first && (backfillLooksAtEachTime || first.start <= later) ? first : null;
    if (run && usable && isClear(controller, space, search, run)) {
      const found = { start: run.start, nodes: run.nodes, selection: run.selection, usable, later };
      return { found, wasTested, lastRun };
    }
    isShortSoFar &&= !run && (isHopeless || isShort());
    if (run) from = run.start > start ? run.start : afterClash(controller, space, attempt);
    else if (later === Infinity || search.isNowOnly) from = null;
    else from = maySkip && wasTested ? space.firstHope(later, shortUntil, need) : later;
    if (isShortSoFar) shortages?.note(search, from ?? space.end);
  }
  return { found: null, wasTested, lastRun };
}
