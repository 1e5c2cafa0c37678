import { at } from '../../base/lists';
import type { Partition } from '../../model/cluster';
import type { JobDecision } from '../../model/decision/job';
import { isAccountingReason } from '../../model/decision/limit';
import { pendingFor, type Pending, type PendingReason } from '../../model/pending-reason';
import { isKnownAsLimit } from '../accounting/limit-reasons';
import type { Controller } from '../controller/controller';
import { lastingLimit, limitReason, type JobInPartition } from '../controller/job-in-partition';
import { limitBroken } from '../controller/partition-limits';
import { availableNodes, type NotPlaced, type Verdict } from '../controller/test-job';
import { fullTimeLimit, minutesUntil, needsShortening } from '../controller/time-limit';
import { limited, reasonLeft, tryJob, type JobTrial } from '../controller/try-job';
import { isUnbound } from '../controller/reservations/opening';
import { NodeSet } from '../select/node-set';
import { JobQueue } from './job-queue';
import type { JobTable, PendingJob } from './job-table';
import { byPriority, turnsOf, type Ticket, type Turn } from './queue-order';
import type { QueueWalk } from './queue-walk';
import { arrayKeyOf, followUp, mayReserve, recordKeyOf, trialOf } from './turns';

const TOO_FEW_NODES = 'Nodes required for job are DOWN, DRAINED or reserved for jobs in higher priority partitions';

/** Jobs without a reservation wait in their partition, and the others in their reservation, which goes by its name. */
type Place = Partition | string;

const placeOf = ({ reservation, partition }: Turn): Place => reservation ?? partition;

/** The first job in a place that waits for nodes. No later job may start there. */
interface Blocker {
  readonly turn: Turn;
  readonly id: number;
  /** The nodes that it was tested on; null where it has to be tested again in each pass. */
  readonly available: NodeSet | null;
}

/** One pass over the queue. */
interface Pass {
  readonly controller: Controller;
  readonly jobs: JobTable;
  readonly walk: QueueWalk;
  readonly stalled: Set<Place>;
  readonly promised: NodeSet[];
  /** The keys of jobs that have preempted others, and of arrays that have failed: they get no further turn. */
  readonly done: Set<string>;
  /** Where each job has been tested. */
  readonly tested: Map<string, Place>;
  /** How many more turns it may take, in all and in each partition, and how many more jobs it may start. */
  turnsLeft: number;
  readonly turnsTaken: Map<Partition, number>;
  startsLeft: number;
}

/** A job stalls its partition, untested, where fewer nodes are available there than it asks for. */
function tooFewNodes({ pool, partitions }: Controller, { job, promised }: JobTrial): NotPlaced | null {
  const decisions: JobDecision[] = [];
  const needed = job.shape.minNodes;
  const free = availableNodes(partitions.nodesOf(job.shape.partition), { pool, promised }, decisions).size;
  if (free >= needed) return null;
  decisions.push({ kind: 'too-little', resource: 'nodes', needed, free, whenIdle: false });
  return { outcome: 'busy', reason: 'Resources', reasonDetail: TOO_FEW_NODES, decisions };
}

/** A job for more nodes than its `FLEX` reservation has in the partition may be left to backfill. */
function exceedsReservation(
  { cluster, reservations, partitions, now }: Controller,
  turn: Turn,
  job: JobInPartition,
): boolean {
  if (turn.reservation === null || cluster.settings.rules.flexibleJobMayExceedReservation) return false;
  const own = reservations.named(turn.reservation, now);
  return Boolean(
    own?.flags.includes('flex') && own.nodes.within(partitions.nodesOf(turn.partition)).size < job.shape.minNodes,
  );
}

/** A job that only its `--time-min` fits into the partition is too long for the main scheduler. */
function tooLong(jobs: readonly JobInPartition[]): Pending {
  const { shape, request } = at(jobs, jobs.length - 1);
  const { reason, decision } = limitBroken(
    shape.partition,
    'minutes',
    request.timeLimit ?? 0,
    shape.partition.maxTime ?? 0,
  );
  return pendingFor(reason, decision, { kind: 'left-to-backfill' });
}

/** Each pass looks at a job's partitions in their order, so a limit of the last one stays on a job that is not tested. */
const limitLeft = (jobs: readonly JobInPartition[]): Pending | null =>
  jobs.at(-1)?.broken ? limitReason(jobs) : lastingLimit(jobs);

