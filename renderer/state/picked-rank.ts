import { create } from 'zustand';
import type { WorkKey } from '../../core/app';

/** A rank that was opened in the task table, or a node that was clicked on the map. */
export interface PickedRank {
  /** What was selected then: the pick lapses with it. */
  readonly work: WorkKey | null;
  readonly node: number;
  /** Its place in the task table, where a launcher's workers can share a rank. */
  readonly row: number | null;
}

export const usePickedRank = create<{ readonly picked: PickedRank | null }>(() => ({ picked: null }));

export const pickRank = (picked: PickedRank | null): void => usePickedRank.setState({ picked });
