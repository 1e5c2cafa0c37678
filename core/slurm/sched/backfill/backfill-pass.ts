import type { NodeIndex } from '../../../base/indexes';
import { cached } from '../../../base/lists';
import type { Allocation } from '../../../model/allocation';
import type { Partition } from '../../../model/cluster';
import { isAccountingReason } from '../../../model/decision/limit';
import { pendingFor } from '../../../model/pending-reason';
import type { BackfillSettings } from '../../../model/scheduling';
import type { Controller } from '../../controller/controller';
import type { JobInPartition } from '../../controller/job-in-partition';
import { evictionsOf, preemptable, preemptModeOf } from '../../controller/preemption';
import type { RunningJob } from '../../controller/running-jobs';
import { fullTimeLimit, minutesUntil } from '../../controller/time-limit';
import { roundDown, roundUp, secondsOf } from '../../controller/times';
import { limited, tryJob } from '../../controller/try-job';
import { NodeSet } from '../../select/node-set';
import { selectNow } from '../../select/select-nodes';
import type { JobTable, PendingJob, Start } from '../job-table';
import type { Turn } from '../queue-order';
import { arrayKeyOf, choicesIn, followUp, mayReserve, trialOf } from '../turns';
import { Futures } from '../will-run/futures';
import { findGap } from './find-gap';
import { claimOf, findStart, isSameSearch, type Found, type Outcome, type Search } from './find-start';
import type { ClosedGap, Forecast, PlannedStart, Unplanned } from './forecast';
import { HeterogeneousPlans } from './heterogeneous-plans';
import { NodeSpace } from './node-space';
import { Quotas } from './quotas';

const NO_LICENCES: ReadonlyMap<string, number> = new Map();

/** A job's turn, with what backfill has worked out about it. */
export interface Candidate extends Search {
  readonly turn: Turn;
  readonly pending: PendingJob;
  /** The most minutes that it could be given. It is planned with `minutes`, which may be fewer. */
  readonly mostMinutes: number;
}

/** One pass of sched/backfill: each job in its turn starts if that delays no plan so far, or else gets a plan of its own. */
export class BackfillPass implements Forecast {
  readonly time: number;
  readonly planned = new Map<string, PlannedStart[]>();
  readonly unplanned = new Map<string, Unplanned>();
  readonly gaps = new Map<string, ClosedGap>();
  /** Whether to look for those. It changes no outcome. */
  notesGaps = false;
  stoppedBy: Forecast['stoppedBy'] = null;
  readonly space: NodeSpace;
  private readonly settings: BackfillSettings;
  private readonly quotas: Quotas;
  private readonly heterogeneous = new HeterogeneousPlans<Candidate>();
  private tests = 0;
  private starts = 0;
  private readonly plansIn = new Map<Partition, number>();
  private readonly plansOfArray = new Map<number, number>();
  /** The keys of jobs that have preempted others, and of arrays that have failed: they get no further turn. */
  private readonly done = new Set<string>();
  /** The nodes of jobs that were preempted in this pass, and are still ending. */
  private readonly ending: NodeSet[] = [];
  private readonly failures = new Map<JobInPartition, { readonly candidate: Candidate; readonly outcome: Outcome }>();
  private readonly preemptorFutures = new Map<string, Futures>();

  /** `futures` are those of a job that can preempt nobody. */
  constructor(
    private readonly controller: Controller,
    private readonly jobs: JobTable,
    private readonly futures: Futures,
    private readonly notesSizes: boolean,
    private readonly seeksAllStarts: boolean,
  ) {
    const { cluster, pool, running, now } = controller;
    const { backfill, licences } = cluster.settings.scheduling;
    const { resolution, window } = backfill;
    this.time = now;
    this.settings = backfill;
    this.quotas = new Quotas(backfill);
    const nodes = controller.partitions.allNodes.inService(pool.states);
    const tracked = backfill.licences ? licences : NO_LICENCES;
    this.space = new NodeSpace(roundDown(now, resolution), roundDown(now + window, resolution), nodes, tracked);
    if (backfill.runningJobReserve)
      for (const job of running.inOrder.toSorted((a, b) => a.id - b.id)) this.reserveForRunning(job);
  }

