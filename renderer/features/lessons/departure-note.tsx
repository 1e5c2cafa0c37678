import { TriangleAlert, Undo2 } from 'lucide-react';
import type { ReactElement } from 'react';
import type { Plan } from '../../../core';
import { changePlan } from '../../state/document';
import { becomeAuthor, useOrigin } from '../../state/origin';
import { EMPTY_DRAFT, getApp, setApp, useApp } from '../../state/store';
import { Button } from '../../ui/button';
import { showSlide } from './slides';

/** Takes the student's changes out, which they can undo, and goes to the slide on which they set off. */
function returnTo(lesson: Plan, slide: number): void {
  const { cluster, siteFiles, commands } = lesson;
  const before = getApp();
  const plan = { ...before.plan, cluster, siteFiles, commands };
  setApp({ draft: EMPTY_DRAFT, selected: null });
  changePlan(plan);
  const stop = useApp.subscribe((state) => {
    if (state.plan === plan && state.played?.plan !== plan) return;
    stop();
    if (state.played?.plan === plan) showSlide(state.played, slide);
  });
}

export function DepartureNote({ lesson, slide }: { lesson: Plan; slide: number }): ReactElement {
  const isStudent = useOrigin((origin) => origin.lesson !== null);
  return (
    <div className="lesson-note" role="note">
      <p>
        <TriangleAlert className="warning" aria-hidden />
        You have changed this lesson, so its words may no longer match the picture.
      </p>
      <Button small icon={Undo2} onClick={() => returnTo(lesson, slide)}>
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
