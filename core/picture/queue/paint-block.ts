import { hatch, inset, type Box, type Surface } from '../surface';
import type { Theme } from '../tokens';

/** How a box in the queue is drawn. No two differ by colour alone. */
export type Look = 'running' | 'over' | 'grace' | 'suspended' | 'reserved' | 'expected' | 'reservation';

export interface Brush {
  readonly surface: Surface;
  readonly theme: Theme;
  readonly colour: string;
  /** Where the playhead is, and where a grace time began. */
  readonly nowX: number;
  readonly graceX?: number;
}

const [TO_LIMIT, PLANNED] = [0.3, 0.12];

/** Below this height a box has no room for an outline. */
const OUTLINED = 5;

/** A job that has only just started shows so much solid colour. */
const CAP = 4;

const radiusOf = ({ width, height }: Box): number => (height < OUTLINED ? 0 : Math.min(4, width / 3, height / 4));

/** Neighbours keep a hair's breadth apart, where there is room for that. */
export const shapeOf = (box: Box): Box =>
  box.height < OUTLINED ? box : inset(box, Math.min(1.5, box.height / 10, box.width / 4));

export const partFrom = (box: Box, x: number): Box => {
  const left = Math.min(Math.max(box.x, x), box.x + box.width);
  return { ...box, x: left, width: box.x + box.width - left };
};

export const solidPart = (box: Box, nowX: number): Box => ({
  ...box,
  width: Math.min(box.width, Math.max(box.height < OUTLINED ? 1 : CAP, nowX - box.x)),
});

function paintRunning({ surface, theme, colour: fill, nowX }: Brush, box: Box): void {
  const radius = radiusOf(box);
  if (radius > 0) surface.box(box, { fill: theme.panel, radius });
  surface.box(box, { fill, alpha: TO_LIMIT, radius });
  if (radius > 0) surface.box(inset(box, 0.5), { stroke: fill, radius });
  surface.box(solidPart(box, nowX), { fill, radius });
}

function paintPlan({ surface, theme, colour }: Brush, box: Box, isReserved: boolean): void {
  const line = { stroke: colour, dashed: isReserved, dotted: !isReserved };
  const radius = radiusOf(box);
  // The grid fades under it, or it would run through the words.
  if (isReserved && radius > 0) surface.box(box, { fill: theme.panel, alpha: 0.6, radius });
  if (isReserved) surface.box(box, { fill: colour, alpha: PLANNED, radius });
  if (box.height < OUTLINED) {
    const strokeWidth = Math.min(1.5, box.height / 2);
    return surface.path(`M${box.x} ${box.y + box.height / 2}h${box.width}`, { ...line, strokeWidth });
  }
  const outline = { ...line, strokeWidth: box.height < 12 ? 1 : 1.5, radius };
  surface.box(inset(box, 0.75), outline);
  // Yellow alone is lost on white, and dark blue on black.
  surface.box(inset(box, 0.75), { ...outline, stroke: theme.text, alpha: 0.2 });
}

function paintSuspended({ surface, theme, colour, nowX }: Brush, box: Box): void {
  const radius = radiusOf(box);
  surface.box(box, { fill: theme.hover, stroke: colour, strokeWidth: Math.min(1, box.height / 3), radius });
  const size = Math.min(9, box.height - 3);
  const rest = partFrom(box, nowX);
  const { x, width } = rest.width > size + 6 ? rest : box;
  if (size < 3 || width < size + 6) return;
  for (const along of [0, 0.55])
    surface.box(
      { x: x + 5 + along * size, y: box.y + (box.height - size) / 2, width: size * 0.32, height: size },
      { fill: colour },
    );
}

const PAINTERS: Readonly<Record<Look, (brush: Brush, box: Box) => void>> = {
  running: paintRunning,
  over: ({ surface, colour }, box) => surface.box(box, { fill: colour, radius: radiusOf(box) }),
  grace({ surface, theme, colour, graceX }, box) {
    surface.box(box, { fill: colour, radius: radiusOf(box) });
    const grace = partFrom(box, graceX ?? box.x);
    let bars = '';
    for (let x = Math.round(grace.x) + 1; x < grace.x + grace.width - 2; x += 4) bars += `M${x} ${box.y}v${box.height}`;
    surface.path(bars, { stroke: theme.panel, strokeWidth: 2, alpha: 0.85 });
  },
  suspended: paintSuspended,
  reserved: (brush, box) => paintPlan(brush, box, true),
  expected: (brush, box) => paintPlan(brush, box, false),
  reservation({ surface, theme }, box) {
    surface.box(box, { fill: theme.hover, stroke: box.height < OUTLINED ? undefined : theme.edge });
    hatch(surface, box, theme.edge, 7);
  },
};

export const paintLook = (brush: Brush, look: Look, box: Box): void => PAINTERS[look](brush, box);

/** A cross where a job was preempted. */
export function paintCut(surface: Surface, theme: Theme, box: Box): void {
  const size = Math.min(14, Math.max(8, box.height));
  const mark = { x: box.x + box.width - size - 1, y: box.y + (box.height - size) / 2, width: size, height: size };
  surface.box(mark, { fill: theme.panel, stroke: theme.danger, radius: size / 2 });
  const { x, y, width } = inset(mark, size * 0.3);
  surface.path(`M${x} ${y}l${width} ${width}M${x + width} ${y}l${-width} ${width}`, {
    stroke: theme.danger,
    strokeWidth: 1.5,
  });
}
