import * as Bits from '../../base/bitmap';
import { formatRanges } from '../../base/ranges';
import type { StepRecord } from '../../simulate/records';

export interface TaskRow {
  readonly rank: number;
  readonly node: string;
  /** OS CPU ids that Slurm binds it to; null where it is unbound. */
  readonly cpus: string | null;
  /** Where it can really run, after `ConstrainCores`. */
  readonly effectiveCpus: string;
  /** As the node numbers them. */
  readonly gpus: readonly number[];
  /** `CUDA_VISIBLE_DEVICES`, or another vendor's like it. */
  readonly visibleDevices: string | null;
  /** `SLURM_STEP_GPUS`. */
  readonly stepGpus: string | null;
}

/** A step's first `most` tasks, by rank. */
export function tasksOf({ placement, launch, firstRank }: StepRecord, most = Infinity): TaskRow[] {
  const rows = (placement?.nodes ?? []).flatMap(({ node, ranks }, place) =>
    ranks.flatMap((rank, index): TaskRow[] => {
      const task = launch?.tasks[place]?.[index];
      if (!task || rank >= most) return [];
      const { CUDA_VISIBLE_DEVICES, ROCR_VISIBLE_DEVICES, ZE_AFFINITY_MASK, SLURM_STEP_GPUS } = task.environment;
      return [
        {
          rank: firstRank + rank,
          node: node.name,
          cpus: task.cpus === null ? null : formatRanges(Bits.members(task.cpus)),
          effectiveCpus: formatRanges(Bits.members(task.effectiveCpus)),
          gpus: task.gpus.map((gpu) => gpu.node),
          visibleDevices: CUDA_VISIBLE_DEVICES ?? ROCR_VISIBLE_DEVICES ?? ZE_AFFINITY_MASK ?? null,
          stepGpus: SLURM_STEP_GPUS ?? null,
        },
      ];
    }),
  );
  return rows.sort((a, b) => a.rank - b.rank);
}
