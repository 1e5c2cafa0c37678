import { baseName } from '../../base/paths';
import type { Span } from '../../model/diagnostic';
import type { Environment } from '../../model/request';
import type { Word } from '../command/flags';

/** The text of each file that a script can read, by its path from the script's folder. */
export type ScriptFiles = Readonly<Record<string, string>>;

/** A command with its arguments worked out. */
export interface Call {
  readonly line: number;
  /** How many times this line has run before, in a loop. */
  readonly turn: number;
  readonly span: Span;
  readonly words: readonly Word[];
  readonly environment: Environment;
  /** Those that came with the script, and those that it has written by now. */
  readonly files: ScriptFiles;
  /** The wrappers that it was reached through, outermost first, such as `./select_gpu`, `bash -c` and `env`. */
  readonly via: readonly string[];
  /** The seconds after which `timeout` ends it. */
  readonly timeout?: number;
  /** Whom `sudo` runs it as. */
  readonly user?: string;
}

/** A Slurm command. */
export interface Invocation extends Call {
  readonly kind: 'run';
}

/** A program that does the script's work, as against housekeeping such as `module` and `mkdir`. */
export interface Program extends Call {
  readonly kind: 'program';
}

/** All that a script does which Slurm or the clock would notice. */
export type Action =
  | Invocation
  | Program
  | { readonly kind: 'sleep'; readonly line: number; readonly seconds: number }
  | {
      readonly kind: 'wait';
      readonly line: number;
      /** All of them, any one, or those with these process ids. */
      readonly children: 'all' | 'any' | readonly number[];
      /** In a pool of workers: it waits for any one, for as long as this many run. */
      readonly poolSize?: number;
    }
  | { readonly kind: 'kill'; readonly line: number; readonly children: readonly number[] }
  | { readonly kind: 'fork'; readonly line: number; readonly pid: number; readonly actions: readonly Action[] };

/** The Slurm commands and the programs, in the order in which they are written. */
export const callsIn = (actions: readonly Action[]): (Invocation | Program)[] =>
  actions.flatMap((action) => {
    if (action.kind === 'fork') return callsIn(action.actions);
    return action.kind === 'run' || action.kind === 'program' ? [action] : [];
  });

export const invocationsIn = (actions: readonly Action[]): Invocation[] =>
  callsIn(actions).filter((call) => call.kind === 'run');

/** What is left for Slurm and the clock where programs take no time. */
export const withoutPrograms = (actions: readonly Action[]): Action[] =>
  actions.flatMap((action): Action[] => {
    if (action.kind !== 'fork') return action.kind === 'program' ? [] : [action];
    const inner = withoutPrograms(action.actions);
    return inner.length > 0 ? [{ ...action, actions: inner }] : [];
  });

/** Something on a line that only running the script could tell. The user can give `expression` a value. */
export interface Gap {
  readonly line: number;
  readonly span: Span;
  readonly expression: string | null;
  readonly message: string;
  /** The file that would settle it, by its path from the script's folder. */
  readonly file?: string;
  /** What `expression` takes, if not its value: true or false, or a loop's number of turns or its words. */
  readonly asks?: 'condition' | 'turns';
  /** It bears only on hazards, and every placement stands without it. */
  readonly placesNothing?: true;
}

export const SLURM_COMMANDS = [
  'salloc',
  'sbatch',
  'srun',
  'scancel',
  'scontrol',
  'squeue',
  'sinfo',
  'sprio',
  'sshare',
] as const;

export const isSlurmCommand = (name: string): boolean => (SLURM_COMMANDS as readonly string[]).includes(name);

const SECONDS: Readonly<Record<string, number>> = { '': 1, s: 1, m: 60, h: 3600, d: 86_400 };

/** How long `sleep` with these arguments takes; null if it is another program. */
export function sleepTime([program, ...amounts]: readonly string[]): number | null {
  if (baseName(program ?? '') !== 'sleep' || amounts.length === 0) return null;
  const seconds = amounts.reduce((total, amount) => {
    const [, number, unit = ''] = /^(\d{1,9}(?:\.\d+)?)([smhd]?)$/.exec(amount) ?? [];
    return total + Number(number) * (SECONDS[unit] ?? 1);
  }, 0);
  return Number.isNaN(seconds) ? null : seconds;
}
