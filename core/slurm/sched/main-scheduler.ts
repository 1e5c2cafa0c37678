import type { Partition } from '../../model/cluster';
import type { JobDecision } from '../../model/decision/job';
import { pendingFor } from '../../model/pending-reason';
import { lastingLimit, limitReason, type FeatureChoice, type JobInPartition } from '../controller/job-in-partition';
import type { Controller } from '../controller/submission';
import { availableNodes, testJob, type JobTest, type NotPlaced, type Verdict } from '../controller/test-job';
import { NodeSet } from '../select/node-set';
import { placeComponents } from './het-job';
import { JobQueue, type Marks, type Ticket, type Turn } from './job-queue';
import type { JobTable, PendingJob } from './job-table';

const TOO_FEW_NODES = 'Nodes required for job are DOWN, DRAINED or reserved for jobs in higher priority partitions';

/** The first job in a partition that waits for nodes. No later job may start on any node of that partition. */
interface Blocker {
  readonly key: string;
  readonly id: number;
  readonly arrival: number;
  /** The nodes that it was tested on. */
  readonly available: NodeSet;
}

/** One pass over the queue. */
interface Pass {
  readonly controller: Controller;
  readonly jobs: JobTable;
  readonly marks: Marks;
  readonly promised: NodeSet[];
}

/** A job stalls its partition, untested, where fewer nodes are available there than it asks for. */
function tooFewNodes(test: JobTest, all: NodeSet): NotPlaced | null {
  const decisions: JobDecision[] = [];
  const [needed, free] = [test.job.shape.minNodes, availableNodes(all, test, decisions).size];
  if (free >= needed) return null;
  decisions.push({ kind: 'too-little', resource: 'nodes', needed, free, whenIdle: false });
  return { outcome: 'busy', reason: 'Resources', reasonDetail: TOO_FEW_NODES, decisions };
}

/** Slurm's main scheduler: it goes down the queue, and in each partition stops at the first job that must wait for nodes. */
export class MainScheduler {
  readonly queue: JobQueue;
  /** They hold until something is freed, so a pass for a new job need not test them again. */
  private readonly blockers: Map<Partition, Blocker>;
  /** The jobs whose reason may change although no pass reaches them. */
  private readonly unsettled: Set<string>;
  /** Those whose reason holds until something is freed or changed. */
  private readonly hindered: Set<string>;

  constructor(original?: MainScheduler) {
    this.queue = new JobQueue(original?.queue);
    this.blockers = new Map(original?.blockers);
    this.unsettled = new Set(original?.unsettled);
    this.hindered = new Set(original?.hindered);
  }

  enqueue(key: string, partitions: readonly Partition[], arrayId: number | null): void {
    this.queue.add(key, partitions, arrayId);
    this.unsettled.add(key);
  }

  dequeue(key: string): void {
    this.queue.delete(key);
    this.unsettled.delete(key);
    this.hindered.delete(key);
  }

  /** Something was freed or changed. */
  reconsider(): void {
    this.blockers.clear();
    if (this.hindered.size === 0) return;
    for (const key of this.hindered) this.unsettled.add(key);
    this.hindered.clear();
  }

  /** The job's reason no longer stands. */
  reconsiderJob(key: string): void {
    if (this.queue.ticketOf(key)) this.unsettled.add(key);
  }

  run(controller: Controller, jobs: JobTable): void {
    const pass: Pass = { controller, jobs, marks: new Map(), promised: [] };
    for (const turn of this.queue.turns(pass.marks)) this.takeTurn(pass, turn);
    // A job that stalls one partition may go on to start in another, and the next pass finds the first one open.
    const opened = [...this.blockers].filter(([, { key }]) => !this.queue.ticketOf(key));
    for (const [partition] of opened) this.blockers.delete(partition);
    if (opened.length > 0) this.run(controller, jobs);
    else for (const key of this.unsettled) this.settleReason(pass, key);
  }

  private takeTurn(pass: Pass, turn: Turn): void {
    const { ticket, partitions } = turn;
    const pending = pass.jobs.pending(ticket.key);
    if (pending.hindrance) {
      // The rest of an array stands at its limit too, and already says so.
      if (ticket.array && pending.reason === 'JobArrayTaskLimit' && pending.hindrance.reason === pending.reason)
        for (const partition of partitions) pass.marks.set(partition, ticket.array.lastArrival + 1);
      pass.jobs.keepWaiting(ticket.key, pending.hindrance);
    } else if (pending.components.length === 1) this.tryPartitions(pass, turn, pending);
    else if (pending.components[0] === ticket.key) this.tryComponents(pass, pending);
  }

