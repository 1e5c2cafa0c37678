import { defined } from '../base/data';
import { LIMITS } from '../base/limits';
import { cached, maxBy } from '../base/lists';
import { fail, succeed, type Result } from '../base/result';
import { isSameInAnyShell } from '../syntax/shell/typed-line';
import { withScript, withText } from './command-text';
import { commandsNamedBy } from './job-names';
import type { CommandId, EndCommand, Plan, PlanCommand, RunCommand } from './plan';

type Fields<Command> = Omit<Command, 'kind' | 'id'>;

/** `position` counts the commands that come before; without it a new command goes last. */
export type CommandEdit =
  | ({ readonly kind: 'add'; readonly position?: number } & Fields<RunCommand>)
  | ({ readonly kind: 'end'; readonly position?: number } & Fields<EndCommand>)
  /** A field that is given as undefined is removed. */
  | ({ readonly kind: 'edit'; readonly id: CommandId } & Partial<Fields<RunCommand>>)
  | { readonly kind: 'move'; readonly id: CommandId; readonly position: number }
  /** Deletes all the others. */
  | { readonly kind: 'isolate'; readonly id: CommandId }
  /** `shells` says in whose shell each line that `follows` came to be typed. */
  | { readonly kind: 'delete'; readonly id: CommandId; readonly shells?: Readonly<Record<CommandId, CommandId>> };

export interface EditedCommands {
  readonly plan: Plan;
  /** The command that was added, changed, moved or deleted. */
  readonly id: CommandId;
  /** Those that depend on it, and so moved or went with it. */
  readonly carried: readonly CommandId[];
}

/** The command that must come before this one. */
export const prerequisiteOf = (command: PlanCommand): CommandId | undefined =>
  command.kind === 'run' ? command.in : command.target;

export function editCommands(plan: Plan, edit: CommandEdit): Result<EditedCommands, string> {
  if ('text' in edit && (edit.text?.length ?? 0) > LIMITS.commandCharacters) {
    return fail(`A command can have at most ${LIMITS.commandCharacters} characters.`);
  }
  if (edit.kind === 'add' || edit.kind === 'end') {
    const { position, ...fields } = edit;
    const id = `c${nextId(plan)}`;
    return add(plan, defined(fields.kind === 'add' ? { ...fields, kind: 'run', id } : { ...fields, id }), position);
  }

  const command = plan.commands.find(({ id }) => id === edit.id);
  if (!command) return fail('That command is no longer in the plan.');
  if (edit.kind === 'move') return succeed(move(plan, command, edit.position));
  if (edit.kind === 'delete') return succeed(remove(plan, command, edit.shells ?? {}));
  if (edit.kind === 'isolate') return succeed(isolate(plan, command));
  if (command.kind !== 'run' && edit.text !== undefined) return fail('Only a typed line has text to edit.');
  const earlier = plan.commands.slice(0, plan.commands.indexOf(command));
  if (edit.in !== undefined && !earlier.some(({ id, kind }) => id === edit.in && kind === 'run'))
    return fail('A line can be typed only in the shell of a job that is asked for before it.');
  let reworded = command;
  if (reworded.kind === 'run' && edit.text !== undefined) reworded = withText(reworded, edit.text);
  if (reworded.kind === 'run' && edit.script !== undefined) reworded = withScript(reworded, edit.script, plan.commands);
  const changed = defined({ ...reworded, ...edit, kind: command.kind } as PlanCommand);
  const commands = plan.commands.map((other) => (other === command ? changed : other));
  return succeed({ plan: { ...plan, commands }, id: command.id, carried: [] });
}

const nextId = ({ commands, nextId: least = 1 }: Plan): number =>
  maxBy(commands, ({ id }) => Number(/^c(\d{1,15})$/.exec(id)?.[1] ?? 0) + 1, least);

/** As near to `position` as is possible after the command's prerequisite. */
function allowedPosition(commands: readonly PlanCommand[], command: PlanCommand, position: number): number {
  const earliest = commands.findIndex(({ id }) => id === prerequisiteOf(command)) + 1;
  return Math.min(Math.max(position, earliest), commands.length);
}

function add(plan: Plan, command: PlanCommand, position = Infinity): Result<EditedCommands, string> {
  if (plan.commands.length >= LIMITS.commands) return fail(`A plan can hold at most ${LIMITS.commands} commands.`);
  const needed = prerequisiteOf(command);
  if (needed !== undefined && !plan.commands.some(({ id, kind }) => id === needed && kind === 'run')) {
    return fail('The command that this one belongs to is no longer in the plan.');
  }
  const commands = plan.commands.toSpliced(allowedPosition(plan.commands, command, position), 0, command);
  return succeed({ plan: { ...plan, commands }, id: command.id, carried: [] });
}

