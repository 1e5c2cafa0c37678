import { History } from 'lucide-react';
import type { ReactElement } from 'react';
import type { ReleaseNote, WorkKey } from '../../../core/app';
import { chooseRelease } from '../../state/release';
import { useReleaseNotes } from '../../state/release-notes';
import { useApp } from '../../state/store';
import { Backticks } from '../../ui/backticks';
import { Button } from '../../ui/button';

function Why({ note: { causes, nearest } }: { note: ReleaseNote }): ReactElement {
  return (
    <>
      {causes.map(({ id, after }) => (
        <p key={id} className="muted">
          <Backticks text={after} />
        </p>
      ))}
      <div>
        <Button small onClick={() => chooseRelease(nearest)}>
          Predict Slurm {nearest}
        </Button>
      </div>
    </>
  );
}

/** It comes late, so it stands at the foot, where it moves nothing. */
export function OtherReleases({ about }: { about: WorkKey }): ReactElement | null {
  const plan = useApp(({ played }) => played?.plan);
  const [first, ...others] = useReleaseNotes(plan).filter(({ key }) => key === about);
  if (!first) return null;
  return (
    <details className="other-releases" aria-label="Other releases">
      <summary className="row">
        <History className="muted" aria-hidden />
        <span className="grow">{first.text}</span>
        {others.length > 0 && <span className="badge">+{others.length}</span>}
      </summary>
      <div className="stack">
        <Why note={first} />
        {others.map((note) => [<p key={note.text}>{note.text}</p>, <Why key={note.nearest} note={note} />])}
      </div>
    </details>
  );
}
