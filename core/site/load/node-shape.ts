import * as Bits from '../../base/bitmap';
import type { CoreIndex } from '../../base/indexes';
import { LIMITS } from '../../base/limits';
import { commaList } from '../../base/spelling';
import { coreCount, cpusPerCore, type NodeType } from '../../model/cluster';
import type { Settings } from '../../model/settings';
import { specializedCores } from '../../slurm/select/specialized-cores';
import { parseIdRanges } from '../../syntax/config/numbers';
import { findPair, type Pair } from '../../syntax/config/statements';
import { replaceValue } from '../../syntax/config/text-edits';
import { readCoreRanges } from './core-ranges';
import { fixWith, type Findings } from './findings';
import type { ConfigRecord } from './records';
import { bindLevelOf } from './settings';

/** What a NodeName line says by itself. */
export type NodeShape = Omit<NodeType, 'index' | 'gres' | 'hardware'>;

type Geometry = Pick<NodeType, 'boards' | 'sockets' | 'coresPerSocket' | 'threadsPerCore' | 'cpus'>;

function readGeometry({ head, pairs }: ConfigRecord, findings: Findings): Geometry {
  const count = (...names: string[]): number | null => findings.number(findPair(pairs, ...names)) || null;
  const boards = count('boards') ?? 1;
  const coresPerSocket = count('corespersocket') ?? 1;
  const threadsPerCore = count('threadspercore') ?? 1;
  const given = count('cpus', 'procs');
  const perBoard = count('socketsperboard');
  const implied = (given ?? 0) / (coresPerSocket * threadsPerCore);
  const sockets = perBoard
    ? boards * perBoard
    : (count('sockets') ?? (implied > 0 && Number.isInteger(implied) ? implied : boards));
  const threads = sockets * coresPerSocket * threadsPerCore;
  if (threads > LIMITS.cpusPerNode) {
    findings.error(
      'node-too-large',
      head,
      `${threads} CPUs on a node is over Stepscope’s limit of ${LIMITS.cpusPerNode}.`,
    );
    return { boards: 1, sockets: 1, coresPerSocket: 1, threadsPerCore: 1, cpus: 1 };
  }
  const consistent = given === null || [sockets, sockets * coresPerSocket, threads].includes(given);
  const cpusPair = findPair(pairs, 'cpus', 'procs');
  if (!consistent && cpusPair) {
    const message = `CPUs=${given} counts neither the sockets, the cores nor the threads; Slurm uses ${threads}.`;
    findings.warn(
      'cpus-mismatch',
      cpusPair,
      message,
      fixWith(`Set CPUs=${threads}`, replaceValue(cpusPair, String(threads))),
    );
  }
  return {
    boards: sockets < boards ? 1 : boards,
    sockets,
    coresPerSocket,
    threadsPerCore,
    cpus: consistent ? (given ?? threads) : threads,
  };
}

function readReservedCores(
  pairs: readonly Pair[],
  geometry: Geometry,
  settings: Settings,
  findings: Findings,
): Bits.Bitmap<CoreIndex> {
  const cores = coreCount(geometry);
  const list = findPair(pairs, 'cpuspeclist');
  const listed = list && parseIdRanges(list.value, geometry.cpus);
  const perCore = cpusPerCore(geometry);
  if (list && listed?.every(({ first, last }) => Math.max(first, last) < geometry.cpus)) {
    if (settings.rules.cpuSpecListNeedsThreadsAsCpus && perCore < geometry.threadsPerCore) {
      const message = `Slurm ${settings.release} marks a node invalid that has CpuSpecList while its CPUs are cores. Count its threads in CPUs, or use CoreSpecCount.`;
      findings.error('bad-spec-list', list, message);
    }
    const reserved = listed.map(({ first, last }) => ({
      first: Math.floor(first / perCore),
      last: Math.floor(last / perCore),
    }));
    return readCoreRanges(list, reserved, findings);
  }
  if (list)
    findings.warn('bad-spec-list', list, `Slurm ignores this list: the node’s CPUs are 0-${geometry.cpus - 1}.`);
  const count = findings.number(findPair(pairs, 'corespeccount')) ?? 0;
  return specializedCores(geometry, count >= cores ? Math.min(1, cores - 1) : count, settings);
}

/** Slurm looks for a socket's CPUs by its count of threads, even on a node whose CPUs are cores. */
function reservesEverySocket(reserved: Bits.Bitmap<CoreIndex>, geometry: Geometry): boolean {
  const { sockets, coresPerSocket, threadsPerCore } = geometry;
  const socketOf = (core: number): number =>
    Math.floor((core * cpusPerCore(geometry)) / (coresPerSocket * threadsPerCore));
  return new Set(Bits.members(reserved).map(socketOf)).size === sockets;
}

export function readNodeShape(record: ConfigRecord, settings: Settings, findings: Findings): NodeShape {
  const { pairs } = record;
  const number = (name: string): number | null => findings.number(findPair(pairs, name));
  const geometry = readGeometry(record, findings);
  const memory = number('realmemory') ?? 1;
  const reservedMemory = number('memspeclimit') ?? 0;
  const reservedCores = readReservedCores(pairs, geometry, settings, findings);
  if (
    settings.select.unit === 'socket' &&
    !settings.allowSpecResourcesUsage &&
    reservesEverySocket(reservedCores, geometry)
  )
    findings.error(
      'no-whole-socket',
      findPair(pairs, 'cpuspeclist', 'corespeccount') ?? record.head,
      'Every socket has a reserved core, so CR_Socket has none to give and slurmctld stops. List the reserved CPUs of one socket in CpuSpecList, or use CR_Core.',
    );
  return {
    ...geometry,
    memory,
    reservedMemory: reservedMemory < memory ? reservedMemory : 0,
    reservedCores,
    restrictedCoresPerGpu: number('restrictedcorespergpu') ?? 0,
    tmpDisk: number('tmpdisk') ?? 0,
    weight: number('weight') ?? 1,
    features: commaList(findPair(pairs, 'feature', 'features')?.value),
    cpuBind: bindLevelOf(findPair(pairs, 'cpubind')?.value),
  };
}
