import { Download } from 'lucide-react';
import type { ReactElement } from 'react';
import { noteWords, unique, type ConfigurationUpgrade } from '../../../../core/app';
import { host } from '../../../host';
import { attempt } from '../../../state/notices';
import { Button } from '../../../ui/button';
import { DiffText } from '../diff-text';

export function ConfigurationPart({
  configuration,
  to,
}: {
  configuration: ConfigurationUpgrade;
  to: string;
}): ReactElement {
  const { diff, settled, left } = configuration;
  const save = (): void => attempt(() => host.exportFiles([{ name: `slurm-${to}.diff`, data: diff }]));
  return (
    <section className="stack upgrade-part" aria-label="Configuration">
      <div className="row">
        <h2 className="grow">The configuration for Slurm {to}</h2>
        {diff !== '' && (
          <Button small icon={Download} onClick={save}>
            Save the diff
          </Button>
        )}
      </div>
      {left.length > 0 && <h3 className="eyebrow">Left for you to decide</h3>}
      {left.map((note, place) => (
        <p key={place}>
          <code className={note.severity === 'error' ? 'danger' : 'warning'}>
            {note.file}:{note.line}
          </code>{' '}
          {noteWords(note)}
        </p>
      ))}
      {diff === '' ? <p className="muted">There is no diff to apply.</p> : <DiffText diff={diff} />}
      {unique(settled.map(noteWords)).map((message) => (
        <p key={message} className="muted">
          {message}
        </p>
      ))}
    </section>
  );
}
