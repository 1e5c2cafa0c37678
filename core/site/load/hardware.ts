import * as Bits from '../../base/bitmap';
import { coreIndex, osCpu } from '../../base/indexes';
import { upTo } from '../../base/lists';
import { parseRanges } from '../../base/ranges';
import { coreCount } from '../../model/cluster';
import type { NodeHardware } from '../../model/hardware';
import type { HardwareFacts } from '../../plan/plan';
import type { NodeShape } from './node-shape';

export const mergeFacts = (facts: readonly HardwareFacts[]): HardwareFacts =>
  facts.reduce((merged, later) => ({ ...merged, ...later }), {});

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
    gpuCores: gpuCores.map((text) => {
      const near = text === null ? null : parseRanges(text, cores);
      return near?.length ? Bits.of(near.map(coreIndex)) : null;
    }),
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
