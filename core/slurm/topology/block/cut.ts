import { goalOf, mostNodesIn, tasksFor, type Goal } from '../goal';
import type { NodeSearch } from '../topology';
import type { BlockSizes, Bounds } from './block-sizes';

/** How a job is cut up. It always gets the least of a range of nodes. */
export interface Cut {
  readonly nodes: number;
  readonly segment: number | null;
  readonly count: number;
}

export function cutOf({ shape, counts }: Pick<NodeSearch, 'shape' | 'counts'>): Cut {
  const nodes = Math.min(counts.min, counts.preferred);
  const { segment } = shape.request;
  return segment === null || (segment > nodes && shape.settings.rules.ignoresSegmentLargerThanJob)
    ? { nodes, segment: null, count: 1 }
    : { nodes, segment, count: nodes / segment };
}

/** A segment has its share of the job's nodes and CPUs, rounded down, and no node's CPUs are cut to what is left over. */
export function goalFor({ shape, counts }: NodeSearch, { nodes, segment, count }: Cut, firstPass: boolean): Goal {
  const max = mostNodesIn(shape, counts, firstPass);
  if (segment === null)
    return { ...goalOf(shape, { min: nodes, preferred: nodes, max }), minNodes: counts.min, enoughNodes: counts.min };
  const share = (total: number): number => Math.floor(total / count);
  const [minNodes, maxNodes] = [share(counts.min), share(max)];
  const tasks = tasksFor(shape, Infinity, maxNodes);
  return {
    minNodes,
    wantedNodes: segment,
    enoughNodes: minNodes,
    maxNodes,
    minCpus: share(shape.minCpus),
    cpus: Infinity,
    tasks,
    segments: shape.settings.rules.segmentsShareJobGres ? count : 1,
  };
}

/** `--consolidate-segments`: the size of block that the whole job would get. Spread segments count as whole base blocks. */
export function enclosingBounds(
  sizes: BlockSizes,
  { shape: { request } }: NodeSearch,
  { nodes, segment, count }: Cut,
): Bounds | null {
  if (segment === null || !request.consolidateSegments) return null;
  const spread = Math.ceil(segment / sizes.baseSize) * sizes.baseSize * count;
  return { ...sizes.boundsFor(request.spreadSegments ? spread : nodes), countsParts: false };
}
