import type { Allocation } from '../../model/allocation';
import type { Cluster, Partition } from '../../model/cluster';
import type { FactorName, PriorityFactors, PriorityTerm, ShareRow } from '../../model/priority';
import { billingOf, heldTres } from '../accounting/job-tres';
import type { AdmittedJob } from '../controller/admit-job';
import { Accrual, limitsAccrual, type Applicant } from './accrual';
import { FairShare } from './fair-share';
import { Multifactor, termOf } from './multifactor';

/** A pending job, as far as its priority goes. */
export interface Ranked {
  readonly id: number;
  readonly admitted: AdmittedJob;
  /** From `nextSerial`. */
  readonly serial: number;
  /** By `--priority`. */
  readonly given: number | null;
  /** `AccrueTime`, from which its age counts. */
  readonly eligibleSince: number | null;
  /** The CPUs that the scheduler last found for it, which stand for its size from then on. Null until it is tested. */
  readonly testedCpus: number | null;
}

/** priority/basic counts down from here. */
const FIRST_PRIORITY = 0xffff0000;
const HIGHEST_PRIORITY = 0xffffffff;

const NO_JOBS: readonly number[] = [];
const NONE: PriorityTerm = termOf(0, 0);
const NO_TERMS = { age: NONE, assoc: NONE, fairshare: NONE, jobSize: NONE, partition: NONE, qos: NONE };

/** 0 is kept for jobs that are held. */
const inRange = (sum: number): number => Math.min(HIGHEST_PRIORITY, Math.max(1, Math.floor(sum)));

/** Slurm's priority plugins: each job's priority in each of its partitions, and the usage that it depends on. */
export class Priorities {
  /** `recalculate` has to run every `PriorityCalcPeriod`, and each pending job's priority be asked for after it. */
  readonly changesWithTime: boolean;
  /** `ACCRUE_ALWAYS` counts age from submission. Where limits are enforced a hold wipes it out, and otherwise it does not. */
  readonly ageCounts: 'from-submission' | 'from-eligibility' | 'while-eligible';
  /** Null under priority/basic. */
  private readonly multifactor: Multifactor | null;
  private readonly fairShare: FairShare | null;
  private readonly accrual: Accrual | null;
  private readonly onlyRises: boolean;
  private serials: number;

  constructor(
    private readonly cluster: Cluster,
    original?: Priorities,
  ) {
    const { plugin, flags } = cluster.settings.scheduling.priority;
    const { database, enforces } = cluster.accounting;
    this.multifactor = plugin === 'basic' ? null : (original?.multifactor ?? new Multifactor(cluster));
    const { age = 0, fairshare = 0, jobSize = 0 } = this.multifactor?.weights ?? {};
    const keepsUsage = fairshare > 0 || (plugin !== 'basic' && database !== null);
    const usually = enforces.limits ? 'while-eligible' : 'from-eligibility';
    this.ageCounts = flags.includes('accrue_always') ? 'from-submission' : usually;
    const isLimited = original
      ? original.accrual !== null
      : age > 0 && this.ageCounts === 'while-eligible' && database !== null && limitsAccrual(database);
    this.fairShare = keepsUsage ? new FairShare(cluster, original?.fairShare ?? undefined) : null;
    this.accrual = isLimited ? new Accrual(original?.accrual ?? undefined) : null;
    this.changesWithTime = keepsUsage || age > 0 || jobSize > 0;
    this.onlyRises = flags.includes('incr_only');
    this.serials = original?.serials ?? 0;
  }

  /** For a job that is submitted or released. One with `--priority` takes no place in the order. */
  nextSerial({ request }: AdmittedJob, given = request.priority): number {
    return given === null ? ++this.serials : this.serials;
  }

  /** For a job that is requeued, after it ran with that `priority`. */
  serialAfterRun(admitted: AdmittedJob, priority: number | undefined): number {
    const keepsPlace = !this.cluster.settings.rules.requeuedJobLosesItsPlace && !this.multifactor;
    if (!keepsPlace || priority === undefined) return this.nextSerial(admitted);
    return FIRST_PRIORITY - priority - admitted.request.nice;
  }

  /** One pass of the decay thread. */
  recalculate(now: number): void {
    this.fairShare?.pass(now);
  }

