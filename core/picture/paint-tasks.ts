import { least } from 'd3-array';
import { pathRound } from 'd3-path';
import { sumBy } from '../base/lists';
import type { TaskView } from '../service/views/task-view';
import { CHANNEL, GUTTER } from './node-layout';
import type { NodeFrame } from './scene';
import { centreOf, type Box, type Point } from './surface';

/** More lines than this on one node would hide it. */
const MOST_LINES = 64;
const TRACKS = 3;

function dots(points: readonly Point[], radius: number): string {
  const path = pathRound(2);
  for (const { x, y } of points) {
    path.moveTo(x + radius, y);
    path.arc(x, y, radius, 0, 2 * Math.PI);
  }
  return path.toString();
}

/** Down the gutter beside a core and along the channel above the devices, so that it crosses no label. */
function route(core: Box, device: Box, track: number, k: number): Point[] {
  const channel = device.y - (CHANNEL * k * (track + 1)) / (TRACKS + 1);
  const bottom = core.y + core.height;
  const adjoins = bottom < device.y && device.y - bottom <= (CHANNEL + 1) * k;
  const from = adjoins
    ? { x: centreOf(core).x, y: bottom }
    : { x: core.x + core.width + (GUTTER * k) / 2, y: centreOf(core).y };
  const margin = 10 * k;
  const to = { x: Math.min(Math.max(from.x, device.x + margin), device.x + device.width - margin), y: device.y };
  return [from, { x: from.x, y: channel }, { x: to.x, y: channel }, to];
}

function rounded([from, ...rest]: readonly Point[], radius: number): string {
  const path = pathRound(2);
  if (from) path.moveTo(from.x, from.y);
  rest.forEach(({ x, y }, place) => {
    const next = rest[place + 1];
    if (next) path.arcTo(x, y, next.x, next.y, Math.min(radius, Math.abs((rest[1]?.x ?? 0) - (from?.x ?? 0)) / 2));
    else path.lineTo(x, y);
  });
  return path.toString();
}

/** A line from each rank to its GPUs; dashed, in the colour of danger, where it runs far from them. */
export function paintTasks(
  { surface, scene: { theme, change, spotlight }, node: { layout }, k, toScreen }: NodeFrame,
  tasks: readonly TaskView[],
): void {
  if (change || spotlight || sumBy(tasks, ({ gpus }) => gpus.length) > MOST_LINES) return;
  tasks.forEach(({ threads, gpus, local }, turn) => {
    const cores = threads.flatMap((thread) => layout.cores[Math.floor(thread / layout.type.threadsPerCore)] ?? []);
    const colour = local === false ? theme.danger : theme.text;
    for (const gpu of gpus) {
      const device = layout.devices.find(({ name, index }) => name === 'gpu' && index === gpu.node);
      const core = device && least(cores, (own) => Math.hypot(centreOf(own).x - centreOf(device).x, own.y - device.y));
      if (!core || !device) continue;
      const points = route(toScreen(core), toScreen(device), turn % TRACKS, k);
      const line = rounded(points, 3 * k);
      surface.path(line, { stroke: theme.ground, strokeWidth: 3 });
      surface.path(line, { stroke: colour, strokeWidth: Math.max(1.2, 1.1 * k), dashed: local === false });
      const [start, , , end] = points;
      if (start && end) surface.path(dots([start, end], Math.max(2.2, 2.6 * k)), { fill: colour, stroke: theme.panel });
    }
  });
}
