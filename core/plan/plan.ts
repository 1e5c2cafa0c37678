export type CommandId = string;

/** A line as the user typed it. */
export interface RunCommand {
  readonly kind: 'run';
  readonly id: CommandId;
  readonly text: string;
  /** The salloc or sbatch in whose shell it is typed; absent at the login prompt. */
  readonly in?: CommandId;
}

/** The target's program exits: its step finishes, its job ends, or it is withdrawn if it waits. */
export interface EndCommand {
  readonly kind: 'end';
  readonly id: CommandId;
  readonly target: CommandId;
}

export type PlanCommand = RunCommand | EndCommand;

/** What the configuration cannot say about some nodes. Later entries override earlier ones, field by field. */
export interface HardwareFacts {
  /** A host list; absent for every node. */
  readonly nodes?: string;
  readonly cpuNumbering?: 'threads-last' | 'threads-adjacent';
  /** The kernel's id of each thread, by core × threads per core + thread, where neither numbering fits. */
  readonly osCpus?: readonly number[];
  /** Physical sockets, where they differ from `Sockets=`. */
  readonly sockets?: number;
  readonly numaPerSocket?: number;
  readonly l3PerSocket?: number;
  /** For each GPU, the range of Slurm's cores that it is wired closest to; null where unknown. */
  readonly gpuCores?: readonly (string | null)[];
}

/** The text of slurm.conf, gres.conf, cgroup.conf and any file that they or a command name, by file name. */
export type Files = Readonly<Record<string, string>>;

export interface ClusterSource {
  readonly files: Files;
  readonly hardware: readonly HardwareFacts[];
}

/** Inputs only. Everything else is derived. */
export interface Plan {
  readonly title: string;
  readonly description?: string;
  readonly slurm: '26.05';
  readonly cluster: ClusterSource;
  readonly commands: readonly PlanCommand[];
}
