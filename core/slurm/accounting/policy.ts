import type { NodeIndex } from '../../base/indexes';
import { at, unique } from '../../base/lists';
import type { Allocation } from '../../model/allocation';
import type { Cluster, ClusterNode, Partition } from '../../model/cluster';
import type { LimitHit } from '../../model/decision/limit';
import { NO_TRES, type Tres } from '../../model/tres';
import { ERRORS } from '../errors';
import { askedTres, chosenTres, heldTres, hopedTres } from './job-tres';
import { Ledger } from './ledger';
import { LicencePool } from './licences';
import { LimitBook, type Terms } from './limit-book';
import { enforcesLimits, type Limit } from './limits-in-force';
import { databaseOf, qosInOrder, refusedFor, type OwnedJob, type PolicyRefusal } from './owner';
import { boundsFor, unlistedIn } from './partition-access';
import type { Tally } from './tally';
import { firstHit, limitHit, type Claim } from './test-limits';

/** What Slurm counts an unlimited time as, in minutes. */
const FOR_EVER = 2 ** 32 - 1;

const indexesOf = ({ nodes }: Allocation): NodeIndex[] => nodes.map(({ node }) => node.index);

function hasTimedLimits({ accounting }: Cluster): boolean {
  const database = databaseOf(accounting);
  const qos = [...(database?.qos.values() ?? [])];
  return (
    qos.some(({ perUser, perAccount }) => perUser.tresRunMins.size + perAccount.tresRunMins.size > 0) ||
    [...qos, ...(database?.associations ?? [])].some(
      ({ grpWall, grpTresMins, grpTresRunMins }) => grpWall !== null || grpTresMins.size + grpTresRunMins.size > 0,
    )
  );
}

/** What limits, partitions' lists and licences allow, given the jobs that wait and run. Time limits are in minutes. */
export class Policy {
  /** False where nothing could ever stop a job. */
  readonly isActive: boolean;
  /** Some limit counts time, so `decay` and `overdrawn` matter. */
  readonly changesWithTime: boolean;
  private readonly hasLimits: boolean;
  private readonly book: LimitBook;
  private readonly ledger: Ledger;
  private readonly licences: LicencePool;
  private readonly running: Map<number, OwnedJob>;

  constructor(
    private readonly cluster: Cluster,
    original?: Policy,
  ) {
    const { licences, priority } = cluster.settings.scheduling;
    const hasLists = ({ access }: Partition): boolean =>
      Boolean(access.allowAccounts ?? access.denyAccounts ?? access.allowQos ?? access.denyQos);
    this.hasLimits = enforcesLimits(cluster);
    this.isActive = original?.isActive ?? (this.hasLimits || licences.size > 0 || cluster.partitions.some(hasLists));
    this.changesWithTime =
      original?.changesWithTime ?? (this.hasLimits && priority.plugin === 'multifactor' && hasTimedLimits(cluster));
    this.book = original?.book ?? new LimitBook(cluster);
    this.ledger = new Ledger(priority, original?.ledger);
    this.licences = new LicencePool(licences, original?.licences);
    this.running = new Map(original?.running);
  }

  /** Submit counts refuse a job, and under `DenyOnLimit` so does any limit that it passes by itself, in any of its partitions. */
  refusal(job: OwnedJob, tasks: number): PolicyRefusal | null {
    if (!this.hasLimits) return null;
    const limits = job.partitions.flatMap((partition) => this.terms(job, partition).submission);
    if (limits.length === 0) return null;
    const tres = askedTres(job, at(job.partitions, 0), this.cluster);
    const minutes = Math.min(job.request.timeLimit ?? 0, FOR_EVER);
    const claim = { jobs: tasks, minutes, tres, nodes: [], mustFinish: true, isFree: false };
    const hit = firstHit(limits, claim, (limit) => (limit.measure === 'submitted' ? this.tallyOf(limit) : undefined));
    return hit && refusedFor(ERRORS.accountingPolicy, hit.decision);
  }

  /** A waiting job counts under the QOS of each of its partitions. */
  submitted(id: number, job: OwnedJob): void {
    if (!this.hasLimits) return;
    const [first, ...others] = job.partitions.map((partition) => this.terms(job, partition).tallies);
    this.ledger.countSubmitted(id, others.length === 0 ? (first ?? []) : unique([first ?? [], ...others].flat()));
  }

  started(id: number, job: OwnedJob, allocation: Allocation, timeLimit: number, now: number): void {
    if (!this.isActive) return;
    this.running.set(id, job);
    this.licences.take(job.request.licences, 1);
    if (!this.hasLimits) return;
    const terms = this.terms(job, allocation.partition);
    this.ledger.countSubmitted(id, terms.tallies);
    if (terms.tallies.length === 0) return;
    this.ledger.start(id, {
      terms,
      tres: heldTres(job, allocation, this.cluster),
      nodes: indexesOf(allocation),
      factor: job.owner.qos?.usageFactor ?? 1,
      chargedTo: now,
      endsBy: now + Math.min(timeLimit, FOR_EVER) * 60,
    });
  }

