import { carryVariants, editCommands, type CommandEdit, type CommandId, type Plan, type PlanCommand } from '../../core';
import { notify } from './notices';
import { getApp, setApp, type AppState } from './store';

const [MOST_UNDO, GESTURE_MILLISECONDS] = [500, 1200];
let lastGesture = { name: '', at: 0 };

/** Changes that follow one another under the same `gesture`, such as keystrokes in one file, undo together. */
export function changePlan(plan: Plan, gesture = ''): void {
  const { plan: before, past } = getApp();
  if (plan === before) return;
  const continues =
    gesture !== '' && gesture === lastGesture.name && performance.now() - lastGesture.at < GESTURE_MILLISECONDS;
  lastGesture = { name: gesture, at: performance.now() };
  setApp({
    plan: carryVariants(before, plan),
    past: continues ? past : [...past.slice(-MOST_UNDO), before],
    future: [],
  });
}

function travel(change: Partial<AppState>): void {
  lastGesture = { name: '', at: 0 };
  setApp({ ...change, playhead: null, clock: null });
}

export function undo(): void {
  const { plan, past, future } = getApp();
  const before = past.at(-1);
  if (before) travel({ plan: before, past: past.slice(0, -1), future: [plan, ...future] });
}

export function redo(): void {
  const { plan, past, future } = getApp();
  if (future[0]) travel({ plan: future[0], past: [...past, plan], future: future.slice(1) });
}

/** Gives the id of the command, or null where the edit was refused. */
export function changeCommands(edit: CommandEdit, gesture = ''): CommandId | null {
  const edited = editCommands(getApp().plan, edit);
  if (!edited.ok) return (notify(edited.problem, 'error'), null);
  changePlan(edited.value.plan, gesture);
  return edited.value.id;
}

export function replaceCommands(changed: readonly PlanCommand[]): void {
  const { plan } = getApp();
  changePlan({
    ...plan,
    commands: plan.commands.map((command) => changed.find(({ id }) => id === command.id) ?? command),
  });
}
