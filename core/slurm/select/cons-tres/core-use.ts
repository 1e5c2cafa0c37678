import type { NodeType } from '../../../model/cluster';
import { usableThreads, type Shape } from '../shape';

/** How a job's CPUs lie on cores: `cpus` of them on every `cores`, with `threads` on each core but the last. */
export interface CoreUse {
  readonly threads: number;
  readonly cpus: number;
  readonly cores: number;
}

export const fullCores = (threads: number): CoreUse => ({ threads, cpus: threads, cores: 1 });

/** Under `--ntasks-per-core=1` a task of several cores leaves the rest of its last core unused. */
export function coreUseOf(shape: Shape, type: NodeType): CoreUse {
  const threads = usableThreads(shape, type);
  const { tasksPerCore, cpusPerTask } = shape;
  return tasksPerCore === 1 && cpusPerTask > threads
    ? { threads, cpus: cpusPerTask, cores: Math.ceil(cpusPerTask / threads) }
    : fullCores(threads);
}

export const cpusOnCores = (use: CoreUse, cores: number): number =>
  Math.floor(cores / use.cores) * use.cpus + (cores % use.cores) * use.threads;

/** The cores that `cpus` take. Fewer CPUs than a core has threads always fit on one more core, whoever's turn it is. */
export function coresForCpus(use: CoreUse, cpus: number): number {
  const beforeLastCore = Math.max(0, cpus - use.threads + 1);
  const cores =
    Math.floor(beforeLastCore / use.cpus) * use.cores + Math.ceil((beforeLastCore % use.cpus) / use.threads);
  return cpusOnCores(use, cores) < cpus ? cores + 1 : cores;
}

/** How many of `cpus` find a place on so many cores. */
export const cpusPlaced = (use: CoreUse, cpus: number, cores: number): number =>
  cores >= coresForCpus(use, cpus) ? cpus : cpusOnCores(use, cores);