  /** The job gave up its nodes. It counts as waiting until it has `left`. */
  stopped(id: number, now: number): void {
    const job = this.running.get(id);
    if (!job) return;
    this.running.delete(id);
    this.licences.take(job.request.licences, -1);
    this.ledger.stop(id, now);
    this.submitted(id, job);
  }

  left(id: number): void {
    if (this.hasLimits) this.ledger.countSubmitted(id, []);
  }

  /** Counts of jobs and wall time, then the partition's lists, then the limits on nodes. */
  beforeSelection(job: OwnedJob, partition: Partition, timeLimit: number): LimitHit | null {
    if (!this.isActive) return null;
    const { beforeSelection, nodeCap } = this.terms(job, partition);
    const hit =
      this.test(beforeSelection, job, timeLimit, NO_TRES, []) ??
      unlistedIn(job.request, job.owner, partition, this.cluster);
    if (hit || !nodeCap) return hit;
    const nodes = Math.max(job.request.minNodes ?? 1, boundsFor(job.owner, partition).minNodes);
    return nodes > nodeCap.allowed ? limitHit(nodeCap, 0, nodes) : null;
  }

  afterSelection(job: OwnedJob, allocation: Allocation, timeLimit: number): LimitHit | null {
    if (!this.limitsTres(job, allocation.partition)) return null;
    const limits = this.terms(job, allocation.partition).afterSelection;
    return this.test(limits, job, timeLimit, chosenTres(job, allocation, this.cluster), indexesOf(allocation));
  }

  /** As `afterSelection`, for a job whose nodes are busy. `nodes` are those that it would have if all were idle. */
  whileBusy(job: OwnedJob, partition: Partition, nodes: readonly ClusterNode[], timeLimit: number): LimitHit | null {
    if (!this.limitsTres(job, partition)) return null;
    const tres =
      nodes.length > 0 ? hopedTres(job, nodes, partition, this.cluster) : askedTres(job, partition, this.cluster);
    const required = unique(job.request.requiredNodes).flatMap(
      (name) => this.cluster.nodesByName.get(name)?.index ?? [],
    );
    const known = required.length > (job.request.minNodes ?? 1) ? [] : required;
    return this.test(this.terms(job, partition).afterSelection, job, timeLimit, tres, known);
  }

  /** Whether `afterSelection` and `whileBusy` have anything to test. */
  limitsTres(job: OwnedJob, partition: Partition): boolean {
    return this.hasLimits && this.terms(job, partition).afterSelection.length > 0;
  }

  lacksLicences({ request }: OwnedJob): LimitHit | null {
    return this.licences.lacks(request.licences);
  }

  /** Infinity for one that slurm.conf does not list. */
  licencesFree(name: string): number {
    return this.licences.free(name);
  }

  /** What limits leave of a range of nodes, whatever other jobs hold. */
  mostNodes(job: OwnedJob, partition: Partition): number {
    return this.hasLimits ? (this.terms(job, partition).nodeCap?.allowed ?? Infinity) : Infinity;
  }

  /** `MinPrioThreshold`, which takes the place of `bf_min_prio_reserve`; 0 where none is set. */
  leastPriorityToReserve({ owner }: OwnedJob, partition: Partition): number {
    if (!this.hasLimits) return 0;
    const holders = [...qosInOrder(owner, partition, this.cluster), owner.association];
    return holders.find((holder) => holder?.minPrioThreshold)?.minPrioThreshold ?? 0;
  }

  /** Every `PriorityCalcPeriod`. */
  decay(now: number): void {
    if (this.changesWithTime) this.ledger.decay(now);
  }

  /** Without `safe`, the running jobs under a `GrpTRESMins` or `GrpWall` that is spent are timed out. */
  overdrawn(): { readonly id: number; readonly hit: LimitHit }[] {
    if (!this.changesWithTime || this.cluster.accounting.enforces.safe) return [];
    return this.ledger.timedRuns().flatMap(([id, { terms, tres }]) => {
      const claim = { jobs: 0, minutes: 1, tres, nodes: [], mustFinish: false, isFree: false };
      const hit = firstHit(terms.budgets, claim, (limit) => this.tallyOf(limit));
      return hit ? [{ id, hit }] : [];
    });
  }

  private terms({ owner }: OwnedJob, partition: Partition): Terms {
    return this.book.termsFor(owner, partition);
  }

  private tallyOf({ tally }: Limit): Tally | undefined {
    return tally === null ? undefined : this.ledger.tally(tally);
  }

  /** Under `UsageFactorSafe`, the time limit is weighed by `UsageFactor` before the job starts too. */
  private test(
    limits: readonly Limit[],
    { owner: { qos } }: OwnedJob,
    timeLimit: number,
    tres: Tres,
    nodes: readonly NodeIndex[],
  ): LimitHit | null {
    if (limits.length === 0) return null;
    const factor = qos?.flags.includes('usagefactorsafe') ? qos.usageFactor : 1;
    const minutes = Math.floor(Math.min(timeLimit, FOR_EVER) * factor);
    const mustFinish = this.cluster.accounting.enforces.safe;
    const claim: Claim = { jobs: 1, minutes, tres, nodes, mustFinish, isFree: qos?.usageFactor === 0 };
    return firstHit(limits, claim, (limit) => this.tallyOf(limit));
  }
}
