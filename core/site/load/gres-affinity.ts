import * as Bits from '../../base/bitmap';
import { coreIndex, type CoreIndex, type OsCpu } from '../../base/indexes';
import { HIGHEST_CPU } from '../../base/limits';
import { maxBy, unique } from '../../base/lists';
import { formatRanges, type Range } from '../../base/ranges';
import { coreCount } from '../../model/cluster';
import type { NodeHardware } from '../../model/hardware';
import { parseIdRanges } from '../../syntax/config/numbers';
import type { Pair } from '../../syntax/config/statements';
import { bitsIn, readCoreRanges } from './core-ranges';
import { modernising, type NodeFix } from './findings';
import type { GresLine } from './gres-lines';
import { detectorOf, lineFix, report, type GresSite } from './gres-site';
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

const goPast = (ranges: readonly Range[], shape: Sockets): boolean =>
  ranges.some(({ first, last }) => Math.max(first, last) >= coreCount(shape));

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

/** Whether a release that takes several sockets would take these cores. */
const areSocketsTaken = ({ shape, settings }: GresSite, cores: Bits.Bitmap<CoreIndex>): boolean =>
  !settings.rules.gresCoresLieInOneSocket &&
  unique(Bits.members(cores).map((core) => Math.floor(core / shape.coresPerSocket))).length * shape.coresPerSocket ===
    Bits.count(cores);

/** The cores of a `Cores=` that Slurm accepts: those of one socket, of the whole node, or none. */
export function validCores({ value }: Pair, shape: Sockets): Bits.Bitmap<CoreIndex> | null {
  const ranges = parseIdRanges(value, HIGHEST_CPU);
  if (!ranges || goPast(ranges, shape)) return null;
  const cores = bitsIn<CoreIndex>(ranges);
  return cores === Bits.EMPTY || cores === widenToSocket(cores, shape) ? cores : null;
}

/** A release that does not hold `Cores=` to sockets takes any cores of the node, and ignores a list that it cannot read. */
function readLooseAffinity(site: GresSite, pair: Pair): Bits.Bitmap<CoreIndex> | null {
  const { shape, settings, findings } = site;
  const ranges = parseIdRanges(pair.value, HIGHEST_CPU);
  const later = 'Later releases mark such a node invalid.';
  if (!ranges || goPast(ranges, shape)) {
    const message = `Slurm ${settings.release} ignores ${pair.key}=${pair.value}: the node’s cores are 0-${coreCount(shape) - 1}. ${later}`;
    report(site, 'warning', 'cores-out-of-range', pair, message);
    return null;
  }
  if (validCores(pair, shape) === null) {
    const message = `${pair.key}=${pair.value} is neither one whole socket (${shape.coresPerSocket} cores) nor the whole node. ${later}`;
    report(site, 'warning', 'cores-off-socket', pair, message);
  }
  return readCoreRanges(pair, ranges, findings);
}

/** Reads `Cores=`. Where Slurm would refuse it, gives what was most likely meant. */
export function readAffinity(site: GresSite, line: GresLine, pair: Pair): Bits.Bitmap<CoreIndex> | null {
  const { shape, hardware, settings, findings } = site;
  if (!settings.rules.gresCoresMustBeSockets) return readLooseAffinity(site, pair);
  const ranges = parseIdRanges(pair.value, HIGHEST_CPU);
  if (!ranges) return findings.badValue(pair, 'core ranges such as 0-15');
  const total = coreCount(shape);
  const pastTheEnd = goPast(ranges, shape);
  const cores = pastTheEnd ? coresOfCpus(ranges, shape, hardware) : readCoreRanges(pair, ranges, findings);
  if (validCores(pair, shape) !== null || (!pastTheEnd && areSocketsTaken(site, cores))) return cores;

  const accepted = widenToSocket(cores, shape);
  const range = formatRanges(Bits.members(accepted));
  const fix = lineFix(site, `Set ${pair.key}=${range}`, line, { Cores: range });
  // The lines of one node count in one way. Where they seem not to, only the admin can tell what they mean.
  const isPlain = site.lines.every(
    ({ cores: other }) => !other || goPast(parseIdRanges(other.value, HIGHEST_CPU) ?? [], shape) === pastTheEnd,
  );
  const assuming = (assumes: string): NodeFix => (isPlain ? modernising(fix, assumes) : { ...fix, assumes });
  if (pastTheEnd) {
    const hint =
      shape.threadsPerCore > 1 ? ' It takes Slurm’s core indexes, not the CPU ids of lscpu or nvidia-smi.' : '';
    const message = `${pair.key}=${pair.value} goes past the node’s cores, 0-${total - 1}.${hint}`;
    const inOneSocket = cores !== Bits.EMPTY && Bits.count(accepted) === shape.coresPerSocket;
    const highest = maxBy(hardware.osCpus, (cpu) => cpu);
    const areCpus = (inOneSocket || cores === accepted) && ranges.every(({ last }) => last <= highest);
    const assumes = `these are the kernel’s CPU ids, with ${hardware.osCpus.slice(0, shape.threadsPerCore).join(' and ')} on the first core`;
    report(site, 'error', 'cores-out-of-range', pair, message, areCpus ? assuming(assumes) : fix);
  } else if (line.name !== 'gpu' || detectorOf(site)?.cores !== 'found') {
    const message = `${pair.key}=${pair.value} must be one whole socket (${shape.coresPerSocket} cores) or the whole node, or Slurm marks the node invalid. To bind more finely, present NUMA domains or L3 groups as sockets.`;
    report(site, 'error', 'cores-off-socket', pair, message, assuming('these are Slurm’s core indexes'));
  }
  return accepted;
}
