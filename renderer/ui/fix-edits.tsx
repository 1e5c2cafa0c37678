import './fix-edits.css';
import type { ReactElement } from 'react';
import { counted, type Fix } from '../../core/app';

const MOST_EDITS = 3;

export function FixEdits({ edits }: Pick<Fix, 'edits'>): ReactElement {
  return (
    <div className="fix-edits mono">
      {edits.slice(0, MOST_EDITS).map(({ command, line, before, after }) => (
        <div key={`${command} ${line}`}>
          {line !== null && <span className="muted">Line {line}</span>}
          {before !== null && <del>{before.trim()}</del>}
          <ins>{after.trim()}</ins>
        </div>
      ))}
      {edits.length > MOST_EDITS && (
        <span className="muted">and {counted(edits.length - MOST_EDITS, 'more line')}</span>
      )}
    </div>
  );
}
