import * as Bits from '../../base/bitmap';
import { deviceIndex, jobDeviceIndex, taskDeviceIndex, type DeviceIndex, type OsCpu } from '../../base/indexes';
import { upTo } from '../../base/lists';
import type { Allocation, NodeAllocation } from '../../model/allocation';
import type { GresGrant } from '../../model/gres';
import type { Settings } from '../../model/settings';
import type { StepNode } from '../../model/step';
import type { Task } from '../../model/task';
import { maskOf, stepThreads } from './cpu-masks';
import {
  allVisible,
  gpuPlugins,
  gresEnvironment,
  holdingOf,
  renumbersDevices,
  variablePlugins,
} from './gres-environment';

/** The GPUs that some grants hold whole or have a share of. */
export const gpusIn = (grants: readonly GresGrant[], settings: Settings): DeviceIndex[] =>
  Bits.members(Bits.unionAll(gpuPlugins(settings).map((name) => Bits.of(holdingOf(grants, name).devices))));

/** All that a job has on a node, as the part of a step that is charged nothing. */
export const wholePart = ({ node, cores, gres }: NodeAllocation): StepNode => ({
  node,
  ranks: [0],
  cores: Bits.members(cores),
  marksCores: false,
  cpus: 0,
  cpusPerTask: 0,
  memory: 0,
  chargedMemory: 0,
  gres,
});

/** The CPUs that the kernel keeps a step's processes to, whatever masks they ask for. */
export function cpusetOf(part: StepNode, job: Allocation, { task }: Settings): Bits.Bitmap<OsCpu> {
  const { type } = part.node;
  return maskOf(
    type,
    task.cgroup && task.constrainCores ? stepThreads({ part, job }) : upTo(type.hardware.osCpus.length),
  );
}

/** With no device cgroup, a process can open any GPU of its node. */
export function reachableGpus(
  { node }: Pick<StepNode, 'node'>,
  own: readonly DeviceIndex[],
  settings: Settings,
): readonly DeviceIndex[] {
  const count = node.type.gres.find(({ name }) => name === 'gpu')?.count ?? 0;
  return renumbersDevices(settings) ? own : upTo(count).map(deviceIndex);
}

/** A batch script is bound to every thread of its job's cores on the node, and sees all of the job's GPUs there. */
export function batchTask(held: NodeAllocation, job: Allocation, settings: Settings): Task {
  const part = wholePart(held);
  const { type } = held.node;
  const cpus = settings.task.affinity ? maskOf(type, stepThreads({ part, job })) : null;
  const visible = variablePlugins(settings).map((name) =>
    allVisible(holdingOf(held.gres, name), renumbersDevices(settings)),
  );
  return {
    cpus,
    effectiveCpus: cpus ?? cpusetOf(part, job, settings),
    memoryDomains: null,
    gpus: gpusIn(held.gres, settings).map((node, place) => ({
      node,
      job: jobDeviceIndex(place),
      task: taskDeviceIndex(place),
    })),
    environment: gresEnvironment(held.node, visible, 'SLURM_JOB_GPUS'),
  };
}
