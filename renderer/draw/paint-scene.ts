import { groupBy, type TaskView } from '../../core';
import { forEachNodeIn, type PlacedNode } from './cluster-layout';
import { CORE } from './node-layout';
import { paintBars } from './paint-bars';
import { paintCells } from './paint-cells';
import { paintNode } from './paint-node';
import { paintTasks } from './paint-tasks';
import type { Held } from './picture';
import type { NodeFrame, Scene, Viewport } from './scene';
import { hatch, inset, type Box, type Surface } from './surface';
import { colourOf } from './tokens';

/** The least width in pixels at which a node shows its sockets, and at which a core is drawn. */
const [BARS_FROM, CORES_FROM] = [64, 10];
const MOST_FINE_CORES = 560;
const NOTHING: readonly Held[] = [];

interface Lookups {
  readonly tasks: ReadonlyMap<number, readonly TaskView[]>;
  readonly lit: ReadonlySet<number> | null;
}

const lookups = new WeakMap<object, Lookups['tasks']>();

function lookupsOf({ tasks, spotlight }: Scene): Lookups {
  if (tasks && !lookups.has(tasks))
    lookups.set(
      tasks,
      groupBy(tasks, ({ node }) => node),
    );
  return { tasks: (tasks && lookups.get(tasks)) ?? new Map(), lit: spotlight?.nodes ? new Set(spotlight.nodes) : null };
}

function shareInView(node: Box, view: Box): number {
  const width = Math.min(node.x + node.width, view.x + view.width) - Math.max(node.x, view.x);
  const height = Math.min(node.y + node.height, view.y + view.height) - Math.max(node.y, view.y);
  return (width * height) / (node.width * node.height);
}

/** What lies over a node at every level of detail. */
function paintMarks({ surface, scene, node, k }: NodeFrame, box: Box, detailed: boolean, lit: Lookups['lit']): void {
  const { theme, picture, ghost, spotlight } = scene;
  const radius = Math.min(12, 10 * k);
  if (picture.offline.has(node.index)) hatch(surface, inset(box, 1), theme.edge, Math.max(5, box.width / 30));
  const [coming] = detailed ? NOTHING : (ghost?.nodes.get(node.index) ?? NOTHING);
  if (coming)
    surface.box(box, { stroke: colourOf(coming.work.order).fill, strokeWidth: 2, dashed: box.width > 12, radius });
  if (!lit) return;
  if (!lit.has(node.index)) surface.box(inset(box, -1), { fill: theme.ground, alpha: 0.7 });
  else if (spotlight?.against) surface.box(box, { stroke: theme.danger, strokeWidth: 2, dashed: true, radius });
  else if (!detailed || !(spotlight?.cores ?? spotlight?.gres))
    surface.box(box, { stroke: theme.text, strokeWidth: 2, radius });
}

export function paintScene(surface: Surface, scene: Scene, { x, y, k, width, height }: Viewport): void {
  const { tasks, lit } = lookupsOf(scene);
  const detailed = CORE * k >= CORES_FROM;
  const view = { x: -x / k, y: -y / k, width: width / k, height: height / k };
  const asCells = !detailed && (scene.layout.nodes[0]?.width ?? 0) * k < BARS_FROM;
  let coresInView = 0;
  if (detailed && !scene.unhurried)
    forEachNodeIn(scene.layout, view, (node) => (coresInView += node.layout.cores.length * shareInView(node, view)));
  if (asCells) paintCells(surface, scene, view, { x, y, k });
  if (asCells && !lit && !scene.ghost && scene.picture.offline.size === 0) return;
  forEachNodeIn(scene.layout, view, (node: PlacedNode) => {
    if (asCells && !lit && !scene.ghost?.nodes.has(node.index) && !scene.picture.offline.has(node.index)) return;
    const box = { x: x + node.x * k, y: y + node.y * k, width: node.width * k, height: node.height * k };
    const frame: NodeFrame = {
      surface,
      scene,
      node,
      k,
      plain: coresInView > MOST_FINE_CORES,
      held: scene.picture.nodes.get(node.index) ?? NOTHING,
      isInView: (part) => part.x < width && part.y < height && part.x + part.width > 0 && part.y + part.height > 0,
      toScreen: (part) => ({
        x: box.x + part.x * k,
        y: box.y + part.y * k,
        width: part.width * k,
        height: part.height * k,
      }),
    };
    if (detailed) {
      const own = tasks.get(node.index) ?? [];
      paintNode(frame, box, own, lit === null || lit.has(node.index));
      paintTasks(frame, own);
    } else if (!asCells) paintBars(frame, box);
    paintMarks(frame, box, detailed, lit);
  });
}
