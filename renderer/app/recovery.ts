import { create } from 'zustand';
import { counted, sameData, type Copy, type CopyEntry, type OpenedFile, type Plan, type Startup } from '../../core/app';
import { host } from '../host';
import { attempt, notify } from '../state/notices';
import { originOf, type Origin } from '../state/origin';
import { openPlan, replaceCluster, showPlan } from '../state/plan-files';
import { service } from '../state/service';
import { getApp, type AppState } from '../state/store';
import { openPlanFile } from './open-files';

/** The recovery copies, while their dialog is open. */
export const useCopies = create<{ readonly entries: readonly CopyEntry[] | null }>(() => ({ entries: null }));

export const showCopies = async (): Promise<void> => useCopies.setState({ entries: await host.copies.list() });

export const hideCopies = (): void => useCopies.setState({ entries: null });

const SHOW_COPIES = { label: 'Show', run: () => attempt(showCopies) };

async function planIn(text: string | null): Promise<Plan | null> {
  const opened = text === null ? null : await service.readPlan({ text });
  return opened?.ok ? opened.value.plan : null;
}

/** Null, with the cause said, where it cannot be read. The copy then stays as it is. */
async function read(copy: Copy): Promise<Plan | null> {
  const opened = await service.readPlan({ text: copy.text });
  if (opened.ok) return opened.value.plan;
  notify(`A recovery copy cannot be opened, and is kept. ${opened.problem.message}`, 'error', SHOW_COPIES);
  return null;
}

const withClusterOf = ({ slurm, cluster, siteFiles }: Plan, plan: Plan): Plan => ({
  ...plan,
  slurm,
  cluster,
  siteFiles,
});

/** Undo first brings back the cluster that was last replaced, with all later work, and then each plan as it was. */
async function historyOf(plan: Plan, { lineage }: Copy): Promise<Plan[]> {
  const past: Plan[] = [];
  for (const entry of await host.copies.list()) {
    if (entry.kind !== 'replaced' || entry.lineage !== lineage) continue;
    const earlier = await planIn((await host.copies.read(entry.id)).text);
    if (earlier) past.unshift(earlier);
  }
  const last = past.at(-1);
  // The user may have taken the replacement back already.
  if (!last || sameData(last.cluster, plan.cluster)) return [];
  const restored = withClusterOf(last, plan);
  return sameData(restored, withClusterOf(last, last)) ? past : [...past, restored];
}

async function startOf(plan: Plan, copy: Copy): Promise<{ state: Partial<AppState>; origin: Origin }> {
  const { id, kind, name, handle, lineage } = copy;
  const state = { saved: kind === 'downloaded' ? plan : null, place: { name, handle } };
  const lesson = await planIn(copy.lesson);
  if (kind === 'replaced') return { state, origin: { ...originOf(plan), lesson } };
  return {
    state: { ...state, past: await historyOf(plan, copy) },
    origin: { lineage, lesson, takenFrom: kind === 'unsaved' ? id : null },
  };
}

function describeRecovery({ kind, name }: Copy): string {
  const recovered =
    kind === 'downloaded'
      ? `This is the plan that you last saved. If ${name} was not downloaded, save it again.`
      : 'Recovered your unsaved work.';
  return getApp().past.length > 0 ? `${recovered} Undo brings back the cluster that was replaced.` : recovered;
}

async function offerOthers(shown: Copy | null): Promise<void> {
  const others = (await host.copies.list()).filter(({ id, kind }) => kind === 'unsaved' && id !== shown?.id);
  if (others.length > 0)
    notify(`There is unsaved work on ${counted(others.length, 'other plan')}.`, 'info', SHOW_COPIES);
}

/** Goes on with the work that was left. Gives the file that is still to be opened. */
export async function resume({ opened, recovered, continuesOpened }: Startup): Promise<OpenedFile | null> {
  const plan = recovered && (await read(recovered));
  attempt(() => offerOthers(recovered));
  // A download is as good as saved, so it does not stand in the way of another plan.
  if (!recovered || !plan || (opened && !continuesOpened && recovered.kind === 'downloaded')) return opened;
  const { state, origin } = await startOf(plan, recovered);
  showPlan(plan, state, origin);
  const original = opened && continuesOpened ? opened : null;
  const offer = original && { label: 'Open the original', run: () => attempt(() => openPlanFile(original)) };
  notify(describeRecovery(recovered), 'info', offer ?? undefined);
  return original ? null : opened;
}

export async function openCopy({ id }: CopyEntry): Promise<void> {
  hideCopies();
  const copy = await host.copies.read(id);
  const plan = await read(copy);
  if (!plan) return;
  const { state, origin } = await startOf(plan, copy);
  await openPlan(plan, state, origin);
}

/** Puts a copy's cluster under the commands in the window. */
export async function takeCluster({ id }: CopyEntry): Promise<void> {
  hideCopies();
  const plan = await read(await host.copies.read(id));
  if (plan) replaceCluster(withClusterOf(plan, getApp().plan));
}

export async function exportCopy({ id }: CopyEntry): Promise<void> {
  const { name, text } = await host.copies.read(id);
  await host.exportFiles([{ name: name || 'recovered.stepscope', data: text }]);
}

export async function discardCopy({ id }: CopyEntry): Promise<void> {
  await host.copies.discard(id);
  await showCopies();
}
