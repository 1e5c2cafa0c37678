import type { NodeIndex } from '../../base/indexes';
import { cached, unique } from '../../base/lists';
import { emptySet, type PackedSet } from '../../base/packed-set';
import { UNLIMITED_MINUTES } from '../../base/quantities';
import { nodesOf, type Allocation } from '../../model/allocation';
import type { Cluster, Partition } from '../../model/cluster';
import type { LimitHit } from '../../model/decision/limit';
import type { Tres } from '../../model/tres';
import { ERRORS } from '../errors';
import { askedTres, chosenTres, heldTres, hopedTres, plannedTres, type Hope } from './job-tres';
import { Ledger } from './ledger';
import { LicencePool } from './licences';
import { LimitBook } from './limit-book';
import { enforcesLimits } from './limits-in-force';
import { qosInOrder, refusedFor, type OwnedJob, type Owner, type PolicyRefusal } from './owner';
import { boundsFor, unlistedIn, unlistedQos } from './partition-access';
import { hitAtSubmission, hitTogether, type Books, type ComponentHit } from './refusals';
import { claimToStart, firstHit, limitHit } from './test-limits';

/** What a job would hold, and those of its nodes that are known. */
interface Holding {
  readonly tres: Tres;
  readonly nodes: readonly NodeIndex[];
}

/** A `-w` that is longer than the job only names nodes to choose from. */
function requiredNodes({ request }: OwnedJob, { nodesByName }: Cluster): NodeIndex[] {
  const named = unique(request.requiredNodes).flatMap((name) => nodesByName.get(name)?.index ?? []);
  return named.length > (request.minNodes ?? 1) ? [] : named;
}

/** The owner under each QOS of a list in `--qos`. */
const underEachQos = (owner: Owner): Owner[] => [owner, ...owner.otherQos.map((qos) => ({ ...owner, qos }))];

/** To limits on TRES minutes, a job that has yet to be given the partition's MaxTime runs for ever. */
const hasNoTime = ({ request }: OwnedJob, { defaultTime }: Partition): boolean =>
  (request.timeLimit ?? request.minTime ?? request.deadline ?? defaultTime) === null;

const asRefusal = (hit: LimitHit | null): PolicyRefusal | null =>
  hit && refusedFor(ERRORS.accountingPolicy, hit.decision);

function hasTimedLimits({ accounting: { database } }: Cluster): boolean {
  const qos = [...(database?.qos.values() ?? [])];
  return (
    qos.some(({ perUser, perAccount }) => perUser.tresRunMins.size + perAccount.tresRunMins.size > 0) ||
    [...qos, ...(database?.associations ?? [])].some(
      ({ grpWall, grpTresMins, grpTresRunMins }) => grpWall !== null || grpTresMins.size + grpTresRunMins.size > 0,
    )
  );
}

/** What limits, partitions' lists and licences allow, given the jobs that wait and run. Time limits are in minutes. */
export class Policy implements Books {
  /** False where nothing could ever stop a job. */
  readonly isActive: boolean;
  /** Some limit counts time, so `decay` and `overdrawn` matter. */
  readonly changesWithTime: boolean;
  private readonly hasLimits: boolean;
  readonly book: LimitBook;
  readonly ledger: Ledger;
  private readonly licences: LicencePool;
  private readonly asked: WeakMap<OwnedJob, Tres>;
  private readonly running: Map<number, OwnedJob>;

  constructor(
    readonly cluster: Cluster,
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
    this.asked = original?.asked ?? new WeakMap();
    this.running = new Map(original?.running);
  }

  /** `tasks` are those of its array. */
  refusal(job: OwnedJob, tasks: number): PolicyRefusal | null {
    return this.hasLimits ? asRefusal(hitAtSubmission(job, tasks, this)) : null;
  }

  /** For a heterogeneous job, once each component has passed `refusal`. */
  refusalTogether(components: readonly OwnedJob[]): PolicyRefusal | null {
    if (!this.hasLimits || !this.cluster.settings.rules.componentsAddUpAtSubmission) return null;
    return asRefusal(hitTogether(components, this, 'submission')?.hit ?? null);
  }

  /** For a heterogeneous job of which each component could start now. */
  beforeStartingTogether(components: readonly OwnedJob[]): ComponentHit | null {
    if (!this.hasLimits || this.cluster.settings.rules.componentsAddUpAtSubmission) return null;
    return hitTogether(components, this, 'start');
  }

