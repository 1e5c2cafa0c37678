import { counted } from '../base/units';
import type { ClusterView } from '../service/views/cluster-view';
import type { Simulation } from '../service/views/simulation-view';
import { layOutCluster, type ClusterLayout, type PlacedNode } from './cluster-layout';
import { detailAt } from './detail';
import { paintLegend, legendHeight } from './legend';
import { paintScene } from './paint-scene';
import { Pictures } from './picture';
import type { Scene } from './scene';
import { dashesOf, fontOf, type Paint, type Surface } from './surface';
import { THEMES } from './tokens';

const MARGIN = 24;
const WIDEST = 4000;
const ASPECT = 1.6;
const NOTE_HEIGHT = 24;

const escaped = (text: string): string =>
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

export interface PictureOptions extends Partial<Pick<Scene, 'theme' | 'osIds' | 'selected' | 'tasks'>> {
  readonly position?: number;
  readonly title?: string;
}

export interface Drawing {
  readonly width: number;
  readonly height: number;
  paint(surface: Surface): void;
}

const scaleOf = ({ width }: ClusterLayout): number => Math.min(1.25, WIDEST / width);

const showsCores = (layout: ClusterLayout): boolean => detailAt(layout, scaleOf(layout)) === 'cores';

/** The whole cluster; or, where that is too large to show their cores, only the `chosen` nodes. */
function layoutFor(cluster: ClusterView, chosen: readonly number[]): ClusterLayout {
  const whole = layOutCluster(cluster, ASPECT);
  if (showsCores(whole) || chosen.length === 0) return whole;
  const part = layOutCluster({ ...cluster, nodes: chosen.flatMap((index) => cluster.nodes[index] ?? []) }, ASPECT);
  const renumbered = (node: PlacedNode): PlacedNode => ({ ...node, index: chosen[node.index] ?? node.index });
  const rows = part.rows.map((row) => ({ ...row, nodes: row.nodes.map(renumbered) }));
  return showsCores(part) ? { ...part, rows, nodes: rows.flatMap(({ nodes }) => nodes) } : whole;
}

/** The cluster with a legend, for a file. */
export function drawingOf(
  simulation: Simulation,
  { position = simulation.restPosition, theme = THEMES.light, ...rest }: PictureOptions,
): Drawing {
  const picture = new Pictures(simulation).at(position);
  const selected = picture.live.get(rest.selected ?? '')?.phase;
  const layout = layoutFor(simulation.cluster, selected?.nodes.map(({ node }) => node) ?? []);
  const hidden = simulation.cluster.nodes.length - layout.nodes.length;
  const scale = scaleOf(layout);
  const width = Math.ceil(Math.max(720, layout.width * scale + 2 * MARGIN));
  const mapHeight = Math.ceil(layout.height * scale + 2 * MARGIN);
  const height = mapHeight + legendHeight(picture) + (hidden > 0 ? NOTE_HEIGHT : 0);
  return {
    width,
    height,
    paint(surface) {
      surface.box({ x: 0, y: 0, width, height }, { fill: theme.ground });
      paintScene(
        surface,
        { ...rest, theme, layout, picture, unhurried: true },
        { x: MARGIN, y: MARGIN, k: scale, width, height: mapHeight },
      );
      paintLegend(surface, picture, theme, { x: MARGIN, y: mapHeight, width: width - 2 * MARGIN });
      if (hidden === 0) return;
      const note = `These are the nodes of ${selected?.label}. The cluster has ${counted(hidden, 'other node')}.`;
      surface.text(note, { x: MARGIN, y: height - NOTE_HEIGHT }, { colour: theme.muted, size: 12 });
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
