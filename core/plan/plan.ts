import type { StandIns } from '../model/stand-ins';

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
  /** In place of `in`: it is typed in the newest job's shell that is open by then, as in a terminal. */
  readonly follows?: true;
  /** The command that made each job whose number stands in the text. It names that job, whatever its number becomes. */
  readonly jobs?: Readonly<Record<string, string>>;
  /** How long its program runs, in seconds; by default until it is ended. */
  readonly duration?: number;
  /** For sbatch, the batch script. */
  readonly script?: string;
  /** The id of each line of the script, as ranges in the lines' order; by default its number. */
  readonly lineIds?: string;
  /** By id, lines that were cut from the script with a duration or an End, which they have again if pasted back. */
  readonly removedLines?: Readonly<Record<string, string>>;
  /** The seconds that the script's steps run, by line id ("12") or by that and the turn of a loop ("12#0"). */
  readonly durations?: Readonly<Record<string, number>>;
  /** Values for what only running the script could tell, by its text: `$(nproc)` or `$RANKS`. */
  readonly given?: Readonly<Record<string, string>>;
  /** The sourced files, wrappers and lists that came with the script, by their paths from its folder. */
  readonly files?: Files;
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

/** The path of one device: no list, and no range in brackets. */
export const DEVICE_FILE = /^\/[\w./:+-]{1,254}$/;

/** A device's UUID, by the name of each node for which it is known. */
export type Uuids = Readonly<Record<string, string>>;

export interface MigFacts {
  /** Such as `3g.40gb`. */
  readonly profile: string;
  /** The capability files of its GPU instance and its compute instance. */
  readonly files?: readonly string[];
  readonly uuids?: Uuids;
}

/** A whole GPU as it is built into a node. What is absent is not known. */
export interface GpuFacts {
  readonly file?: string;
  /** Its name as AutoDetect spells it, such as `nvidia_a100-sxm4-80gb`. */
  readonly model?: string;
  /** The range of Slurm's cores that it is wired closest to. */
  readonly cores?: string;
  /** NVLinks to each of the node's GPUs, in their order; -1 for itself. */
  readonly links?: readonly number[];
  readonly uuids?: Uuids;
  /** Empty where it is known to be whole. */
  readonly mig?: readonly MigFacts[];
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
  /** In the order of the PCI bus. */
  readonly gpus?: readonly GpuFacts[];
  /** By Slurm's index, the range of Slurm's cores that each GPU is wired closest to, where `gpus` does not say. */
  readonly gpuCores?: readonly (string | null)[];
  readonly listed?: ListedHardware;
}

/** The text of slurm.conf, gres.conf, cgroup.conf and any file that they or a command name, by path in the site's folder. */
export type Files = Readonly<Record<string, string>>;

export const ASSUMPTION_KINDS = [
  'machine',
  'nodes',
  'hardware',
  'setting',
  'partition',
  'feature',
  'gpu-type',
  'node-name',
  'dependency',
  'access',
  'placeholder',
] as const;

/** Something that the answer takes for granted, because no one has said what the cluster is like. */
export interface Assumption {
  readonly kind: (typeof ASSUMPTION_KINDS)[number];
  /** What `--assume` and `Fit.chosen` call it; null where no other value would change the answer. */
  readonly key: string | null;
  /** A few words that name it, such as "Cores". */
  readonly label: string;
  readonly value: string;
  /** Every value that it can have, where they are few. */
  readonly choices?: readonly string[];
  /** One sentence. */
  readonly text: string;
}

/** Marks a cluster that follows the plan's commands: a preset, or one that is inferred from them. */
export interface Fit {
  /** The preset that the user took. */
  readonly preset?: string;
  /** The values that the user gave, by the keys of assumptions. */
  readonly chosen?: Readonly<Record<string, string>>;
  /** Of the files and the hardware as they were fitted. Once they differ, the cluster is the user's own. */
  readonly digest: string;
}