/** Among `commands`, all that need `root`, directly or through one another. */
function dependentsOf(root: PlanCommand, commands: readonly PlanCommand[]): Set<CommandId> {
  const dependents = new Set<CommandId>();
  for (const command of commands) {
    const needed = prerequisiteOf(command);
    if (needed !== undefined && (needed === root.id || dependents.has(needed))) dependents.add(command.id);
  }
  return dependents;
}

/** `position` is among the other commands. Dependents that would be left in front follow right behind. */
function move(plan: Plan, command: PlanCommand, position: number): EditedCommands {
  const others = plan.commands.filter((other) => other !== command);
  const before = others.slice(0, allowedPosition(others, command, position));
  const carried = dependentsOf(command, before);
  const commands = [
    ...before.filter(({ id }) => !carried.has(id)),
    command,
    ...before.filter(({ id }) => carried.has(id)),
    ...others.slice(before.length),
  ];
  return { plan: { ...plan, commands }, id: command.id, carried: [...carried] };
}

/** Whether a command means nothing without those that have gone. A job that only depends on one is still a job. */
function goesWith(command: PlanCommand, gone: ReadonlySet<CommandId>, shell: CommandId | undefined): boolean {
  if (command.kind === 'end') return gone.has(command.target);
  const named = commandsNamedBy(command);
  const isAboutThem = named.length > 0 && named.every((id) => id !== undefined && gone.has(id));
  if (isSameInAnyShell(command.text)) return isAboutThem;
  return (shell !== undefined && gone.has(shell)) || (isAboutThem && /\s--jobid\b/.test(command.text));
}

function remove(plan: Plan, { id }: PlanCommand, shells: Readonly<Record<CommandId, CommandId>>): EditedCommands {
  const gone = new Set([id]);
  const commands = plan.commands.flatMap((command): PlanCommand[] => {
    const shell = prerequisiteOf(command) ?? shells[command.id];
    if (goesWith(command, gone, shell)) gone.add(command.id);
    if (gone.has(command.id)) return [];
    const isLeftOutside = command.kind === 'run' && command.in !== undefined && gone.has(command.in);
    return [isLeftOutside ? defined({ ...command, in: undefined, follows: true }) : command];
  });
  return { plan: { ...plan, commands, nextId: nextId(plan) }, id, carried: [...gone].slice(1) };
}

function isolate(plan: Plan, command: PlanCommand): EditedCommands {
  const commands = [defined({ ...command, at: undefined, in: undefined })];
  return { plan: { ...plan, commands, nextId: nextId(plan) }, id: command.id, carried: [] };
}

/** A preset's commands in place of this one's, under new ids, so that nothing takes them for the old ones. */
export function withOtherCommands(plan: Plan, others: readonly PlanCommand[]): Plan {
  const first = nextId(plan);
  const ids = new Map(others.map(({ id }, place) => [id, `c${first + place}`]));
  const renamed = (id: CommandId): CommandId => ids.get(id) ?? id;
  const commands = others.map((command) =>
    command.kind === 'run'
      ? defined({ ...command, id: renamed(command.id), in: command.in && renamed(command.in) })
      : { ...command, id: renamed(command.id), target: renamed(command.target) },
  );
  return { ...plan, commands, nextId: first };
}

/** Puts back the commands that went between `before` and `after`, each behind the one that it followed. */
export function restoreCommands(plan: Plan, before: Plan, after: Plan): Plan {
  const idsOf = ({ commands }: Plan): Set<CommandId> => new Set(commands.map(({ id }) => id));
  const [stayed, present] = [idsOf(after), idsOf(plan)];
  const behind = new Map<CommandId | undefined, PlanCommand[]>();
  let last: CommandId | undefined;
  for (const command of before.commands) {
    if (present.has(command.id)) last = command.id;
    else if (!stayed.has(command.id)) cached(behind, last, () => []).push(command);
  }
  const all = [
    ...(behind.get(undefined) ?? []),
    ...plan.commands.flatMap((one) => [one, ...(behind.get(one.id) ?? [])]),
  ];
  // What a command belongs to may have been deleted or moved meanwhile.
  const earlier = new Set<CommandId>();
  const commands: PlanCommand[] = [];
  for (const command of all) {
    const needed = prerequisiteOf(command);
    if (needed === undefined || earlier.has(needed)) commands.push(command);
    else if (command.kind === 'run') commands.push(defined({ ...command, in: undefined, follows: true }));
    earlier.add(command.id);
  }
  return { ...plan, commands };
}
