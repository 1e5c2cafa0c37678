import type { Bitmap } from '../base/bitmap';
import type { DeviceIndex, JobDeviceIndex, OsCpu, TaskDeviceIndex } from '../base/indexes';
import type { Environment } from './request';

/** One GPU under the three numbers that it goes by. */
export interface TaskGpu {
  readonly node: DeviceIndex;
  readonly job: JobDeviceIndex;
  readonly task: TaskDeviceIndex;
}

export interface Task {
  /** The mask that Slurm asks the kernel for; null where it leaves the task unbound. */
  readonly cpus: Bitmap<OsCpu> | null;
  /** Where the task can really run, once `ConstrainCores` has cut the mask down. */
  readonly effectiveCpus: Bitmap<OsCpu>;
  /** The NUMA domains of `--mem-bind`; null where memory is unbound. */
  readonly memoryDomains: readonly number[] | null;
  readonly gpus: readonly TaskGpu[];
  /** The GRES variables that the task sees. */
  readonly environment: Environment;
}
