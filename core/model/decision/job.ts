import type { NodeIndex } from '../../base/indexes';
import type { LimitDecision } from './limit';
import type { TopologyDecision } from './topology';

/** Why a node cannot take a job: `cpus`, `memory`, `whole node`, `sharing`, or the name of a GRES. */
export interface Misfit {
  readonly resource: string;
  readonly needed: number;
  readonly free: number;
}

export type NodeStrategy =
  | 'first-fit'
  | 'consecutive'
  | 'least-loaded'
  | 'spread'
  | 'in-order'
  | 'from-the-end'
  | 'busy-first'
  | 'tree'
  | 'dragonfly'
  | 'block';

export type PartitionLimit = 'cpus' | 'nodes' | 'min-nodes' | 'minutes' | 'memory';

/** Why a job got its nodes, waits or was refused. */
export type JobDecision =
  | LimitDecision
  | TopologyDecision
  | {
      readonly kind: 'nodes-unsuitable';
      readonly why: 'features' | 'excluded' | 'too-small' | 'down' | 'promised' | 'reserved';
      readonly count: number;
    }
  /** `examples` holds the first few. With `whenIdle`, they would not do even with no other job on them. */
  | ({
      readonly kind: 'nodes-ruled-out';
      readonly count: number;
      readonly examples: readonly NodeIndex[];
      readonly whenIdle: boolean;
    } & Misfit)
  | {
      readonly kind: 'too-little';
      readonly resource: string;
      readonly needed: number;
      readonly free: number;
      readonly whenIdle: boolean;
    }
  /** A node has the CPUs that the job wants of it, and not the memory that goes with them. */
  | {
      readonly kind: 'memory-limits-cpus';
      readonly node: NodeIndex;
      readonly cpus: number;
      readonly memoryPerCpu: number;
      readonly free: number;
    }
  | { readonly kind: 'no-combination'; readonly candidates: number; readonly whenIdle: boolean }
  | {
      readonly kind: 'nodes-chosen';
      readonly strategy: NodeStrategy;
      readonly candidates: number;
      readonly nearGres: boolean | null;
      readonly oversubscribed: boolean;
    }
  /** Slurm cannot combine the arbitrary distribution with this way of choosing nodes. */
  | { readonly kind: 'arbitrary-unsupported'; readonly strategy: NodeStrategy }
  | { readonly kind: 'cores-chosen'; readonly order: 'whole-nodes' | 'block' | 'cyclic' }
  | { readonly kind: 'layout-failed'; readonly stage: 'tasks' | 'cores' | 'gres' | 'memory' }
  | {
      readonly kind: 'partition-limit';
      readonly partition: string;
      readonly limit: PartitionLimit;
      readonly needed: number;
      readonly allowed: number;
    }
  /** AllocNodes lacks the node that submitted the job; null stands for a login host. */
  | { readonly kind: 'submit-host-denied'; readonly partition: string; readonly node: string | null }
  | { readonly kind: 'partition-closed'; readonly partition: string }
  | { readonly kind: 'cpus-raised'; readonly cpusPerTask: number; readonly cpusPerNode: number }
  | { readonly kind: 'bad-request'; readonly cause: string }
  | { readonly kind: 'behind'; readonly job: number }
  /** The main scheduler passes over a heterogeneous job, and one that only its `--time-min` fits into the partition. */
  | { readonly kind: 'left-to-backfill' }
  /** `minutes` is the time limit that it was given, where that is less than it asked for. */
  | { readonly kind: 'backfilled'; readonly minutes: number | null }
  /** It would still be running when the reservation starts, or that has started. */
  | {
      readonly kind: 'reservation-in-the-way';
      readonly name: string;
      readonly start: number;
      readonly end: number;
      readonly isMaintenance: boolean;
    }
  /** `start` is null where its reservation is over or deleted. */
  | { readonly kind: 'awaits-reservation'; readonly name: string; readonly start: number | null }
  | { readonly kind: 'in-reservation'; readonly name: string }
  | { readonly kind: 'begins-later'; readonly time: number; readonly isRequeued: boolean }
  | { readonly kind: 'deadline-missed'; readonly deadline: number; readonly minutes: number }
  | { readonly kind: 'preempts'; readonly jobs: readonly number[] }
  | { readonly kind: 'held' }
  /** `SchedulerParameters=defer`. */
  | { readonly kind: 'deferred' }
  | { readonly kind: 'dependency'; readonly text: string; readonly never: boolean };