/** Behind a stalled job, another keeps these reasons. */
const staysBehind = (reason: PendingReason | null): boolean =>
  ['ReqNodeNotAvail', 'Licenses', 'Reservation', 'QOSNotAllowed', 'PartitionConfig'].includes(reason ?? '') ||
  isAccountingReason(reason);

/** Slurm's main scheduler: it goes down the queue, and in each partition stops at the first job that must wait for nodes. */
export class MainScheduler<Own extends Ticket> {
  readonly queue: JobQueue<Own>;
  /** They hold until something is freed, so a pass for a new job need not test them again. */
  private readonly blockers: Map<Place, Blocker>;
  /** The jobs whose reason may change although no pass reaches them. */
  private readonly unsettled: Set<string>;
  /** Those whose reason holds until some job stalls a partition. Jobs at a limit stall none, however many they are. */
  private readonly unblocked: Set<string>;
  /** Those whose reason holds until something is freed or changed. */
  private readonly hindered: Set<string>;

  constructor(original?: MainScheduler<Own>) {
    this.queue = new JobQueue(original?.queue);
    this.blockers = new Map(original?.blockers);
    this.unsettled = new Set(original?.unsettled);
    this.unblocked = new Set(original?.unblocked);
    this.hindered = new Set(original?.hindered);
  }

  /** A job joins the queue, or takes a new place in it. */
  enqueue(ticket: Own): void {
    this.queue.add(ticket);
    this.unsettled.add(ticket.key);
  }

  dequeue(key: string): void {
    this.queue.delete(key);
    this.unsettled.delete(key);
    this.unblocked.delete(key);
    this.hindered.delete(key);
  }

  /** Something was freed or changed. */
  reconsider(): void {
    this.blockers.clear();
    if (this.hindered.size === 0) return;
    for (const key of this.hindered) this.unsettled.add(key);
    this.hindered.clear();
    this.queue.forgetOrder();
  }

  /** The job's reason no longer stands. */
  reconsiderJob(key: string): void {
    if (this.queue.ticketOf(key)) this.unsettled.add(key);
  }

  /** A pass that a submission or a job's end brings about looks only so far. False where that or another limit cut it short. */
  run(controller: Controller, jobs: JobTable, depth: 'default_queue_depth' | 'whole'): boolean {
    const { queueDepth, maxStarts } = controller.cluster.settings.scheduling.main;
    const pass: Pass = {
      controller,
      jobs,
      walk: this.queue.walk(controller, (key) => !jobs.pending(key).hindrance),
      stalled: new Set(),
      promised: [],
      done: new Set(),
      tested: new Map(),
      turnsLeft: depth === 'whole' ? Infinity : queueDepth + 1,
      turnsTaken: new Map(),
      startsLeft: maxStarts,
    };
    const isOver = (): boolean => pass.walk.hasOnly((turn) => pass.stalled.has(placeOf(turn)));
    while (pass.turnsLeft > 0 && pass.startsLeft > 0 && !isOver()) {
      const turn = pass.walk.next();
      if (!turn || !this.takeTurn(pass, turn)) break;
    }
    const isComplete = (pass.turnsLeft > 0 && pass.startsLeft > 0) || isOver();
    // A job that stalls one partition may go on to start in another, and the next pass finds the first one open.
    const opened = [...this.blockers].filter(([, { turn }]) => this.queue.ticketOf(turn.ticket.key) !== turn.ticket);
    for (const [place] of opened) this.blockers.delete(place);
    if (opened.length > 0) return this.run(controller, jobs, depth);
    if (this.blockers.size > 0) {
      for (const key of this.unblocked) this.unsettled.add(key);
      this.unblocked.clear();
    }
    for (const key of this.unsettled) this.settleReason(pass, key);
    return isComplete;
  }

