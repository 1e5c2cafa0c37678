import { counted } from '../../../base/units';
import { quoted } from '../../../base/spelling';
import type { ConfigFix } from '../../../model/diagnostic';
import { DIFFERENCES } from '../../../releases/rules';
import { parseIdRanges } from '../../../syntax/config/numbers';
import type { Pair } from '../../../syntax/config/statements';
import { replaceText } from '../../../syntax/config/text-edits';
import type { WrittenTopology } from '../../../syntax/config/topology-written';
import { fixWith, modernising } from '../findings';
import { historyOf } from '../release-settings';
import type { TopologySite } from './members';

export const MOST_LEVELS = 16;

/** `BlockLevels` lists how often the size of a block is doubled. Null where Slurm cannot read it. */
function levelsIn({ value }: Pair): number[] | null {
  const ranges = parseIdRanges(value, MOST_LEVELS);
  if (!ranges || ranges.some(({ first, last }) => Math.max(first, last) >= MOST_LEVELS)) return null;
  return [...Array(MOST_LEVELS).keys()].filter((level) =>
    ranges.some(({ first, last }) => first <= level && level <= last),
  );
}

const rewriting = (pair: Pair, setting: string): ConfigFix =>
  modernising(fixWith(`Use ${setting}`, replaceText(pair, setting)));

/** The sizes that `BlockLevels` stands for, where each block has `base` nodes. */
export function sizesByLevels(pair: Pair, base: number, { slurm, findings }: TopologySite): number[] {
  const sizes = levelsIn(pair)?.map((level) => base * 2 ** level);
  if (slurm.rules.readsBlockLevels) return sizes ?? findings.badValue(pair, 'levels from 0 to 15, such as 0-2') ?? [];
  const message = `Slurm ${slurm.release} no longer has ${pair.key}.${historyOf('topology.conf', pair.name)} BlockSizes replaces it.`;
  const fix = base > 0 && sizes?.[0] === base ? rewriting(pair, `BlockSizes=${sizes.join(',')}`) : undefined;
  findings.error('value-removed', pair, message, fix);
  return sizes ?? [];
}

/** Sizes can be said as levels if the least is that of every block. */
export function refuseSizes(pair: Pair, sizes: readonly number[], base: number, site: TopologySite): void {
  const { until } = DIFFERENCES.readsBlockLevels;
  const message = `Slurm ${site.slurm.release} does not have ${pair.key}. It replaced BlockLevels in ${until}.`;
  const levels = sizes.map((size) => Math.log2(size / base)).join(',');
  site.findings.error(
    'key-too-new',
    pair,
    message,
    sizes[0] === base ? rewriting(pair, `BlockLevels=${levels}`) : undefined,
  );
}

/** `counts` are the nodes of each block. Without a size of its own, Slurm goes by the first block that has any. */
export function checkBlockCounts(
  { units, place }: WrittenTopology,
  counts: readonly number[],
  given: number | undefined,
  { slurm: { release, rules }, findings }: TopologySite,
): void {
  const first = counts.findIndex((count) => count > 0);
  if (given === undefined && first < 0 && !rules.blocksMustBeEqual) {
    const message = 'No block holds a node, so the block sizes must be given.';
    findings.lacking('block-sizes', units[0]?.name ?? place, message);
  }
  const base = given ?? counts[first] ?? 0;
  for (const [own, { name }] of units.entries()) {
    const count = counts[own] ?? 0;
    if (given === undefined && own < first) continue;
    const has = `Block ${quoted(name.value)} has ${counted(count, 'node')}, and Slurm ${release} wants`;
    if (rules.blocksMustBeEqual && count !== base)
      findings.lacking('block-uneven', name, `${has} ${base} in every block.`);
    else if (rules.blocksMustBeFull && count < base) findings.lacking('block-uneven', name, `${has} at least ${base}.`);
  }
}

/** Slurm knows only one of the two keys, even in a file that has no block. */
export function checkSizeKeys({ sizesPair, levels }: WrittenTopology, site: TopologySite): void {
  if (levels) sizesByLevels(levels, 0, site);
  if (sizesPair && site.slurm.rules.readsBlockLevels) refuseSizes(sizesPair, [], 0, site);
}
