import { cached } from '../../base/lists';
import { Recent } from '../../base/recent';
import type { Cluster, Partition } from '../../model/cluster';
import type { JobRequest } from '../../model/request';
import { NodeSet } from '../select/node-set';
import type { AdmittedJob } from './admit-job';
import { jobInPartition, type JobInPartition, type Requirements } from './job-in-partition';

interface Entry {
  readonly nodes: NodeSet;
  readonly jobs: WeakMap<AdmittedJob, JobInPartition>;
  /** Jobs that ask alike share these, and with them every answer that a node has given. */
  readonly requirements: Recent<string, Requirements>;
}

const MOST_REQUIREMENTS = 512;

/** Leaves out what has no bearing on the choice of nodes. */
const likeness = (request: JobRequest): string =>
  JSON.stringify({
    ...request,
    name: 0,
    timeLimit: 0,
    minTime: 0,
    dependency: 0,
    array: 0,
    submitNode: 0,
    cpuBinding: 0,
    gresBindings: 0,
  });

/** What holds in each partition whatever runs there. It serves one cluster under one release's rules. */
export class PartitionTable {
  private readonly entries = new Map<Partition, Entry>();

  constructor(private readonly cluster: Cluster) {}

  nodesOf(partition: Partition): NodeSet {
    return this.entryOf(partition).nodes;
  }

  jobIn(job: AdmittedJob, partition: Partition): JobInPartition {
    const { nodes, jobs, requirements } = this.entryOf(partition);
    const shared = (asked: JobRequest, workOut: () => Requirements): Requirements =>
      cached(requirements, likeness(asked), workOut);
    return cached(jobs, job, () => jobInPartition(job, { partition, nodes, cluster: this.cluster }, shared));
  }

  /** At its very first test a job does not yet have any partition's `DefMemPerGPU`. */
  jobAtFirstTest(job: AdmittedJob, partition: Partition): JobInPartition {
    const later = this.jobIn(job, partition);
    if (later.shape.knownMemoryPerGpu === 0) return later;
    const { nodes, requirements } = this.entryOf(partition);
    const shared = (asked: JobRequest, workOut: () => Requirements): Requirements =>
      cached(requirements, `first ${likeness(asked)}`, workOut);
    return jobInPartition(job, { partition, nodes, cluster: this.cluster }, shared, true);
  }

  /** In the order in which its partitions are tried. */
  jobInEach(job: AdmittedJob): JobInPartition[] {
    return job.partitions.map((partition) => this.jobIn(job, partition));
  }

  private entryOf(partition: Partition): Entry {
    return cached(this.entries, partition, () => ({
      nodes: new NodeSet(this.cluster, partition.nodes),
      jobs: new WeakMap(),
      requirements: new Recent(MOST_REQUIREMENTS),
    }));
  }
}
