import type { Bitmap } from '../base/bitmap';
import type { CoreIndex, NodeIndex } from '../base/indexes';
import type { ClusterNode, Partition } from './cluster';
import type { GresGrant } from './gres';
import type { JobRequest } from './request';
import type { MemoryLimit, SelectUnit } from './settings';

/** What slurmctld granted a job. Steps can be placed from this alone. */
export interface Allocation {
  /** The request with the controller's defaults and adjustments, as `scontrol show job` would give it. */
  readonly request: JobRequest;
  readonly partition: Partition;
  /** In cluster order. */
  readonly nodes: readonly NodeAllocation[];
  /** `NumCPUs`, which counts threads that the job holds but may not use. */
  readonly cpus: number;
  readonly unit: SelectUnit;
  readonly wholeNodes: boolean;
  /** The memory limit in force, asked for or by default. */
  readonly memory: MemoryLimit | null;
}

export interface NodeAllocation {
  readonly node: ClusterNode;
  readonly cores: Bitmap<CoreIndex>;
  /** The counter that steps are charged against. */
  readonly cpus: number;
  /** This node's figure in `SLURM_JOB_CPUS_PER_NODE`: fewer than `cpus` under `--threads-per-core`. */
  readonly usableCpus: number;
  readonly memory: number;
  /** One entry for each name and type, in the order in which steps draw on them. */
  readonly gres: readonly GresGrant[];
  /** Counted against the node, though Slurm never hands it to the job. */
  readonly lostGres?: readonly GresGrant[];
}

export const nodesOf = ({ nodes }: Allocation): NodeIndex[] => nodes.map(({ node }) => node.index);
