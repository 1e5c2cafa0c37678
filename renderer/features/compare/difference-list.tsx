import { useEffect, useMemo, type ComponentProps, type ReactElement } from 'react';
import type { Comparison, Difference } from '../../../core/app';
import { Empty } from '../../ui/fields';
import { grouped } from '../../ui/numbers';
import { VirtualList } from '../../ui/virtual-list';
import type { Focus } from './use-ranks';
import { VariantName } from './variant-name';
import { Verdicts } from './verdicts';

export interface DifferenceListProps {
  readonly comparison: Comparison;
  readonly picked: Focus | null;
  readonly onPoint: (focus: Focus | null) => void;
  readonly onPick: (focus: Focus) => void;
}

/** Of a step that is not picked. */
const RANKS_SHOWN = 2;

function ByVariant({ comparison, words }: { comparison: Comparison; words: readonly string[] }): ReactElement {
  return (
    <span className="grow">
      {comparison.variants.map(({ name }, column) => (
        <span key={column} className={`by-variant ${column > 0 && words[column] !== words[0] ? '' : 'muted'}`}>
          <VariantName column={column} name={name} />
          <span>{words[column]}</span>
        </span>
      ))}
    </span>
  );
}

function Row({ difference, ...list }: DifferenceListProps & { difference: Difference }): ReactElement {
  const { comparison, picked, onPoint, onPick } = list;
  const { key, text, outcomes, ranks, rankCount } = difference;
  const shown = picked?.key === key ? ranks : ranks.slice(0, RANKS_SHOWN);
  const choice = (rank?: number): ComponentProps<'button'> => ({
    'aria-pressed': picked?.key === key && picked.rank === rank,
    onPointerEnter: () => onPoint({ key, rank }),
    onPointerLeave: () => onPoint(null),
    onClick: () => onPick({ key, rank }),
  });
  return (
    <div className="difference">
      <button type="button" className="difference-choice" {...choice()}>
        <code>{text}</code>
        <ByVariant comparison={comparison} words={outcomes} />
      </button>
      {shown.map(({ rank, placedTasks }) => (
        <button key={rank} type="button" className="difference-choice of-rank" {...choice(rank)}>
          <b>Rank {rank}</b>
          <ByVariant comparison={comparison} words={placedTasks} />
        </button>
      ))}
      {rankCount > shown.length && (
        <p className="muted compare-note">
          {grouped(rankCount)} ranks differ in all.{shown.length < ranks.length && ' Choose the step to list more.'}
        </p>
      )}
    </div>
  );
}

export function DifferenceList(props: DifferenceListProps): ReactElement {
  const { comparison, onPoint } = props;
  const { variants, differences, differenceCount } = comparison;
  useEffect(() => () => onPoint(null), [onPoint]);
  // The verdicts scroll away with the rows, as the pane is too low to keep both in view.
  const items = useMemo(() => [null, ...differences], [differences]);
  if (variants.length < 2) return <Empty text="Fork the plan to see what lands differently." />;
  const unlisted = differenceCount - differences.length;
  return (
    <section className="differences" aria-label="Differences">
      <VirtualList className="compare-scroll" aria-label="Jobs and steps that differ" items={items} rowHeight={64}>
        {(difference, place) => (
          <>
            {difference ? <Row difference={difference} {...props} /> : <Verdicts comparison={comparison} />}
            {unlisted > 0 && place === differences.length && (
              <p className="difference muted">And {grouped(unlisted)} more.</p>
            )}
          </>
        )}
      </VirtualList>
    </section>
  );
}
