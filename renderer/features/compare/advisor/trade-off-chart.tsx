import { extent, scaleLinear, type ScaleLinear } from 'd3';
import type { ReactElement } from 'react';
import { formatMetric, formatSpan, unique, type Ranked } from '../../../../core';
import { nameOf, type RankingProps } from './ranking';

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [560, 190, 62, 34, 28, 24];

function scaleOf(values: readonly number[], range: readonly number[]): ScaleLinear<number, number> {
  const [low = 0, high = 1] = extent(values);
  return scaleLinear([low, high], range);
}

/** Each outcome by its finish time, against locality where that varies and otherwise against the wait. */
export function TradeOffChart({ ranking, picked, onPick }: RankingProps): ReactElement {
  const byLocality = unique(ranking.map(({ metrics }) => metrics.local)).length > 1;
  const up = byLocality
    ? ({ key: 'local', unit: 'share', label: 'Ranks beside their GPU' } as const)
    : ({ key: 'meanWait', unit: 'seconds', label: 'Mean wait' } as const);
  const hours = ({ metrics }: Ranked): number => (metrics.finish ?? 0) / 3600;
  const height = ({ metrics }: Ranked): number => metrics[up.key] ?? 0;
  const x = scaleOf(ranking.map(hours), [LEFT + 14, WIDTH - RIGHT]);
  const y = scaleOf(ranking.map(height), byLocality ? [HEIGHT - BOTTOM - 10, TOP] : [TOP, HEIGHT - BOTTOM - 10]);
  const tagOf = ({ rank, changes }: Ranked): string =>
    changes.length === 0 ? 'today' : rank === 1 ? 'best' : rank === picked ? `#${rank}` : '';
  return (
    <figure className="card trade-offs">
      <figcaption className="row">
        <strong className="grow">{up.label} against finish time</strong>
        <span className="muted">↖ better</span>
      </figcaption>
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label="The outcomes of the ranking, as a scatter chart">
        {y.ticks(3).map((tick) => (
          <g key={tick} transform={`translate(0 ${y(tick)})`}>
            <line x1={LEFT} x2={WIDTH} />
            <text x={LEFT - 6} dy="0.33em" textAnchor="end">
              {formatMetric(up, tick)}
            </text>
          </g>
        ))}
        {x.ticks(4).map((tick) => (
          <text key={tick} x={x(tick)} y={HEIGHT - 4} textAnchor="middle">
            {formatSpan(tick * 3600)}
          </text>
        ))}
        {ranking
          .toReversed()
          .sort((a, b) => Number(tagOf(a) !== '') - Number(tagOf(b) !== ''))
          .map((ranked) => (
            <g
              key={ranked.rank}
              className={`outcome ${tagOf(ranked) && 'tagged'} ${ranked.rank === picked ? 'picked' : ''} ${ranked.metrics.notRun > 0 ? 'partial' : ''}`}
              transform={`translate(${x(hours(ranked))} ${y(height(ranked))})`}
              onClick={() => onPick(ranked.rank)}
            >
              <title>{nameOf(ranked)}</title>
              <circle r={tagOf(ranked) ? 6 : 4} />
              <text y={-9} textAnchor="middle">
                {tagOf(ranked)}
              </text>
            </g>
          ))}
      </svg>
    </figure>
  );
}
