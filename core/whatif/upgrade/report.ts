import type { FixEdit } from '../../explain/fixes/rewrite';
import type { Severity } from '../../model/diagnostic';
import type { CommandId, RunCommand } from '../../plan/plan';
import type { RuleName } from '../../releases/rules';
import type { WorkKey } from '../../simulate/records';

/** Two versions of Slurm. `to` may be the earlier one. */
export interface Upgrade {
  readonly from: string;
  readonly to: string;
}

/** A rule of the table, or the edits that the site's files need. */
export type CauseId = RuleName | 'configuration';

/** Its words have `backticks` round what is typed. */
export interface Cause {
  readonly id: CauseId;
  readonly title: string;
  readonly before: string;
  readonly after: string;
}

export type Aspect =
  | 'refusal'
  | 'wait'
  | 'ending'
  | 'partition'
  | 'nodes'
  | 'tasks'
  | 'cpus'
  | 'gpus'
  | 'memory'
  | 'memory-binding'
  | 'variables';

/** One fact on both sides. */
export interface ChangedFact {
  readonly aspect: Aspect;
  /** Such as "GPUs of rank 0". */
  readonly what: string;
  readonly before: string;
  readonly after: string;
}

/** A job or a step that fares otherwise after the upgrade. */
export interface WorkChange {
  readonly key: WorkKey;
  readonly kind: 'job' | 'step';
  readonly command: CommandId;
  /** In the command's script. */
  readonly line: number | null;
  readonly text: string;
  readonly aspects: readonly Aspect[];
  /** What is so afterwards, in a few words: "it is refused", "2 of 4 tasks get other GPUs". */
  readonly summary: string;
  /** The first few. */
  readonly facts: readonly ChangedFact[];
  readonly causes: readonly CauseId[];
}

/** A change of flags under which the new release does what the old one does today. */
export interface KeepingFix {
  /** "Use --gpu-bind=none on line 7". */
  readonly label: string;
  /** The same with no line numbers and none of the script's own text, so that scripts that need the same say so. */
  readonly advice: string;
  /** It changes nothing under the old release, so it can be made ahead of the upgrade. */
  readonly isSafeBefore: boolean;
  readonly edits: readonly FixEdit[];
  /** Those that it changes, as it leaves them. */
  readonly commands: readonly RunCommand[];
}

/**
 * - `assumed`: no change is seen, but that rests on something that is assumed, unknown or not modelled.
 * - `refused`: no change is seen, and some of it is refused or never starts under both releases.
 * - `unread`: it could not be read, or not be played under one of the releases.
 */
export type ScriptStatus = 'changed' | 'unchanged' | 'assumed' | 'refused' | 'unread';

export interface ScriptUpgrade {
  readonly name: string;
  readonly status: ScriptStatus;
  /** Why it is `refused` or `unread`. */
  readonly problem: string | null;
  /** What the verdict rests on, whichever that is. */
  readonly assumptions: readonly string[];
  /** Turns of a loop and tasks of an array that change alike are one entry, with their `count`. */
  readonly changes: readonly (WorkChange & { readonly count: number })[];
  readonly causes: readonly CauseId[];
  readonly fix: KeepingFix | null;
  /** Why a script that changes has no fix. `not-needed`: only what did not run before changes. */
  readonly noFix: 'none-found' | 'not-needed' | 'not-sought' | null;
}

export interface ConfigurationNote {
  readonly file: string;
  readonly line: number;
  readonly severity: Severity;
  readonly message: string;
  /** What the diff does about it; for what is left, what could be done. */
  readonly fix: string | null;
  /** It comes with the upgrade, and is not so today. */
  readonly isNew: boolean;
}

export interface ConfigurationUpgrade {
  /** For `patch -p1` in the site's folder; empty where nothing has to change. */
  readonly diff: string;
  /** What the diff settles. */
  readonly settled: readonly ConfigurationNote[];
  /** What is left to decide: every error, and the warnings that the upgrade brings. */
  readonly left: readonly ConfigurationNote[];
}

export interface CauseGroup {
  readonly cause: Cause;
  /** Places in the report's `scripts`. A script with several causes is in the group of each. */
  readonly scripts: readonly number[];
  /** The plainest of them, and its job or step to draw. */
  readonly example: { readonly script: number; readonly key: WorkKey };
}

export interface UpgradeReport extends Upgrade {
  /** A script or the configuration does. */
  readonly changes: boolean;
  readonly counts: Readonly<Record<ScriptStatus, number>>;
  /** Null where no cluster was given. */
  readonly configuration: ConfigurationUpgrade | null;
  /** The largest first. */
  readonly groups: readonly CauseGroup[];
  /** What else differs between the two releases, and shows in none of the scripts. */
  readonly otherCauses: readonly Cause[];
  readonly scripts: readonly ScriptUpgrade[];
}