  /** A waiting job counts under the QOS of each of its partitions. */
  submitted(id: number, job: OwnedJob): void {
    if (!this.hasLimits) return;
    const [first, ...others] = job.partitions.map((partition) => this.book.termsFor(job.owner, partition).tallies);
    this.ledger.countSubmitted(id, others.length === 0 ? (first ?? []) : unique([first ?? [], ...others].flat()));
  }

  started(id: number, job: OwnedJob, allocation: Allocation, timeLimit: number, now: number): void {
    if (!this.isActive) return;
    this.running.set(id, job);
    this.licences.take(job.request.licences, 1);
    if (!this.hasLimits) return;
    const owner = this.ownerAtStart(job, allocation, timeLimit);
    const terms = this.book.termsFor(owner, allocation.partition);
    this.ledger.countSubmitted(id, this.book.termsFor(job.owner, allocation.partition).tallies);
    if (terms.tallies.length === 0) return;
    this.ledger.start(id, {
      terms,
      tres: heldTres(job, allocation, this.cluster),
      nodes: nodesOf(allocation),
      factor: owner.qos?.usageFactor ?? 1,
      chargedTo: now,
      endsBy: now + Math.min(timeLimit, UNLIMITED_MINUTES) * 60,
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
    return this.isActive ? this.underAnyQos(job, (owner) => this.hitBefore(job, owner, partition, timeLimit)) : null;
  }

  /** The first of those three alone. */
  onCounts(job: OwnedJob, partition: Partition, timeLimit: number): LimitHit | null {
    return this.hasLimits ? this.underAnyQos(job, (owner) => this.countHit(owner, partition, timeLimit)) : null;
  }

  /** Backfill begins with the list of QOS, and never looks at that of accounts. `assoc_limit_stop` has it skip the counts. */
  beforePlanning(job: OwnedJob, partition: Partition, timeLimit: number): LimitHit | null {
    if (!this.isActive) return null;
    const { stopsAtLimits } = this.cluster.settings.scheduling.main;
    return this.underAnyQos(
      job,
      (owner) =>
        unlistedQos(job.request, owner, partition, this.cluster) ??
        (stopsAtLimits ? null : this.countHit(owner, partition, timeLimit)) ??
        this.nodeHit(job, owner, partition),
    );
  }

  /** The limits on TRES, for a job that could start now. */
  afterSelection(job: OwnedJob, allocation: Allocation, timeLimit: number): LimitHit | null {
    const holding = { tres: chosenTres(job, allocation, this.cluster), nodes: nodesOf(allocation) };
    return this.onTres(job, allocation.partition, timeLimit, holding);
  }

  /** The same for one that has yet to preempt others. */
  beforePreempting(job: OwnedJob, allocation: Allocation, timeLimit: number): LimitHit | null {
    const { cluster } = this;
    const nodes = cluster.settings.rules.preemptorSharesCountedNodes
      ? nodesOf(allocation)
      : requiredNodes(job, cluster);
    return this.onTres(job, allocation.partition, timeLimit, { tres: chosenTres(job, allocation, cluster), nodes });
  }

  /** The same for one that backfill would keep nodes for. */
  afterPlanning(job: OwnedJob, allocation: Allocation, timeLimit: number): LimitHit | null {
    const required = requiredNodes(job, this.cluster);
    const nodes = required.length > 0 ? required : nodesOf(allocation);
    return this.onTres(job, allocation.partition, timeLimit, {
      tres: plannedTres(job, allocation, this.cluster),
      nodes,
    });
  }

  /** The same for one whose nodes are busy. Each of them counts as a new one, unless the job names it. */
  whileBusy(job: OwnedJob, hope: Hope, timeLimit: number): LimitHit | null {
    const holding = { tres: hopedTres(job, hope, this.cluster), nodes: requiredNodes(job, this.cluster) };
    return this.onTres(job, hope.partition, timeLimit, holding);
  }

  /**
   * The hit that a job would meet whatever nodes it got, where that can be told without looking for any: its limits are all
   * on GRES, its least GRES are too many for the first of them, and nothing depends on the CPUs that a search would find.
   */
  onAnyNodes(job: OwnedJob, partition: Partition, timeLimit: number): LimitHit | null {
    const { owner, partitions } = job;
    if (!this.hasLimits || partitions.length > 1 || owner.otherQos.length > 0) return null;
    const limits = this.book.termsFor(owner, partition).afterSelection;
    const isPlain = limits.every(({ tres, measure }) => measure === 'tres' && tres?.startsWith('gres/'));
    if (limits.length === 0 || !isPlain || this.cluster.settings.scheduling.priority.weights.jobSize > 0) return null;
    const tres = cached(this.asked, job, () => askedTres(job, partition, this.cluster));
    return firstHit(limits.slice(0, 1), claimToStart(owner, this.cluster, timeLimit, tres), this.ledger.tallyOf);
  }

  /** Whether the tests of TRES have anything to test. */
  limitsTres({ owner }: OwnedJob, partition: Partition): boolean {
    if (!this.hasLimits) return false;
    return owner.otherQos.length > 0 || this.book.termsFor(owner, partition).afterSelection.length > 0;
  }

  lacksLicences({ request }: OwnedJob): LimitHit | null {
    return this.licences.lacks(request.licences);
  }

  /** Infinity for one that slurm.conf does not list. */
  licencesFree(name: string): number {
    return this.licences.free(name);
  }

  /** What limits leave of a range of nodes, whatever other jobs hold. */
  mostNodes({ owner }: OwnedJob, partition: Partition): number {
    return this.hasLimits ? (this.book.termsFor(owner, partition).nodeCap?.allowed ?? Infinity) : Infinity;
  }

  /** The nodes that the job could join at no cost under its limits on nodes; null where it has no such limit. */
  nodesCounted({ owner }: OwnedJob, partition: Partition): PackedSet | null {
    const limits = this.hasLimits ? this.book.termsFor(owner, partition).onSharedNodes : [];
    if (limits.length === 0) return null;
    const nodes = emptySet(this.cluster.nodes.length);
    for (const limit of limits) this.ledger.tallyOf(limit)?.addNodesTo(nodes);
    return nodes;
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
      const hit = firstHit(terms.budgets, claim, this.ledger.tallyOf);
      return hit ? [{ id, hit }] : [];
    });
  }

