import { useRef, type ReactElement } from 'react';
import { formatMetric, type Ranked } from '../../../../core/app';
import { useVirtualRows } from '../../../ui/use-virtual-rows';

export interface RankingProps {
  readonly ranking: readonly Ranked[];
  readonly picked: number;
  readonly onPick: (rank: number) => void;
}

export const nameOf = ({ changes }: Ranked): string => changes.join(' · ') || 'As it is today';

const COLUMNS = [
  { key: 'local', label: 'Local', unit: 'share' },
  { key: 'meanWait', label: 'Mean wait', unit: 'seconds' },
  { key: 'finish', label: 'Finish', unit: 'seconds' },
] as const;

export function Ranking({ ranking, picked, onPick }: RankingProps): ReactElement {
  const scroller = useRef<HTMLDivElement>(null);
  // The row above the picked one is what goes under the heading.
  const { shown, measure, before, after } = useVirtualRows(scroller, ranking.length, 28, Math.max(0, picked - 2));
  return (
    <div ref={scroller} className="card ranking">
      <table className="table" aria-label="Ranking" aria-rowcount={ranking.length + 1}>
        <thead>
          <tr>
            {['#', 'Changes', 'Score', ...COLUMNS.map(({ label }) => label)].map((label) => (
              <th key={label} scope="col">
                {label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          <tr aria-hidden style={{ height: before }} />
          {shown
            .flatMap((index) => ranking[index] ?? [])
            .map((ranked) => (
              <tr
                key={ranked.rank}
                ref={measure}
                data-index={ranked.rank - 1}
                aria-rowindex={ranked.rank + 1}
                className={ranked.rank === picked ? 'picked' : ''}
                onClick={() => onPick(ranked.rank)}
              >
                <td className="muted">{ranked.rank}</td>
                <td>
                  <button type="button" aria-current={ranked.rank === picked}>
                    {nameOf(ranked)}
                  </button>
                  {ranked.metrics.notRun > 0 && (
                    <span className="badge danger">{ranked.metrics.notRun} never start</span>
                  )}
                </td>
                <td>{ranked.score.toFixed(1)}</td>
                {COLUMNS.map((column) => (
                  <td key={column.key}>{formatMetric(column, ranked.metrics[column.key])}</td>
                ))}
              </tr>
            ))}
          <tr aria-hidden style={{ height: after }} />
        </tbody>
      </table>
    </div>
  );
}
