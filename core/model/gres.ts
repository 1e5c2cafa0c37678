import type { Bitmap } from '../base/bitmap';
import type { CoreIndex, DeviceIndex } from '../base/indexes';

/** The vendors whose visibility variables a GRES sets: CUDA_…, ROCR_…, ZE_… and GPU_DEVICE_ORDINAL. */
export type GpuVendor = 'nvidia' | 'amd' | 'intel' | 'opencl';

export interface GresDevice {
  readonly index: DeviceIndex;
  readonly type: string | null;
  /** More than one for a MIG instance. */
  readonly files: readonly string[];
  /** What `Cores=` says; null where gres.conf gives no affinity. */
  readonly cores: Bitmap<CoreIndex> | null;
  /** Connections to each device of this GRES, -1 for itself; null without `Links=`. */
  readonly links: readonly number[] | null;
  /** 1 for a whole device; for MPS and shards, the shares on this GPU. */
  readonly count: number;
  /** Whether Slurm knows its UUID, which only AutoDetect finds. */
  readonly hasUuid: boolean;
  /** Where gres.conf lists it; null where it does not. */
  readonly line: { readonly file: string; readonly line: number } | null;
}

/** Devices that the scheduler sees as one record, in its order. */
export interface GresGroup {
  readonly type: string | null;
  readonly devices: Bitmap<DeviceIndex>;
  readonly cores: Bitmap<CoreIndex> | null;
  readonly count: number;
}

/** All that a node has of one GRES name. */
export interface NodeGres {
  readonly name: string;
  readonly count: number;
  /** Empty where it is untyped. */
  readonly types: readonly { readonly name: string; readonly count: number }[];
  /** Empty for a count-only GRES. MPS and shards are indexed like the node's GPUs. */
  readonly devices: readonly GresDevice[];
  readonly groups: readonly GresGroup[];
  /** For MPS and shards: whether one GPU of the node may be shared at a time, or all of them. */
  readonly sharing: 'one' | 'all' | null;
  readonly noConsume: boolean;
  readonly explicit: boolean;
  readonly vendors: readonly GpuVendor[];
  /** Whether a task's variables name a device by its UUID, where Slurm knows that. */
  readonly namesByUuid: boolean;
  /** With `env_uuid` in force, a task's binding counts devices as the node does, in a device cgroup too. */
  readonly bindsByNodeIndex: boolean;
  /** AutoDetect numbers the devices by something that the hardware does not say. */
  readonly orderAssumed: boolean;
}

export const NO_VARIABLES = { vendors: [], namesByUuid: false, bindsByNodeIndex: false } as const;

/** An amount of one GRES and type on one node: what a job or a step holds. */
export interface GresGrant {
  readonly name: string;
  readonly type: string | null;
  readonly count: number;
  /** Empty for a count-only GRES. */
  readonly devices: Bitmap<DeviceIndex>;
  /** For MPS and shards, the shares held on each GPU, by its index; otherwise null. */
  readonly shares: readonly number[] | null;
}

export const isSharedGres = (name: string): boolean => name === 'mps' || name === 'shard';

/** Under AutoDetect gres.conf gives an instance no files, and only its profile, such as 3g.40gb, tells. */
export const isMigInstance = ({ files, type }: Pick<GresDevice, 'files' | 'type'>): boolean =>
  files.length > 1 || /^\dg$|(?:^|[^a-z\d])\dg\.\d+gb/i.test(type ?? '');
