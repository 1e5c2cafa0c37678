import { TriangleAlert, Undo2 } from 'lucide-react';
import type { ReactElement } from 'react';
import type { Plan } from '../../../core/app';
import { changePlan } from '../../state/document';
import { becomeAuthor, useOrigin } from '../../state/origin';
import { replaceCluster } from '../../state/plan-files';
import { EMPTY_DRAFT, getApp, setApp, useApp } from '../../state/store';
import { Button } from '../../ui/button';
import type { Departure } from './departure';
import { showSlide } from './slides';

/** Takes the student's changes out, which they can undo, and goes to the slide on which they set off. */
function returnTo(lesson: Plan, { at, slide }: Departure): void {
  const { cluster, siteFiles, commands } = lesson;
  const change = at < 0 ? replaceCluster : changePlan;
  // The job numbers in the lesson's lines are its own, and must not be tied to the jobs in the student's picture.
  setApp({ draft: EMPTY_DRAFT, selected: null, played: null });
  change({ ...getApp().plan, cluster, siteFiles, commands });
  const { plan } = getApp();
  const stop = useApp.subscribe((state) => {
    if (state.plan === plan && state.played?.plan !== plan) return;
    stop();
    if (state.played?.plan === plan) showSlide(state.played, slide);
  });
}

export function DepartureNote({ lesson, departure }: { lesson: Plan; departure: Departure }): ReactElement {
  const isStudent = useOrigin((origin) => origin.lesson !== null);
  return (
    <div className="lesson-note" role="note">
      <p>
        <TriangleAlert className="warning" aria-hidden />
        You have changed this lesson, so its words may no longer match the picture.
      </p>
      <Button small icon={Undo2} onClick={() => returnTo(lesson, departure)}>
        Back to the lesson
      </Button>
      {isStudent && (
        <Button small look="quiet" onClick={becomeAuthor}>
          I am its author
        </Button>
      )}
    </div>
  );
}
