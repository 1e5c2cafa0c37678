import * as Bits from '../../base/bitmap';
import { coreIndex, osCpu, type CoreIndex } from '../../base/indexes';
import { upTo } from '../../base/lists';
import { parseRanges } from '../../base/ranges';
import { coreCount } from '../../model/cluster';
import type { NodeHardware } from '../../model/hardware';
import type { HardwareFacts } from '../../plan/plan';
import type { NodeShape } from './node-shape';

export const mergeFacts = (facts: readonly HardwareFacts[]): HardwareFacts =>
  facts.reduce((merged, later) => ({ ...merged, ...later }), {});

/** The cores that a fact names; null where it names none, or some that the node does not have. */
export function coresIn(ranges: string | null | undefined, cores: number): Bits.Bitmap<CoreIndex> | null {
  const near = ranges ? parseRanges(ranges, cores) : null;
  return near?.length ? Bits.of(near.map(coreIndex)) : null;
}

/** What is known before the node's GPUs have their indexes. */
export function buildHardware(
  { sockets, coresPerSocket, threadsPerCore }: NodeShape,
  facts: HardwareFacts,
): NodeHardware {
  const cores = sockets * coresPerSocket;
  const physical = facts.sockets !== undefined && cores % facts.sockets === 0 ? facts.sockets : sockets;
  const evenGroups = (perSocket: number): number[] =>
    upTo(cores).map((core) => Math.floor((core * Math.min(cores, physical * perSocket)) / cores));
  const numbered = regularNumbering(cores, threadsPerCore, facts.cpuNumbering);
  const listed = facts.osCpus?.length === numbered.length ? facts.osCpus : numbered;
  const { shape, gpuCores: listedCores } = facts.listed ?? {};
  const gpuCores = facts.gpuCores ?? (shape && coreCount(shape) === cores ? listedCores : undefined) ?? [];
  return {
    sockets: physical,
    osCpus: listed.map(osCpu),
    numaOfCore: evenGroups(facts.numaPerSocket ?? 1),
    l3OfCore: evenGroups(facts.l3PerSocket ?? facts.numaPerSocket ?? 1),
    gpuCores: gpuCores.map((text) => coresIn(text, cores)),
    gpuUuids: [],
  };
}

/** The kernel's id of each thread, by core × threads per core + thread. */
export function regularNumbering(
  cores: number,
  threadsPerCore: number,
  numbering: HardwareFacts['cpuNumbering'],
): number[] {
  const threads = upTo(cores * threadsPerCore);
  return numbering === 'threads-adjacent'
    ? threads
    : threads.map((id) => (id % threadsPerCore) * cores + Math.floor(id / threadsPerCore));
}
