import { TriangleAlert } from 'lucide-react';
import type { ReactElement } from 'react';
import { nearestRelease, type Plan, type ReleaseNote } from '../../../core/app';
import { chooseRelease } from '../../state/release';
import { useReleaseNotes } from '../../state/release-notes';
import { Backticks } from '../../ui/backticks';
import { Button } from '../../ui/button';

export interface Parting {
  /** The place of the first command that plays otherwise than in the lesson's own release. */
  readonly at: number;
  readonly note: ReleaseNote;
}

/** Null while the release in use does what the lesson says. */
export function useParting(lesson: Plan | null, plan: Plan): Parting | null {
  const written = nearestRelease((lesson ?? plan).slurm);
  const notes = useReleaseNotes(written === nearestRelease(plan.slurm) ? undefined : plan);
  const partings = notes
    .filter(({ releases }) => releases.includes(written))
    .map((note) => ({ at: plan.commands.findIndex(({ id }) => id === note.command), note }));
  return partings.sort((a, b) => a.at - b.at)[0] ?? null;
}

export function PartingNote({ lesson, parting }: { lesson: Plan; parting: Parting }): ReactElement {
  const written = nearestRelease(lesson.slurm);
  const [cause] = parting.note.causes;
  return (
    <div className="lesson-note" role="note">
      <p>
        <TriangleAlert className="warning" aria-hidden />
        <span>
          These words are for Slurm {written}, and your release does otherwise.{' '}
          {cause && <Backticks text={cause.before} />}
        </span>
      </p>
      <Button small onClick={() => chooseRelease(written)}>
        Play it in {written}
      </Button>
    </div>
  );
}