  /** At a recalculation, `before` is the priority that the job has had. */
  of(job: Ranked, partition: Partition, now: number, before = 0): number {
    if (job.given !== null) return job.given;
    const { nice } = job.admitted.request;
    if (!this.multifactor) return (FIRST_PRIORITY - job.serial - nice) >>> 0;
    if (!this.multifactor.hasWeights) return inRange(-nice);
    return Math.max(inRange(this.sum(this.multifactor, job, partition, now)), this.onlyRises ? before : 0);
  }

  /** `sprio` prints what was stored, so `job` and `now` are those with which `of` was last asked. */
  factors(job: Ranked, partition: Partition, now: number): PriorityFactors {
    const { multifactor } = this;
    const { admitted, testedCpus } = job;
    const priority = this.of(job, partition, now);
    const { nice } = admitted.request;
    const plain = { priority, terms: NO_TERMS, tres: new Map(), assumed: [] };
    if (job.given !== null) return { ...plain, source: 'given', nice: 0 };
    if (!multifactor) return { ...plain, source: 'basic', nice };
    const fixed = multifactor.fixedFactors(admitted, partition);
    const term = (name: FactorName, factor: number): PriorityTerm =>
      multifactor.weights[name] > 0 ? termOf(factor, multifactor.weights[name]) : NONE;
    const terms = {
      age: term('age', ageOf(multifactor, job, now)),
      assoc: term('assoc', fixed.assoc),
      fairshare: term('fairshare', this.shareOf(job)),
      jobSize: term('jobSize', multifactor.jobSize(admitted, fixed, testedCpus)),
      partition: term('partition', fixed.partition),
      qos: term('qos', fixed.qos),
    };
    return {
      source: 'multifactor',
      priority,
      terms,
      tres: fixed.tres,
      nice,
      assumed: multifactor.assumptions(admitted),
    };
  }

  /** The `AccrueTime` of a job that became eligible at `eligibleAt`. Null under a limit: it then waits in line. */
  startsAccruing(job: Applicant, { owner }: AdmittedJob, eligibleAt: number): number | null {
    return this.accrual?.join(job, owner) === 'in-line' ? null : eligibleAt;
  }

  /** The ids of the jobs in line for which there is now a place. Their age counts from now. */
  newlyAccruing(): readonly number[] {
    return this.accrual?.fill() ?? NO_JOBS;
  }

  /** A pending job was held or cancelled. */
  stopsAccruing(id: number): void {
    this.accrual?.leave(id);
  }

  started(id: number, admitted: AdmittedJob, allocation: Allocation, now: number): void {
    this.stopsAccruing(id);
    if (!this.fairShare) return;
    const billing = billingOf(heldTres(admitted, allocation, this.cluster), allocation.partition, this.cluster);
    this.fairShare.started(id, admitted.owner, billing, now);
  }

  /** It gave up its nodes. A suspended job has not, and is still charged. */
  stopped(id: number, now: number): void {
    this.fairShare?.stopped(id, now);
  }

  /** What `sshare -a -l` lists, in its order; null where Slurm keeps no usage. */
  shares(): ShareRow[] | null {
    return this.fairShare?.rows() ?? null;
  }

  private shareOf({ id, admitted }: Ranked): number {
    return this.fairShare?.factor(id, admitted.owner) ?? 0;
  }

  /** The sum is cut to a whole number, so the order of adding shows. It differs for a job in several partitions. */
  private sum(multifactor: Multifactor, job: Ranked, partition: Partition, now: number): number {
    const { weights } = multifactor;
    const { admitted, testedCpus } = job;
    const fixed = multifactor.fixedFactors(admitted, partition);
    const everywhere =
      ageOf(multifactor, job, now) * weights.age +
      fixed.assoc * weights.assoc +
      this.shareOf(job) * weights.fairshare +
      multifactor.jobSize(admitted, fixed, testedCpus) * weights.jobSize;
    const [here, qos] = [fixed.partition * weights.partition, fixed.qos * weights.qos];
    return admitted.partitions.length > 1
      ? here + (everywhere + qos + fixed.tresPoints - admitted.request.nice)
      : everywhere + here + qos + fixed.tresPoints - admitted.request.nice;
  }
}

const ageOf = (multifactor: Multifactor, { eligibleSince }: Ranked, now: number): number =>
  eligibleSince === null ? 0 : multifactor.age(Math.max(0, now - eligibleSince));
