import { forEachNodeIn } from './cluster-layout';
import { IDLE_ALPHA } from './paint-bars';
import { filledShare, fillOf, type Scene, type Viewport } from './scene';
import type { Box, Surface } from './surface';

type Batches = Map<string, number[]>;

function batchOf(batches: Batches, colour: string): number[] {
  let batch = batches.get(colour);
  if (!batch) batches.set(colour, (batch = []));
  return batch;
}

/** Each node as one cell that fills from the left. Thousands are in view, so they are drawn a colour at a time. */
export function paintCells(
  surface: Surface,
  scene: Scene,
  view: Box,
  { x, y, k }: Pick<Viewport, 'x' | 'y' | 'k'>,
): void {
  const free: number[] = [];
  const solid: Batches = new Map();
  const pale: Batches = new Map();
  forEachNodeIn(scene.layout, view, (node) => {
    const left = x + node.x * k;
    const top = y + node.y * k;
    const width = node.width * k;
    const height = node.height * k;
    const held = scene.picture.nodes.get(node.index) ?? [];
    const hasSteps = held.length > 1 && held.some(({ work }) => work.kind === 'step');
    let byJobs = 0;
    let bySteps = 0;
    for (const one of held) {
      const isJob = one.work.kind === 'job';
      const taken = isJob ? byJobs : bySteps;
      const part = Math.min(
        width - taken,
        (width * one.holding.cores.length * filledShare(scene, one)) / node.layout.cores.length,
      );
      if (part > 0) batchOf(isJob && hasSteps ? pale : solid, fillOf(scene, one)).push(left + taken, top, part, height);
      if (isJob) byJobs += part;
      else bySteps += part;
    }
    if (width - byJobs > 0.01) free.push(left + byJobs, top, width - byJobs, height);
  });
  surface.boxes(free, scene.theme.line, 1);
  for (const [colour, numbers] of pale) surface.boxes(numbers, colour, IDLE_ALPHA);
  for (const [colour, numbers] of solid) surface.boxes(numbers, colour, 1);
}
