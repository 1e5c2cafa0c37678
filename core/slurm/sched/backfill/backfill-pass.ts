import { at, cached } from '../../../base/lists';
import { nodesOf } from '../../../model/allocation';
import type { Partition } from '../../../model/cluster';
import { isAccountingReason } from '../../../model/decision/limit';
import { pendingFor } from '../../../model/pending-reason';
import type { BackfillSettings } from '../../../model/scheduling';
import { isKnownAsLimit } from '../../accounting/limit-reasons';
import type { Controller } from '../../controller/controller';
import type { NotPlaced } from '../../controller/test-job';
import { roundDown, secondsOf } from '../../controller/times';
import { limited, reasonLeft, tryJob } from '../../controller/try-job';
import { NodeSet } from '../../select/node-set';
import { selectNow } from '../../select/select-nodes';
import type { JobTable, Start } from '../job-table';
import type { Turn } from '../queue-order';
import { arrayKeyOf, followUp, recordKeyOf, trialOf } from '../turns';
import type { Futures } from '../will-run/futures';
import { Candidates, hasNoReserve, type Candidate } from './candidate';
import { findGap } from './find-gap';
import { claimOf, findStart, type Found, type Notes, type Outcome } from './find-start';
import type { ClosedGap, Forecast, PlannedStart, Unplanned } from './forecast';
import { HeterogeneousPlans } from './heterogeneous-plans';
import { leastFragmentingStart } from './least-fragmenting';
import { Leeway } from './leeway';
import { NO_LICENCES, NodeSpace } from './node-space';
import { Quotas } from './quotas';
import { SearchMemo } from './search-memo';
import { Shortages } from './shortages';
import { claimForRunning, startOf } from './starts';

/** Under `assoc_limit_stop`, a job that only a limit stops is planned at the next time worth trying, or else so many seconds on. */
const GUESSED_WAIT = 500;

export interface BackfillRun {
  readonly controller: Controller;
  readonly jobs: JobTable;
  /** Those of a job that can preempt nobody. They outlast the pass. */
  readonly futures: Futures;
  /** Whether the CPUs found for a planned job bear on its priority. */
  readonly notesSizes: boolean;
}

/**
 * What a pass is to find out, each more than the one before. No job's start depends on it.
 * - `starts`: which jobs start. `plans`: when the others would. `gaps`: what closes the room that they have now.
 */
export type Depth = 'starts' | 'plans' | 'gaps';

/** One pass of sched/backfill: each job in its turn starts if that delays no plan so far, or else gets a plan of its own. */
export class BackfillPass implements Forecast {
  readonly time: number;
  readonly planned = new Map<string, PlannedStart[]>();
  readonly unplanned = new Map<string, Unplanned>();
  readonly gaps = new Map<string, ClosedGap>();
  stoppedBy: Forecast['stoppedBy'] = null;
  readonly space: NodeSpace;
  readonly leeway: Leeway;
  private readonly controller: Controller;
  private readonly jobs: JobTable;
  private readonly settings: BackfillSettings;
  private readonly stopsAtLimits: boolean;
  private readonly candidates: Candidates;
  private readonly quotas: Quotas;
  private readonly heterogeneous = new HeterogeneousPlans();
  /** Like jobs fail alike, until a plan is made or a job starts. */
  private readonly failures = new SearchMemo<Outcome>();
  private readonly notes: Notes;
  private tests = 0;
  private starts = 0;
  private readonly plansIn = new Map<Partition, number>();
  private readonly plansOfArray = new Map<number, number>();
  /** By the name of a QOS. */
  private readonly blockedUntil = new Map<string, number>();
  /** The keys of jobs that have preempted others, and of arrays that have failed: they get no further turn. */
  private readonly done = new Set<string>();
  /** The nodes of jobs that were preempted in this pass, and are still ending. */
  private readonly ending: NodeSet[] = [];

