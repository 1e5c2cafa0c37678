import * as Bits from '../../base/bitmap';
import type { CoreIndex } from '../../base/indexes';
import type { NodeType } from '../../model/cluster';

/** The cores that `RestrictedCoresPerGPU` keeps for each group of GPUs; null where the node cannot honour it. */
export function restrictedCores(type: NodeType): Bits.Bitmap<CoreIndex>[] | null {
  if (type.restrictedCoresPerGpu === 0) return [];
  const groups = type.gres.find(({ name }) => name === 'gpu')?.groups ?? [];
  let taken = type.reservedCores;
  const kept: Bits.Bitmap<CoreIndex>[] = [];
  for (const { cores, count } of groups) {
    const wanted = cores === null ? 0 : count * type.restrictedCoresPerGpu;
    const own = Bits.members(Bits.without(cores ?? Bits.EMPTY, taken)).slice(0, wanted);
    if (own.length < wanted) return null;
    kept.push(Bits.of(own));
    taken = Bits.union(taken, Bits.of(own));
  }
  return groups.length > 0 ? kept : null;
}
