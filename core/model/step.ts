import type { CoreIndex } from '../base/indexes';
import type { ClusterNode } from './cluster';
import type { GresGrant } from './gres';
import type { StepRequest } from './request';

/** What slurmctld granted a step. */
export interface StepPlacement {
  readonly request: StepRequest;
  /** In the order of the step's node list. */
  readonly nodes: readonly StepNode[];
  /** As `scontrol show step` counts them. */
  readonly cpus: number;
  readonly memory: number;
  /** Reserved on each of its nodes. */
  readonly ports: number;
}

export interface StepNode {
  readonly node: ClusterNode;
  readonly ranks: readonly number[];
  /** In the order in which they were picked. */
  readonly cores: readonly CoreIndex[];
  /** Whether they were set in the job's `core_bitmap_used`. */
  readonly marksCores: boolean;
  /** What was added to the job's count of CPUs in use. */
  readonly cpus: number;
  /** The controller's figure for this node; it varies under `--cpus-per-gpu`, and is 0 where it has none. */
  readonly cpusPerTask: number;
  readonly memory: number;
  /** The part of `memory` that is kept from other steps: none where the step named no amount. */
  readonly chargedMemory: number;
  readonly gres: readonly GresGrant[];
}
