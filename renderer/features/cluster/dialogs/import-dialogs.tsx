import { Check, Minus } from 'lucide-react';
import { useState, type ReactElement } from 'react';
import { counted, type ClusterDescription, type Imported } from '../../../../core';
import { Button } from '../../../ui/button';
import { Dialog } from '../../../ui/dialog';
import { closeDialog } from '../editor-state';
import { Verdict } from '../files/finding-list';
import { ModerniseButton } from '../files/modernise-button';
import { closeImport, importFiles } from '../import-state';

const SOURCES = ['scontrol show node', 'slurmd -C', 'lscpu -p', 'nvidia-smi topo -m', 'lstopo --of xml'];

export function PasteDialog(): ReactElement {
  const [text, setText] = useState('');
  const importButton = (
    <Button
      look="primary"
      disabled={text.trim() === ''}
      onClick={() => void importFiles([{ name: 'pasted text', text }])}
    >
      Import
    </Button>
  );
  return (
    <Dialog title="Import pasted text" onClose={closeDialog} footer={importButton}>
      <div className="stack">
        <p className="muted">
          Paste a configuration file, or what one of these prints. A listing of one node describes the selected node
          type.
        </p>
        <p className="cluster-words">
          {SOURCES.map((command) => (
            <code key={command}>{command}</code>
          ))}
        </p>
        <textarea
          className="input mono"
          aria-label="Text to import"
          rows={12}
          wrap="off"
          spellCheck={false}
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
      </div>
    </Dialog>
  );
}

export function ImportSummary({
  imported,
  description,
}: {
  imported: Imported;
  description: ClusterDescription | null;
}): ReactElement {
  const { files, irrelevant, notModelled } = imported;
  const totals = description?.totals ?? imported.totals;
  const used = files.some((file) => file.used);
  const done = (
    <Button look="primary" onClick={closeImport}>
      Done
    </Button>
  );
  return (
    <Dialog title={used ? 'Imported' : 'Nothing was imported'} onClose={closeImport} footer={done}>
      <div className="stack cluster-summary">
        {used && (
          <p className="cluster-totals">
            {[
              counted(totals.nodes, 'node'),
              counted(totals.cores, 'core'),
              counted(totals.gpus, 'GPU'),
              counted(totals.partitions, 'partition'),
            ].join(', ')}
          </p>
        )}
        <ul aria-label="Files read">
          {files.map(({ name, kind, used: read, notes }, place) => (
            <li key={place} className={read ? '' : 'muted'}>
              {read ? <Check className="good" aria-hidden /> : <Minus aria-hidden />}
              <p className="grow">
                <code>{name}</code> {read && !name.endsWith(kind) && <span className="badge muted">{kind}</span>}{' '}
                {notes.join(' ')}
              </p>
            </li>
          ))}
        </ul>
        {used && description && (
          <div className="row card">
            <Verdict description={description} />
            {description.canModernise && <ModerniseButton />}
          </div>
        )}
        {used && notModelled.length > 0 && (
          <section>
            <h3 className="eyebrow">Not modelled</h3>
            {notModelled.map((message) => (
              <p key={message}>{message}</p>
            ))}
          </section>
        )}
        {irrelevant.length > 0 && (
          <details>
            <summary className="muted">Kept, with no bearing on placement: {counted(irrelevant.length, 'key')}</summary>
            <p className="cluster-words">
              {irrelevant.map((key) => (
                <code key={key}>{key}</code>
              ))}
            </p>
          </details>
        )}
      </div>
    </Dialog>
  );
}