  /** False where the pass ends here. */
  private takeTurn(pass: Pass, turn: Turn): boolean {
    const { controller, jobs, walk, done } = pass;
    const { ticket, partition } = turn;
    const isStalled = pass.stalled.has(placeOf(turn));
    if (isStalled && pass.turnsLeft === Infinity) {
      walk.skipLine();
      return true;
    }
    const pending = jobs.pending(ticket.key);
    if (pending.hindrance) {
      // The rest of an array stands at its limit too, and already says so.
      if (pending.reason === 'JobArrayTaskLimit' && pending.hindrance.reason === pending.reason) walk.skipArray();
      jobs.keepWaiting(ticket.key, pending.hindrance);
      return true;
    }
    const job = controller.partitions.jobIn(ticket.admitted, partition);
    const array = arrayKeyOf(turn);
    if (
      job.broken ||
      exceedsReservation(controller, turn, job) ||
      needsShortening(ticket.admitted, partition) ||
      done.has(recordKeyOf(turn)) ||
      done.has(array ?? '')
    )
      return true;
    if (ticket.isComponent) {
      // It is left to backfill, and stalls its partition meanwhile.
      if (!pass.stalled.has(partition)) this.stall(pass, partition, { turn, id: pending.id, available: null });
      return true;
    }
    const taken = (pass.turnsTaken.get(partition) ?? 0) + 1;
    pass.turnsTaken.set(partition, taken);
    if (taken > controller.cluster.settings.scheduling.main.partitionDepth) {
      if (pending.reason === null) jobs.keepWaiting(ticket.key, pendingFor('Priority'));
      return true;
    }
    pass.turnsLeft--;
    const verdict = isStalled || this.isStillBlocked(pass, turn, pending) ? null : this.test(pass, turn, pending, job);
    if (verdict?.outcome === 'placed') return true;
    if (!isStalled) pass.tested.set(ticket.key, placeOf(turn));
    if (array !== null) {
      done.add(array);
      walk.skipArray();
    }
    if (verdict) this.leaveWaiting(pass, turn, pending, job, verdict);
    return verdict?.outcome !== 'licences' || !controller.cluster.settings.scheduling.backfill.licences;
  }

  /** Starts the job if it can. Null for one that is known to need a node that it cannot have: it stalls nobody. */
  private test(pass: Pass, turn: Turn, pending: PendingJob, job: JobInPartition): Verdict | null {
    const { controller, jobs, promised } = pass;
    const { pool, partitions, policy, now } = controller;
    const { admitted, partition, priority, reservation } = turn;
    const timeLimit = Math.min(fullTimeLimit(admitted, partition), minutesUntil(pending.deadline, now));
    const trial = trialOf(turn, job, timeLimit, promised, pending.testedCpus);
    const hit = isKnownAsLimit(pending.reason, controller.cluster)
      ? policy.onCounts(admitted, partition, timeLimit)
      : null;
    if (hit) return limited(hit);
    if (pending.reason === 'ReqNodeNotAvail' && job.required.length > 0) {
      const available = availableNodes(partitions.nodesOf(partition), { pool, promised });
      if (job.required.some((node) => !available.has(node))) return null;
    }
    const verdict = tooFewNodes(controller, trial) ?? tryJob(controller, trial);
    if (verdict.outcome !== 'placed') return verdict;
    const { allocation, decisions } = verdict;
    jobs.start([{ key: pending.key, allocation, decisions, timeLimit, priority, reservation }]);
    pass.startsLeft--;
    return verdict;
  }

  /** A job that names all its nodes keeps later jobs off those alone. One that can never run is held, if it has no other place. */
  private leaveWaiting(pass: Pass, turn: Turn, pending: PendingJob, job: JobInPartition, verdict: NotPlaced): void {
    const { controller, jobs, promised } = pass;
    const { cluster, reservations, now } = controller;
    const { key, id, admitted } = pending;
    const { outcome, decisions } = verdict;
    if (outcome === 'held') return jobs.hold(key, 'JobHeldAdmin', decisions);
    const ending = followUp(controller, jobs, key, verdict);
    if (ending) pass.done.add(recordKeyOf(turn));
    if (ending) promised.push(ending);
    const isUntested = verdict.reasonDetail === TOO_FEW_NODES;
    const { preferenceStallsNoPartition, flexibleReservationStallsPartition } = cluster.settings.rules;
    const waitsHere = outcome === 'busy' && !(turn.prefers && preferenceStallsNoPartition);
    if ((turn.prefers || turn.isMagnetic) && !ending && !isUntested && !waitsHere) return;
    const mayFitLater = turn.reservation !== null && cluster.settings.rules.jobTooLargeForReservationWaits;
    if (outcome === 'never' && admitted.partitions.length === 1 && !mayFitLater)
      return jobs.hold(key, 'BadConstraints', decisions);
    // Its turn without `--prefer` comes next, and finds the partition stalled.
    const isBehindItself = turn.prefers && (isUntested || waitsHere);
    jobs.keepWaiting(
      key,
      isBehindItself ? pendingFor('Priority', ...decisions) : reasonLeft(pending.reason, verdict, cluster),
    );
    this.unsettled.add(key);
    const own = turn.reservation === null ? undefined : reservations.named(turn.reservation, now);
    if (outcome === 'reserved' && own) promised.push(own.nodes);
    const blocker = { turn, id, available: verdict.victims ? null : this.available(pass, turn.partition) };
    if (isUntested) return this.stall(pass, turn.partition, blocker);
    if (job.required.length >= job.shape.minNodes) {
      if (outcome !== 'unavailable' || reservations.all.length > 0) promised.push(new NodeSet(cluster, job.required));
      return;
    }
    const stalls =
      outcome === 'busy' || (isAccountingReason(verdict.reason) && cluster.settings.scheduling.main.stopsAtLimits);
    if (!stalls) return;
    if (own) this.stall(pass, own.name, { ...blocker, available: null });
    const wantsPartition = !own || (isUnbound(own) && flexibleReservationStallsPartition);
    if (wantsPartition && mayReserve(controller, turn, pending)) this.stall(pass, turn.partition, blocker);
  }

