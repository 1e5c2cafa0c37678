import type { Bitmap } from '../base/bitmap';
import type { CoreIndex, OsCpu } from '../base/indexes';

export interface GpuUuid {
  readonly kind: 'GPU' | 'MIG';
  /** By the name of each node for which it is known. */
  readonly byNode: ReadonlyMap<string, string>;
}

/** A node as it is built, which the configuration may describe well or badly. */
export interface NodeHardware {
  /** Physical sockets: fewer than `Sockets=` where NUMA domains or L3 groups are presented as sockets. */
  readonly sockets: number;
  /** By core × threads per core + thread. */
  readonly osCpus: readonly OsCpu[];
  readonly numaOfCore: readonly number[];
  readonly l3OfCore: readonly number[];
  /** The cores that each GPU is wired closest to, by its node-wide index; null where unknown. */
  readonly gpuCores: readonly (Bitmap<CoreIndex> | null)[];
  /** By the same index. */
  readonly gpuUuids: readonly GpuUuid[];
}
