import * as Bits from '../base/bitmap';
import { coreIndex, type CoreIndex, type DeviceIndex } from '../base/indexes';
import { filled } from '../base/lists';
import type { NodeType } from '../model/cluster';
import type { Task } from '../model/task';

type Cores = Bits.Bitmap<CoreIndex>;

/** The cores that a task can run on. */
export function coresOfTask(
  { hardware, threadsPerCore }: NodeType,
  { effectiveCpus }: Pick<Task, 'effectiveCpus'>,
): Cores {
  const isAllowed = filled(hardware.osCpus.length, false);
  for (const cpu of Bits.members(effectiveCpus)) isAllowed[cpu] = true;
  const cores: CoreIndex[] = [];
  hardware.osCpus.forEach((cpu, thread) => {
    const core = coreIndex(Math.floor(thread / threadsPerCore));
    if (isAllowed[cpu] && cores.at(-1) !== core) cores.push(core);
  });
  return Bits.of(cores);
}

/** Where a GPU really sits, or else where gres.conf says; null where neither tells. */
export const coresNearGpu = (type: NodeType, gpu: DeviceIndex): Cores | null =>
  type.hardware.gpuCores[gpu] ?? type.gres.find(({ name }) => name === 'gpu')?.devices[gpu]?.cores ?? null;

/** Whether all of a task's cores lie beside one or other of its GPUs; null where it has none, or there is no telling. */
export function isLocal(type: NodeType, task: Task): boolean | null {
  const near = task.gpus.map(({ node }) => coresNearGpu(type, node));
  if (near.length === 0 || near.includes(null)) return null;
  return Bits.isEmpty(Bits.without(coresOfTask(type, task), Bits.unionAll(near.filter((cores) => cores !== null))));
}

/** Whether any of a task's cores lies beside one of its GPUs. */
export function hasNearCores(type: NodeType, task: Task): boolean {
  const near = Bits.unionAll(task.gpus.map(({ node }) => coresNearGpu(type, node) ?? Bits.EMPTY));
  return Bits.overlaps(coresOfTask(type, task), near);
}

export const gpuCount = ({ gres }: NodeType): number => gres.find(({ name }) => name === 'gpu')?.count ?? 0;
