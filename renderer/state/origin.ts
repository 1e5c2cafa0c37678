import { create } from 'zustand';
import { type Plan } from '../../core/app';
import { newId } from '../host/new-id';
import { hasCaptions } from './derived';
import { setApp } from './store';

/** Where the plan in the window came from. Its recovery copies carry this, so it outlasts a reload. */
export interface Origin {
  readonly lineage: string;
  /** The lesson as it was written; null for an ordinary plan, and for a lesson's author. */
  readonly lesson: Plan | null;
  /** The recovery copy that it came back from. */
  readonly takenFrom: string | null;
}

export const useOrigin = create<Origin>(() => ({ lineage: '', lesson: null, takenFrom: null }));

export const originOf = (plan: Plan): Origin => ({
  lineage: newId(),
  lesson: hasCaptions(plan) ? plan : null,
  takenFrom: null,
});

/** From now on a change to the plan is a change to the lesson, and not a departure from it. */
export function becomeAuthor(): void {
  if (useOrigin.getState().lesson === null) return;
  useOrigin.setState({ lesson: null });
  // The recovery copy is written again when the place changes.
  setApp(({ place }) => ({ place: { ...place } }));
}