  constructor(
    private readonly run: BackfillRun,
    private readonly depth: Depth,
  ) {
    const { controller, jobs, futures } = run;
    const { cluster, pool, partitions, running, now } = controller;
    const { backfill, main, licences } = cluster.settings.scheduling;
    const { resolution, window } = backfill;
    this.time = now;
    this.controller = controller;
    this.jobs = jobs;
    this.settings = backfill;
    this.stopsAtLimits = main.stopsAtLimits;
    this.candidates = new Candidates(controller, futures, depth === 'starts' ? now + window : Infinity);
    this.quotas = new Quotas(backfill);
    const nodes = partitions.allNodes.inService(pool.states);
    const tracked = backfill.licences ? licences : NO_LICENCES;
    const [begin, end] = [roundDown(now, resolution), roundDown(now + window, resolution)];
    this.space = new NodeSpace(begin, end, nodes, tracked, cluster.settings.rules.backfillRetriesPastPlans);
    this.leeway = new Leeway(controller, this.space);
    // A start that is found and then dropped sets a job's size, so where that counts no try may be skipped.
    this.notes = { leeway: this.leeway, ...(!run.notesSizes && { shortages: new Shortages() }) };
    if (backfill.runningJobReserve)
      for (const job of running.inOrder.toSorted((a, b) => a.id - b.id)) claimForRunning(controller, this.space, job);
  }

  /** It changes nothing. */
  candidateFor(turn: Turn): Candidate | null {
    const { oneReservationPerJob, jobPartCountReserve } = this.settings;
    const pending = this.jobs.pending(turn.ticket.key);
    const hasHadItsPlans =
      (oneReservationPerJob && this.planned.has(pending.key)) ||
      (jobPartCountReserve > 0 && (this.plansIn.get(turn.partition) ?? 0) >= jobPartCountReserve);
    const from = Math.max(
      this.time,
      turn.ticket.isComponent ? this.heterogeneous.earliestFor(pending) : this.time,
      this.blockedUntil.get(turn.admitted.owner.qos?.name ?? '') ?? this.time,
      this.blockedUntil.get(turn.partition.qos ?? '') ?? this.time,
    );
    return this.candidates.of(turn, pending, from, hasHadItsPlans);
  }

  /** False where the rest of its array need not be tried. Slurm goes through one array without a look at its count of tests. */
  take(turn: Turn): boolean {
    const { key, id } = turn.ticket;
    const array = arrayKeyOf(turn);
    const isSpent = (): boolean => this.tests >= this.settings.maxJobTest;
    if (isSpent() && !(array !== null && this.plansOfArray.has(id))) this.stoppedBy ??= 'bf_max_job_test';
    if (this.stoppedBy || (this.done.size > 0 && (this.done.has(recordKeyOf(turn)) || this.done.has(array ?? ''))))
      return false;
    const candidate = this.candidateFor(turn);
    if (!candidate) return this.jobs.pending(key).reason !== 'JobArrayTaskLimit';
    const outcome = this.plan(candidate);
    if (outcome === 'started' && isSpent()) this.stoppedBy ??= 'bf_max_job_test';
    if (outcome !== 'started' && outcome !== 'planned' && !this.planned.has(key)) this.unplanned.set(key, outcome);
    if (array === null || outcome === 'started') return true;
    const plans = (this.plansOfArray.get(id) ?? 0) + 1;
    this.plansOfArray.set(id, plans);
    const isReserved = this.planned.get(key)?.some((plan) => plan.isReserved && plan.partition === turn.partition);
    if (isReserved && plans < Math.min(this.settings.maxJobArrayResv, candidate.pending.tasksAllowed)) return true;
    this.done.add(array);
    return false;
  }

  /** Heterogeneous jobs whose components are all planned for now start last, unless under `bf_hetjob_immediate`. */
  startHeterogeneous(): void {
    for (const components of this.heterogeneous.takeDue(this.time)) this.startTogether(components);
  }

