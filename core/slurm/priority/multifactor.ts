import { at, cached, maxBy, sumBy } from '../../base/lists';
import type { Cluster, Partition } from '../../model/cluster';
import type { FactorName, PriorityAssumption, PriorityTerm } from '../../model/priority';
import type { PrioritySettings } from '../../model/scheduling';
import { NO_TRES, type Tres } from '../../model/tres';
import { askedTres, cpusForJobs, partitionTres } from '../accounting/job-tres';
import type { AdmittedJob } from '../controller/admit-job';
import { jobSizeFactor, type Size } from './job-size';

/** The factors that stay as they are while a job waits in one partition. */
export interface FixedFactors {
  readonly assoc: number;
  readonly partition: number;
  readonly qos: number;
  readonly tres: ReadonlyMap<string, PriorityTerm>;
  readonly tresPoints: number;
  /** The job size factor, by the CPUs that stand for the job. */
  readonly sizes: Map<number, number>;
}

export const termOf = (factor: number, weight: number): PriorityTerm => ({ factor, weight, points: factor * weight });

const qosNamed = ({ qos }: AdmittedJob['request']): string[] => qos?.split(',') ?? [];

/** The partition whose defaults a new job's figures are worked out with. */
export const firstNamed = ({ request, partitions }: AdmittedJob): Partition =>
  partitions.find(({ name }) => name === request.partitions[0]) ?? at(partitions, 0);

/** The weights of priority/multifactor, and the factors that follow from a job and the configuration alone. */
export class Multifactor {
  /** Those in force: without slurmdbd, age and fair-share have none. */
  readonly weights: Readonly<Record<FactorName, number>>;
  readonly hasWeights: boolean;
  private readonly settings: PrioritySettings;
  private readonly size: Size;
  private readonly highest: Readonly<Record<'assoc' | 'part' | 'qos', number>>;
  private readonly totals = new Map<Partition, Tres>();
  private readonly fixed = new Map<Partition, WeakMap<AdmittedJob, FixedFactors>>();

  constructor(private readonly cluster: Cluster) {
    const { hasDaemon, database } = cluster.accounting;
    this.settings = cluster.settings.scheduling.priority;
    this.weights = hasDaemon ? this.settings.weights : { ...this.settings.weights, age: 0, fairshare: 0 };
    this.hasWeights = [...Object.values(this.weights), ...this.settings.tresWeights.values()].some(Boolean);
    const counted = this.weights.jobSize > 0 ? cluster.nodes : [];
    this.size = { nodes: counted.length, cpus: sumBy(counted, ({ type }) => cpusForJobs(type)) };
    this.highest = {
      assoc: maxBy(database?.associations ?? [], ({ priority }) => priority),
      part: maxBy(cluster.partitions, ({ priorityJobFactor }) => priorityJobFactor),
      qos: maxBy(database?.qos.values() ?? [], ({ priority }) => priority),
    };
  }

  age(seconds: number): number {
    return seconds < this.settings.maxAge ? seconds / this.settings.maxAge : 1;
  }

  jobSize(admitted: AdmittedJob, { sizes }: FixedFactors, testedCpus: number | null): number {
    if (this.size.cpus === 0) return 0;
    const { minNodes, minCpus, timeLimit } = admitted.request;
    const cpus = testedCpus ?? minCpus;
    return cached(sizes, cpus, () => {
      const minutes = timeLimit ?? firstNamed(admitted).maxTime ?? Infinity;
      return jobSizeFactor({ nodes: minNodes ?? 1, cpus }, this.size, minutes, this.settings);
    });
  }

  fixedFactors(admitted: AdmittedJob, partition: Partition): FixedFactors {
    const known = cached(this.fixed, partition, () => new WeakMap<AdmittedJob, FixedFactors>());
    return cached(known, admitted, () => {
      const tres = this.tresTerms(admitted, partition);
      return {
        assoc: this.relative('assoc', admitted.owner.association?.priority ?? 0),
        partition: this.relative('part', partition.priorityJobFactor),
        qos: this.relative('qos', this.qosPriority(admitted)),
        tres,
        tresPoints: sumBy([...tres.values()], ({ points }) => points),
        sizes: new Map(),
      };
    });
  }

  assumptions({ owner, request }: AdmittedJob): PriorityAssumption[] {
    const { hasDaemon, database } = this.cluster.accounting;
    const { age, assoc, fairshare, jobSize, qos } = this.settings.weights;
    const countsShares = hasDaemon && fairshare > 0;
    const holds: [PriorityAssumption, boolean][] = [
      ['no-slurmdbd', !hasDaemon && age + fairshare > 0],
      ['equal-shares', countsShares && !database],
      ['no-past-usage', countsShares && owner.association !== null],
      ['no-association', countsShares && database !== null && !owner.association],
      ['no-sshare', countsShares && this.settings.flags.includes('depth_oblivious')],
      ['no-database', hasDaemon && !database && assoc + qos > 0],
      ['several-qos', qos > 0 && owner.qos !== null && qosNamed(request).length > 1],
      ['size-as-asked', jobSize > 0 && this.cluster.settings.schedulerType === 'builtin'],
    ];
    return holds.flatMap(([assumption, isMade]) => (isMade ? [assumption] : []));
  }

  /** Slurm tries a job under each QOS of a list, but in a single partition sorts all those tries by the last, which is the lowest. */
  private qosPriority({ owner, request, partitions }: AdmittedJob): number {
    const named = partitions.length > 1 ? [] : qosNamed(request);
    const listed = named.flatMap((name) => this.cluster.accounting.database?.qos.get(name)?.priority ?? []);
    return Math.min(owner.qos?.priority ?? 0, ...listed);
  }

  private isNormalised(factor: 'assoc' | 'part' | 'qos' | 'tres'): boolean {
    return !this.settings.flags.some((flag) => flag === 'no_normal_all' || flag === `no_normal_${factor}`);
  }

  private relative(factor: 'assoc' | 'part' | 'qos', priority: number): number {
    return priority > 0 && this.isNormalised(factor) ? priority / this.highest[factor] : priority;
  }

  /** What the job asked for at submission, as a part of all that the partition has. */
  private tresTerms(admitted: AdmittedJob, partition: Partition): Map<string, PriorityTerm> {
    const { tresWeights } = this.settings;
    const names = this.cluster.accounting.trackedTres.filter((name) => tresWeights.has(name));
    const asked = names.length > 0 ? askedTres(admitted, firstNamed(admitted), this.cluster) : NO_TRES;
    const wholeOf = (name: string): number =>
      this.isNormalised('tres')
        ? (cached(this.totals, partition, () => partitionTres(partition, this.cluster)).get(name) ?? 0)
        : 1;
    return new Map(
      names.map((name) => {
        const whole = wholeOf(name);
        return [name, termOf(whole && (asked.get(name) ?? 0) / whole, tresWeights.get(name) ?? 0)];
      }),
    );
  }
}
