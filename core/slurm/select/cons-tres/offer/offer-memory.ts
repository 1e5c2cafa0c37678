import { cpusPerCore, type NodeType } from '../../../../model/cluster';
import type { Misfit } from '../../../../model/decision/job';
import { freeMemory, type NodeLoad } from '../../node-load';
import { leastCpus, threadsAsked, type Shape } from '../../shape';

/** What the job needs of any node's memory. `--mem=0` needs it all. */
function leastMemory(shape: Shape, type: NodeType): number {
  const { memory, tasksPerNode, minCpusPerNode, cpusPerTask } = shape;
  const times = memory.per === 'cpu' ? Math.max(tasksPerNode, minCpusPerNode, cpusPerTask) : 1;
  return shape.knownMemoryPerGpu || memory.mebibytes * times || type.memory - type.reservedMemory;
}

export function memoryMisfit(shape: Shape, load: NodeLoad): Misfit | null {
  const needed = leastMemory(shape, load.type);
  const free = freeMemory(load);
  return shape.tracksMemory && free < needed ? { resource: 'memory', needed, free } : null;
}

/** CPUs that memory cannot serve are given up by the unit of allocation, or by as much of a core as the job uses. */
function cpusGivenUpTogether(shape: Shape, type: NodeType): number {
  const unitSize = { cpu: 1, core: cpusPerCore(type), socket: type.coresPerSocket * cpusPerCore(type) }[shape.unit];
  return Math.min(unitSize, threadsAsked(shape, type) ?? Infinity);
}

/** The most of `cpus` that `affordable` CPUs' worth of memory serves, in whole tasks. */
function affordableCpus(shape: Shape, type: NodeType, cpus: number, affordable: number): number {
  const { unit, tasksPerCore, cpusPerTask } = shape;
  // One task on each core is charged for all the core's threads.
  if (unit !== 'cpu' && tasksPerCore === 1 && cpusPerTask === 1)
    return Math.min(cpus, Math.floor(affordable / cpusPerCore(type)));
  const together = cpusGivenUpTogether(shape, type);
  const givenUp = Math.ceil(Math.max(0, cpus - affordable) / together) * together;
  return Math.floor(Math.max(0, cpus - givenUp) / cpusPerTask) * cpusPerTask;
}

/** How many of `cpus` the free memory serves. Once Slurm knows of memory for each GPU, it drops the other default. */
export function cpusWithinMemory(shape: Shape, load: NodeLoad, cpus: number, whenIdle: boolean): number {
  const { per, mebibytes } = shape.memory;
  if (!shape.tracksMemory || (shape.knownMemoryPerGpu > 0 && !whenIdle)) return cpus;
  const affordable = mebibytes === 0 ? Infinity : Math.floor(freeMemory(load) / mebibytes);
  if (per === 'node') return affordable >= 1 ? cpus : 0;
  const served = affordableCpus(shape, load.type, cpus, affordable);
  return served < shape.tasksPerNode || (shape.wholeNodes && affordable < cpus) ? 0 : served;
}

/** Why the memory serves none of `cpus`. */
export function memoryForCpus(shape: Shape, load: NodeLoad, cpus: number): Misfit {
  const { per, mebibytes } = shape.memory;
  const charged = shape.wholeNodes ? cpus : leastCpus(shape);
  return { resource: 'memory', needed: mebibytes * (per === 'cpu' ? charged : 1), free: freeMemory(load) };
}
