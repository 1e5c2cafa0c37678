import { groupBy, sumBy, type BitmapColumn } from '../../../core/app';

/** All in rem, as bitmaps.css has them. */
const DIGIT = 0.68;
export const LEAST_DIGIT = 0.54;
const [LEAST_BAR, THINNEST_BAR] = [0.2, 0.06];
const [NAMES, COLUMN_GAP, SOCKET_GAP, HEADING] = [13.5, 0.9, 0.25, 1];

/** How wide each bit can be for some columns to fit in `room`. A short column is as wide as its heading. */
function widthFor(columns: readonly BitmapColumn[], room: number): number {
  const gaps = sumBy(
    columns,
    ({ size, group, gres }) => COLUMN_GAP + (size / group - 1) * SOCKET_GAP + (gres ? HEADING : 0),
  );
  return (room - NAMES - gaps) / sumBy(columns, ({ size }) => size);
}

/** The width of a bit at which whole nodes fill `room`: as digits where the first node fits so, and else as bars. */
export function fittedBit(columns: readonly BitmapColumn[], room: number): number {
  const nodes = [...groupBy(columns, ({ node }) => node).values()];
  const widths = nodes.map((_, place) => widthFor(nodes.slice(0, place + 1).flat(), room));
  const [first] = widths;
  if (first === undefined || room === 0) return DIGIT;
  const least = first >= LEAST_DIGIT ? LEAST_DIGIT : LEAST_BAR;
  return Math.min(DIGIT, widths.findLast((width) => width >= least) ?? Math.max(THINNEST_BAR, first));
}
