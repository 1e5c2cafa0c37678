import { groupBy } from '../../base/lists';
import type { Plan, RunCommand } from '../../plan/plan';
import type { AnyRecord } from '../../simulate/records';
import { changeFlags, findCommand, writeFlag, type FlagChanges } from '../../syntax/command/edit-flags';
import { readDirectives } from '../../syntax/shell/directives';

export interface Rewrite {
  readonly record: AnyRecord;
  readonly changes: FlagChanges;
}

/** Options that cannot stand beside a new one are taken away with it. */
const DISPLACES: Readonly<Record<string, readonly string[]>> = {
  mem: ['mem-per-cpu', 'mem-per-gpu'],
  'mem-per-cpu': ['mem', 'mem-per-gpu'],
  exact: ['whole'],
  overlap: ['exclusive'],
  gres: ['gpus', 'gpus-per-node', 'gpus-per-task'],
  'gpus-per-node': ['gres', 'gpus', 'gpus-per-task'],
  'gpus-per-task': ['gres', 'gpus', 'gpus-per-node'],
  'cpu-bind': ['hint'],
  hint: ['cpu-bind', 'threads-per-core'],
};

const withDisplaced = (changes: FlagChanges): FlagChanges => ({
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

function rewriteCommand(command: RunCommand, rewrites: readonly Rewrite[]): RunCommand {
  // The turns of a loop share their text. Later places go first, so that earlier ones stay where they are.
  const places = [
    ...groupBy(rewrites, ({ record: { origin } }) => (origin.line === null ? -1 : origin.span.start)),
  ].sort(([a], [b]) => b - a);
  return places.reduce((edited, [, same]) => {
    const changes = withDisplaced(Object.assign({}, ...same.map((rewrite) => rewrite.changes)) as FlagChanges);
    const { line = null, span } = same[0]?.record.origin ?? {};
    if (line === null && edited.script !== undefined) return rewriteDirectives(edited, edited.script, changes);
    const field = line !== null && edited.script !== undefined ? 'script' : 'text';
    const source = edited[field] ?? '';
    const written = findCommand(source, line === null ? undefined : span);
    return written && (line === null || written.tool === 'srun')
      ? { ...edited, [field]: changeFlags(source, written, changes) }
      : edited;
  }, command);
}

export function applyRewrites(plan: Plan, rewrites: readonly Rewrite[]): Plan {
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

export function describeChanges(changes: FlagChanges): string {
  const entries = Object.entries(changes);
  const set = entries.flatMap(([name, value]) => (value === null ? [] : writeFlag(name, value))).join(' ');
  const removed = entries.flatMap(([name, value]) => (value === null ? `--${name}` : [])).join(' ');
  return [set && `Use ${set}`, removed && `${set ? 'drop' : 'Drop'} ${removed}`].filter(Boolean).join(' and ');
}
