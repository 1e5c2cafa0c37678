import type { NodeIndex } from '../../base/indexes';
import { cached, groupBy } from '../../base/lists';
import { Recent } from '../../base/recent';
import type { Cluster, Partition } from '../../model/cluster';
import type { JobRequest } from '../../model/request';
import type { Topology } from '../../model/topology';
import { TopologyIndex } from '../../model/topology-span';
import { boundsFor } from '../accounting/partition-access';
import type { Policy } from '../accounting/policy';
import { mostNodes } from '../select/most-nodes';
import { NodeSet } from '../select/node-set';
import { pluginFor } from '../topology/plugins';
import type { TopologyPlugin } from '../topology/topology';
import type { AdmittedJob } from './admit-job';
import { jobInPartition, type JobInPartition, type Requirements } from './job-in-partition';

interface Entry {
  readonly nodes: NodeSet;
  readonly jobs: WeakMap<AdmittedJob, JobInPartition>;
  /** Jobs that ask alike share these, and with them every answer that a node has given. */
  readonly requirements: Recent<string, Requirements>;
}

const MOST_REQUIREMENTS = 512;

/** These have no bearing on the choice of nodes. */
const BESIDE_THE_POINT = new Set<string>([
  'name',
  'timeLimit',
  'minTime',
  'dependency',
  'array',
  'submitNode',
  'cpuBinding',
  'gresBindings',
  'user',
  'account',
  'qos',
  'reservation',
  'nice',
  'priority',
  'begin',
  'deadline',
  'licences',
] satisfies (keyof JobRequest)[]);

/** Every request has the same fields in the same order. */
function likeness(request: JobRequest): string {
  const values = Object.values(request);
  return JSON.stringify(
    Object.keys(request).map((key, place): unknown => (BESIDE_THE_POINT.has(key) ? 0 : values[place])),
  );
}

/** What holds in each partition whatever runs there. It serves one cluster under one release's rules. */
export class PartitionTable {
  readonly allNodes: NodeSet;
  private byType?: readonly NodeSet[];
  private readonly plugins = new Map<Topology, TopologyPlugin>();
  private readonly indexes = new Map<Topology, TopologyIndex>();
  private readonly entries = new Map<Partition, Entry>();

  constructor(
    private readonly cluster: Cluster,
    private readonly limits: Pick<Policy, 'mostNodes'>,
  ) {
    this.allNodes = new NodeSet(
      cluster,
      cluster.nodes.map(({ index }) => index),
    );
  }

  /** The cluster's nodes of each type. */
  get nodesOfTypes(): readonly NodeSet[] {
    const types = (): Iterable<NodeIndex[]> =>
      groupBy(this.allNodes.members, (node) => this.cluster.nodes[node]?.type).values();
    this.byType ??= Array.from(types(), (own) => this.allNodes.only(own));
    return this.byType;
  }

  nodesOf(partition: Partition): NodeSet {
    return this.entryOf(partition).nodes;
  }

  jobIn(job: AdmittedJob, partition: Partition): JobInPartition {
    const { jobs } = this.entryOf(partition);
    return jobs.get(job) ?? cached(jobs, job, () => this.workOut(job, partition, false));
  }

  /** At its very first test a job does not yet have any partition's `DefMemPerGPU`. */
  jobAtFirstTest(job: AdmittedJob, partition: Partition): JobInPartition {
    const later = this.jobIn(job, partition);
    return later.shape.knownMemoryPerGpu === 0 ? later : this.workOut(job, partition, true);
  }

  /** In the order in which its partitions are tried. */
  jobInEach(job: AdmittedJob): JobInPartition[] {
    return job.partitions.map((partition) => this.jobIn(job, partition));
  }

  /** As `--test-only` sees it, which takes no notice of a QOS's or an association's limits on nodes. */
  uncappedJobInEach(job: AdmittedJob): JobInPartition[] {
    return job.partitions.map((partition) => this.workOut(job, partition, false, Infinity));
  }

  /** A job with no upper bound of its own, nor a count of tasks, keeps to the partition's, even where its QOS would let it pass that. */
  private workOut(
    job: AdmittedJob,
    partition: Partition,
    isFirstTest: boolean,
    cap = this.limits.mostNodes(job, partition),
  ): JobInPartition {
    const { nodes, requirements } = this.entryOf(partition);
    const topology = this.pluginOf(partition.topology);
    const { minNodes, maxNodes } = boundsFor(job.owner, partition);
    const isBounded = Boolean(
      mostNodes(job.request, this.cluster) ?? (this.cluster.settings.rules.boundsNodesByTasks && job.request.tasks),
    );
    const most = (isBounded ? maxNodes : partition.maxNodes) ?? Infinity;
    const bounds = { least: minNodes, most: Math.min(most, cap) };
    const shared = (asked: JobRequest, workOut: () => Requirements): Requirements =>
      cached(requirements, `${isFirstTest} ${bounds.least} ${bounds.most} ${likeness(asked)}`, workOut);
    return jobInPartition(job, { partition, nodes, topology, bounds, cluster: this.cluster }, shared, isFirstTest);
  }

  pluginOf(topology: Topology): TopologyPlugin {
    return cached(this.plugins, topology, () => pluginFor(topology));
  }

  indexOf(topology: Topology): TopologyIndex {
    return cached(this.indexes, topology, () => new TopologyIndex(topology));
  }

  private entryOf(partition: Partition): Entry {
    return cached(this.entries, partition, () => ({
      nodes: new NodeSet(this.cluster, partition.nodes),
      jobs: new WeakMap(),
      requirements: new Recent(MOST_REQUIREMENTS),
    }));
  }
}
