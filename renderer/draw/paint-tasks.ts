import { sumBy, type TaskView } from '../../core';
import type { NodeFrame } from './scene';
import type { Point } from './surface';

/** More lines than this on one node would hide it. */
const MOST_LINES = 64;

const dot = ({ x, y }: Point, radius: number): string =>
  `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;

/** A line from each rank to its GPUs; dashed, in the colour of danger, where it runs far from them. */
export function paintTasks(
  { surface, scene: { theme, change, spotlight }, node: { layout }, k, toScreen }: NodeFrame,
  tasks: readonly TaskView[],
): void {
  if (change || spotlight || sumBy(tasks, ({ gpus }) => gpus.length) > MOST_LINES) return;
  for (const { threads, gpus, local } of tasks) {
    const core = layout.cores[Math.floor((threads.at(-1) ?? 0) / layout.type.threadsPerCore)];
    for (const gpu of gpus) {
      const device = layout.devices.find(({ name, index }) => name === 'gpu' && index === gpu.node);
      if (!core || !device) continue;
      const [source, target] = [toScreen(core), toScreen(device)];
      const from = { x: source.x + source.width / 2, y: source.y + source.height };
      const to = { x: target.x + target.width / 2, y: target.y };
      const bend = Math.max(5 * k, Math.abs(to.y - from.y) / 2);
      const curve = `M${from.x} ${from.y}C${from.x} ${from.y + bend} ${to.x} ${to.y - bend} ${to.x} ${to.y}`;
      const colour = local === false ? theme.danger : theme.text;
      surface.path(curve, { stroke: theme.panel, strokeWidth: 4, alpha: 0.8 });
      surface.path(curve, { stroke: colour, strokeWidth: 1.6, dashed: local === false });
      surface.path(dot(from, 2.4 * k) + dot(to, 2.4 * k), { fill: colour, stroke: theme.panel });
    }
  }
}
