import { lineIdOf, type CommandEdit, type CommandId, type WorkView } from '../../core';
import { timeAt } from '../draw/picture';
import { shownTime } from './derived';
import { changeCommands, changePlan } from './document';
import { notify } from './notices';
import { EMPTY_DRAFT, getApp, positionOf, setApp, type AppState } from './store';

/** Where the playhead puts a new command: after those already typed, at the clock's time if that has moved on. */
export function insertionPoint(state: AppState): { position?: number; at?: number } {
  const { played, playhead, clock, plan } = state;
  if (!played || (playhead === null && clock === null)) return {};
  const { simulation } = played;
  const last = simulation.events.findLastIndex(({ typed }, event) => typed && event < positionOf(state));
  const position = plan.commands.findIndex(({ id }) => id === simulation.events[last]?.command) + 1;
  const time = shownTime(state);
  return { position, ...(time > timeAt(simulation, last + 1) && { at: Math.ceil(time) }) };
}

let awaited: { command: CommandId; select: boolean; inserted: boolean } | null = null;

/** The command that was last entered, once: the window goes to it when its simulation comes. */
export function takeAwaited(played: readonly { id: CommandId }[]): typeof awaited {
  const taken = played.some(({ id }) => id === awaited?.command) ? awaited : null;
  if (taken) awaited = null;
  return taken;
}

export function enter(edit: CommandEdit): CommandId | null {
  const state = getApp();
  const point = edit.kind === 'add' || edit.kind === 'end' ? insertionPoint(state) : {};
  const command = changeCommands({ ...edit, ...point });
  if (command !== null)
    awaited = { command, select: edit.kind !== 'end', inserted: state.playhead !== null || state.clock !== null };
  setApp({ playing: false });
  return command;
}

export const endWork = ({ command, key, line }: WorkView, nodes?: string): void =>
  void enter({
    kind: 'end',
    target: command,
    nodes,
    part: line !== null || !key.endsWith(`:${command}`) ? key : undefined,
  });

export const typeCommand = (text: string): void => void enter({ kind: 'add', text });

const focusListeners = new Set<() => void>();

export function onCommandFocus(listener: () => void): () => void {
  focusListeners.add(listener);
  return () => focusListeners.delete(listener);
}

/** Puts text in the command bar, for the user to look over and enter. */
export function draftCommand(text: string, editing: CommandId | null = null): void {
  setApp(({ draft }) => ({ tab: 'run', dialog: null, draft: { ...draft, text, editing } }));
  requestAnimationFrame(() => focusListeners.forEach((listener) => listener()));
}

export function editCommand(id: CommandId): void {
  const command = getApp().plan.commands.find((other) => other.id === id);
  if (command?.kind === 'run') draftCommand(command.text, id);
}

export function deleteCommand(id: CommandId, undo: () => void): void {
  const before = getApp().plan.commands.length;
  if (changeCommands({ kind: 'delete', id }) === null) return;
  const others = before - getApp().plan.commands.length - 1;
  if (getApp().draft.editing !== null) setApp({ draft: EMPTY_DRAFT });
  if (others > 0) notify(`Deleted it, with ${others} that depended on it.`, 'info', { label: 'Undo', run: undo });
}

export function addScript(name: string, script: string): void {
  const command = enter({ kind: 'add', text: `sbatch ${name.replace(/[^\w.+-]+/g, '_').replace(/^-+/, '')}`, script });
  if (command === null) return;
  setApp({ tab: 'run', script: command });
  const alone = (): void =>
    changePlan({
      ...getApp().plan,
      commands: getApp()
        .plan.commands.filter(({ id }) => id === command)
        .map((own) => ({ ...own, at: undefined })),
    });
  if (getApp().plan.commands.length > 1)
    notify('The script shares the cluster with the plan’s other commands.', 'info', {
      label: 'Run it alone',
      run: alone,
    });
}

/** Undefined takes back what the user set. */
export function setDuration({ command: id, line, turn }: WorkView, seconds: number | undefined): void {
  const command = getApp().plan.commands.find((other) => other.id === id);
  if (command?.kind !== 'run') return;
  if (line === null) return void changeCommands({ kind: 'edit', id, duration: seconds });
  const place = `${lineIdOf(command, line)}#${turn}`;
  const others = Object.entries(command.durations ?? {}).filter(([key]) => key !== place);
  changeCommands({
    kind: 'edit',
    id,
    durations: Object.fromEntries(seconds === undefined ? others : [...others, [place, seconds]]),
  });
}
