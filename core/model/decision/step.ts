import type { CoreIndex, DeviceIndex, NodeIndex } from '../../base/indexes';
import type { Distribution, GresAmount } from '../request';

/** `cpus`, `memory`, or the name of a GRES. */
export interface Shortage {
  readonly resource: string;
  readonly needed: number;
  /** Not held by other steps. */
  readonly free: number;
  /** All that the job has there. */
  readonly total: number;
}

export type NodePass = 'named' | 'idle' | 'busy' | 'relative' | 'more-cpus';

export type CorePass = 'whole-job' | 'near-all-gres' | 'near-some-gres' | 'any';

/** What the controller decided about a step, in order. */
export type StepDecision =
  | { readonly kind: 'gres-inherited'; readonly amounts: readonly GresAmount[] }
  | { readonly kind: 'job-suspended' | 'cpus-per-task-ignored' | 'relative-unsized' }
  /** `whole`: the step wants all of the node's CPUs, so one in use is too many. */
  | ({ readonly kind: 'node-ruled-out'; readonly node: NodeIndex; readonly whole: boolean } & Shortage)
  /** The node can take some tasks, but fewer than its CPUs would allow. */
  | ({ readonly kind: 'node-limited'; readonly node: NodeIndex } & Shortage)
  | { readonly kind: 'node-unusable'; readonly node: NodeIndex; readonly why: 'down' | 'excluded' | 'feature' }
  | { readonly kind: 'node-not-in-job' | 'node-unknown'; readonly name: string }
  /** The nodes before it have more of a GRES than the step asks for in all, and Slurm miscounts. */
  | { readonly kind: 'gres-surplus'; readonly node: NodeIndex; readonly name: string }
  | { readonly kind: 'too-many-named'; readonly names: readonly string[]; readonly limit: number }
  | {
      readonly kind: 'too-large';
      readonly resource: 'cpus' | 'memory' | 'tasks' | 'threads' | 'steps' | 'ports' | 'minutes';
      readonly needed: number;
      readonly limit: number;
    }
  | {
      readonly kind: 'too-few';
      readonly resource: 'nodes' | 'idle nodes' | 'cpus' | 'ports';
      readonly needed: number;
      readonly free: number;
    }
  | { readonly kind: 'nodes-picked'; readonly nodes: readonly NodeIndex[]; readonly pass: NodePass }
  /** An arbitrary distribution needs one name for each task. */
  | { readonly kind: 'tasks-unlisted'; readonly tasks: number; readonly listed: number }
  | {
      readonly kind: 'tasks-laid';
      readonly distribution: Distribution;
      readonly counts: readonly number[];
      /** The nodes in the order of their ranks, where a topology made that another than the job's. */
      readonly order?: readonly NodeIndex[];
    }
  | {
      readonly kind: 'gres-picked';
      readonly node: NodeIndex;
      readonly name: string;
      readonly count: number;
      readonly devices: readonly DeviceIndex[];
      readonly nearFreeCores: boolean;
    }
  | { readonly kind: 'gres-short'; readonly node: NodeIndex; readonly name: string; readonly missing: number }
  | {
      readonly kind: 'cores-picked';
      readonly node: NodeIndex;
      readonly cores: readonly CoreIndex[];
      readonly pass: CorePass;
      readonly byGres: boolean;
    }
  /** Other steps have these too. `turn` is the core of a socket at which the last search for them began. */
  | {
      readonly kind: 'cores-shared';
      readonly node: NodeIndex;
      readonly cores: readonly CoreIndex[];
      readonly turn: number;
    }
  /** The step goes without so many cores, because others were counted twice. */
  | { readonly kind: 'cores-recounted'; readonly node: NodeIndex; readonly lost: number }
  | {
      readonly kind: 'cores-short';
      readonly node: NodeIndex;
      readonly needed: number;
      readonly found: number;
      readonly enforced: boolean;
    };
