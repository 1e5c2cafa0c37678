import type { ReactElement } from 'react';
import { formatMetric, type Ranked } from '../../../../core/app';
import { useSize } from '../../../ui/use-size';
import { axesFor, scaleOf, ticksOf, valuesOf, winnerLeads } from './chart-scales';
import { nameOf, type RankingProps } from './ranking';

const [LEFT, RIGHT, TOP, BOTTOM] = [66, 44, 42, 24];
/** The room that a label under the chart needs. */
const TICK_WIDTH = 110;

/** Each outcome by the two figures that are traded against each other. */
export function TradeOffChart({ ranking, picked, onPick }: RankingProps): ReactElement | null {
  const [{ width, height }, measured] = useSize();
  const { up, across } = axesFor(ranking);
  if (!across) return null;
  const axes = up ? [up, across] : [across];
  const isRightward = across.better === 'more';
  const [start, end] = [LEFT + 30, width - RIGHT];
  const x = scaleOf(valuesOf(ranking, across), across, isRightward ? start : end, isRightward ? end : start);
  const y = up && scaleOf(valuesOf(ranking, up), up, height - BOTTOM - 10, TOP);
  // A winner that gives up one of these figures for another is first, but not best in both.
  const first = axes.every((axis) => winnerLeads(ranking, axis)) ? 'best' : '#1';
  function tagOf({ changes, rank }: Ranked): string {
    if (changes.length === 0) return 'today';
    return rank === 1 ? first : rank === picked ? `#${rank}` : '';
  }
  const placed = ranking
    .filter(({ metrics }) => axes.every(({ key }) => metrics[key] !== null))
    .map((ranked) => ({
      ranked,
      left: x(ranked.metrics[across.key] ?? 0),
      top: up && y ? y(ranked.metrics[up.key] ?? 0) : height / 2,
      tag: tagOf(ranked),
    }));
  const tagged = placed.filter(({ tag }) => tag !== '');
  // Tags that would be written over each other share one label.
  const beside = ({ left, top }: (typeof placed)[number]): typeof placed =>
    tagged.filter((other) => Math.abs(other.left - left) < 40 && Math.abs(other.top - top) < 14);
  const better = isRightward ? `better ${up ? '↗' : '→'}` : `${up ? '↖' : '←'} better`;
  return (
    <figure className="card trade-offs">
      <figcaption className="row">
        <strong className="grow">
          {up
            ? `${up.label} against ${across.label.replace(/^[A-Z](?=[a-z])/, (first) => first.toLowerCase())}`
            : across.label}
        </strong>
      </figcaption>
      <div ref={measured}>
        <svg role="img" aria-label="The outcomes of the ranking, as a scatter chart">
          <text x={isRightward ? width : LEFT} y={14} textAnchor={isRightward ? 'end' : 'start'}>
            {better}
          </text>
          {up &&
            y &&
            ticksOf(y, up, 3).map((tick) => (
              <g key={tick} transform={`translate(0 ${y(tick)})`}>
                <line x1={LEFT} x2={width} />
                <text x={LEFT - 6} dy="0.33em" textAnchor="end">
                  {formatMetric(up, tick)}
                </text>
              </g>
            ))}
          {ticksOf(x, across, Math.min(4, Math.max(1, (end - start) / TICK_WIDTH))).map((tick) => (
            <text key={tick} x={x(tick)} y={height - 4} textAnchor="middle">
              {formatMetric(across, tick)}
            </text>
          ))}
          {[...placed.filter(({ tag }) => tag === '').toReversed(), ...tagged.toReversed()].map((point) => {
            const { ranked, left, top, tag } = point;
            const near = tag === '' ? [] : beside(point);
            return (
              <g
                key={ranked.rank}
                className={`outcome ${tag && 'tagged'} ${ranked.rank === picked ? 'picked' : ''} ${ranked.metrics.notRun > 0 ? 'partial' : ''}`}
                transform={`translate(${left} ${top})`}
                onClick={() => onPick(ranked.rank)}
              >
                <title>{nameOf(ranked)}</title>
                <circle r={tag ? 6 : 4} />
                {near[0] === point && (
                  <text y={-10} textAnchor="middle">
                    {near.map((other) => other.tag).join(', ')}
                  </text>
                )}
              </g>
            );
          })}
        </svg>
      </div>
    </figure>
  );
}
