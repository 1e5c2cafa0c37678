import type { SyntaxNode } from 'unbash';
import type { Span } from '../../model/diagnostic';
import type { Word } from '../command/flags';
import type { Action, Program } from './actions';
import type { Choices } from './choices';
import type { Gaps } from './gaps';
import type { Parsed, ParsedScripts } from './parsed-scripts';
import { unknownValue, type Scope } from './scope';
import { spanOf, type Extent, type Source } from './source';

/** How a command ends. */
export interface Status {
  readonly code: number;
  /** `usual` is for programs, which are taken to succeed. A `guess` could as well go the other way. */
  readonly basis: 'known' | 'usual' | 'guess';
  /** The unknown value that would settle a guess. */
  readonly restsOn?: string;
}

export const SUCCESS: Status = { code: 0, basis: 'known' };
export const FAILURE: Status = { code: 1, basis: 'known' };
export const USUAL: Status = { code: 0, basis: 'usual' };

export const statusOf = (holds: boolean): Status => (holds ? SUCCESS : FAILURE);
export const guessed = (holds: boolean, restsOn?: string): Status => ({ code: holds ? 0 : 1, basis: 'guess', restsOn });
export const negated = (status: Status): Status => ({ ...status, code: status.code === 0 ? 1 : 0 });

/** `break`, `continue`, `return` and `exit` on their way out. */
export class Jump extends Error {
  constructor(
    readonly word: string,
    readonly status: Status = SUCCESS,
    /** How many loops it leaves. */
    readonly levels = 1,
  ) {
    super(word);
  }
}

/** Stands for all that a program prints, where only running it could tell. */
export const UNKNOWN_OUTPUT = unknownValue('');
/** Stands for a part of one line, so that the lines can still be counted. */
export const UNKNOWN_WORDS = unknownValue('…');

export const isUnknownOutput = (text: string): boolean => text.includes(UNKNOWN_OUTPUT) || text.includes(UNKNOWN_WORDS);

/** How many turns are shown of a loop whose length is not known. */
export const ASSUMED_TURNS = 3;

/** What is left to read of a file, a pipe or a here-document. */
export interface Input {
  rest: string;
  /** The file that it comes from, if that is not at hand. */
  readonly file?: string;
  /** A program that shares it, and reads it to the end as soon as it has the time. */
  sharedWith?: { readonly name: string; readonly span: Span };
  isDrained?: boolean;
}

/** Where a text stands in the user's script, unless it is that script. */
export type Placing = ((extent: Extent) => Span) | null;

export interface ShellFunction {
  readonly body: SyntaxNode;
  readonly source: Source;
  readonly isOwn: boolean;
}

/** What a shell has besides its variables. A subshell starts with a copy. */
export interface ShellState {
  functions: ReadonlyMap<string, ShellFunction>;
  /** The process ids of its background commands that it has not waited for. */
  jobs: number[];
  /** As after `set -e`. */
  stopsAtFailure: boolean;
  exitTrap: string | null;
  /** Those that `exec` opened, by descriptor. */
  inputs: ReadonlyMap<number, Input>;
}

/** What a function's local variables hide, as the ways to bring each back. */
export type Shadowed = Map<string, () => void>;

/** One reading of a script, as its parts call on it. */
export interface Reading {
  readonly script: Parsed;
  readonly scripts: ParsedScripts;
  readonly gaps: Gaps;
  readonly choices: Choices;
  /** Files that the script has made, with text that is not known, each with the missing file that it was made from. */
  readonly madeFiles: Map<string, string | undefined>;
  /** Every file that was wanted for its text and is not at hand, in order. */
  readonly missedFiles: string[];
  /** How many tests with a known result were made. A loop's turn with none will be the same for ever. */
  tests: number;
  /** How many Slurm commands and programs were started. */
  readonly started: { run: number; program: number };
  /** The last command so far, even if it was housekeeping. */
  last: Program | null;
  /** Where a subshell last ended and left commands in the background. */
  orphansAt: Span | null;
  lastPid: number;
  nextTurn(line: number): number;
  run(node: SyntaxNode | undefined, frame: Frame): Status;
  /** Reads other text in the same shell, as `eval` does. */
  follow(text: string, frame: Frame): Status;
  /** Runs a list of arguments as a builtin or a program. */
  start(words: readonly Word[], frame: Frame): Status;
}

