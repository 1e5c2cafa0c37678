import { useEffect, useMemo, useState, type RefObject } from 'react';
import type { Box, WorkKey } from '../../../core/app';
import { isStill } from '../../draw/motion';
import type { QueueChart } from '../../draw/queue-chart';
import { whileBusy } from '../../state/activity';
import { slide, startersBetween, type Starter } from './slide';
import type { ShownQueue } from './use-queue';
import { ROW_HEIGHT } from './waiting-list';

/** Where a row of the list was, or the nearest place that is in view. */
function rowBox(stage: HTMLElement, place: number): Box {
  const corner = stage.getBoundingClientRect();
  const { x, y, width, height } = stage.querySelector('.waiting-body')?.getBoundingClientRect() ?? corner;
  const rowHeight = stage.querySelector('.waiting-row')?.clientHeight ?? ROW_HEIGHT;
  const top = place * rowHeight - (stage.querySelector('.waiting-rows')?.scrollTop ?? 0);
  const inView = Math.max(0, Math.min(height - rowHeight, top));
  return { x: x - corner.x, y: y - corner.y + inView, width, height: rowHeight };
}

/** Slides each job that has just started from the list into its gap. Gives those that are on their way. */
export function useSlides(
  shown: ShownQueue,
  stageRef: RefObject<HTMLElement | null>,
  chartRef: RefObject<QueueChart | null>,
): ReadonlySet<WorkKey> {
  const [last, setLast] = useState(shown);
  const [starters, setStarters] = useState<readonly Starter[]>([]);
  if (shown !== last) {
    const isOnward = shown.position > last.position && last.drafted.size + shown.drafted.size === 0;
    const fresh = isOnward && !isStill() ? startersBetween(last.picture.view, shown.picture.view) : [];
    setLast(shown);
    if (fresh.length > 0) setStarters(fresh);
  }
  const landing = useMemo(() => new Set(starters.map(({ job }) => job.key)), [starters]);
  useEffect(() => {
    const [stage, chart] = [stageRef.current, chartRef.current];
    if (!stage || !chart || starters.length === 0) return;
    const gaps = chart.placesOf(landing);
    const slides = starters.flatMap(({ job, place }) => {
      const gap = gaps.get(job.key);
      return gap ? [slide(stage, job, rowBox(stage, place), gap)] : [];
    });
    void whileBusy(Promise.all(slides)).then(() => setStarters((now) => (now === starters ? [] : now)));
  }, [starters, landing, stageRef, chartRef]);
  return landing;
}
