import { greatestIndex } from 'd3';
import type { PicturedComparison } from './use-comparison';
import { phaseAt, sampleAt, sumBy, type Stop, type WorkKey } from '../../../core/app';

/** The stop at which a job or step runs in the most variants; `present` if that is as good as any. */
export function stopOfWork(
  { stops, variants, simulations }: PicturedComparison,
  key: WorkKey,
  present: number,
): number {
  const columns = variants.map(({ samples }, column) => ({
    samples,
    work: simulations[column]?.work.find((one) => one.key === key),
  }));
  const runningAt = (stop: Stop): number =>
    sumBy(columns, ({ samples, work }) =>
      Number(work !== undefined && phaseAt(work, sampleAt(samples, stop)?.position ?? 0)?.state === 'running'),
    );
  const counts = stops.map(runningAt);
  const best = greatestIndex(counts) ?? present;
  return counts[best] === counts[present] ? present : best;
}
