import type { CoreIndex } from '../base/indexes';
import type { ClusterNode } from './cluster';
import type { GresGrant } from './gres';
import type { Distribution, StepRequest } from './request';

/** What slurmctld granted a step. */
export interface StepPlacement {
  readonly request: StepRequest;
  /** In the order of the step's node list. */
  readonly nodes: readonly StepNode[];
  /** As `scontrol show step` counts them. */
  readonly cpus: number;
  readonly memory: number;
  /** The distribution that the controller settled on and hands back to srun. */
  readonly distribution: Distribution;
}

export interface StepNode {
  readonly node: ClusterNode;
  readonly ranks: readonly number[];
  /** In the order in which they were picked. */
  readonly cores: readonly CoreIndex[];
  /** What was added to the job's count of CPUs in use. */
  readonly cpus: number;
  /** The controller's figure for this node; it varies under `--cpus-per-gpu`, and is 0 where it has none. */
  readonly cpusPerTask: number;
  readonly memory: number;
  readonly gres: readonly GresGrant[];
}