export interface Frame {
  readonly reading: Reading;
  readonly scope: Scope;
  readonly state: ShellState;
  readonly source: Source;
  readonly placing: Placing;
  /** The command at hand, in the user's script. */
  readonly span: Span;
  readonly actions: Action[];
  readonly inputs: ReadonlyMap<number, Input>;
  /** Null where nothing reads it. */
  readonly output: string[] | null;
  readonly shadowed: Shadowed | null;
  readonly via: readonly string[];
  readonly timeout: number | undefined;
  readonly user: string | undefined;
  /** Its result decides something, so a failure does not end the shell. */
  readonly isTested: boolean;
  /** Among the words of `[` or `[[`. */
  readonly isInTest: boolean;
  /** Inside `$(…)`. */
  readonly isSubstituted: boolean;
  readonly isBackground: boolean;
  readonly isUnwatched: boolean;
  /** The innermost loop. */
  readonly loop: { readonly works: boolean; readonly isLastChance: boolean } | undefined;
}

export const placeOf = (extent: Extent, { placing }: Frame): Span => (placing ? placing(extent) : spanOf(extent));

export const lineOf = ({ reading, span }: Frame): number => reading.script.source.lineOf(span.start);

export const wordsAt = (texts: readonly string[], { span }: Frame): Word[] => texts.map((text) => ({ text, span }));

export function print(text: string, { output, scope }: Frame): void {
  if (!output) return;
  scope.spend(text.length, 1);
  output.push(text);
}

export const inputOf = ({ inputs, state }: Frame, descriptor = 0): Input | undefined =>
  inputs.get(descriptor) ?? state.inputs.get(descriptor);

/** The shell stands still, so a program that shares its input takes all that is left. */
export function letInputDrain(frame: Frame): void {
  const input = inputOf(frame);
  if (!input?.sharedWith || !input.rest || frame.isBackground) return;
  input.rest = '';
  input.isDrained = true;
}

/** Reads standard input to its end. */
export function takeInput(frame: Frame): string {
  const input = inputOf(frame);
  const text = input?.rest ?? UNKNOWN_OUTPUT;
  if (input) input.rest = '';
  return text;
}

export function until(words: readonly string[], body: () => Status): Status {
  try {
    return body();
  } catch (error) {
    if (!(error instanceof Jump) || !words.includes(error.word)) throw error;
    return error.status;
  }
}

/** Runs a shell to its end, and then its EXIT trap. */
export function toExit(frame: Frame, body: (frame: Frame) => Status): Status {
  const ends = ['exit', 'return', 'break', 'continue'];
  const status = until(ends, () => body(frame));
  const { exitTrap } = frame.state;
  if (exitTrap !== null) until(ends, () => frame.reading.follow(exitTrap, frame));
  return status;
}

/** Runs a shell under `outer`, whose background commands are its own: neither of the two waits for the other's. */
export function inOwnProcess(inner: Frame, outer: Frame, body: (frame: Frame) => Status): Status {
  const { actions, reading } = outer;
  const [start, firstPid] = [actions.length, reading.lastPid + 1];
  const status = toExit(inner, body);
  if (actions.length === start) return status;
  const own = actions.slice(start);
  const leftPids = new Set(inner.state.jobs.filter((pid) => pid >= firstPid));
  const leaves = own.some((action) => action.kind === 'fork' && leftPids.has(action.pid));
  const waits = own.some((action) => action.kind === 'wait' && typeof action.children === 'string');
  if (leaves) reading.orphansAt = outer.span;
  if (!leaves && !(waits && outer.state.jobs.length > 0)) return status;
  const [line, pid] = [lineOf(outer), ++reading.lastPid];
  actions.splice(start, own.length, { kind: 'fork', line, pid, actions: own }, { kind: 'wait', line, children: [pid] });
  return status;
}

export function inSubshell(frame: Frame, body: (frame: Frame) => Status): Status {
  const state = { ...frame.state, exitTrap: null, jobs: [...frame.state.jobs] };
  frame.scope.spend(state.jobs.length / 8);
  return inOwnProcess({ ...frame, state, scope: frame.scope.fork(), shadowed: null }, frame, body);
}

/** Starts `body` in the background, and gives its process id. */
export function inBackground(frame: Frame, body: (frame: Frame) => void): number {
  const actions: Action[] = [];
  body({ ...frame, actions, isBackground: true });
  const pid = ++frame.reading.lastPid;
  if (actions.length > 0) frame.actions.push({ kind: 'fork', line: lineOf(frame), pid, actions });
  return pid;
}
