import { Check, KeyRound, Minus } from 'lucide-react';
import type { ReactElement } from 'react';
import { counted, describeTotals, type FileOutcome, type Imported } from '../../../../core/app';
import { Button } from '../../../ui/button';
import { Dialog } from '../../../ui/dialog';
import { SeverityIcon } from '../files/finding-list';
import { applyImport, cancelImport, chooseTarget, type ImportPreview } from '../import-state';
import { DiffLines } from './diff-lines';
import './import-preview.css';

const MOST_PROBLEMS = 3;
const MOST_PASSED_OVER = 3;
const MOST_DIFF_LINES = 1000;
/** No node type has this id. */
const UNCHOSEN = ' ';

function FileRow({ outcome, chosen }: { outcome: FileOutcome; chosen: string | undefined }): ReactElement {
  const { key, name, kind, used, notes, choices = [], target } = outcome;
  return (
    <li>
      {used ? <Check className="good" role="img" aria-label="Read" /> : <Minus className="muted" aria-hidden />}
      <div className="grow">
        <p>
          <code>{name}</code>{' '}
          {kind !== 'unknown' && !name.endsWith(kind) && <span className="badge muted">{kind}</span>}
        </p>
        {notes.length > 0 && <p className="muted">{notes.join(' ')}</p>}
      </div>
      {choices.length > 1 && (
        <label className="import-target">
          <span className="muted">Describes</span>
          <select
            className="input"
            value={chosen ?? target ?? UNCHOSEN}
            onChange={(event) => chooseTarget(key, event.target.value)}
          >
            {target === null && (
              <option value={UNCHOSEN} disabled>
                Choose…
              </option>
            )}
            {choices.map(({ id, label }) => (
              <option key={id} value={id}>
                {label}
              </option>
            ))}
          </select>
        </label>
      )}
    </li>
  );
}

function FileRows({ preview: { request, imported } }: { preview: ImportPreview }): ReactElement {
  const rows = (outcomes: readonly FileOutcome[]): ReactElement[] =>
    outcomes.map((outcome) => <FileRow key={outcome.key} outcome={outcome} chosen={request.targets?.[outcome.key]} />);
  const passedOver = imported.files.filter(({ used, choices }) => !used && !choices);
  const folded = passedOver.length > MOST_PASSED_OVER && passedOver.length < imported.files.length ? passedOver : [];
  return (
    <section>
      <ul className="import-list" aria-label="Files">
        {rows(imported.files.filter((outcome) => !folded.includes(outcome)))}
      </ul>
      {folded.length > 0 && (
        <details>
          <summary className="muted">Not read: {counted(folded.length, 'file')}</summary>
          <ul className="import-list">{rows(folded)}</ul>
        </details>
      )}
    </section>
  );
}

function Problems({ problems }: Pick<Imported, 'problems'>): ReactElement {
  const more = problems.length - MOST_PROBLEMS;
  return (
    <section className="card" aria-label="Problems">
      <ul className="import-list">
        {problems.slice(0, MOST_PROBLEMS).map(({ severity, file, line, message }, place) => (
          <li key={place}>
            <SeverityIcon severity={severity} />
            <p className="grow">
              <code className="muted">
                {file}:{line}
              </code>{' '}
              {message}
            </p>
          </li>
        ))}
      </ul>
      {more > 0 && <p className="muted import-more">And {more} more, which will be listed below the files.</p>}
    </section>
  );
}

function Changes({ diff, replaced }: Pick<Imported, 'diff' | 'replaced'>): ReactElement {
  if (diff === '') return <p className="muted">No line of the configuration changes.</p>;
  const lines = diff.split(/(?<=\n)/);
  const count = (mark: RegExp): number => lines.filter((line) => mark.test(line)).length;
  const cut = lines.length - MOST_DIFF_LINES;
  return (
    <details open={!replaced}>
      <summary className="muted">
        Changes to the plan’s files: {counted(count(/^\+(?!\+\+ )/), 'line')} added, {count(/^-(?!-- )/)} removed
      </summary>
      <pre className="cluster-export" tabIndex={0} role="figure" aria-label="Changes">
        <DiffLines text={lines.slice(0, MOST_DIFF_LINES).join('')} />
        {cut > 0 && `… and ${counted(cut, 'more line')}`}
      </pre>
    </details>
  );
}

function Outcome({ imported }: { imported: Imported }): ReactElement {
  const { problems, notModelled, irrelevant, passwords } = imported;
  return (
    <>
      {passwords !== null && (
        <p className="card row" role="note">
          <KeyRound aria-hidden />
          <span className="grow">{passwords}</span>
        </p>
      )}
      {problems.length > 0 && <Problems problems={problems} />}
      <Changes {...imported} />
      {notModelled.length > 0 && (
        <details>
          <summary className="muted">Not modelled: {counted(notModelled.length, 'setting')}</summary>
          {notModelled.map((message) => (
            <p key={message}>{message}</p>
          ))}
        </details>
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
    </>
  );
}

export function ImportPreviewDialog({ preview }: { preview: ImportPreview }): ReactElement {
  const { files, totals, replaced } = preview.imported;
  const used = files.some((file) => file.used);
  const usable = used || files.some(({ choices }) => choices);
  const footer = usable ? (
    <>
      <Button onClick={cancelImport}>Cancel</Button>
      <Button look="primary" autoFocus disabled={!used} onClick={applyImport}>
        Apply
      </Button>
    </>
  ) : (
    <Button look="primary" onClick={cancelImport}>
      OK
    </Button>
  );
  return (
    <Dialog
      wide={usable}
      title={usable ? 'Preview the import' : 'Nothing to import'}
      onClose={cancelImport}
      footer={footer}
    >
      <div className="stack import-preview">
        {used && (
          <p>
            <span className="cluster-totals">{describeTotals(totals)}</span>{' '}
            {replaced && <span className="muted">in place of this plan’s cluster</span>}
          </p>
        )}
        <FileRows preview={preview} />
        {used ? <Outcome imported={preview.imported} /> : <p className="muted">The plan stays as it is.</p>}
      </div>
    </Dialog>
  );
}