  /** Null for a job that may not be tried in that way at all. It changes nothing. */
  candidateFor(turn: Turn): Candidate | null {
    const { controller, settings } = this;
    const { ticket, admitted, partition, reservation, isMagnetic } = turn;
    const pending = this.jobs.pending(ticket.key);
    const job = controller.partitions.jobIn(admitted, partition);
    if (pending.hindrance || job.broken) return null;
    const full = fullTimeLimit(admitted, partition);
    const untilDeadline = minutesUntil(pending.deadline, controller.now);
    const isMinute = admitted.owner.qos?.flags.includes('noreserve') && this.preemption !== 'none';
    const shortest = untilDeadline < Infinity ? full : Math.min(full, admitted.request.minTime ?? full);
    const isNowOnly =
      turn.prefers ||
      !mayReserve(controller, turn, pending) ||
      (settings.oneReservationPerJob && this.planned.has(ticket.key)) ||
      (this.plansIn.get(partition) ?? 0) >= (settings.jobPartCountReserve || Infinity);
    return {
      turn,
      pending,
      job,
      choices: choicesIn(turn, job),
      reservation,
      isMagnetic,
      minutes: isMinute ? 1 : shortest,
      mostMinutes: Math.min(full, untilDeadline),
      licences: settings.licences ? admitted.request.licences : NO_LICENCES,
      futures: this.futuresFor(turn),
      from: Math.max(controller.now, this.heterogeneous.earliestFor(pending)),
      horizon: this.seeksAllStarts ? Infinity : controller.now + settings.window,
      isNowOnly,
    };
  }

  /** False where the rest of its array need not be tried. */
  take(turn: Turn): boolean {
    const { key } = turn.ticket;
    const array = arrayKeyOf(turn);
    const continuesArray = array !== null && this.plansOfArray.has(turn.ticket.id);
    if (this.tests >= this.settings.maxJobTest && !continuesArray) this.stoppedBy ??= 'bf_max_job_test';
    if (this.stoppedBy || this.done.has(key) || this.done.has(array ?? '')) return false;
    const candidate = this.candidateFor(turn);
    const outcome = candidate && this.plan(candidate);
    if (outcome && outcome !== 'started' && outcome !== 'planned') this.unplanned.set(key, outcome);
    if (outcome === 'started' && this.tests >= this.settings.maxJobTest) this.stoppedBy ??= 'bf_max_job_test';
    if (array === null || outcome === 'started') return true;
    if (!candidate) return this.jobs.pending(key).reason !== 'JobArrayTaskLimit';
    const plans = (this.plansOfArray.get(turn.ticket.id) ?? 0) + 1;
    this.plansOfArray.set(turn.ticket.id, plans);
    const most = Math.min(this.settings.maxJobArrayResv, candidate.pending.tasksAllowed);
    if (outcome === 'planned' && this.planned.get(key)?.some(({ isReserved }) => isReserved) && plans < most)
      return true;
    this.done.add(array);
    return false;
  }

  /** Heterogeneous jobs start last, those whose components are all planned for now. */
  finish(): void {
    for (const components of this.heterogeneous.due(this.time)) this.startTogether(components);
  }

  private get preemption(): string {
    return this.controller.cluster.settings.scheduling.preempt.plugin;
  }

  private futuresFor(turn: Turn): Futures {
    const { controller } = this;
    const { byPriority, within } = controller.cluster.settings.scheduling.preempt;
    if (this.preemption === 'none') return this.futures;
    const { qos } = turn.admitted.owner;
    const priority = byPriority || within || qos?.preemptsWithin ? turn.priority : 0;
    return cached(this.preemptorFutures, JSON.stringify([turn.partition.name, qos?.name, priority]), () => {
      const evictions = evictionsOf(controller, preemptable(controller, turn));
      return evictions.size === 0 ? this.futures : new Futures(controller, evictions);
    });
  }

