import { inRelease, nearestRelease, notModelledNote, type Plan, type Release } from '../../core/app';
import { changePlan } from './document';
import { notify } from './notices';
import { getApp } from './store';

export const chooseRelease = (release: Release): void => changePlan(inRelease(getApp().plan, release));

/** The example, a new plan and the lessons are for any site, so they open in the release that is in use. */
export const inChosenRelease = (plan: Plan): Plan => inRelease(plan, nearestRelease(getApp().plan.slurm));

export function offerNearestRelease(): void {
  const { slurm } = getApp().plan;
  const [note, nearest] = [notModelledNote(slurm), nearestRelease(slurm)];
  if (note !== null)
    notify(`${note} That one is predicted.`, 'info', { label: `Use ${nearest}`, run: () => chooseRelease(nearest) });
}
