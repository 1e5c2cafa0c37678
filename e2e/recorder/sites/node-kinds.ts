import { upTo } from '../../../core/base/lists';
import { joined, type Dice } from '../dice';

/** The nodes of one `NodeName=` line. */
export interface NodeKind {
  readonly hostlist: string;
  readonly names: readonly string[];
  readonly sockets: number;
  readonly coresPerSocket: number;
  readonly threads: number;
  readonly memory: number;
  /** The type of each GPU. */
  readonly gpus: readonly string[];
  readonly nics: number;
  readonly features: readonly string[];
}

/** Sockets and cores per socket of common servers, some with each NUMA domain or L3 cache counted as a socket. */
const PROCESSORS: readonly (readonly [sockets: number, coresPerSocket: number])[] = [
  [1, 32],
  [1, 64],
  [2, 6],
  [2, 8],
  [2, 12],
  [2, 18],
  [2, 20],
  [2, 24],
  [2, 32],
  [2, 48],
  [2, 64],
  [4, 16],
  [4, 18],
  [8, 8],
];

export const GPU_TYPES = ['a100', 'h100'];
export const NETWORKS = ['ib', 'eth'];

function gpusOf(dice: Dice, usual: string): string[] {
  const count = dice.oneOf(2, 2, 3, 4, 4, 4, 8, 8);
  const mixed = dice.chance(0.1);
  return upTo(count).map((device) => (mixed && device >= count / 2 ? 't4' : usual));
}

function nodeKind(dice: Dice, prefix: string, gpus: readonly string[]): NodeKind {
  const count = dice.oneOf(1, 2, 2, 2, 3, 3);
  const [sockets, coresPerSocket] = dice.oneOf(...PROCESSORS);
  return {
    hostlist: `${prefix}[1-${count}]`,
    names: upTo(count).map((place) => `${prefix}${place + 1}`),
    sockets,
    coresPerSocket,
    threads: dice.oneOf(1, 2, 2),
    memory: dice.oneOf(96000, 192000, 256000, 512000, 1024000),
    gpus,
    nics: gpus.length > 0 && dice.chance(0.2) ? 2 : 0,
    features: [gpus[0] ?? 'cpu', dice.oneOf(...NETWORKS)],
  };
}

/** The first kind has GPUs. Many sites also have a second kind with GPUs, or one without. */
export const nodeKinds = (dice: Dice): NodeKind[] => [
  nodeKind(dice, 'gpu', gpusOf(dice, 'a100')),
  ...(dice.chance(0.55) ? [nodeKind(dice, 'big', gpusOf(dice, dice.oneOf(...GPU_TYPES)))] : []),
  ...(dice.chance(0.45) ? [nodeKind(dice, 'cpu', [])] : []),
];

/** Where Slurm hands out whole sockets, it does not start unless one of them has no specialised core. */
export function nodeLine(dice: Dice, kind: NodeKind, wholeSockets: boolean): string {
  const { hostlist, sockets, coresPerSocket, threads, memory, gpus, nics, features } = kind;
  const ofType = (type: string): string => `gpu:${type}:${gpus.filter((other) => other === type).length}`;
  const gres = joined(',', ...[...new Set(gpus)].map(ofType), nics > 0 ? `nic:${nics}` : '');
  const specialised = [1, 1, 2, 4, sockets].filter((cores) => !wholeSockets || cores < sockets);
  return joined(
    ' ',
    `NodeName=${hostlist} Sockets=${sockets} CoresPerSocket=${coresPerSocket} ThreadsPerCore=${threads}`,
    `RealMemory=${memory} Features=${features.join()}`,
    gres && `Gres=${gres}`,
    ...dice.roll([
      [0.35, 'Weight=5', 'Weight=20'],
      [0.12, 'MemSpecLimit=8000'],
      [
        specialised.length > 0 ? 0.28 : 0,
        ...specialised.map((cores) => `CoreSpecCount=${cores}`),
        ...[1, 2].map((cores) => `CpuSpecList=0-${cores * threads - 1}`),
      ],
      [gpus.length > 0 ? 0.09 : 0, 'RestrictedCoresPerGPU=1', 'RestrictedCoresPerGPU=2'],
    ]),
  );
}
