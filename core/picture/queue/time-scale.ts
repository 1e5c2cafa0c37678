import { pairs } from 'd3-array';
import { maxBy } from '../../base/lists';
import { DAY } from '../../base/quantities';
import type { QueueView } from '../../service/views/queue-view';

/** How much time the picture's width stands for. Both are in seconds. */
export interface TimeFit {
  readonly span: number;
  /** Further than this from the playhead, time is drawn ever shorter. */
  readonly bend: number;
}

const [MINUTE, HOUR] = [60, 3600];

/** A bend of so many spans cannot be seen. */
const STRAIGHT = 256;

/** The share of the width that a short job is to have, near the playhead. */
const LEGIBLE = 1 / 9;

/** Beyond the bend, width grows as the square root of time. */
const bent = (bend: number, seconds: number): number =>
  Math.sign(seconds) * (Math.sqrt(1 + Math.abs(seconds) / bend) - 1);

/** From 0 at the playhead to 1 at the end of the span. */
export const shareAt = ({ span, bend }: TimeFit, seconds: number): number => bent(bend, seconds) / bent(bend, span);

export const secondsAt = ({ span, bend }: TimeFit, share: number): number =>
  Math.sign(share) * bend * ((1 + Math.abs(share) * bent(bend, span)) ** 2 - 1);

export const isBent = ({ span, bend }: TimeFit): boolean => bend < span;

/** The span goes in steps, so that the picture keeps still while the playhead moves. */
function spanOf({ time, blocks, reservations, windowEnd }: QueueView): number {
  const farthest = windowEnd === null ? 7 * DAY : 3 * (windowEnd - time);
  const ofJobs = maxBy(blocks, ({ start, end, hasLimit }) => {
    if (hasLimit) return Math.min(farthest, end - time);
    return start - time < farthest ? Math.max(HOUR, 1.3 * (start - time)) : 0;
  });
  const firsts = reservations.filter(({ name }, place) => reservations[place - 1]?.name !== name);
  const ofReservations = maxBy(firsts, ({ start, end }) =>
    start - time < farthest ? Math.min(end - time, 2 * Math.max(start - time, ofJobs, HOUR)) : 0,
  );
  const wanted = Math.max(ofJobs, ofReservations) || HOUR;
  return 1.2 ** Math.ceil(Math.log(1.03 * Math.max(wanted, 2 * MINUTE)) / Math.log(1.2));
}

/** Time runs evenly if it can. Where limits of minutes stand beside limits of days, it bends until the short ones can be seen. */
export function fitTime(view: QueueView): TimeFit {
  const span = spanOf(view);
  const lengths = view.blocks.flatMap(({ isOver, start, end }) => (isOver ? [] : [end - start]));
  const short = lengths.sort((a, b) => a - b)[Math.floor(lengths.length / 20)] ?? span;
  if (short / span >= LEGIBLE / 2) return { span, bend: span * STRAIGHT };
  let bend = span / 2;
  while (bend > short / 16 && shareAt({ span, bend }, short) < LEGIBLE) bend /= 2;
  return { span, bend };
}

/** Each is a multiple of the next, so that finer ticks fall between coarser ones. */
const TICK_STEPS = [
  ...[364, 28, 7, 1].map((days) => days * DAY),
  ...[12, 6, 2, 1].map((hours) => hours * HOUR),
  ...[30, 10, 5, 1].map((minutes) => minutes * MINUTE),
  ...[30, 10, 5, 1],
];

/** Times from `left` to `right`, at least `gap` pixels apart. The roundest get their places first. */
export function ticksBetween(
  { xOf, timeOf }: { xOf: (time: number) => number; timeOf: (x: number) => number },
  left: number,
  right: number,
  gap: number,
): number[] {
  const ticks: number[] = [];
  for (const step of TICK_STEPS) {
    const places = [left - gap, ...ticks.map(xOf).sort((a, b) => a - b), right + gap];
    const firstAfter = (x: number): number => Math.max(0, Math.ceil(timeOf(x + gap) / step) * step);
    for (const [from, to] of pairs(places))
      for (let tick = firstAfter(from); xOf(tick) <= to - gap; tick = firstAfter(xOf(tick)))
        if (xOf(tick + step) - xOf(tick) >= gap / 2) ticks.push(tick);
  }
  return ticks;
}
