import type { Diagnostic, FileDiagnostic } from '../../model/diagnostic';
import type { CommandId } from '../../plan/plan';
import type { ClusterView } from './cluster-view';
import type { JobView, WorkKey } from './work-view';

export interface Simulation {
  readonly findings: readonly FileDiagnostic[];
  /** Null where Slurm would not start with this configuration. */
  readonly picture: Picture | null;
}

/** The cluster after some of a plan's commands. */
export interface Picture {
  readonly cluster: ClusterView;
  /** How many commands have been played. */
  readonly position: number;
  /** Every command of the plan, also those past `position`. */
  readonly commands: readonly CommandView[];
  /** In submission order, with those that have ended or were rejected. */
  readonly jobs: readonly JobView[];
}

export interface CommandView {
  readonly id: CommandId;
  /** With an error among them, the command was skipped. Spans are into its text. */
  readonly diagnostics: readonly Diagnostic[];
  /** The jobs and steps that it submitted. */
  readonly submitted: readonly WorkKey[];
  /** Others that it started, stopped or resized. */
  readonly changed: readonly WorkKey[];
  /** What squeue, sinfo, scontrol or scancel printed. */
  readonly output: string | null;
}

/** What a line would do, were it entered. */
export interface Preview {
  readonly command: CommandView;
  /** The jobs that it would submit or change, as they would be; `command` names the new work in them. */
  readonly jobs: readonly JobView[];
}
