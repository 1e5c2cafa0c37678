import * as Bits from '../base/bitmap';
import { formatRanges } from '../base/ranges';
import type { Process } from '../model/process';
import type { Task } from '../model/task';
import { visibleDevices } from '../programs/visible-gpus';
import type { StepRecord } from '../simulate/records';
import { placesOf, rankedTasks } from '../simulate/steps/processes';

export interface BindingRow {
  /** OS CPU ids that it is bound to; null where it is unbound. */
  readonly cpus: string | null;
  /** Where it can really run, after `ConstrainCores`. */
  readonly effectiveCpus: string;
  /** As the node numbers them. */
  readonly gpus: readonly number[];
  /** `CUDA_VISIBLE_DEVICES`, or another vendor's like it. */
  readonly visibleDevices: string | null;
}

/** What a program finally gets. */
export interface ProcessRow extends BindingRow, Pick<Process, 'program' | 'changedBy' | 'failure' | 'unknown'> {
  readonly node: string;
}

export interface TaskRow extends ProcessRow {
  readonly rank: number;
  /** `SLURM_STEP_GPUS`. */
  readonly stepGpus: string | null;
  /** Before any wrapper. */
  readonly fromSlurm: BindingRow;
  /** The workers of its launcher, or the programs that its shell runs side by side; otherwise none. */
  readonly processes: readonly (ProcessRow & Pick<Process, 'worker'>)[];
}

const bindingRow = ({ cpus, effectiveCpus, gpus, environment }: Task, fromSlurm: Task): BindingRow => ({
  cpus: cpus === null ? null : formatRanges(Bits.members(cpus)),
  effectiveCpus: formatRanges(Bits.members(effectiveCpus)),
  gpus: gpus.map(({ node }) => node),
  visibleDevices: visibleDevices(environment, fromSlurm.environment)?.[1] ?? null,
});

function processRow(node: string, process: Process, fromSlurm: Task): ProcessRow {
  const { program, changedBy, failure, unknown } = process;
  return { node, ...bindingRow(process, fromSlurm), program, changedBy, failure, unknown };
}

/** A step's first `most` tasks, by rank. */
export function tasksOf(step: StepRecord, most = Infinity): TaskRow[] {
  const rows = rankedTasks(step, most).map((one): TaskRow => {
    const { rank, node, task, followed } = one;
    const children = followed.children.length > 0 ? placesOf(step, one) : [];
    return {
      rank,
      ...processRow(node.name, followed.self, task),
      stepGpus: task.environment.SLURM_STEP_GPUS ?? null,
      fromSlurm: bindingRow(task, task),
      processes: children.map(({ node: own, process }) => ({
        ...processRow(own.name, process, task),
        worker: process.worker,
      })),
    };
  });
  return rows.sort((a, b) => a.rank - b.rank);
}