  private tryComponents({ controller, jobs, promised }: Pass, { components }: PendingJob): void {
    const all = components.map((key) => jobs.pending(key));
    const starts = placeComponents(controller, all, promised);
    if (starts.ok) jobs.start(starts.value);
    else for (const key of components) jobs.keepWaiting(key, pendingFor('Resources', ...starts.problem));
  }

  /** `--prefer` is tried in every partition before the job falls back on its `--constraint` in any. */
  private tryPartitions(pass: Pass, { ticket, partitions }: Turn, pending: PendingJob): void {
    const open = partitions.filter((partition) => !this.isStillBlocked(pass, ticket, partition));
    if (open.length === 0) return;
    const jobs = open
      .map((partition) => pass.controller.partitions.jobIn(pending.admitted, partition))
      .filter(({ broken }) => !broken);
    const { key } = ticket;
    for (const features of ['preferred', 'constrained'] as const) {
      for (const job of jobs) {
        if (features === 'preferred' && job.preferred.length === 0) continue;
        const verdict = this.test(pass, pending, job, job[features]);
        if (verdict?.outcome === 'placed') return pass.jobs.start([{ key, ...verdict }]);
        if (verdict?.outcome === 'held') return pass.jobs.hold(key, 'JobHeldAdmin', verdict.decisions);
        if (verdict && features === 'constrained') this.leaveWaiting(pass, ticket, pending, job, verdict);
      }
    }
  }

  /** Null for a job that is known to need a node that it cannot have: it is passed over, and stalls nobody. */
  private test(
    { controller: { partitions, pool }, promised }: Pass,
    { reason }: PendingJob,
    job: JobInPartition,
    choices: readonly FeatureChoice[],
  ): Verdict | null {
    const test = { job, choices, pool, promised };
    const all = partitions.nodesOf(job.shape.partition);
    if (reason === 'ReqNodeNotAvail' && job.required.some((node) => !availableNodes(all, test).has(node))) return null;
    return tooFewNodes(test, all) ?? testJob(test);
  }

  /** A job that names all its nodes keeps later jobs off those alone. One that can never run is held, if it has no other partition. */
  private leaveWaiting(pass: Pass, ticket: Ticket, { id }: PendingJob, job: JobInPartition, verdict: NotPlaced): void {
    const { controller, jobs, promised } = pass;
    const { shape, required } = job;
    if (verdict.outcome === 'never' && ticket.partitions.length === 1)
      return jobs.hold(ticket.key, 'BadConstraints', verdict.decisions);
    jobs.keepWaiting(ticket.key, verdict);
    this.unsettled.add(ticket.key);
    if (verdict.outcome !== 'busy') return;
    if (required.length >= shape.minNodes && verdict.reasonDetail !== TOO_FEW_NODES)
      promised.push(new NodeSet(controller.cluster, required));
    else {
      this.blockers.set(shape.partition, {
        key: ticket.key,
        id,
        arrival: ticket.arrival,
        available: this.available(pass, shape.partition),
      });
      this.close(pass, shape.partition);
    }
  }

  /** A known blocker is tested again only where jobs before it have since been promised some of its nodes. */
  private isStillBlocked(pass: Pass, { arrival }: Ticket, partition: Partition): boolean {
    const blocker = this.blockers.get(partition);
    if (blocker?.arrival !== arrival) return false;
    const holds = blocker.available === this.available(pass, partition);
    if (holds) this.close(pass, partition);
    else this.blockers.delete(partition);
    return holds;
  }

  private available({ controller: { partitions, pool }, promised }: Pass, partition: Partition): NodeSet {
    return availableNodes(partitions.nodesOf(partition), { pool, promised });
  }

  private close({ controller, marks, promised }: Pass, partition: Partition): void {
    marks.set(partition, Infinity);
    promised.push(controller.partitions.nodesOf(partition));
  }

  /** Gives a job the reason that Slurm's walk over the whole queue would, without that walk. */
  private settleReason({ controller, jobs }: Pass, key: string): void {
    const { admitted, reason, hindrance } = jobs.pending(key);
    const tried = controller.partitions.jobInEach(admitted);
    const last = tried.findLast(({ broken }) => !broken);
    const blocker = last && this.blockers.get(last.shape.partition);
    const isBehind = blocker !== undefined && blocker.arrival < (this.queue.ticketOf(key)?.arrival ?? 0);
    const barred = hindrance ?? (last ? (isBehind ? lastingLimit(tried) : null) : limitReason(tried));
    if (barred) {
      jobs.keepWaiting(key, barred);
      if (barred.reason !== 'JobArrayTaskLimit') this.hindered.add(key);
    } else if (isBehind && reason !== 'ReqNodeNotAvail')
      jobs.keepWaiting(key, pendingFor('Priority', { kind: 'behind', job: blocker.id }));
    // One that was tested keeps its reason only until another job gets stuck in front of it.
    if (barred || isBehind) this.unsettled.delete(key);
  }
}
