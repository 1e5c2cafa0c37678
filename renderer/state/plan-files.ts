import type { FilePlace, Plan, Work } from '../../core/app';
import { host } from '../host';
import type { ExportedFile } from '../host/host';
import { changePlan } from './document';
import { attempt, choose } from './notices';
import { originOf, useOrigin, type Origin } from './origin';
import { service } from './service';
import { FRESH_VIEW, getApp, setApp, type AppState } from './store';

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
export function showPlan(plan: Plan, state: Partial<AppState> = {}, origin = originOf(plan)): void {
  useOrigin.setState(origin);
  setApp({
    plan,
    saved: plan,
    past: [],
    future: [],
    place: { name: '', handle: null },
    view: plan.view ?? 'map',
    ...FRESH_VIEW,
    ...state,
  });
}

async function workOf(plan: Plan): Promise<Work> {
  const { lineage, lesson } = useOrigin.getState();
  const text = await service.writePlan({ plan });
  return { title: plan.title, text, lineage, lesson: lesson && (await service.writePlan({ plan: lesson })) };
}

export async function savePlan(elsewhere = false): Promise<boolean> {
  const { plan, place } = getApp();
  const wanted: FilePlace = { name: place.name || `${fileStem()}.stepscope`, handle: elsewhere ? null : place.handle };
  const work = await workOf(plan);
  const written = await host.savePlan(work, wanted);
  // A plan that was opened meanwhile must not be tied to this file.
  if (written && useOrigin.getState().lineage === work.lineage) setApp({ saved: plan, place: written });
  return written !== null;
}

/** As `showPlan`, but first offers to save unsaved work. False where the user backs out. */
export async function openPlan(plan: Plan, state: Partial<AppState> = {}, origin?: Origin): Promise<boolean> {
  const { plan: current, saved } = getApp();
  if (current !== saved) {
    const option = await choose({
      title: 'Save your changes?',
      text: `“${current.title}” has changes that are not saved.`,
      options: ['Discard', 'Save'],
    });
    if (option === null || (option === 'Save' && !(await savePlan()))) return false;
    // The file that was to be opened now holds what is in the window.
    const file = state.saved === null ? undefined : state.place;
    if (option === 'Save' && file && (await host.isSameFile(file, getApp().place))) return true;
  }
  showPlan(plan, state, origin);
  return true;
}

/** As `changePlan`, for a change that puts another cluster in place. The old one can be had back after a reload. */
export function replaceCluster(plan: Plan): void {
  const before = getApp().plan;
  changePlan(plan);
  // Several copies of one plan differ only in this.
  const name = /^[ \t]*ClusterName=([\w.-]+)/im.exec(before.cluster.files['slurm.conf'] ?? '')?.[1];
  const title = name ? `${before.title}, on cluster ${name}` : before.title;
  attempt(async () => host.copies.keepReplaced({ ...(await workOf(before)), title }));
}

export async function keepSafe(): Promise<void> {
  const { plan, saved, place } = getApp();
  if (plan === saved) return host.setDocument(place, plan.title, null);
  const { takenFrom } = useOrigin.getState();
  host.noteEdit(place.name || plan.title);
  host.setDocument(place, plan.title, { ...(await workOf(plan)), takenFrom });
}
