import type { QueueBlock } from '../../service/views/queue-view';
import { hatch, inset, overlaps, type Box, type Surface } from '../surface';
import { colourOf } from '../tokens';
import { blockWords } from './block-words';
import { paintAxes, paintGrid, type QueueFrame } from './paint-axes';
import { paintCut, paintLook, partFrom, shapeOf, solidPart, type Look } from './paint-block';
import type { Piece, QueueLayout, QueueViewport } from './queue-layout';
import type { QueueScene } from './queue-scene';

const [LETTER, LINE, PADDING, LETTERED] = [6.3, 14, 6, 11];

/** From the bottom up: what is certain lies over what is only planned. */
const LAYERS: readonly Look[] = ['expected', 'reserved', 'over', 'suspended', 'running', 'grace'];

function lookOf({ landing }: QueueScene, { key, kind, isOver, graceFrom }: QueueBlock): Look {
  if (kind === 'starting' || (!isOver && landing?.has(key))) return 'reserved';
  if (kind !== 'running') return kind;
  if (isOver) return 'over';
  return graceFrom === null ? 'running' : 'grace';
}

function within(plot: Box, box: Box): Box {
  const [x, y] = [Math.max(plot.x, box.x), Math.max(plot.y, box.y)];
  const width = Math.min(plot.x + plot.width, box.x + box.width) - x;
  return { x, y, width, height: Math.min(plot.y + plot.height, box.y + box.height) - y };
}

/** Letters boxes, and leaves out what would run into words that are there already. */
class Labels {
  private readonly taken: Box[] = [];

  constructor(private readonly frame: QueueFrame) {}

  /** The first of the `titles` that fits, and the `detail` under it or after it. */
  write(area: Box, titles: readonly string[], detail: string, colour: string, ground?: string): void {
    const { surface, layout } = this.frame;
    const { x, y, width, height } = within(layout.plot, area);
    const padding = Math.min(PADDING, width / 6);
    const fits = (letters: number): boolean => letters * LETTER <= width - padding - 2;
    const title = titles.find(({ length }) => fits(length));
    if (title === undefined || height < LETTERED) return;
    const isUnder = height >= 2 * LINE + 2 && detail !== '' && fits(detail.length * 0.88);
    const isAfter = !isUnder && detail !== '' && fits(title.length + 2 + detail.length * 0.88);
    const letters = isAfter
      ? title.length + 2 + detail.length * 0.88
      : Math.max(title.length, isUnder ? detail.length * 0.88 : 0);
    const lines = isUnder ? 2 : 1;
    const box = { x: x + padding, y: y + (height - lines * LINE) / 2, width: letters * LETTER, height: lines * LINE };
    if (this.taken.some((other) => overlaps(other, inset(box, 2)))) return;
    this.taken.push(box);
    if (ground) surface.box({ ...box, x: box.x - 3, width: box.width + 6 }, { fill: ground, radius: 3, alpha: 0.9 });
    surface.text(title, { x: box.x, y: box.y + LINE / 2 }, { colour, size: height < 14 ? 10 : 11.5, weight: 600 });
    const at = isUnder
      ? { x: box.x, y: box.y + 1.5 * LINE }
      : { x: box.x + (title.length + 1.5) * LETTER, y: box.y + LINE / 2 };
    if (isUnder || isAfter) surface.text(detail, at, { colour, size: 10.5, alpha: 0.78 });
  }
}

