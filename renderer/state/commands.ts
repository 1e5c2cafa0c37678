import {
  editCommands,
  homeForScript,
  lineIdOf,
  timeAt,
  type CommandEdit,
  type CommandId,
  type Files,
  type Plan,
  type WorkView,
} from '../../core/app';
import { commandsById } from './derived';
import { changeCommands, changePlan, inOneStep, undoOf } from './document';
import { notify } from './notices';
import { typedLine } from './shells';
import { getApp, positionOf, setApp, type AppState, type Draft } from './store';

/** `lines` are those entered since the window last caught up, as in a paste: it selects the last work that they made. */
let awaited: { command: CommandId; lines: readonly CommandId[]; playhead: 'stays' | 'follows' | 'rests' } | null = null;

/** Where the playhead puts a new command: after those already typed, at the clock's time if that has moved on. */
export function insertionPoint(state: AppState): { position?: number; at?: number } {
  const { played, playhead, clock, plan } = state;
  if (!played || (playhead === null && clock === null)) return {};
  // The playhead has yet to move on to a line that has only just been entered.
  const entered = plan.commands.findIndex(({ id }) => id === awaited?.command);
  if (entered >= 0 && awaited?.playhead === 'follows') return { position: entered + 1 };
  const { simulation } = played;
  const commands = commandsById(plan);
  const last = simulation.events.findLastIndex(
    ({ typed, command }, event) => typed && event < positionOf(state) && commands.has(command ?? ''),
  );
  const position = plan.commands.findIndex(({ id }) => id === simulation.events[last]?.command) + 1;
  const time = clock ?? timeAt(simulation, positionOf(state));
  return { position, ...(time > timeAt(simulation, last + 1) && { at: Math.ceil(time) }) };
}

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
  if (command !== null) {
    const lines = [...(awaited?.lines ?? []), ...(edit.kind === 'end' ? [] : [command])];
    const isAtRest = state.playhead === null && state.clock === null;
    awaited = { command, lines, playhead: edit.kind === 'edit' ? 'stays' : isAtRest ? 'rests' : 'follows' };
  }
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

export const typeCommand = (text: string): void => void enter({ kind: 'add', text, follows: true });

const focusListeners = new Set<() => void>();

export function onCommandFocus(listener: () => void): () => void {
  focusListeners.add(listener);
  return () => focusListeners.delete(listener);
}

function showDraft(draft: Draft): void {
  setApp({ tab: 'run', dialog: null, draft });
  requestAnimationFrame(() => focusListeners.forEach((listener) => listener()));
}

export const focusCommandBar = (): void => showDraft(getApp().draft);

/** Puts text in the command bar, for the user to look over and enter. */
export function draftCommand(text: string): void {
  const { editing, shell } = getApp().draft;
  showDraft({ text, editing: null, shell: editing === null ? shell : undefined });
}

export function editCommand(id: CommandId): void {
  const command = getApp().plan.commands.find((other) => other.id === id);
  if (command?.kind !== 'run') return;
  const shell = command.in ?? (command.follows ? undefined : null);
  showDraft({ text: typedLine(getApp(), command).text, editing: id, shell });
}

export function deleteCommand(id: CommandId): void {
  const state = getApp();
  const lines = state.plan.commands.filter((command) => command.kind === 'run');
  const shells = lines.flatMap((line) => {
    const shell = typedLine(state, line).in;
    return shell === undefined ? [] : [[line.id, shell] as const];
  });
  if (changeCommands({ kind: 'delete', id, shells: Object.fromEntries(shells) }) === null) return;
  const others = state.plan.commands.length - getApp().plan.commands.length - 1;
  if (others > 0) notify(`Deleted it, with ${others} that depended on it.`, 'info', undoOf());
}

const submitting = (name: string, script: string, files?: Files): CommandEdit => ({
  kind: 'add',
  text: `sbatch ${name.replace(/[^\w.+-]+/g, '_').replace(/^-+/, '')}`,
  script,
  files,
});

/** The commands of a plan that holds nothing but this script. */
export function scriptAlone(plan: Plan, name: string, script: string, files?: Files): Plan['commands'] {
  const edited = editCommands({ ...plan, commands: [] }, submitting(name, script, files));
  return edited.ok ? edited.value.plan.commands : [];
}

/** The plan that `addScript` would make, before its cluster is fitted. The script is its last command. */
export function planWithScript({ plan }: Pick<AppState, 'plan'>, name: string, script: string, files?: Files): Plan {
  const edited = editCommands(homeForScript(plan, name), submitting(name, script, files));
  return edited.ok ? edited.value.plan : plan;
}

/** Submits a script on the plan's cluster as it is. */
export function submitScript(name: string, script: string, files?: Files): CommandId | null {
  const command = enter(submitting(name, script, files));
  if (command === null) return null;
  setApp({ tab: 'run', script: command });
  if (getApp().plan.commands.length > 1)
    notify('The script shares the cluster with the plan’s other commands.', 'info', {
      label: 'Run it alone',
      run: () => void changeCommands({ kind: 'isolate', id: command }),
    });
  return command;
}

/** A script that was pasted or dropped. In a fresh window it gets a cluster that is inferred from it. */
export function addScript(name: string, script: string, files?: Files): CommandId | null {
  const { plan } = getApp();
  const home = homeForScript(plan, name);
  if (home === plan) return submitScript(name, script, files);
  return inOneStep(() => {
    changePlan(home);
    setApp({ playhead: null, clock: null, selected: null });
    return submitScript(name, script, files);
  });
}

/** Undefined takes back what the user set. */
export function setDuration({ command: id, line, turn }: WorkView, seconds: number | undefined): void {
  const { plan, played } = getApp();
  const [command, shown] = [plan, played?.plan ?? plan].map((one) => commandsById(one).get(id));
  if (command?.kind !== 'run' || shown?.kind !== 'run') return;
  if (line === null) {
    changeCommands({ kind: 'edit', id, duration: seconds });
    return;
  }
  const place = `${lineIdOf(shown, line)}#${turn}`;
  const others = Object.entries(command.durations ?? {}).filter(([key]) => key !== place);
  changeCommands({
    kind: 'edit',
    id,
    durations: Object.fromEntries(seconds === undefined ? others : [...others, [place, seconds]]),
  });
}
