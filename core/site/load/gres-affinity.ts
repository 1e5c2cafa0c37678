import * as Bits from '../../base/bitmap';
import { coreIndex, type CoreIndex, type OsCpu } from '../../base/indexes';
import { HIGHEST_CPU } from '../../base/limits';
import { unique } from '../../base/lists';
import { formatRanges, type Range } from '../../base/ranges';
import { coreCount } from '../../model/cluster';
import type { NodeHardware } from '../../model/hardware';
import { parseIdRanges } from '../../syntax/config/numbers';
import type { Pair } from '../../syntax/config/statements';
import { replaceValue } from '../../syntax/config/text-edits';
import { bitsIn, readCoreRanges } from './core-ranges';
import { fixWith, type Findings } from './findings';
import type { NodeShape } from './node-shape';

type Sockets = Pick<NodeShape, 'sockets' | 'coresPerSocket'>;

/** The nearest affinity that Slurm accepts: the one socket that holds these cores, or else the whole node. */
export function widenToSocket(
  cores: Bits.Bitmap<CoreIndex>,
  { sockets, coresPerSocket }: Sockets,
): Bits.Bitmap<CoreIndex> {
  const [socket = 0, another] = unique(Bits.members(cores).map((core) => Math.floor(core / coresPerSocket)));
  return another === undefined
    ? Bits.span(socket * coresPerSocket, coresPerSocket)
    : Bits.span(0, sockets * coresPerSocket);
}

/** Ids past the last core are most likely the kernel's. */
function coresOfCpus(
  ranges: readonly Range[],
  { threadsPerCore }: NodeShape,
  { osCpus }: NodeHardware,
): Bits.Bitmap<CoreIndex> {
  const cpus = bitsIn<OsCpu>(ranges.map(({ first, last }) => ({ first, last: Math.min(last, HIGHEST_CPU) })));
  return Bits.of(
    osCpus.flatMap((cpu, thread) => (Bits.has(cpus, cpu) ? coreIndex(Math.floor(thread / threadsPerCore)) : [])),
  );
}

/** Reads `Cores=`. Where Slurm would refuse it, gives what was most likely meant. */
export function readAffinity(
  pair: Pair,
  shape: NodeShape,
  hardware: NodeHardware,
  findings: Findings,
): Bits.Bitmap<CoreIndex> | null {
  const ranges = parseIdRanges(pair.value, HIGHEST_CPU);
  if (!ranges) return findings.badValue(pair, 'core ranges such as 0-15');
  const total = coreCount(shape);
  const pastTheEnd = ranges.some(({ first, last }) => Math.max(first, last) >= total);
  const cores = pastTheEnd ? coresOfCpus(ranges, shape, hardware) : readCoreRanges(pair, ranges, findings);
  const accepted = widenToSocket(cores, shape);
  if (!pastTheEnd && (cores === accepted || cores === Bits.EMPTY)) return cores;

  const range = formatRanges(Bits.members(accepted));
  const fix = fixWith(`Set ${pair.key}=${range}`, replaceValue(pair, range));
  if (pastTheEnd) {
    const hint =
      shape.threadsPerCore > 1 ? ' It takes Slurm’s core indexes, not the CPU ids of lscpu or nvidia-smi.' : '';
    findings.error(
      'cores-out-of-range',
      pair,
      `${pair.key}=${pair.value} goes past the node’s cores, 0-${total - 1}.${hint}`,
      fix,
    );
  } else {
    const message = `${pair.key}=${pair.value} must be one whole socket (${shape.coresPerSocket} cores) or the whole node, or Slurm marks the node invalid. To bind more finely, present NUMA domains or L3 groups as sockets.`;
    findings.error('cores-off-socket', pair, message, fix);
  }
  return accepted;
}
