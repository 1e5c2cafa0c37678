import { extent, scaleLinear, ticks, type ScaleLinear } from 'd3';
import type { ReactElement } from 'react';
import { formatMetric, METRICS, unique, type MetricSpec, type Ranked } from '../../../../core';
import { useSize } from '../../../ui/use-size';
import { nameOf, type RankingProps } from './ranking';

const [LEFT, RIGHT, TOP, BOTTOM] = [66, 44, 28, 24];

/** The figures worth an axis, the most telling first. */
const AXES: readonly MetricSpec[] = (['local', 'finish', 'meanWait', 'cpusPerGpu', 'stranded'] as const).flatMap(
  (wanted) => METRICS.find(({ key }) => key === wanted) ?? [],
);

/** Two figures in which the outcomes differ, as far as there are any. Where there is only one, it goes across. */
function axesFor(ranking: readonly Ranked[]): { up: MetricSpec | undefined; across: MetricSpec | undefined } {
  const [first, second] = AXES.filter(
    (axis) => unique(ranking.map(({ metrics }) => formatMetric(axis, metrics[axis.key]))).length > 1,
  );
  return second ? { up: first, across: second } : { up: undefined, across: first };
}

/** The better end of an axis is the first of `range`. */
function scaleOf(
  ranking: readonly Ranked[],
  { key, better }: MetricSpec,
  range: number[],
): ScaleLinear<number, number> {
  const [low = 0, high = 1] = extent(ranking, ({ metrics }) => metrics[key] ?? 0);
  return scaleLinear([low, high], better === 'more' ? range.toReversed() : range);
}

/** Round in the unit that they are written in. */
function ticksOf(scale: ScaleLinear<number, number>, { unit }: MetricSpec, count: number): number[] {
  const [low = 0, high = 1] = scale.domain();
  const size = unit !== 'seconds' ? 1 : high - low > 7200 ? 3600 : high > 120 ? 60 : 1;
  return ticks(low / size, high / size, count).map((tick) => tick * size);
}

/** Each outcome by the two figures that are traded against each other. */
export function TradeOffChart({ ranking, picked, onPick }: RankingProps): ReactElement | null {
  const [{ width, height }, measured] = useSize();
  const { up, across } = axesFor(ranking);
  if (!across) return null;
  const x = scaleOf(
    ranking,
    across,
    across.better === 'more' ? [width - RIGHT, LEFT + 30] : [LEFT + 30, width - RIGHT],
  );
  const y = up && scaleOf(ranking, up, [TOP, height - BOTTOM - 10]);
  const placed = ranking.map((ranked) => ({
    ranked,
    left: x(ranked.metrics[across.key] ?? 0),
    top: up && y ? y(ranked.metrics[up.key] ?? 0) : height / 2,
    tag:
      ranked.changes.length === 0
        ? 'today'
        : ranked.rank === 1
          ? 'best'
          : ranked.rank === picked
            ? `#${ranked.rank}`
            : '',
  }));
  const tagged = placed.filter(({ tag }) => tag !== '');
  // Tags that would be written over each other share one label.
  const beside = ({ left, top }: (typeof placed)[number]): typeof placed =>
    tagged.filter((other) => Math.abs(other.left - left) < 40 && Math.abs(other.top - top) < 14);
  const arrow = across.better === 'more' ? (up ? '↗' : '→') : up ? '↖' : '←';
  return (
    <figure className="card trade-offs">
      <figcaption className="row">
        <strong className="grow">
          {up
            ? `${up.label} against ${across.label.replace(/^[A-Z](?=[a-z])/, (first) => first.toLowerCase())}`
            : across.label}
        </strong>
        <span className="muted">{arrow} better</span>
      </figcaption>
      <div ref={measured}>
        <svg role="img" aria-label="The outcomes of the ranking, as a scatter chart">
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
          {ticksOf(x, across, 4).map((tick) => (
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