  private plan(candidate: Candidate): 'started' | 'planned' | Unplanned {
    const { controller, jobs, settings } = this;
    const { policy, now } = controller;
    const { turn, pending, mostMinutes } = candidate;
    const { admitted, partition, ticket } = turn;
    if (ticket.isComponent) this.heterogeneous.noteTried(pending);
    if (ticket.isComponent || candidate.from > now || pending.deadline !== null || candidate.licences.size > 0)
      this.leeway.noteNone();
    const hit = policy.beforePlanning(admitted, partition, mostMinutes);
    if (hit) {
      jobs.keepWaiting(pending.key, limited(hit));
      return 'limit';
    }
    if (ticket.isComponent && pending.reason === null)
      jobs.keepWaiting(pending.key, pendingFor('Resources', { kind: 'left-to-backfill' }));
    const lack = (): 'limit' | null => (!settings.licences && policy.lacksLicences(admitted) ? 'limit' : null);
    const found = this.quotas.take(turn) ?? lack() ?? this.search(candidate);
    if (typeof found === 'string') {
      this.clearLimit(pending.key);
      return found;
    }
    const isEnding = found.start <= now && this.ending.some((nodes) => found.nodes.some((node) => nodes.has(node)));
    if (ticket.isComponent) this.heterogeneous.note(candidate, isEnding ? now + 1 : found.start);
    const tried = found.start <= now && !isEnding && !ticket.isComponent ? this.startNow(candidate, found) : null;
    if (tried === 'started') return tried;
    if (tried && isAccountingReason(tried.reason) && !this.stopsAtLimits) return 'limit';
    const isStopped = found.start <= now && this.stopsAtLimits && isAccountingReason(jobs.pending(pending.key).reason);
    const putOff = isEnding ? now + 1 : found.later < Infinity ? found.later : now + GUESSED_WAIT;
    if (tried) this.blockQos(tried, putOff);
    this.planLater(candidate, isEnding || isStopped ? { ...found, start: putOff } : found);
    if (ticket.isComponent && settings.hetjobImmediate) this.startHeterogeneous();
    return 'planned';
  }

  private search(candidate: Candidate): Found | 'now-only' | 'window' {
    const { controller, space, failures, gaps } = this;
    const { pending, isMagnetic, isNowOnly } = candidate;
    const find = this.settings.topoptIterations > 1 && !isNowOnly ? leastFragmentingStart : findStart;
    const outcome = failures.get(candidate) ?? find(controller, space, candidate, this.notes);
    const { found, wasTested, lastRun } = outcome;
    if (found) failures.clear();
    else failures.set(candidate, outcome);
    if (wasTested && !isMagnetic) this.tests++;
    const dropped = !found && lastRun && this.run.notesSizes ? selectNow(lastRun.selection) : null;
    if (dropped) this.jobs.noteTestedCpus(pending.key, dropped.cpus);
    if (candidate.licences.size > 0) this.noteLicences(candidate, found?.start ?? (isNowOnly ? this.time : space.end));
    const seeksGap = this.depth === 'gaps' && (!found || found.start > this.time);
    const gap = seeksGap ? findGap(controller, space, this.planned, candidate) : null;
    if (gap && gap.minutes > (gaps.get(pending.key)?.minutes ?? 0)) gaps.set(pending.key, gap);
    return found ?? (isNowOnly ? 'now-only' : 'window');
  }

  /** Under `bf_licenses`, a job waits for licences if any time up to its `start` had too few, be they in use or planned. */
  private noteLicences({ turn, pending, licences, from, minutes }: Candidate, start: number): void {
    const { space } = this;
    if (!this.controller.cluster.settings.rules.backfillNamesLicences) return;
    if (space.lacksLicencesUntil(space.spanOf(from, start + secondsOf(minutes)), licences) === null) return;
    const inUse = this.controller.policy.lacksLicences(turn.admitted)?.decision;
    this.jobs.keepWaiting(
      pending.key,
      pendingFor('Licenses', inUse ?? { kind: 'licences-planned', names: [...licences.keys()] }),
    );
  }

  /** A job that is not found at the limit that it was at gets the reason of any other that waits. */
  private clearLimit(key: string): void {
    if (!this.controller.policy.isActive || this.stopsAtLimits) return;
    if (isKnownAsLimit(this.jobs.pending(key).reason, this.controller.cluster))
      this.jobs.keepWaiting(key, pendingFor(null));
  }

  /** Under `assoc_limit_stop`, no later job of a QOS is tried before the one that waits for the QOS's group TRES. */
  private blockQos({ decisions }: NotPlaced, until: number): void {
    const hit = decisions.find((decision) => decision.kind === 'limit-reached');
    if (hit?.holder.kind !== 'qos' || !hit.limit.startsWith('GrpTRES')) return;
    this.blockedUntil.set(hit.holder.name, Math.max(until, this.blockedUntil.get(hit.holder.name) ?? 0));
  }

  private startNow(candidate: Candidate, { usable }: Found): 'started' | NotPlaced {
    const { controller, space } = this;
    const { turn, job, minutes, mostMinutes } = candidate;
    const trial = trialOf(turn, job, Math.min(minutes, mostMinutes), this.ending);
    const verdict = tryJob(controller, { within: usable, ...trial });
    if (verdict.outcome === 'placed') {
      this.start([startOf(controller, space, candidate, verdict)]);
      return 'started';
    }
    this.leaveWaiting(candidate, verdict);
    return verdict;
  }