  private plan(candidate: Candidate): 'started' | 'planned' | Unplanned {
    const { controller, jobs, settings } = this;
    const { policy, now, cluster } = controller;
    const { turn, pending, mostMinutes } = candidate;
    const { admitted, partition } = turn;
    const stopsAtLimits = cluster.settings.scheduling.main.stopsAtLimits;
    if (turn.ticket.isComponent) this.heterogeneous.noteTried(pending);
    if (turn.ticket.isComponent && pending.reason === null)
      jobs.keepWaiting(pending.key, pendingFor('Resources', { kind: 'left-to-backfill' }));
    const hit = stopsAtLimits ? null : policy.beforeSelection(admitted, partition, mostMinutes);
    if (hit) jobs.keepWaiting(pending.key, limited(hit));
    if (hit) return 'limit';
    const quota = this.quotas.take(turn);
    if (quota) return quota;
    if (!settings.licences && policy.lacksLicences(admitted)) return this.pastLimits(pending, 'limit');
    const { found, wasTested } = this.search(candidate);
    if (wasTested && !turn.isMagnetic) this.tests++;
    if (this.notesGaps && (found?.start ?? Infinity) > now) this.noteGap(candidate);
    if (!found) return this.pastLimits(pending, candidate.isNowOnly ? 'now-only' : 'window');
    const isEnding = found.nodes.some((node) => this.ending.some((nodes) => nodes.has(node)));
    const start = found.start <= now && isEnding ? now + 1 : found.start;
    if (turn.ticket.isComponent) this.heterogeneous.note(candidate, start);
    else if (start <= now) {
      const outcome = this.startNow(candidate, found.usable);
      if (outcome) return outcome;
    }
    return this.planLater(candidate, start === found.start ? found : { ...found, start });
  }

  /** Like jobs fail alike, until a plan is made or a job starts. */
  private search(candidate: Candidate): Outcome {
    const { job } = candidate;
    const failed = this.failures.get(job);
    if (failed && isSameSearch(failed.candidate, candidate)) return failed.outcome;
    const outcome = findStart(this.controller, this.space, candidate);
    if (outcome.found) this.failures.clear();
    else this.failures.set(job, { candidate, outcome });
    return outcome;
  }

  private noteGap(candidate: Candidate): void {
    const { key } = candidate.pending;
    const gap = findGap(this.controller, this.space, this.planned, candidate);
    if (gap && gap.minutes > (this.gaps.get(key)?.minutes ?? 0)) this.gaps.set(key, gap);
  }

  /** A job that is no longer at the limit that it was at gets the reason of any other that waits. */
  private pastLimits<Result>({ key, reason }: PendingJob, outcome: Result): Result {
    if (isAccountingReason(reason)) this.jobs.keepWaiting(key, pendingFor(null));
    return outcome;
  }

  /** Null where the job stays pending and its nodes are to be kept for it, as when it has had to preempt. */
  private startNow(candidate: Candidate, usable: NodeSet): 'started' | 'limit' | null {
    const { controller, jobs } = this;
    const { turn, job, pending } = candidate;
    const minutes = Math.min(candidate.minutes, candidate.mostMinutes);
    const verdict = tryJob(controller, { ...trialOf(turn, job, minutes, this.ending), within: usable });
    if (verdict.outcome === 'placed') {
      this.start([this.startOf(candidate, verdict)]);
      return 'started';
    }
    if (verdict.outcome === 'held') jobs.hold(pending.key, 'JobHeldAdmin', verdict.decisions);
    else jobs.keepWaiting(pending.key, verdict);
    const ending = followUp(controller, jobs, pending.key, verdict);
    if (ending) {
      this.ending.push(ending);
      this.done.add(pending.key);
      this.preemptorFutures.clear();
    }
    const isLimited = verdict.outcome === 'limited' && !controller.cluster.settings.scheduling.main.stopsAtLimits;
    return isLimited ? 'limit' : null;
  }

  /** A job with `--time-min` or `--deadline` gets as many minutes as there are until a plan or a reservation needs its nodes. */
  private startOf(candidate: Candidate, { allocation, decisions }: Pick<Start, 'allocation' | 'decisions'>): Start {
    const { reservations, now } = this.controller;
    const { turn, pending, mostMinutes } = candidate;
    const { minTime } = turn.admitted.request;
    const nodes = nodesOf(allocation);
    const claim = { nodes, licences: NO_LICENCES, start: now, end: now + secondsOf(mostMinutes) };
    const isElastic = pending.deadline !== null || (minTime !== null && !this.settings.softTimeLimit);
    const meets = reservations
      .at(now)
      .filter(
        (other) => other.name !== turn.reservation && other.start > now && nodes.some((node) => other.nodes.has(node)),
      )
      .map(({ start }) => start);
    const room = isElastic ? Math.min(this.space.firstConflict(claim) ?? Infinity, ...meets) - now : Infinity;
    const timeLimit = Math.max(minTime ?? 1, Math.min(mostMinutes, Math.floor(room / 60)));
    const isShortened = timeLimit < (turn.admitted.request.timeLimit ?? mostMinutes);
    return {
      key: pending.key,
      allocation,
      decisions: [{ kind: 'backfilled', minutes: isShortened ? timeLimit : null }, ...decisions],
      timeLimit,
      priority: turn.priority,
      reservation: turn.reservation,
    };
  }

