import type { NodeIndex } from '../../base/indexes';
import type { BlockTopology, Topology, TreeTopology } from '../topology';

/**
 * What a topology answers when it finds no nodes. With the first two the job could never run there.
 * - `unavailable`: what it asks for cannot be had in this topology. `unsupported`: the arbitrary distribution.
 * - `required-short`: a node that it names has too little. `required-apart`: those nodes are not in one block.
 * - `no-unit`, `no-unit-for-segment`: no block has the nodes and CPUs. `unit-short`: the switch or block falls short.
 * - `weights`: the lightest nodes lie in too many blocks. `node-limit`: its most nodes did not hold enough.
 */
export type TopologyError =
  | 'unavailable'
  | 'unsupported'
  | 'required-short'
  | 'required-apart'
  | 'no-unit'
  | 'no-unit-for-segment'
  | 'unit-short'
  | 'weights'
  | 'node-limit';

/** Base blocks that make one block of some size, by their places in the topology, with the nodes that it has for the job. */
export interface BlockRoom {
  readonly first: number;
  readonly count: number;
  readonly free: number;
}

/** Consecutive nodes. Nearly every switch and block is one such run. */
export interface Run {
  readonly first: NodeIndex;
  readonly count: number;
}

/** Switches are given by their places in the topology. */
type TreeDecision = { readonly topology: TreeTopology } &
  /** `leaves` are in the order in which they were drawn on. */
  (
    | { readonly kind: 'switches-chosen'; readonly top: number; readonly leaves: readonly number[] }
    /** No one fabric has the nodes and CPUs: the largest has `most` of the `free` nodes, which are the `nodes`. */
    | {
        readonly kind: 'no-switch';
        readonly needed: number;
        readonly free: number;
        readonly most: number;
        readonly nodes: readonly Run[];
      }
    /** Of the `free` nodes it was offered the `nodes`, and has turned them down. */
    | {
        readonly kind: 'too-many-switches';
        readonly leaves: readonly number[];
        readonly allowed: number;
        readonly free: readonly Run[];
        readonly nodes: readonly Run[];
      }
  );

/** A `size` is from `BlockSizes`; null is the whole topology. */
type BlockDecision = { readonly topology: BlockTopology } &
  /** One for each segment, or one for a job that has none. */
  (
    | {
        readonly kind: 'block-chosen';
        readonly size: number | null;
        readonly block: BlockRoom;
        /** How many blocks of that size had room. */
        readonly candidates: number;
        readonly nodes: readonly NodeIndex[];
      }
    /**
     * `free` nodes, the `nodes`, could each take a part of the job, but no one block has the `needed` of a segment or of the
     * job. All is counted as it was before the first segment was placed.
     */
    | {
        readonly kind: 'no-block';
        readonly size: number | null;
        readonly needed: number;
        readonly free: number;
        readonly nodes: readonly Run[];
        /** The roomiest few. */
        readonly blocks: readonly BlockRoom[];
        /** How many segments had found room, of how many. Null where it is the whole job that needs one block. */
        readonly segments: { readonly placed: number; readonly count: number } | null;
        /** `--consolidate-segments` keeps all of them in one larger block. */
        readonly consolidates: boolean;
      }
    /** No segment may have more than the `most` nodes of a base block. */
    | { readonly kind: 'segment-too-large'; readonly nodes: number; readonly segment: number; readonly most: number }
    /** With `gres`, the nodes divide into segments but that count for the whole job does not. */
    | {
        readonly kind: 'uneven-segments';
        readonly nodes: number;
        readonly segment: number;
        readonly gres: { readonly name: string; readonly count: number } | null;
      }
  );

export type TopologyDecision =
  | TreeDecision
  | BlockDecision
  /** `--exclusive=topo` rules out `count` nodes, the `nodes`: its own with `isOwnWish`, and otherwise another job's. */
  | {
      readonly kind: 'blocks-taken';
      readonly topology: Topology;
      readonly count: number;
      readonly nodes: readonly Run[];
      /** Those of them that run no job. */
      readonly idle: readonly Run[];
      readonly isOwnWish: boolean;
    }
  | { readonly kind: 'topology-failed'; readonly error: TopologyError };
