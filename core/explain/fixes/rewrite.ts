import { at, groupBy, unique } from '../../base/lists';
import type { Span } from '../../model/diagnostic';
import type { CommandId, Plan, RunCommand } from '../../plan/plan';
import { isProgram, type AnyRecord } from '../../simulate/records';
import { changeFlags, findCommand, writeFlag, type FlagChanges } from '../../syntax/command/edit-flags';
import type { Flag } from '../../syntax/command/flags';
import type { OptionSpec } from '../../syntax/command/option-table';
import { readDirectives } from '../../syntax/shell/directives';
import { capitalised } from '../phrases';
import { writtenFlags } from './written';

/** One change of flags, made to some jobs or steps. */
export interface Part {
  /** "the job", "both steps". */
  readonly who: string;
  readonly records: readonly AnyRecord[];
  readonly changes: FlagChanges;
}

/** Changes that are tried together. */
export type Idea = readonly Part[];

interface Rewrite {
  readonly record: AnyRecord;
  readonly changes: FlagChanges;
}

/** Options that cannot stand beside a new one are taken away with it. */
const DISPLACES: Readonly<Record<string, readonly string[]>> = {
  mem: ['mem-per-cpu', 'mem-per-gpu'],
  'mem-per-cpu': ['mem', 'mem-per-gpu'],
  exact: ['whole'],
  overlap: ['exclusive'],
  'cpu-bind': ['hint', 'cpu_bind'],
  hint: ['cpu-bind', 'cpu_bind', 'threads-per-core'],
  'ntasks-per-node': ['tasks-per-node'],
};

export const withDisplaced = (changes: FlagChanges): FlagChanges => ({
  ...Object.fromEntries(
    Object.entries(changes).flatMap(([name, value]) =>
      value === null ? [] : (DISPLACES[name] ?? []).map((other) => [other, null]),
    ),
  ),
  ...changes,
});

/** A job's options are changed on their `#SBATCH` lines, where no line is added so that steps keep their line numbers. */
function rewriteDirectives(command: RunCommand, script: string, changes: FlagChanges): RunCommand {
  const [directives = []] = readDirectives(script).components;
  const last = directives.at(-1);
  const typed = findCommand(command.text);
  const stripped = typed
    ? changeFlags(command.text, typed, Object.fromEntries(Object.keys(changes).map((name) => [name, null])))
    : command.text;
  if (last)
    return {
      ...command,
      text: stripped,
      script: changeFlags(script, { tool: 'sbatch', flags: directives, end: last.span.end }, changes),
    };
  return typed ? { ...command, text: changeFlags(command.text, typed, changes) } : command;
}

/**
 * Where a step's srun is written. One that runs inside another has the outer one's place: it is either further on in
 * that, or the only srun in the script's other text that has its options.
 */
function spanOf(record: AnyRecord, source: string): Span | null {
  const { span, line } = record.origin;
  if (record.kind === 'job' || record.parent === null || line === null) return span;
  const namesIn = (flags: readonly Flag<OptionSpec>[] = []): string => flags.map(({ spec }) => spec.name).join();
  const outer = span.start + source.slice(span.start, span.end).search(/\bsrun\b/);
  const others = [...source.matchAll(/\bsrun\b(?:\\\r?\n|[^\S\n]|(?!\bsrun\b)\S)*/g)]
    .map(({ 0: text, index }) => ({ start: index, end: index + text.length }))
    .filter(
      (other) => other.start !== outer && namesIn(findCommand(source, other)?.flags) === namesIn(writtenFlags(record)),
    );
  const within = others.filter(({ start }) => start > outer && start < span.end);
  const [only, another] = within.length > 0 ? within : others;
  return only && !another ? only : null;
}

function rewriteCommand(command: RunCommand, rewrites: readonly Rewrite[]): RunCommand {
  const field = command.script === undefined ? 'text' : 'script';
  const placed = rewrites.flatMap(({ record, changes }) => {
    const span = record.origin.line === null ? undefined : spanOf(record, command[field] ?? '');
    return span === null || (record.kind === 'step' && isProgram(record)) ? [] : [{ span, changes }];
  });
  // The turns of a loop share their text. Later places go first, so that earlier ones stay where they are.
  const places = [...groupBy(placed, ({ span }) => span?.start ?? -1)].sort(([a], [b]) => b - a);
  return places.reduce((edited, [, same]) => {
    const changes = withDisplaced(Object.assign({}, ...same.map((rewrite) => rewrite.changes)) as FlagChanges);
    const { span } = at(same, 0);
    if (!span && edited.script !== undefined) return rewriteDirectives(edited, edited.script, changes);
    const source = edited[field] ?? '';
    const written = findCommand(source, span);
    return written && (!span || written.tool === 'srun')
      ? { ...edited, [field]: changeFlags(source, written, changes) }
      : edited;
  }, command);
}

export function applyIdea(plan: Plan, idea: Idea): Plan {
  const rewrites = idea.flatMap(({ records, changes }) => records.map((record) => ({ record, changes })));
  const byCommand = groupBy(rewrites, ({ record }) => record.origin.command.id);
  return {
    ...plan,
    commands: plan.commands.map((command) =>
      command.kind === 'run' && byCommand.has(command.id)
        ? rewriteCommand(command, byCommand.get(command.id) ?? [])
        : command,
    ),
  };
}

const MOST_RECORDS_DESCRIBED = 16;

function describePart({ records, changes }: Part): { set: string; removed: string } {
  const all = withDisplaced(changes);
  const removed = records
    .slice(0, MOST_RECORDS_DESCRIBED)
    .flatMap(writtenFlags)
    .filter(({ spec }) => all[spec.name] === null)
    .map(({ spec, value }) => writeFlag(spec.name, value || true));
  const set = Object.entries(changes).flatMap(([name, value]) => (value === null ? [] : writeFlag(name, value)));
  return { set: set.join(' '), removed: unique(removed).join(' ') };
}

/** "Use -n4 on the job, and --exact in place of --whole on both steps". */
export function describeIdea(idea: Idea): string {
  const clauses = idea.map((part, place) => {
    const { set, removed } = describePart(part);
    if (!set) return `drop ${removed} on ${part.who}`;
    return `${place === 0 ? 'use ' : ''}${set}${removed && ` in place of ${removed}`} on ${part.who}`;
  });
  return capitalised(clauses.join(', and '));
}

/** One line as a fix changes it. */
export interface FixEdit {
  readonly command: CommandId;
  /** In the command's script; null for its own text. */
  readonly line: number | null;
  /** Null for a line that is added. */
  readonly before: string | null;
  readonly after: string;
}

const linesOf = (script = ''): string[] => script.trimEnd().split(/\r\n?|\n/);

/** A fix keeps every line in its place, and adds lines only at the end. */
export function editsOf(was: RunCommand, now: RunCommand): FixEdit[] {
  const lines = linesOf(was.script);
  return [
    { command: was.id, line: null, before: was.text, after: now.text },
    ...linesOf(now.script).map((after, place) => ({
      command: was.id,
      line: place + 1,
      before: lines[place] ?? null,
      after,
    })),
  ].filter(({ before, after }) => before !== after);
}