export interface ClusterSource {
  readonly files: Files;
  readonly hardware: readonly HardwareFacts[];
  /** What the site calls slurm.conf, gres.conf or cgroup.conf, where it calls them something else. */
  readonly paths?: Readonly<Record<string, string>>;
  /** Host lists of the nodes that `scontrol show node` showed out of service, which the files do not say. */
  readonly nodeStates?: { readonly drained?: string; readonly down?: string };
  /** Its plan's `slurm`, if that is not the current release. `inRelease` keeps it so, and it is not saved. */
  readonly release?: string;
  readonly fit?: Fit;
  readonly standIns?: StandIns;
  readonly assumptions?: readonly Assumption[];
}

/** One kind of job in a workload. */
export interface JobKind {
  /** Options of sbatch. */
  readonly flags: string;
  /** How often it comes, against the other kinds. */
  readonly weight: number;
  /** The mean run time. A job runs for up to half as long again, but within the kind's own `--time`. */
  readonly minutes: number;
  /** Who submits its jobs, through `sudo -u`. */
  readonly user?: string;
  /** Its jobs go to a preemptible partition, where a cluster has one over their nodes. */
  readonly preemptible?: true;
}

/** A mix of jobs. The same seed always gives the same jobs. */
export interface Workload {
  readonly seed: number;
  readonly jobs: number;
  /** Zero submits them all at once. */
  readonly arrivalSeconds: number;
  readonly kinds: readonly JobKind[];
}

/** A line by what it says. `repeat` counts the lines above it that say the same. */
export interface LineName {
  readonly text: string;
  readonly repeat?: number;
}

/** Changes a line, removes it, or adds some: after a line, or at the top. */
export type LineEdit =
  | { readonly line: LineName; readonly to: string | null }
  | { readonly after?: LineName; readonly add: readonly string[] };

type PlayedFields = Pick<RunCommand, 'at' | 'duration' | 'durations' | 'given' | 'files' | 'in'> &
  Pick<EndCommand, 'part' | 'nodes'>;

export interface CommandChange {
  readonly kind: 'command';
  readonly id: CommandId;
  readonly text?: string;
  readonly script?: readonly LineEdit[];
  /** Null removes a field. */
  readonly set?: { readonly [Field in keyof PlayedFields]: PlayedFields[Field] | null };
}

/** Replaces an entry, or with one side left out adds or removes it. */
export interface HardwareEdit {
  readonly kind: 'hardware';
  readonly from?: HardwareFacts;
  readonly to?: HardwareFacts;
}

/** Gives one of the workload's kinds, named by its flags, other flags. */
export interface JobKindEdit {
  readonly kind: 'job-kind';
  readonly line: LineName;
  readonly to: string;
}

/** Nodes go down and stay so. It is something that happens to a variant, and never becomes part of the plan. */
export interface Failure {
  readonly kind: 'failure';
  /** A host list. */
  readonly nodes: string;
  /** In seconds; by default they are down from the start. */
  readonly at?: number;
}

export type VariantEdit =
  | CommandChange
  | HardwareEdit
  | JobKindEdit
  | Failure
  /** Null removes the file. */
  | { readonly kind: 'file'; readonly name: string; readonly lines: readonly LineEdit[] | null }
  | { readonly kind: 'node-states'; readonly to?: ClusterSource['nodeStates'] };

/** The plan with other flags or other files. All that it does not change is the plan's, as that stands. */
export interface Variant {
  readonly name: string;
  /** Another cluster altogether. */
  readonly cluster?: ClusterSource;
  readonly edits?: readonly VariantEdit[];
}

/** Inputs only. Everything else is derived. */
export interface Plan {
  readonly title: string;
  readonly description?: string;
  /** The view that it opens on, if not the map. */
  readonly view?: 'queue';
  /** The release of Slurm, such as `24.11`. One that is not modelled plays as the nearest that is. */
  readonly slurm: string;
  readonly cluster: ClusterSource;
  readonly commands: readonly PlanCommand[];
  /** The least number that a new command's id may have, so that it is never a deleted one's. */
  readonly nextId?: number;
  /** The site's files as they were imported, to compare with. */
  readonly siteFiles?: Files;
  readonly variants?: readonly Variant[];
  readonly workload?: Workload;
}
