import type { Slurm } from '../releases/rules';
import type { SchedulingSettings } from './scheduling';
import type { SiteDefault } from './site-default';
import type { TopologySettings } from './topology';

export type SelectUnit = 'cpu' | 'core' | 'socket';
export type CpuBindLevel = 'none' | 'threads' | 'cores' | 'sockets' | 'ldoms';

export interface MemoryLimit {
  readonly per: 'node' | 'cpu';
  /** Zero for a node means all of it. */
  readonly mebibytes: number;
}

/** The cluster-wide settings of slurm.conf and cgroup.conf that bear on placement. */
export interface Settings extends Slurm {
  readonly clusterName: string;
  readonly siteDefaults?: readonly SiteDefault[];
  readonly select: SelectSettings;
  readonly task: TaskSettings;
  readonly scheduling: SchedulingSettings;
  readonly topology: TopologySettings;
  readonly gresTypes: readonly string[];
  readonly defaultMemory: MemoryLimit | null;
  readonly maxMemory: MemoryLimit | null;
  readonly defaultCpusPerGpu: number | null;
  readonly defaultMemoryPerGpu: number | null;
  readonly maxStepCount: number;
  readonly maxTasksPerNode: number;
  readonly maxArraySize: number;
  /** `SchedulerParameters=max_array_tasks`. */
  readonly maxArrayTasks: number | null;
  readonly firstJobId: number;
  readonly maxJobCount: number;
  /** These three are in seconds, and 0 turns each off. */
  readonly taskSampleInterval: number;
  readonly minJobAge: number;
  readonly waitTime: number;
  /** The minutes that a job may run past its limit. */
  readonly overTimeLimit: number;
  readonly allowSpecResourcesUsage: boolean;
  readonly enforcePartLimits: 'no' | 'any' | 'all';
  readonly jobRequeue: boolean;
  /** `ReturnToService=2`: a node that is down is back as soon as it answers. */
  readonly downNodesReturn: boolean;
  readonly schedulerType: 'builtin' | 'backfill';
  /** `MpiParams=ports=`. */
  readonly reservedPorts: { readonly first: number; readonly last: number } | null;
  readonly interactiveStepOptions: string | null;
  /** These hold their comma-separated words in lower case. */
  readonly dependencyParameters: readonly string[];
  readonly schedulerParameters: readonly string[];
  readonly slurmctldParameters: readonly string[];
  readonly slurmdParameters: readonly string[];
  readonly launchParameters: readonly string[];
  readonly prologFlags: readonly string[];
}

export interface SelectSettings {
  readonly plugin: 'cons_tres' | 'linear';
  readonly unit: SelectUnit;
  readonly tracksMemory: boolean;
  readonly oneTaskPerCore: boolean;
  readonly blockCoresByDefault: boolean;
  readonly leastLoadedNodes: boolean;
  readonly packNodes: boolean;
  readonly enforceBinding: boolean;
  readonly leastLoadedSharedGres: boolean;
  readonly multipleSharingGres: boolean;
  readonly oneTaskPerSharingGres: boolean;
}

export interface TaskSettings {
  readonly affinity: boolean;
  readonly cgroup: boolean;
  /** `TaskPluginParam`: the binding for steps that name none, and the fallback of automatic binding. */
  readonly defaultBinding: CpuBindLevel | null;
  readonly autoBinding: 'threads' | 'cores' | 'sockets' | null;
  readonly slurmdOffSpec: boolean;
  /** As cgroup.conf has them; they take effect only with `cgroup`. */
  readonly constrainCores: boolean;
  readonly constrainDevices: boolean;
}
