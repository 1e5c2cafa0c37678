import { maxBy } from '../../base/lists';
import type { ClusterNode, Partition } from '../../model/cluster';
import { unitsOf } from '../../model/topology';
import type { JobKind } from '../../plan/plan';
import type { ReleaseRules } from '../../releases/rules';

export const powerOfTwoIn = (count: number): number => 2 ** Math.floor(Math.log2(count));

/**
 * Jobs of the sizes that make a topology matter: parts of a rack that are powers of two, a whole block, and several racks.
 * None takes over half of the `nodes`. `share` asks for all of each node.
 */
export function rackKinds(
  { topology, maxNodes }: Partition,
  nodes: readonly ClusterNode[],
  share: string,
  rules: ReleaseRules,
): JobKind[] {
  const usable = new Set(nodes.map(({ index }) => index));
  const racks = unitsOf(topology).map((unit) => unit.nodes.filter((node) => usable.has(node)).length);
  if (racks.filter(Boolean).length < 2) return [];
  const whole = maxBy(racks, (size) => size);
  const part = powerOfTwoIn(whole);
  const isBlock = topology.plugin === 'block';
  const mix = [
    { size: part / 4, weight: 6, minutes: 30 },
    { size: part / 2, weight: 4, minutes: 40 },
    { size: part, weight: 3, minutes: 60 },
    ...(isBlock && whole > part ? [{ size: whole, weight: 1, minutes: 60 }] : []),
    { size: part * 2, weight: 2, minutes: 60 },
    { size: part * 8, weight: 1, minutes: 90 },
  ];
  return mix
    .filter(({ size }) => size >= 2 && size <= Math.min(nodes.length / 2, maxNodes ?? Infinity))
    .map(({ size, ...rest }) => ({
      flags: `-N${size}${isBlock && rules.takesSegment && size > whole && part > 1 ? ` --segment=${part}` : ''} ${share}`,
      ...rest,
    }));
}
