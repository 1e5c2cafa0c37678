import * as Bits from '../../base/bitmap';
import type { CoreIndex } from '../../base/indexes';
import type { Allocation, NodeAllocation } from '../../model/allocation';
import { coreCount, type ClusterNode } from '../../model/cluster';

/** A job's core bitmap as Slurm keeps it: those of its nodes, end to end. */
const jobBitmap = (nodes: readonly NodeAllocation[]): bigint =>
  nodes.reduceRight((later, { node, cores }) => (later << BigInt(coreCount(node.type))) | cores, 0n);

function coresByNode(bitmap: bigint, nodes: readonly ClusterNode[]): Bits.Bitmap<CoreIndex>[] {
  let rest = bitmap;
  return nodes.map(({ type }) => {
    const cores = BigInt.asUintN(coreCount(type), rest) as Bits.Bitmap<CoreIndex>;
    rest >>= BigInt(coreCount(type));
    return cores;
  });
}

/** Where both jobs were on the node, their CPUs count only as far as the merged job has cores for them. */
function mergeNode(own: NodeAllocation, other: NodeAllocation, cores: Bits.Bitmap<CoreIndex>): NodeAllocation {
  const scaled = (cpus: number): number =>
    Math.floor((cpus * Bits.count(cores)) / Math.max(1, Bits.count(own.cores) + Bits.count(other.cores)));
  return {
    ...own,
    cores,
    cpus: scaled(own.cpus + other.cpus),
    usableCpus: scaled(own.usableCpus + other.usableCpus),
    memory: own.memory + other.memory,
  };
}

export interface Merged {
  readonly nodes: NodeAllocation[];
  /** The job has other cores than the two had. */
  readonly garbled: boolean;
}

/**
 * Slurm lays the two jobs' core bitmaps over each other from their starts, whichever nodes those stand for. So
 * the merged job's first node gets the cores that each job had on its own first node, and so on, and its last nodes may
 * get none. See resizing/merge-on-other-nodes.
 */
export function mergeAllocations(target: Allocation, donor: Allocation): Merged {
  const donated = new Map(donor.nodes.map((held) => [held.node, held]));
  const own = new Set(target.nodes.map(({ node }) => node));
  const all = [...target.nodes, ...donor.nodes.filter(({ node }) => !own.has(node))].sort(
    (a, b) => a.node.index - b.node.index,
  );
  const overlaid = coresByNode(
    jobBitmap(target.nodes) | jobBitmap(donor.nodes),
    all.map(({ node }) => node),
  );
  const parts = all.map((held, place) => {
    const cores = overlaid[place] ?? Bits.EMPTY;
    const other = own.has(held.node) ? donated.get(held.node) : undefined;
    return {
      merged: other ? mergeNode(held, other, cores) : { ...held, cores },
      garbled: cores !== Bits.union(held.cores, other?.cores ?? Bits.EMPTY),
    };
  });
  return { nodes: parts.map(({ merged }) => merged), garbled: parts.some(({ garbled }) => garbled) };
}
