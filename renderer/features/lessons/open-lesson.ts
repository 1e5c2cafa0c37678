import type { Lesson } from '../../../core/app';
import { openPlan } from '../../state/plan-files';
import { attempt } from '../../state/notices';
import { originOf } from '../../state/origin';
import { inChosenRelease } from '../../state/release';
import { service } from '../../state/service';
import { setApp } from '../../state/store';

let catalogue: Promise<Lesson[]> | undefined;

export const askLessons = (): Promise<Lesson[]> => {
  catalogue ??= service.listLessons({});
  return catalogue;
};

export const openLesson = ({ plan }: Lesson): void =>
  attempt(() => openPlan(inChosenRelease(plan), { tab: 'run', playhead: 0 }, originOf(plan)));

/** Plays the plan in the window from its start. */
export const rehearse = (presenting: boolean): void =>
  setApp({ tab: 'run', playhead: 0, clock: null, playing: false, selected: null, presenting });
