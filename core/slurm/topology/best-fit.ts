import type { NodeIndex } from '../../base/indexes';

// Both select plugins keep a job on as few sets of consecutive nodes as they can, and choose among the sets alike.

/** Consecutive nodes that a job could use. Its required nodes hold a set together, but add nothing to it. */
export interface ConsecutiveSet {
  readonly size: number;
  readonly cpus: number;
  readonly weight: number;
  /** The first required node in it. */
  readonly anchor: NodeIndex | null;
}

/**
 * The set to take nodes from next. Going up through the sets, one takes the lead if it has a required node and the
 * leader has none, if it is lighter, or if it weighs the same and fits better. A set that suffices fits better than
 * one that does not, or than a larger one; a set that does not suffice fits better than any with fewer CPUs. A
 * `--contiguous` job also leaves a set that does not suffice for a heavier one that does.
 */
export function bestSet<Nodes extends ConsecutiveSet>(
  sets: readonly Nodes[],
  suffices: (set: Nodes) => boolean,
  contiguous: boolean,
): Nodes | null {
  const rescues = (set: Nodes, leader: Nodes): boolean => suffices(set) && !suffices(leader);
  const fitsBetter = (set: Nodes, leader: Nodes): boolean =>
    rescues(set, leader) || (suffices(set) ? set.cpus < leader.cpus : set.cpus > leader.cpus);
  const takesLead = (set: Nodes, leader: Nodes): boolean =>
    (set.anchor !== null && leader.anchor === null) ||
    (set.weight === leader.weight
      ? fitsBetter(set, leader)
      : set.weight < leader.weight || (contiguous && rescues(set, leader)));
  return sets.length > 0 ? sets.reduce((leader, set) => (takesLead(set, leader) ? set : leader)) : null;
}

/** A `--contiguous` job that requires nodes can use only the set around them, and none if they lie in several. */
export function aroundRequired<Nodes extends ConsecutiveSet>(sets: readonly Nodes[]): Nodes[] {
  const anchored = sets.filter(({ anchor }) => anchor !== null);
  return anchored.length === 1 ? anchored : [];
}

/** A job grows upwards from a required node, and then downwards. */
export const outwardsFrom = (anchor: NodeIndex, nodes: readonly NodeIndex[]): NodeIndex[] => [
  ...nodes.filter((node) => node > anchor),
  ...nodes.filter((node) => node < anchor).reverse(),
];