  /** A known blocker is tested again only where jobs before it have since been promised some of its nodes, or backfill has changed its reason. */
  private isStillBlocked(pass: Pass, turn: Turn, { reason }: PendingJob): boolean {
    const blocker = this.blockers.get(placeOf(turn));
    if (blocker?.turn !== turn) return false;
    const holds = reason === 'Resources' && blocker.available === this.available(pass, turn.partition);
    if (holds) this.stall(pass, turn.partition, blocker);
    else this.blockers.delete(placeOf(turn));
    return holds;
  }

  private available({ controller: { partitions, pool }, promised }: Pass, partition: Partition): NodeSet {
    return availableNodes(partitions.nodesOf(partition), { pool, promised });
  }

  /** A stalled partition's nodes are kept from all later jobs. A job that may leave its reservation spares those in any. */
  private stall({ controller, stalled, promised }: Pass, place: Place, blocker: Blocker): void {
    const { partitions, reservations, now } = controller;
    this.blockers.set(place, blocker);
    stalled.add(place);
    if (typeof place === 'string') return;
    const spared = blocker.turn.reservation === null ? [] : reservations.at(now);
    promised.push(spared.reduce((left, { nodes }) => left.without(nodes), partitions.nodesOf(place)));
  }

  /** Gives a job the reason that Slurm's walk over the whole queue would, without that walk. */
  private settleReason({ controller, jobs, tested }: Pass, key: string): void {
    const ticket = this.queue.ticketOf(key);
    if (!ticket) return;
    const { admitted, reason, hindrance } = jobs.pending(key);
    const tried = controller.partitions.jobInEach(admitted);
    const isOpen = ({ partition }: Turn): boolean =>
      !controller.partitions.jobIn(admitted, partition).broken && !needsShortening(admitted, partition);
    const last = turnsOf(controller, ticket).filter(isOpen).sort(byPriority).at(-1);
    const blocker = last && this.blockers.get(placeOf(last));
    const isBehind =
      last !== undefined &&
      blocker !== undefined &&
      blocker.turn.ticket !== ticket &&
      tested.get(key) !== placeOf(last);
    const barred = hindrance ?? (last ? (isBehind ? limitLeft(tried) : null) : (limitReason(tried) ?? tooLong(tried)));
    if (barred) {
      jobs.keepWaiting(key, barred);
      if (barred.reason !== 'JobArrayTaskLimit') this.hindered.add(key);
    } else if (ticket.isComponent)
      jobs.keepWaiting(key, pendingFor(reason === 'Resources' ? reason : null, { kind: 'left-to-backfill' }));
    else if (isBehind && (!staysBehind(reason) || last.reservation !== null))
      jobs.keepWaiting(key, pendingFor('Priority', { kind: 'behind', job: blocker.id }));
    // One that was tested keeps its reason only until another job gets stuck in front of it.
    const isUnblocked = controller.policy.isActive && this.blockers.size === 0 && ticket.task === null;
    if (barred || isBehind || isUnblocked) this.unsettled.delete(key);
    if (!barred && isUnblocked) this.unblocked.add(key);
  }
}
