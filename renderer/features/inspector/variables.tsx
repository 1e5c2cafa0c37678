import type { ReactElement } from 'react';
import type { Inspection, WorkView } from '../../../core/app';
import { Facts } from './facts';

export function Variables({ work, inspection }: { work: WorkView; inspection: Inspection }): ReactElement {
  const prolog = Object.entries(inspection.prolog);
  const variables = Object.entries(inspection.environment).sort(([a], [b]) => a.localeCompare(b));
  const source = work.kind === 'job' ? 'What the job gives its shell.' : 'What srun found in its shell.';
  return (
    <>
      <p className="muted">{variables.length === 0 ? 'None that Slurm reads.' : source}</p>
      <Facts entries={variables} />
      {prolog.length > 0 && (
        <>
          <p className="muted">What the prolog and epilog see on its first node.</p>
          <Facts entries={prolog} />
        </>
      )}
    </>
  );
}
