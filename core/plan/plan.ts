export type CommandId = string;

/** A question to think about before a command is played. */
export interface Question {
  readonly text: string;
  readonly choices: readonly string[];
  /** Into `choices`. */
  readonly answer: number;
}

interface Timed {
  /** When it is typed, in seconds from the start; by default straight after the command before. */
  readonly at?: number;
  /** For a lesson: what to say once it has been played, and what to ask before. */
  readonly caption?: string;
  readonly question?: Question;
}

/** A line as the user typed it. */
export interface RunCommand extends Timed {
  readonly kind: 'run';
  readonly id: CommandId;
  readonly text: string;
  /** The salloc or sbatch in whose shell it is typed; absent at the login prompt. */
  readonly in?: CommandId;
  /** How long its program runs, in seconds; by default until it is ended. */
  readonly duration?: number;
  /** For sbatch, the batch script. */
  readonly script?: string;
  /** The seconds that the script's steps run, by line ("12") or by line and turn of a loop ("12#0"). */
  readonly durations?: Readonly<Record<string, number>>;
  /** Values for what only running the script could tell, by its text: `$(nproc)` or `$RANKS`. */
  readonly given?: Readonly<Record<string, string>>;
}

/** The target's program exits: its step finishes, its job ends, or it is withdrawn if it waits. */
export interface EndCommand extends Timed {
  readonly kind: 'end';
  readonly id: CommandId;
  readonly target: CommandId;
  /** The key of one job or step, where the target started several. */
  readonly part?: string;
  /** A host list: the step's tasks exit only on these nodes. */
  readonly nodes?: string;
}

export type PlanCommand = RunCommand | EndCommand;

/** A GPU as a hardware listing shows it. What the listing does not say is null. */
export interface ListedGpu {
  /** The kernel's ids of the CPUs beside it, as ranges. */
  readonly cpus: string | null;
  readonly numa: number | null;
  readonly type: string | null;
  /** NVLinks to each GPU, in order; -1 for itself. */
  readonly links: readonly number[] | null;
}

/** What hardware listings showed of a node. The configuration is checked against it. */
export interface ListedHardware {
  readonly shape?: { readonly sockets: number; readonly coresPerSocket: number; readonly threadsPerCore: number };
  readonly memory?: number;
  /** Whole GPUs in the order of the PCI bus, which need not be that of their device files. */
  readonly gpus?: readonly ListedGpu[];
  /** As the hardware facts' own, in the listed cores: they hold once slurm.conf has as many. */
  readonly gpuCores?: readonly (string | null)[];
}

/** What the configuration cannot say about some nodes. Later entries override earlier ones, field by field. */
export interface HardwareFacts {
  /** A host list; absent for every node. */
  readonly nodes?: string;
  /** Nodes with different labels are different node types, however alike they are. */
  readonly nodeType?: string;
  readonly cpuNumbering?: 'threads-last' | 'threads-adjacent';
  /** The kernel's id of each thread, by core × threads per core + thread, where neither numbering fits. */
  readonly osCpus?: readonly number[];
  /** Physical sockets, where they differ from `Sockets=`. */
  readonly sockets?: number;
  readonly numaPerSocket?: number;
  readonly l3PerSocket?: number;
  /** For each GPU, the range of Slurm's cores that it is wired closest to; null where unknown. */
  readonly gpuCores?: readonly (string | null)[];
  readonly listed?: ListedHardware;
}

/** The text of slurm.conf, gres.conf, cgroup.conf and any file that they or a command name, by path in the site's folder. */
export type Files = Readonly<Record<string, string>>;

export interface ClusterSource {
  readonly files: Files;
  readonly hardware: readonly HardwareFacts[];
  /** What the site calls slurm.conf, gres.conf or cgroup.conf, where it calls them something else. */
  readonly paths?: Readonly<Record<string, string>>;
  /** Host lists of the nodes that `scontrol show node` showed out of service, which the files do not say. */
  readonly nodeStates?: { readonly drained?: string; readonly down?: string };
}

/** One kind of job in a workload. */
export interface JobKind {
  /** Options of sbatch. */
  readonly flags: string;
  /** How often it comes, against the other kinds. */
  readonly weight: number;
  /** Each job runs for between half and one and a half times this. */
  readonly minutes: number;
}

/** A mix of jobs. The same seed always gives the same jobs. */
export interface Workload {
  readonly seed: number;
  readonly jobs: number;
  /** Zero submits them all at once. */
  readonly arrivalSeconds: number;
  readonly kinds: readonly JobKind[];
}

/** The plan with other flags or another cluster. What it leaves out is the plan's. */
export interface Variant {
  readonly name: string;
  readonly cluster?: ClusterSource;
  /** These take the place of the plan's commands with the same ids. */
  readonly commands?: readonly PlanCommand[];
}

/** Inputs only. Everything else is derived. */
export interface Plan {
  readonly title: string;
  readonly description?: string;
  readonly slurm: '26.05';
  readonly cluster: ClusterSource;
  readonly commands: readonly PlanCommand[];
  /** The site's files as they were imported, to compare with. */
  readonly siteFiles?: Files;
  readonly variants?: readonly Variant[];
  readonly workload?: Workload;
}
