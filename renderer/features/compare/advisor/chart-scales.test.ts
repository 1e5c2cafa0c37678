import { expect, it } from 'vitest';
import { formatMetric, METRICS, type Metrics } from '../../../../core/app';
import { axesFor, scaleOf, ticksOf } from './chart-scales';

it.each([
  ['finish', [10_800, 10_890], ['3 h 00 min', '3 h 01 min']],
  ['local', [0.99, 1], ['99%', '100%']],
  ['cpusPerGpu', [7.94, 8.02], ['7.9', '8']],
  ['notRun', [0, 2], ['0', '1', '2']],
])('gives %s from %j no tick twice', (key, values, labels) => {
  const written = METRICS.filter((spec) => spec.key === key).flatMap((spec) =>
    ticksOf(scaleOf(values, spec, 0, 1), spec, 4).map((tick) => formatMetric(spec, tick)),
  );
  expect(written).toEqual(labels);
});

const outcome = (figures: Partial<Metrics>) => ({
  metrics: { ...Object.fromEntries(METRICS.map(({ key }) => [key, 0])), ...figures } as Metrics,
});

it('plots the figures that make the winner win, before those in which it trails', () => {
  const { up, across } = axesFor([
    outcome({ local: 0.9, finish: 9000, notRun: 0, cpusPerGpu: 8 }),
    outcome({ local: 1, finish: 3000, notRun: 5, cpusPerGpu: 2 }),
  ]);
  expect([up?.key, across?.key]).toEqual(['notRun', 'cpusPerGpu']);
});
