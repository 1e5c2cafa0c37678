/** Slurm counts the same things in several ways. Each way has its own type, so that they cannot be mixed up. */
type Index<Space extends string> = number & { readonly space: Space };

/** A node's place in the cluster's node table. */
export type NodeIndex = Index<'cluster node'>;
/** Slurm's core number on a node: socket × cores per socket + core. */
export type CoreIndex = Index<'core'>;
/** The number that the kernel gives a hardware thread. */
export type OsCpu = Index<'OS CPU'>;
/** A device's place among all of one GRES on its node. */
export type DeviceIndex = Index<'node-wide device'>;
/** A device's place among those that a job holds on its node. */
export type JobDeviceIndex = Index<'job device'>;
/** A device's place among those that one task can see. */
export type TaskDeviceIndex = Index<'task device'>;

export const nodeIndex = (value: number): NodeIndex => value as NodeIndex;
export const coreIndex = (value: number): CoreIndex => value as CoreIndex;
export const osCpu = (value: number): OsCpu => value as OsCpu;
export const deviceIndex = (value: number): DeviceIndex => value as DeviceIndex;
export const jobDeviceIndex = (value: number): JobDeviceIndex => value as JobDeviceIndex;
export const taskDeviceIndex = (value: number): TaskDeviceIndex => value as TaskDeviceIndex;
