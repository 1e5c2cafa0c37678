import { inset, overlaps, type Box, type Surface } from '../surface';

/** A surface cannot measure text. This errs a little on the wide side. */
export const widthOf = (text: string, size: number): number =>
  size * (0.615 * text.length - 0.29 * text.replace(/[^ijlftr.,:· ]/g, '').length);

/** The part of a box that lies inside another. */
export function within(outer: Box, box: Box): Box {
  const [x, y] = [Math.max(outer.x, box.x), Math.max(outer.y, box.y)];
  const width = Math.min(outer.x + outer.width, box.x + box.width) - x;
  return { x, y, width, height: Math.min(outer.y + outer.height, box.y + box.height) - y };
}

export interface Label {
  /** The first that fits is written. */
  readonly titles: readonly string[];
  /** Under the title or after it, if there is room. */
  readonly detail?: string;
  readonly colour: string;
  readonly ground?: string;
  /** Boxes that it keeps off if it can. Only if it cannot does it then need its `ground`. */
  readonly avoids?: readonly Box[];
}

/** The lowest box that is lettered. */
export const LETTERED = 11;

const [LINE, PADDING, TITLE, DETAIL] = [14, 6, 11.5, 10.5];

function isClearOf(others: readonly Box[], place: Box): boolean {
  const inner = inset(place, 2);
  return !others.some((other) => overlaps(other, inner));
}

/** Letters boxes, and leaves out what would run into words that are there already. */
export class Labels {
  private readonly taken: Box[] = [];

  constructor(
    private readonly surface: Surface,
    private readonly plot: Box,
  ) {}

  write(whole: Box, { titles, detail = '', colour, ground, avoids }: Label): void {
    const { surface } = this;
    const area = within(this.plot, whole);
    const padding = Math.min(PADDING, area.width / 6);
    const room = area.width - 1.5 * padding;
    const size = area.height < LINE ? 10 : TITLE;
    const title = titles.find((text) => widthOf(text, size) <= room);
    if (title === undefined || area.height < LETTERED) return;
    const [titleWidth, detailWidth] = [widthOf(title, size), detail === '' ? Infinity : widthOf(detail, DETAIL)];
    // A file may be shown in a wider font.
    const afterTitle = 1.1 * titleWidth + 4;
    const isUnder = area.height >= 2 * LINE + 4 && detailWidth <= room;
    const isAfter = !isUnder && afterTitle + detailWidth <= room;
    const width = isAfter ? afterTitle + detailWidth : Math.max(titleWidth, isUnder ? detailWidth : 0);
    const box = this.placeIn(area, { width, height: (isUnder ? 2 : 1) * LINE }, padding, avoids ?? []);
    if (!box) return;
    this.taken.push(box);
    if (ground && !(avoids && isClearOf(avoids, box)))
      surface.box({ ...box, x: box.x - 3, width: box.width + 6 }, { fill: ground, radius: 3, alpha: 0.9 });
    const [x, y] = [box.x, box.y + LINE / 2];
    surface.text(title, { x, y }, { colour, size, weight: 600 });
    if (isUnder || isAfter)
      surface.text(detail, isUnder ? { x, y: y + LINE } : { x: x + afterTitle, y }, {
        colour,
        size: DETAIL,
        alpha: 0.8,
      });
  }

  /** At the left of the middle; or else at the right, the bottom or the top. */
  private placeIn(
    area: Box,
    size: Pick<Box, 'width' | 'height'>,
    padding: number,
    avoids: readonly Box[],
  ): Box | undefined {
    const spare = area.height - size.height;
    const tops = [spare / 2, ...(spare > LINE ? [spare - 4, 4] : [])];
    const lefts = [padding, area.width - size.width - padding];
    const places = tops.flatMap((top) => lefts.map((left) => ({ ...size, x: area.x + left, y: area.y + top })));
    const free = places.filter((place) => isClearOf(this.taken, place));
    return free.find((place) => isClearOf(avoids, place)) ?? free[0];
  }
}
