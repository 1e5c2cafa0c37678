import type { CpuBindLevel } from './settings';

/** `--cpu-bind`, after `--hint` and `--threads-per-core` have had their say. Repeats (`3*2`) are expanded. */
export interface CpuBinding {
  /** `threads`, `cores`, `sockets` or `ldoms`. */
  readonly level: Exclude<CpuBindLevel, 'none'> | null;
  readonly explicit:
    | { readonly form: 'none' | 'rank' | 'rank_ldom' }
    | { readonly form: 'map_cpu' | 'map_ldom'; readonly ids: readonly number[] }
    | { readonly form: 'mask_cpu' | 'mask_ldom'; readonly masks: readonly bigint[] }
    | null;
  readonly oneThreadPerCore: boolean;
  /** `rank` was written, which not every release heeds. */
  readonly byRank?: boolean;
}

export type MemoryBinding = { readonly prefer: boolean } & (
  | { readonly form: 'none' | 'rank' | 'local' }
  | { readonly form: 'map_mem'; readonly ids: readonly number[] }
  | { readonly form: 'mask_mem'; readonly masks: readonly bigint[] }
);

/** One part of `--tres-bind`; `--gpu-bind` is the same for the GRES named gpu. */
export type GresBinding = { readonly name: string } & (
  | { readonly form: 'none' | 'closest' }
  | { readonly form: 'single' | 'per_task'; readonly count: number }
  | { readonly form: 'map'; readonly ids: readonly number[] }
  | { readonly form: 'mask'; readonly masks: readonly bigint[] }
);

export const DEFAULT_CPU_BINDING: CpuBinding = { level: null, explicit: null, oneThreadPerCore: false };
