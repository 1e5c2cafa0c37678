import { counted } from '../base/units';
import type { Topology } from '../model/topology';
import type { ClusterView } from '../service/views/cluster-view';
import type { Simulation } from '../service/views/simulation-view';
import type { ClusterLayout } from './cluster-layout';
import { detailAt } from './detail';
import type { Shown } from './held';
import { paintLegend, legendHeight } from './legend';
import { paintScene } from './paint-scene';
import { Pictures } from './picture';
import { paintRacks } from './racks/paint-racks';
import { captionOf, racksFor } from './racks/rack-choice';
import { layOutMap } from './racks/rack-layout';
import type { Scene } from './scene';
import { dashesOf, fontOf, type Paint, type Surface } from './surface';
import { THEMES } from './tokens';

const MARGIN = 24;
const WIDEST = 4000;
const LARGEST_SCALE = 1.25;
/** In pixels. */
const [OVERVIEW_WIDTH, OVERVIEW_TITLE] = [1200, 20];
const ASPECT = 1.6;
const NOTE_HEIGHT = 24;

export const escaped = (text: string): string =>
  text.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`).replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, ' ');

const attributes = (values: Record<string, string | number | undefined>): string =>
  Object.entries(values)
    .flatMap(([name, value]) =>
      value === undefined ? [] : [` ${name}="${typeof value === 'number' ? +value.toFixed(2) : escaped(value)}"`],
    )
    .join('');

const painted = ({ fill = 'none', stroke, strokeWidth, alpha, ...line }: Paint): string =>
  attributes({
    fill,
    stroke,
    'stroke-width': strokeWidth,
    'stroke-dasharray': dashesOf(line)?.join(' '),
    opacity: alpha === 1 ? undefined : alpha,
  });

function svgSurface(parts: string[]): Surface {
  return {
    box(box, paint) {
      if (box.width > 0 && box.height > 0)
        parts.push(`<rect${attributes({ ...box, rx: paint.radius })}${painted(paint)}/>`);
    },
    boxes(numbers, fill, alpha) {
      const d = [...numbers]
        .map(
          (value, at) =>
            `${['M', ' ', 'h', 'v'][at % 4]}${+value.toFixed(2)}${at % 4 === 3 ? `h-${+(numbers[at - 1] ?? 0).toFixed(2)}z` : ''}`,
        )
        .join('');
      parts.push(`<path${attributes({ d })}${painted({ fill, alpha })}/>`);
    },
    text(text, { x, y }, lettering) {
      const { colour, size, weight, align = 'left', alpha } = lettering;
      const anchor = { left: undefined, center: 'middle', right: 'end' }[align];
      const font = { 'font-size': size, 'font-weight': weight, 'font-family': fontOf(lettering) };
      parts.push(
        `<text${attributes({ x, y: y + size * 0.35, fill: colour, opacity: alpha, 'text-anchor': anchor, ...font })}>${escaped(text)}</text>`,
      );
    },
    path: (d, paint) => void parts.push(`<path${attributes({ d })}${painted(paint)}/>`),
  };
}

export interface PictureOptions extends Partial<Pick<Scene, 'theme' | 'osIds' | 'selected' | 'tasks' | 'obstacle'>> {
  /** The topology to group the nodes by, or null for none. Unless given, it is the selected job's. */
  readonly topology?: string | null;
  /** The only nodes to draw. */
  readonly nodes?: readonly number[];
  readonly position?: number;
  readonly title?: string;
}

export interface Drawing {
  readonly width: number;
  readonly height: number;
  paint(surface: Surface): void;
}

/** Broken between words, for letters of 12 pixels. */
const linesOf = (text: string, width: number): string[] =>
  text.match(new RegExp(String.raw`\S.{0,${Math.floor(width / 6.6)}}(?=\s|$)|\S+`, 'g')) ?? [];

const scaleOf = ({ width }: ClusterLayout): number => Math.min(LARGEST_SCALE, WIDEST / width);

const showsCores = (layout: ClusterLayout): boolean => detailAt(layout, scaleOf(layout)) === 'cores';

/** As small as keeps the racks' titles easy to read, so that they are seen at a glance. Null where they are too many. */
function overviewScale({ racks, width }: ClusterLayout): number | null {
  const title = racks?.all.find(({ group }) => group.tier === 0)?.title ?? 0;
  const scale = Math.min(LARGEST_SCALE, Math.max(OVERVIEW_WIDTH / width, OVERVIEW_TITLE / title));
  return racks && width * scale <= WIDEST ? scale : null;
}

/**
 * The whole cluster; or, where that is too large to show their cores, only the nodes of the `chosen` work. Racks need no
 * cores unless that is a step.
 */
function layoutFor(
  cluster: ClusterView,
  topology: Topology | null,
  chosen: Shown | undefined,
  only?: readonly number[],
): [ClusterLayout, number] {
  const wanted = only && layOutMap(cluster, ASPECT, topology, only);
  if (wanted) return [wanted, scaleOf(wanted)];
  const whole = layOutMap(cluster, ASPECT, topology);
  const overview = chosen?.work.kind === 'step' ? null : overviewScale(whole);
  if (overview !== null) return [whole, overview];
  const nodes = chosen?.phase.nodes.map(({ node }) => node) ?? [];
  const part = showsCores(whole) || nodes.length === 0 ? null : layOutMap(cluster, ASPECT, topology, nodes);
  const layout = part && showsCores(part) ? part : whole;
  return [layout, scaleOf(layout)];
}

/** The cluster with a legend, for a file. */
export function drawingOf(
  simulation: Simulation,
  { position = simulation.restPosition, theme = THEMES.light, topology, nodes, ...rest }: PictureOptions,
): Drawing {
  const { cluster } = simulation;
  const picture = new Pictures(simulation).at(position);
  const selected = picture.live.get(rest.selected ?? '');
  const racks = racksFor(cluster, topology, { picture, ...rest });
  const [layout, scale] = layoutFor(cluster, racks, selected, nodes);
  const hidden = cluster.nodes.length - layout.nodes.length;
  const width = Math.ceil(Math.max(720, layout.width * scale + 2 * MARGIN));
  const mapHeight = Math.ceil(layout.height * scale + 2 * MARGIN);
  const scene = { ...rest, theme, layout, picture, unhurried: true };
  const notes = [
    ...(layout.racks ? linesOf(captionOf(layout.racks.index, cluster, scene), width - 2 * MARGIN) : []),
    ...(hidden > 0 && !nodes
      ? [`These are the nodes of ${selected?.phase.label}. The cluster has ${counted(hidden, 'other node')}.`]
      : []),
  ];
  const height = mapHeight + legendHeight(picture) + notes.length * NOTE_HEIGHT;
  return {
    width,
    height,
    paint(surface) {
      const viewport = { x: MARGIN, y: MARGIN, k: scale, width, height: mapHeight };
      surface.box({ x: 0, y: 0, width, height }, { fill: theme.ground });
      paintRacks(surface, scene, viewport);
      paintScene(surface, scene, viewport);
      paintLegend(surface, picture, theme, { x: MARGIN, y: mapHeight, width: width - 2 * MARGIN });
      notes.forEach((note, line) => {
        const y = height - (notes.length - line) * NOTE_HEIGHT;
        surface.text(note, { x: MARGIN, y }, { colour: theme.muted, size: 12 });
      });
    },
  };
}

export function svgOf(drawing: Drawing, title: string): string {
  const { width, height } = drawing;
  const parts = [`<title>${escaped(title)}</title>`];
  drawing.paint(svgSurface(parts));
  return `<svg xmlns="http://www.w3.org/2000/svg" role="img"${attributes({ width, height, viewBox: `0 0 ${width} ${height}` })}>\n${parts.join('\n')}\n</svg>\n`;
}

export const pictureSvg = (simulation: Simulation, options: PictureOptions = {}): string =>
  svgOf(drawingOf(simulation, options), options.title ?? 'Placement');
