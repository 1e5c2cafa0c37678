import * as Bits from '../../base/bitmap';
import type { CoreIndex } from '../../base/indexes';
import type { NodeType } from '../../model/cluster';
import type { Settings } from '../../model/settings';

/** The cores that `RestrictedCoresPerGPU` keeps for each group of GPUs; null where the node cannot honour it. */
export function restrictedCores(type: NodeType, { rules }: Settings): Bits.Bitmap<CoreIndex>[] | null {
  if (type.restrictedCoresPerGpu === 0) return [];
  const groups = type.gres.find(({ name }) => name === 'gpu')?.groups ?? [];
  let taken = rules.restrictsOnlyUsableCores ? type.reservedCores : Bits.EMPTY;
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