  /** The components start together or not at all, and no two share a node. They are not kept to their plans. */
  private startTogether(components: readonly Candidate[]): void {
    const { controller, space } = this;
    if (this.stoppedBy === 'bf_max_job_start') return;
    const taken = [...this.ending];
    const starts: Start[] = [];
    for (const candidate of components) {
      const verdict = tryJob(controller, trialOf(candidate.turn, candidate.job, candidate.mostMinutes, taken));
      if (verdict.outcome !== 'placed') return this.leaveWaiting(candidate, verdict);
      taken.push(new NodeSet(controller.cluster, nodesOf(verdict.allocation)));
      starts.push(startOf(controller, space, candidate, verdict));
    }
    const over = controller.policy.beforeStartingTogether(components.map(({ turn }) => turn.admitted));
    if (over) this.leaveWaiting(at(components, over.place), limited(over.hit));
    else this.start(starts);
  }

  private leaveWaiting({ turn, pending: { key } }: Candidate, verdict: NotPlaced): void {
    const { controller, jobs } = this;
    if (verdict.outcome === 'held') jobs.hold(key, 'JobHeldAdmin', verdict.decisions);
    else jobs.keepWaiting(key, reasonLeft(jobs.pending(key).reason, verdict, controller.cluster));
    const ending = followUp(controller, jobs, key, verdict);
    if (!ending) return;
    this.ending.push(ending);
    this.notes.shortages?.clear();
    this.done.add(recordKeyOf(turn));
    this.candidates.forgetPreemptable();
  }

  private start(components: readonly Start[]): void {
    const { controller, jobs } = this;
    const ids = components.map(({ key }) => jobs.pending(key).id);
    jobs.start(components);
    for (const { key } of components) for (const notes of [this.planned, this.unplanned, this.gaps]) notes.delete(key);
    for (const job of ids.flatMap((id) => controller.running.get(id) ?? []))
      claimForRunning(controller, this.space, job);
    this.candidates.forgetPreemptable();
    this.starts += components.length;
    if (this.starts >= this.settings.maxJobStart) this.stoppedBy = 'bf_max_job_start';
  }

  /** Whether a limit on TRES stands against the plan. It also notes the job's size there, where that counts. */
  private isOverLimit({ turn, pending, minutes }: Candidate, { selection }: Found, isToBeReserved: boolean): boolean {
    const { policy } = this.controller;
    const { notesSizes } = this.run;
    const isTested = isToBeReserved && !this.stopsAtLimits && policy.limitsTres(turn.admitted, turn.partition);
    const allocation = isTested || notesSizes ? selectNow(selection) : null;
    if (allocation) this.jobs.noteTestedCpus(pending.key, allocation.cpus);
    const hit = allocation && isTested ? policy.afterPlanning(turn.admitted, allocation, minutes) : null;
    if (hit) this.jobs.keepWaiting(pending.key, limited(hit));
    else this.clearLimit(pending.key);
    return hit !== null;
  }

  private planLater(candidate: Candidate, found: Found): void {
    const { controller, settings, space, planned, time } = this;
    const { turn, pending, isNowOnly, minutes } = candidate;
    const { partition } = turn;
    const { start, nodes } = found;
    const isInReach = start <= time + (isNowOnly ? 0 : settings.window);
    const hasOne = settings.oneReservationPerJob && planned.has(pending.key);
    const reserves =
      !this.isOverLimit(candidate, found, isInReach) && isInReach && !hasOne && !turn.isMagnetic && !hasNoReserve(turn);
    if (reserves && space.records >= settings.nodeSpaceSize) this.stoppedBy = 'bf_node_space_size';
    const isReserved = reserves && this.stoppedBy === null;
    const claim = claimOf(controller, candidate, start, nodes);
    this.leeway.noteClaim(claim);
    if (isReserved) {
      space.add(claim);
      this.plansIn.set(partition, (this.plansIn.get(partition) ?? 0) + 1);
    }
    const plans = cached(planned, pending.key, () => []);
    plans.push({ start, end: start + secondsOf(minutes), partition, nodes: claim.nodes, isReserved });
    if (plans.length > 1) plans.sort((a, b) => a.start - b.start);
    this.unplanned.delete(pending.key);
  }
}
