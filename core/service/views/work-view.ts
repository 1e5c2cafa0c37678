import type { Environment, Tool } from '../../model/request';
import type { CommandId } from '../../plan/plan';

/** Names a job or a step for as long as its command exists, whatever ids Slurm hands out. */
export type WorkKey = string;

/** Why a job or a step is where it is, in words. */
export interface Account {
  /** One sentence. */
  readonly summary: string;
  /** One for each decision that mattered, in order. */
  readonly reasons: readonly string[];
  /** Slurm's own words, for an error or a wait. */
  readonly slurmSays: string | null;
  /** Those who hold what it waits for. */
  readonly holders: readonly WorkKey[];
}

interface WorkView {
  readonly key: WorkKey;
  readonly command: CommandId;
  /** Slurm's id, such as "1", "1+0", "1.0" or "1.batch"; null until it has one. */
  readonly id: string | null;
  readonly name: string | null;
  /** Its place in submission order, which picks its colour. Jobs and steps share one count. */
  readonly order: number;
  readonly cpus: number;
  readonly memory: number;
  readonly account: Account;
}

export interface JobView extends WorkView {
  readonly tool: Tool;
  readonly state: 'running' | 'pending' | 'suspended' | 'rejected' | 'ended';
  readonly partition: string | null;
  /** Whether steps can be typed into it: a live salloc shell or batch script. */
  readonly hasShell: boolean;
  /** Empty unless it is running or suspended. */
  readonly nodes: readonly JobNodeView[];
  readonly environment: Environment;
  readonly steps: readonly StepView[];
}

export interface JobNodeView {
  readonly node: number;
  /** `core_bitmap`. */
  readonly cores: readonly number[];
  /** `core_bitmap_used`. */
  readonly usedCores: readonly number[];
  readonly cpus: number;
  readonly usedCpus: number;
  readonly memory: number;
  readonly usedMemory: number;
  /** `gres_bit_alloc`. */
  readonly gres: readonly GresView[];
  /** `gres_bit_step_alloc`. */
  readonly usedGres: readonly GresView[];
}

/** One entry for each GRES name. */
export interface GresView {
  readonly name: string;
  readonly count: number;
  readonly devices: readonly number[];
  /** For MPS and shards, the shares on each of `devices`. */
  readonly shares: readonly number[] | null;
}

export interface StepView extends WorkView {
  readonly job: WorkKey;
  /** Only `tasks` steps take resources from the job; the others run beside them and are not painted. */
  readonly kind: 'tasks' | 'batch' | 'extern' | 'interactive' | 'external-launcher';
  readonly state: 'running' | 'waiting' | 'rejected' | 'failed' | 'ended';
  readonly overlap: boolean;
  readonly whole: boolean;
  /** Empty unless it is running. */
  readonly nodes: readonly StepNodeView[];
}

export interface StepNodeView {
  readonly node: number;
  /** `core_bitmap_job`, in the order in which Slurm picked them. */
  readonly cores: readonly number[];
  readonly memory: number;
  readonly gres: readonly GresView[];
  readonly tasks: readonly TaskView[];
}

export interface TaskView {
  readonly rank: number;
  /** OS CPU ids; null where the task is unbound. */
  readonly cpus: readonly number[] | null;
  readonly mask: string | null;
  /** Where it can really run, after `ConstrainCores`. */
  readonly effectiveCpus: readonly number[];
  readonly memoryDomains: readonly number[] | null;
  readonly gpus: readonly TaskGpuView[];
  readonly environment: Environment;
}

export interface TaskGpuView {
  readonly file: string;
  /** Its node-wide, job and task numbers. */
  readonly node: number;
  readonly job: number;
  readonly task: number;
}
