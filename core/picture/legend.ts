import type { Shown } from './held';
import { isWaiting, type Picture } from './picture';
import type { Surface } from './surface';
import { colourOf, type Theme } from './tokens';

const [ROW, MOST_ROWS, LETTER] = [22, 40, 7.3];

const rowsOf = ({ live }: Picture): Shown[] => live.values().slice(0, MOST_ROWS);

export const legendHeight = (picture: Picture): number =>
  ROW * (rowsOf(picture).length + (picture.live.size > MOST_ROWS ? 1 : 0)) + 16;

export function paintLegend(
  surface: Surface,
  picture: Picture,
  theme: Theme,
  { x, y, width }: { x: number; y: number; width: number },
): void {
  const rows = rowsOf(picture);
  rows.forEach(({ work, phase }, row) => {
    const middle = y + row * ROW + ROW / 2;
    const { fill } = colourOf(work.order);
    const rests = phase.state !== 'running';
    surface.box(
      { x, y: middle - 6, width: 12, height: 12 },
      {
        radius: 3,
        stroke: fill,
        strokeWidth: 1.5,
        dashed: rests,
        fill: work.kind === 'step' && !rests ? fill : undefined,
      },
    );
    const line = `${(phase.label ?? '').padEnd(6)} ${work.text}${rests ? `  (${isWaiting(phase) ? 'waits' : phase.state})` : ''}`;
    const room = Math.floor((width - 22) / LETTER);
    surface.text(
      line.length > room ? `${line.slice(0, room - 1)}…` : line,
      { x: x + 22, y: middle },
      { colour: theme.text, size: 12, mono: true },
    );
  });
  const more = picture.live.size - rows.length;
  if (more > 0)
    surface.text(
      `and ${more} more`,
      { x: x + 22, y: y + (rows.length + 0.5) * ROW },
      { colour: theme.muted, size: 12 },
    );
}
