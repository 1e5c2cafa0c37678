import { useEffect, type ReactElement } from 'react';
import type { Comparison, WorkKey } from '../../../core';
import { Empty } from '../../ui/fields';
import { DiffText } from './diff-text';
import { VariantName } from './variant-card';

export function DifferenceList({
  comparison,
  onPoint,
}: {
  comparison: Comparison;
  onPoint: (key: WorkKey | null) => void;
}): ReactElement {
  const { variants, differences, differenceCount } = comparison;
  useEffect(() => () => onPoint(null), [onPoint]);
  if (variants.length < 2) return <Empty text="Fork the plan to see what lands differently." />;
  return (
    <div className="compare-scroll" tabIndex={0} role="region" aria-label="Differences">
      {variants.map(
        ({ name, configDiff }, column) =>
          configDiff && (
            <details key={column} className="difference">
              <summary>Configuration of {name}</summary>
              <DiffText diff={configDiff} />
            </details>
          ),
      )}
      {differences.map(({ key, text, outcomes }) => (
        <div key={key} className="difference" onPointerEnter={() => onPoint(key)} onPointerLeave={() => onPoint(null)}>
          <code>{text}</code>
          {variants.map(({ name }, column) => (
            <p key={column} className={column > 0 && outcomes[column] !== outcomes[0] ? '' : 'muted'}>
              <VariantName column={column} name={name} />
              <span>{outcomes[column]}</span>
            </p>
          ))}
        </div>
      ))}
      {differenceCount === 0 && <p className="difference muted">Every job and step lands alike.</p>}
      {differenceCount > differences.length && (
        <p className="difference muted">And {differenceCount - differences.length} more.</p>
      )}
    </div>
  );
}