  /** A job with a list of QOS is stopped only if each of them stops it, and is told of the last. */
  private underAnyQos({ owner }: OwnedJob, test: (owner: Owner) => LimitHit | null): LimitHit | null {
    if (owner.otherQos.length === 0) return test(owner);
    const hits = underEachQos(owner).map(test);
    return hits.includes(null) ? null : (hits.at(-1) ?? null);
  }

  private onTres(job: OwnedJob, partition: Partition, timeLimit: number, holding: Holding): LimitHit | null {
    return this.underAnyQos(job, (owner) => this.hitAfter(job, owner, partition, timeLimit, holding));
  }

  private ownerAtStart(job: OwnedJob, allocation: Allocation, timeLimit: number): Owner {
    if (job.owner.otherQos.length === 0) return job.owner;
    const holding = { tres: chosenTres(job, allocation, this.cluster), nodes: nodesOf(allocation) };
    const allows = (owner: Owner): boolean => !this.hitAfter(job, owner, allocation.partition, timeLimit, holding);
    return underEachQos(job.owner).find(allows) ?? job.owner;
  }

  private hitBefore(job: OwnedJob, owner: Owner, partition: Partition, timeLimit: number): LimitHit | null {
    return (
      this.countHit(owner, partition, timeLimit) ??
      unlistedIn(job.request, owner, partition, this.cluster) ??
      this.nodeHit(job, owner, partition)
    );
  }

  private countHit(owner: Owner, partition: Partition, timeLimit: number): LimitHit | null {
    const limits = this.book.termsFor(owner, partition).beforeSelection;
    return limits.length > 0
      ? firstHit(limits, claimToStart(owner, this.cluster, timeLimit), this.ledger.tallyOf)
      : null;
  }

  private nodeHit({ request }: OwnedJob, owner: Owner, partition: Partition): LimitHit | null {
    const { nodeCap } = this.book.termsFor(owner, partition);
    if (!nodeCap) return null;
    const nodes = Math.max(request.minNodes ?? 1, boundsFor(owner, partition).minNodes);
    return nodes > nodeCap.allowed ? limitHit(nodeCap, 0, nodes) : null;
  }

  private hitAfter(
    job: OwnedJob,
    owner: Owner,
    partition: Partition,
    timeLimit: number,
    { tres, nodes }: Holding,
  ): LimitHit | null {
    const earlier = owner.otherQos.length > 0 ? this.hitBefore(job, owner, partition, timeLimit) : null;
    const claim = claimToStart(owner, this.cluster, hasNoTime(job, partition) ? Infinity : timeLimit, tres, nodes);
    return earlier ?? firstHit(this.book.termsFor(owner, partition).afterSelection, claim, this.ledger.tallyOf);
  }
}
