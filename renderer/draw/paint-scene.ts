import { groupBy, type TaskView } from '../../core';
import { forEachNodeIn, type PlacedNode } from './cluster-layout';
import { CORE } from './node-layout';
import { paintBars, paintCell } from './paint-far';
import { paintNode } from './paint-node';
import { paintTasks } from './paint-tasks';
import type { Held } from './picture';
import type { NodeFrame, Scene, Viewport } from './scene';
import { hatch, inset, type Box, type Surface } from './surface';
import { colourOf } from './tokens';

/** The least width in pixels at which a node shows its sockets, and at which a core is drawn. */
const [BARS_FROM, CORES_FROM] = [64, 10];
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
  forEachNodeIn(scene.layout, { x: -x / k, y: -y / k, width: width / k, height: height / k }, (node: PlacedNode) => {
    const box = { x: x + node.x * k, y: y + node.y * k, width: node.width * k, height: node.height * k };
    const frame: NodeFrame = {
      surface,
      scene,
      node,
      k,
      held: scene.picture.nodes.get(node.index) ?? NOTHING,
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
    } else if (box.width >= BARS_FROM) paintBars(frame, box);
    else paintCell(frame, box);
    paintMarks(frame, box, detailed, lit);
  });
}
