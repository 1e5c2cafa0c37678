import { FONTS } from './tokens';

export interface Box {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Paint {
  readonly fill?: string;
  readonly stroke?: string;
  readonly strokeWidth?: number;
  readonly dashed?: boolean;
  readonly dotted?: boolean;
  readonly radius?: number;
  readonly alpha?: number;
}

export interface Lettering {
  readonly colour: string;
  readonly size: number;
  readonly weight?: number;
  readonly mono?: boolean;
  readonly align?: 'left' | 'center' | 'right';
  readonly alpha?: number;
}

/** What the painter draws on, in screen pixels: a canvas or an SVG document. */
export interface Surface {
  box(box: Box, paint: Paint): void;
  /** Many plain boxes of one colour, each as x, y, width and height. */
  boxes(numbers: Float32Array, fill: string, alpha: number): void;
  /** `at.y` is the middle of the line. */
  text(text: string, at: Point, lettering: Lettering): void;
  /** SVG path data, which a canvas reads too. */
  path(data: string, paint: Paint): void;
}

const [DASHES, DOTS] = [
  [4, 3],
  [1.5, 3],
];

/** The lengths of a broken line's strokes and gaps. */
export const dashesOf = ({ dashed, dotted }: Paint): readonly number[] | undefined =>
  dashed ? DASHES : dotted ? DOTS : undefined;

export const fontOf = ({ mono }: Lettering): string => (mono ? FONTS.mono : FONTS.sans);

/** A node's name in at most `room` letters. Its end is kept, as that tells it from its neighbours. */
export const shortName = (name: string, room: number): string =>
  name.length <= room ? name : `…${name.slice(name.length - Math.max(1, room - 1))}`;

export const inset = ({ x, y, width, height }: Box, by: number): Box => ({
  x: x + by,
  y: y + by,
  width: width - 2 * by,
  height: height - 2 * by,
});

export const centreOf = ({ x, y, width, height }: Box): Point => ({ x: x + width / 2, y: y + height / 2 });

export const contains = ({ x, y, width, height }: Box, point: Point): boolean =>
  point.x >= x && point.x <= x + width && point.y >= y && point.y <= y + height;

/** Touching counts. */
export const overlaps = (a: Box, b: Box): boolean =>
  a.x <= b.x + b.width && b.x <= a.x + a.width && a.y <= b.y + b.height && b.y <= a.y + a.height;

export function hatch(surface: Surface, { x, y, width, height }: Box, stroke: string, spacing = 6): void {
  let data = '';
  for (let along = spacing; along < width + height; along += spacing) {
    const [right, down] = [Math.min(along, width), Math.min(along, height)];
    data += `M${x + right} ${y + along - right}L${x + along - down} ${y + down}`;
  }
  surface.path(data, { stroke });
}
