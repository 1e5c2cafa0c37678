import * as Bits from '../../base/bitmap';
import type { CoreIndex } from '../../base/indexes';
import { formatRanges, type Range } from '../../base/ranges';
import { quoted } from '../../base/spelling';
import { isPlainIdList } from '../../syntax/config/numbers';
import type { Pair } from '../../syntax/config/statements';
import type { Findings } from './findings';

/** A range that runs backwards holds nothing. */
export const bitsIn = <Index extends number>(ranges: readonly Range[]): Bits.Bitmap<Index> =>
  ranges.reduce<Bits.Bitmap<Index>>(
    (all, { first, last }) => (first > last ? all : Bits.union(all, Bits.span<Index>(first, last - first + 1))),
    Bits.EMPTY,
  );

/** The cores that a pair lists, with a warning where Slurm accepts a list that does not say what it seems to. */
export function readCoreRanges(pair: Pair, ranges: readonly Range[], findings: Findings): Bits.Bitmap<CoreIndex> {
  const cores = bitsIn<CoreIndex>(ranges);
  if (!isPlainIdList(pair.value)) {
    const read = cores === Bits.EMPTY ? 'no cores at all' : `cores ${formatRanges(Bits.members(cores))}`;
    const message = `Slurm reads ${pair.key}=${quoted(pair.value)} as ${read}. Write rising ranges such as 0-15.`;
    findings.warn('odd-ranges', pair, message);
  }
  return cores;
}
