import { editCommands, type CommandEdit, type CommandId, type Plan, type PlanCommand } from '../../core';
import { host } from '../host';
import type { ExportedFile, FilePlace } from '../host/host';
import { choose, notify } from './notices';
import { service } from './service';
import { EMPTY_DRAFT, getApp, setApp, type AppState } from './store';

const [MOST_UNDO, GESTURE_MILLISECONDS] = [500, 1200];
let lastGesture = { name: '', at: 0 };

/** Changes that follow one another under the same `gesture`, such as keystrokes in one file, undo together. */
export function changePlan(plan: Plan, gesture = ''): void {
  const { plan: before, past } = getApp();
  if (plan === before) return;
  const continues =
    gesture !== '' && gesture === lastGesture.name && performance.now() - lastGesture.at < GESTURE_MILLISECONDS;
  lastGesture = { name: gesture, at: performance.now() };
  setApp({ plan, past: continues ? past : [...past.slice(-MOST_UNDO), before], future: [] });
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

const fileStem = (): string =>
  getApp()
    .plan.title.replace(/[^\p{L}\p{N}]+/gu, '-')
    .replace(/^-|-$/g, '')
    .slice(0, 60)
    .toLowerCase() || 'plan';

/** Exports one file that is named after the plan. */
export const exportAs = (ending: string, data: ExportedFile['data']): Promise<boolean> =>
  host.exportFiles([{ name: `${fileStem()}.${ending}`, data }]);

/** Puts a plan in the window, with no history. `state` says where it starts, such as `{ playhead: 0, tab: 'run' }`. */
export function showPlan(plan: Plan, state: Partial<AppState> = {}): void {
  setApp({
    ...{ plan, saved: plan, past: [], future: [], place: { name: '', handle: null }, played: null },
    ...{
      playhead: null,
      clock: null,
      playing: false,
      selected: null,
      hovered: null,
      inspection: null,
      spotlight: null,
    },
    ...{ draft: EMPTY_DRAFT, preview: null, script: null },
    ...state,
  });
}

export async function savePlan(elsewhere = false): Promise<boolean> {
  const { plan, place } = getApp();
  const wanted: FilePlace = { name: place.name || `${fileStem()}.stepscope`, handle: elsewhere ? null : place.handle };
  const written = await host.savePlan(await service.writePlan({ plan }), wanted);
  if (written) setApp({ saved: plan, place: written });
  return written !== null;
}

/** As `showPlan`, but first offers to save unsaved work. False where the user backs out. */
export async function openPlan(plan: Plan, state: Partial<AppState> = {}): Promise<boolean> {
  const { plan: current, saved } = getApp();
  if (current !== saved) {
    const option = await choose({
      title: 'Save your changes?',
      text: `“${current.title}” has changes that are not saved.`,
      options: ['Discard', 'Save'],
    });
    if (option === null || (option === 'Save' && !(await savePlan()))) return false;
  }
  showPlan(plan, state);
  return true;
}
