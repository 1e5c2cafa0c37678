import { useState, type ReactElement } from 'react';
import type { CopyEntry } from '../../core/app';
import { attempt } from '../state/notices';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import './copies-dialog.css';
import { discardCopy, exportCopy, hideCopies, openCopy, takeCluster, useCopies } from './recovery';

const KINDS: Readonly<Record<CopyEntry['kind'], string>> = {
  unsaved: 'Not saved',
  downloaded: 'Saved as a download',
  replaced: 'Before its cluster was replaced',
};

function Row({ entry }: { entry: CopyEntry }): ReactElement {
  const { kind, name, title, keptAt } = entry;
  const [confirming, setConfirming] = useState(false);
  const button = (label: string, run: (entry: CopyEntry) => Promise<void>): ReactElement => (
    <Button small onClick={() => attempt(() => run(entry))}>
      {label}
    </Button>
  );
  return (
    <li className="row">
      <div className="grow">
        <strong className="clip">{title}</strong>
        <span className="muted">
          {[KINDS[kind], name, keptAt && new Date(keptAt).toLocaleString()].filter(Boolean).join(' · ')}
        </span>
      </div>
      {confirming ? (
        <>
          {button('Discard for good', discardCopy)}
          <Button small autoFocus onClick={() => setConfirming(false)}>
            Keep it
          </Button>
        </>
      ) : (
        <>
          {kind === 'replaced' && button('Use its cluster', takeCluster)}
          {button('Open', openCopy)}
          {button('Save as…', exportCopy)}
          <Button small look="quiet" onClick={() => setConfirming(true)}>
            Discard…
          </Button>
        </>
      )}
    </li>
  );
}

export function CopiesDialog(): ReactElement | null {
  const { entries } = useCopies();
  if (!entries) return null;
  return (
    <Dialog wide title="Recover work" onClose={hideCopies}>
      {entries.length === 0 ? (
        <p className="muted">
          There is nothing to recover. Work that was left unsaved, and clusters that were replaced, are kept here.
        </p>
      ) : (
        <ul className="copies" aria-label="Recovery copies">
          {entries.map((entry) => (
            <Row key={entry.id} entry={entry} />
          ))}
        </ul>
      )}
    </Dialog>
  );
}