  private start(components: readonly Start[]): void {
    const ids = components.map(({ key }) => this.jobs.pending(key).id);
    this.jobs.start(components);
    for (const { key } of components) {
      this.planned.delete(key);
      this.unplanned.delete(key);
    }
    for (const job of ids.flatMap((id) => this.controller.running.get(id) ?? [])) this.reserveForRunning(job);
    this.preemptorFutures.clear();
    this.starts += components.length;
    if (this.starts >= this.settings.maxJobStart) this.stoppedBy = 'bf_max_job_start';
  }

  /** The components start together or not at all, and no two share a node. */
  private startTogether(components: readonly Candidate[]): void {
    const { controller } = this;
    const taken = [...this.ending];
    const starts: Start[] = [];
    for (const candidate of components) {
      const verdict = tryJob(controller, trialOf(candidate.turn, candidate.job, candidate.mostMinutes, taken));
      if (verdict.outcome !== 'placed') {
        followUp(controller, this.jobs, candidate.pending.key, verdict);
        return this.jobs.keepWaiting(candidate.pending.key, verdict);
      }
      taken.push(new NodeSet(controller.cluster, nodesOf(verdict.allocation)));
      const { key } = candidate.pending;
      const { priority, reservation } = candidate.turn;
      starts.push({ ...verdict, key, priority, reservation, timeLimit: candidate.mostMinutes });
    }
    if (this.stoppedBy !== 'bf_max_job_start') this.start(starts);
  }

  /** Whole nodes that nobody may preempt need no test until the job's end. */
  private reserveForRunning(job: RunningJob): void {
    const { cluster, now } = this.controller;
    const { resolution, nodeSpaceSize } = this.settings;
    const keepsNodes = job.allocation.wholeNodes && preemptModeOf(cluster, job) === 'off';
    const licences = this.settings.licences ? job.admitted.request.licences : NO_LICENCES;
    if ((!keepsNodes && licences.size === 0) || this.space.records >= nodeSpaceSize) return;
    const start = roundDown(now, resolution);
    const end = Math.max(start + resolution, roundUp(job.end, resolution));
    this.space.add({ nodes: keepsNodes ? nodesOf(job.allocation) : [], licences, start, end });
  }

  private planLater(candidate: Candidate, found: Found): 'planned' {
    const { controller, jobs, settings, space } = this;
    const { policy, now, cluster } = controller;
    const { turn, pending } = candidate;
    const { admitted, partition } = turn;
    const { start, nodes } = found;
    const isInWindow = start <= now + settings.window && (start <= now || !candidate.isNowOnly);
    const isLimited =
      isInWindow && !cluster.settings.scheduling.main.stopsAtLimits && policy.limitsTres(admitted, partition);
    const allocation = isLimited || this.notesSizes ? selectNow(found.selection) : null;
    if (allocation && this.notesSizes) jobs.noteTestedCpus(pending.key, allocation.cpus);
    const hit = allocation && isLimited ? policy.afterSelection(admitted, allocation, candidate.minutes) : null;
    if (hit) jobs.keepWaiting(pending.key, limited(hit));
    else this.pastLimits(jobs.pending(pending.key), null);
    const hasOne = settings.oneReservationPerJob && this.planned.has(pending.key);
    const reserves =
      isInWindow && !hit && !hasOne && !turn.isMagnetic && !admitted.owner.qos?.flags.includes('noreserve');
    if (reserves && space.records >= settings.nodeSpaceSize) this.stoppedBy = 'bf_node_space_size';
    const isReserved = reserves && this.stoppedBy === null;
    if (isReserved) {
      space.add(claimOf(controller, candidate, start, nodes));
      this.plansIn.set(partition, (this.plansIn.get(partition) ?? 0) + 1);
    }
    const plans = cached(this.planned, pending.key, () => []);
    plans.push({ start, end: start + secondsOf(candidate.minutes), partition, nodes, isReserved });
    plans.sort((a, b) => a.start - b.start);
    this.unplanned.delete(pending.key);
    return 'planned';
  }
}

const nodesOf = ({ nodes }: Allocation): NodeIndex[] => nodes.map(({ node }) => node.index);
