import type { Account } from '../../explain/account';
import type { Diagnosis } from '../../explain/diagnose';
import type { Fix } from '../../explain/fixes/suggest';
import type { Hazard } from '../../explain/hazard';
import type { ListedAssumption } from '../../fit/assumptions';
import type { AsModernised, FileDiagnostic, Severity } from '../../model/diagnostic';
import type { Plan } from '../../plan/plan';
import type { AnyRecord, WorkKey } from '../../simulate/records';
import type { Gap } from '../../syntax/shell/actions';
import type { TaskRow } from '../../explain/task-rows';

/** A whole run in one value: each job and step from its submission to its end. Times are in seconds. */
export interface PlanReport {
  readonly title: string;
  /** The release that is predicted. */
  readonly slurm: string;
  /** Set where the plan names a release that is not modelled, so that the nearest is predicted. */
  readonly releaseNote: string | null;
  /** Slurm would not start with this configuration. */
  readonly refused: boolean;
  /** False where an error in the configuration bears on placement. */
  readonly played: boolean;
  /** Null unless the configuration was played as Modernise would leave it. */
  readonly modernised: AsModernised | null;
  /** What is wrong with the run, the most important first. */
  readonly diagnoses: readonly ReportedDiagnosis[];
  /** What runs where, in a sentence; null where nothing starts. */
  readonly summary: string | null;
  readonly assumptions: readonly ListedAssumption[];
  /** Those that were read beside the scripts. */
  readonly files: readonly string[];
  readonly findings: readonly FileDiagnostic[];
  readonly problems: readonly CommandProblem[];
  readonly work: readonly WorkReport[];
  /** What squeue, sinfo, scontrol and --test-only printed. */
  readonly outputs: readonly { readonly text: string; readonly output: string }[];
  readonly assumesDurations: boolean;
  readonly cutShort: boolean;
}

export interface ReportedDiagnosis extends Diagnosis {
  /** The best first. */
  readonly fixes: readonly Fix[];
}

export interface CommandProblem {
  /** The command's place in the plan, from 1. */
  readonly command: number;
  /** In its script. */
  readonly line: number | null;
  readonly severity: Severity;
  readonly message: string;
  /** For what is unknown: the expression to give a value to, or the file to put beside the script. */
  readonly supply?: Partial<Pick<Gap, 'asks' | 'file'>> & { readonly expression?: string };
}

export interface WorkReport {
  readonly key: WorkKey;
  /** The key of a step's job, or a job's own. */
  readonly job: WorkKey;
  readonly kind: AnyRecord['kind'];
  readonly id: string | null;
  readonly name: string;
  readonly text: string;
  readonly line: number | null;
  /** When the clock has run out. */
  readonly state: AnyRecord['state'];
  readonly submitted: number;
  readonly started: number | null;
  readonly ended: number | null;
  /** Why it did not start at once. Its `standing` is as of the end of the second in which it was submitted. */
  readonly wait: Account | null;
  /** Its placement or its refusal. */
  readonly account: Account | null;
  /** Each time that it was preempted: by whom, how, and when it ran again. */
  readonly preemptions: readonly string[];
  /** How it ended, unless it simply finished. */
  readonly ending: string | null;
  /** Nodes that gave it the same are listed together. */
  readonly nodes: readonly {
    readonly hosts: string;
    readonly cores: string;
    readonly memory: number;
    readonly gres: string;
  }[];
  readonly taskCount: number;
  readonly tasks: readonly TaskRow[];
  /** Which option decided its masks, and what similar options would give. */
  readonly masks: readonly string[];
  /** It has --cpu-bind, --hint or their like. */
  readonly namesBinding: boolean;
  /** Of a step's causes, those that belong beside its tasks: what srun warns of, and what wrappers and launchers do. */
  readonly remarks: readonly string[];
  /** The key of an earlier job or step that it is much like. */
  readonly like: WorkKey | null;
  readonly hazards: readonly Hazard[];
  readonly fixes: readonly Fix[];
}

export interface ReportRequest {
  readonly plan: Plan;
  readonly fixes?: boolean;
  /** The most tasks to list for each step. */
  readonly mostTasks?: number;
}
