import type { Plan } from '../../core';
import { host } from '../host';
import type { ExportedFile, FilePlace } from '../host/host';
import { choose } from './notices';
import { service } from './service';
import { EMPTY_DRAFT, getApp, setApp, type AppState } from './store';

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

export async function keepSafe(): Promise<void> {
  const { plan, saved, place } = getApp();
  const unsaved = plan === saved ? null : await service.writePlan({ plan });
  host.setDocument({ ...place, name: place.name || plan.title }, unsaved);
}
