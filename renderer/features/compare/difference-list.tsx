import { useEffect, type ReactElement } from 'react';
import type { Comparison, WorkKey } from '../../../core';
import { Empty } from '../../ui/fields';
import { grouped } from '../../ui/numbers';
import { VirtualList } from '../../ui/virtual-list';
import { DiffText } from './diff-text';
import { VariantName } from './variant-name';

interface DifferenceListProps {
  readonly comparison: Comparison;
  readonly onPoint: (key: WorkKey | null) => void;
}

export function DifferenceList({ comparison, onPoint }: DifferenceListProps): ReactElement {
  const { variants, differences, differenceCount } = comparison;
  useEffect(() => () => onPoint(null), [onPoint]);
  if (variants.length < 2) return <Empty text="Fork the plan to see what lands differently." />;
  const unlisted = differenceCount - differences.length;
  return (
    <section className="differences" aria-label="Differences">
      <div className="difference-files">
        {variants.map(
          ({ name, configDiff }, column) =>
            configDiff && (
              <details key={column} className="difference">
                <summary>Configuration of {name}</summary>
                <DiffText diff={configDiff} />
              </details>
            ),
        )}
      </div>
      {differenceCount === 0 ? (
        <p className="difference muted">Every job and step lands alike.</p>
      ) : (
        <VirtualList
          className="compare-scroll"
          aria-label="Jobs and steps that differ"
          items={differences}
          rowHeight={64}
        >
          {({ key, text, outcomes }, place) => (
            <>
              <div className="difference" onPointerEnter={() => onPoint(key)} onPointerLeave={() => onPoint(null)}>
                <code>{text}</code>
                {variants.map(({ name }, column) => (
                  <p key={column} className={column > 0 && outcomes[column] !== outcomes[0] ? '' : 'muted'}>
                    <VariantName column={column} name={name} />
                    <span>{outcomes[column]}</span>
                  </p>
                ))}
              </div>
              {unlisted > 0 && place === differences.length - 1 && (
                <p className="difference muted">And {grouped(unlisted)} more.</p>
              )}
            </>
          )}
        </VirtualList>
      )}
    </section>
  );
}
