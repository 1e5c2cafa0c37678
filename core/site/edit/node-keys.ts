import * as Bits from '../../base/bitmap';
import { upTo } from '../../base/lists';
import { formatRanges } from '../../base/ranges';
import { commaList } from '../../base/spelling';
import { findPair, type Pair } from '../../syntax/config/statements';
import type { Values } from '../../syntax/config/text-edits';
import type { LoadedType } from '../load/nodes';
import { partsPerSocket, SOCKET_SWITCHES, type NodeDraft, type SocketsAs } from './draft';

/** A node's shape as slurm.conf gives it. */
export interface SlurmShape {
  readonly sockets: number;
  readonly coresPerSocket: number;
  readonly threadsPerCore: number;
}

export const ANY_SWITCH = /^(numa_node|l3cache)_as_socket$/i;

export const switchOf = (socketsAs: SocketsAs): string | null =>
  socketsAs === 'sockets' ? null : SOCKET_SWITCHES[socketsAs];

export function slurmShapeOf(draft: NodeDraft): SlurmShape {
  const parts = partsPerSocket(draft, draft.socketsAs);
  const { sockets, coresPerSocket, threadsPerCore } = draft;
  return { sockets: sockets * parts, coresPerSocket: coresPerSocket / parts, threadsPerCore };
}

/** `Parameters=` of a node with this switch in the place of any other, and its other words as they are. */
export function withSwitch({ record }: LoadedType, word: string | null): Values {
  const words = commaList(findPair(record.pairs, 'parameters')?.value);
  const kept = words.filter((own) => !ANY_SWITCH.test(own) || own.toLowerCase() === word);
  const adds = word !== null && !kept.some((own) => ANY_SWITCH.test(own));
  return { Parameters: (adds ? [...kept, word] : kept).join(',') || null };
}

/** Sockets go where the line counts them: on its boards if they divide among those, or else all on one. */
export function socketValues(pairs: readonly Pair[], sockets: number): Values {
  const boards = Number(findPair(pairs, 'boards')?.value) || 1;
  const fits = sockets % boards === 0;
  const perBoard = findPair(pairs, 'socketsperboard') !== undefined;
  return {
    ...(!fits && { Boards: '1' }),
    ...(perBoard && { SocketsPerBoard: String(fits ? sockets / boards : sockets) }),
    ...((!perBoard || findPair(pairs, 'sockets')) && { Sockets: String(sockets) }),
  };
}

/** `CPUs=` goes on counting what it counted: threads, or on some sites cores or sockets. */
function cpusOf({ type }: LoadedType, { sockets, coresPerSocket, threadsPerCore }: SlurmShape): number {
  const cores = type.sockets * type.coresPerSocket;
  if (type.cpus === cores * type.threadsPerCore) return sockets * coresPerSocket * threadsPerCore;
  return type.cpus === cores ? sockets * coresPerSocket : sockets;
}

function shapeValues(loaded: LoadedType, shape: SlurmShape): Values {
  const { type, record } = loaded;
  const values = {
    ...(shape.sockets !== type.sockets && socketValues(record.pairs, shape.sockets)),
    ...(shape.coresPerSocket !== type.coresPerSocket && { CoresPerSocket: String(shape.coresPerSocket) }),
    ...(shape.threadsPerCore !== type.threadsPerCore && { ThreadsPerCore: String(shape.threadsPerCore) }),
  };
  if (Object.keys(values).length === 0 || !findPair(record.pairs, 'cpus', 'procs')) return values;
  return { ...values, CPUs: String(cpusOf(loaded, shape)) };
}

/** A list of reserved CPUs follows the node's shape. A count of reserved cores needs no change, unless others are named. */
function reservedValues(loaded: LoadedType, after: NodeDraft, shape: SlurmShape, named: boolean): Values {
  const { type, record } = loaded;
  const cpusOfCores = (cores: readonly number[], perCore: number): string =>
    formatRanges(cores.flatMap((core) => upTo(perCore).map((thread) => core * perCore + thread)));
  const perCore = (cpus: number, { sockets, coresPerSocket }: SlurmShape): number =>
    Math.max(1, Math.floor(cpus / (sockets * coresPerSocket)));
  const old = cpusOfCores(Bits.members(type.reservedCores), perCore(type.cpus, type));
  const list = cpusOfCores(after.reservedCores, perCore(cpusOf(loaded, shape), shape));
  const isListed = Boolean(findPair(record.pairs, 'cpuspeclist')?.value);
  if (list === old || !(isListed || named)) return {};
  return { CpuSpecList: list || null, CoreSpecCount: null };
}

interface Redrawn {
  readonly before: NodeDraft;
  readonly after: NodeDraft;
  readonly shape: SlurmShape;
  /** Whether the edit itself says which cores are reserved. */
  readonly namesReserved: boolean;
}

/** The keys of a type's NodeName lines that differ between two drawings of it, but for `Gres=` and `Parameters=`. */
export function nodeValues(loaded: LoadedType, { before, after, shape, namesReserved }: Redrawn): Values {
  const features = commaList(after.features.replace(/\s/g, '')).join(',');
  return {
    ...shapeValues(loaded, shape),
    ...(after.memory !== before.memory && { RealMemory: String(after.memory) }),
    ...reservedValues(loaded, after, shape, namesReserved),
    ...(after.weight !== before.weight && { Weight: String(after.weight) }),
    ...(after.features !== before.features && features !== before.features && { Features: features || null }),
  };
}