function labelBlock({ scene, layout, viewport }: QueueFrame, labels: Labels, { item, box }: Piece<QueueBlock>): void {
  if (box.height < LETTERED) return;
  const { theme, nameOf } = scene;
  const { label, key, order, preemptor } = item;
  const [look, nowX] = [lookOf(scene, item), layout.xOf(viewport.now)];
  const name = nameOf(key);
  const titles = [...(name === '' ? [] : [`Job ${label} · ${name}`]), `Job ${label}`, label];
  const [detail = ''] = blockWords(item);
  const [solid, rest] = [within(layout.plot, solidPart(box, nowX)), partFrom(box, Math.max(nowX, box.x + 3))];
  const { ink } = colourOf(order);
  if (look === 'over') labels.write({ ...box, width: box.width - (preemptor === null ? 0 : 14) }, titles, detail, ink);
  else if (look === 'suspended') labels.write(partFrom(box, rest.x + 13), titles, detail, theme.muted);
  else if (look === 'expected' || look === 'reserved')
    labels.write(box, titles, detail, look === 'expected' ? theme.muted : theme.text);
  else if (solid.width > rest.width) labels.write(solid, titles, detail, ink);
  else labels.write(rest, titles, detail, theme.text, look === 'grace' ? theme.panel : undefined);
}

function paintOutOfService(
  { surface, scene, layout: { plot, rows, xOf }, viewport }: QueueFrame,
  labels: Labels,
): void {
  const { theme, offline } = scene;
  for (const { node, y, height } of offline.size > 0 ? rows : []) {
    const state = offline.get(node);
    if (!state) continue;
    const box = partFrom({ ...plot, y, height }, xOf(viewport.now));
    surface.box(box, { fill: theme.line, alpha: 0.7 });
    if (height >= 4) hatch(surface, box, theme.panel, 5);
    labels.write(partFrom(box, box.x + box.width - 70), [state], '', theme.muted);
  }
}

function paintMarks({ surface, scene, layout }: QueueFrame): void {
  const { theme, selected, hovered, lit } = scene;
  for (const { item, box } of layout.blocks) {
    if (item.isOver && item.kind === 'running' && item.preemptor !== null && box.height >= 6)
      paintCut(surface, theme, box);
    if (item.key !== selected && item.key !== hovered) continue;
    const isThin = box.height < 7;
    const strokeWidth = item.key === selected && !isThin ? 1.5 : 1;
    surface.box(inset(box, isThin ? -1 : 0), {
      stroke: item.key === selected ? theme.text : theme.muted,
      strokeWidth,
      radius: isThin ? 0 : 5,
    });
  }
  for (const { node, y, height } of lit ? layout.rows : [])
    if (!lit?.has(node)) surface.box({ ...layout.plot, y, height }, { fill: theme.ground, alpha: 0.7 });
}

/** Nodes against time. Gives the layout, to find what is under the pointer. */
export function paintQueue(surface: Surface, scene: QueueScene, viewport: QueueViewport): QueueLayout {
  const { theme, picture, selected } = scene;
  const layout = picture.layOut(viewport, selected);
  const frame = { surface, scene, layout, viewport };
  const labels = new Labels(frame);
  const nowX = layout.xOf(viewport.now);
  paintGrid(frame);
  paintOutOfService(frame, labels);
  for (const { box } of layout.reservations)
    paintLook({ surface, theme, colour: theme.edge, nowX }, 'reservation', box);
  const layers = LAYERS.map((look) => ({
    look,
    pieces: layout.blocks.filter(({ item }) => lookOf(scene, item) === look),
  }));
  for (const { look, pieces } of layers)
    for (const { item, box } of pieces) {
      const graceX = item.graceFrom === null ? undefined : layout.xOf(item.graceFrom);
      paintLook({ surface, theme, colour: colourOf(item.order).fill, nowX, graceX }, look, shapeOf(box));
    }
  for (const { pieces } of layers.toReversed()) for (const piece of pieces) labelBlock(frame, labels, piece);
  for (const { item, box } of layout.reservations) {
    const kind = item.isMaintenance ? 'maintenance' : 'reservation';
    const top = { ...within(layout.plot, box), height: Math.min(box.height, 40) };
    const titles = item.name === '' ? [kind] : [item.name, `${item.name.slice(0, 5)}…`];
    labels.write(top, titles, item.name === '' ? '' : kind, theme.text, theme.hover);
  }
  paintMarks(frame);
  paintAxes(frame);
  return layout;
}
