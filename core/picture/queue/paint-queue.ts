import type { QueueBlock } from '../../service/views/queue-view';
import { hatch, inset, type Box, type Surface } from '../surface';
import { colourOf } from '../tokens';
import { blockWords } from './block-words';
import { Labels, LETTERED, within } from './labels';
import { paintAxes, paintGrid, type QueueFrame } from './paint-axes';
import { paintCut, paintLook, partFrom, shapeOf, solidPart, type Look } from './paint-block';
import type { Piece, QueueLayout, QueueViewport } from './queue-layout';
import type { QueueScene } from './queue-scene';

/** From the bottom up: what is certain lies over what is only planned. */
const LAYERS: readonly Look[] = ['expected', 'reserved', 'over', 'suspended', 'running', 'grace'];

function lookOf({ landing }: QueueScene, { key, kind, isOver, graceFrom }: QueueBlock): Look {
  if (kind === 'starting' || (!isOver && landing?.has(key))) return 'reserved';
  if (kind !== 'running') return kind;
  if (isOver) return 'over';
  return graceFrom === null ? 'running' : 'grace';
}

function labelBlock(
  { scene, layout, viewport }: QueueFrame,
  labels: Labels,
  { item, box }: Piece<QueueBlock>,
  running: readonly Box[],
): void {
  const { theme, nameOf } = scene;
  const { label, key, order, preemptor } = item;
  const [look, nowX, name] = [lookOf(scene, item), layout.xOf(viewport.now), nameOf(key)];
  const titles = [...(name === '' ? [] : [`Job ${label} · ${name}`]), `Job ${label}`, label];
  const words = { titles, detail: blockWords(item)[0] };
  const [solid, rest] = [within(layout.plot, solidPart(box, nowX)), partFrom(box, Math.max(nowX, box.x + 3))];
  const onSolid = { ...words, colour: colourOf(order).ink };
  if (look === 'over') labels.write({ ...box, width: box.width - (preemptor === null ? 0 : 14) }, onSolid);
  else if (look === 'suspended') labels.write(partFrom(box, rest.x + 13), { ...words, colour: theme.muted });
  else if (look === 'grace') labels.write(box, { ...words, colour: theme.text, ground: theme.panel });
  else if (look !== 'running')
    labels.write(box, {
      ...words,
      colour: look === 'expected' ? theme.muted : theme.text,
      ground: theme.panel,
      avoids: running,
    });
  else if (solid.width > rest.width) labels.write(solid, onSolid);
  else labels.write(rest, { ...words, colour: theme.text });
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
    labels.write(partFrom(box, box.x + box.width - 70), { titles: [state], colour: theme.muted });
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
  const labels = new Labels(surface, layout.plot);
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
  const lettered = layers.toReversed().flatMap(({ pieces }) => pieces.filter(({ box }) => box.height >= LETTERED));
  const crowding = layout.rowHeight < LETTERED ? lettered : layout.blocks;
  const running = crowding.flatMap(({ item, box }) => (item.kind === 'running' && !item.isOver ? [box] : []));
  for (const piece of lettered) labelBlock(frame, labels, piece, running);
  for (const { item, box } of layout.reservations) {
    const kind = item.isMaintenance ? 'maintenance' : 'reservation';
    const titles = item.name === '' ? [kind] : [item.name, `${item.name.slice(0, 5)}…`];
    labels.write(box, {
      titles,
      detail: item.name === '' ? '' : kind,
      colour: theme.text,
      ground: theme.hover,
    });
  }
  paintMarks(frame);
  paintAxes(frame);
  return layout;
}
