// Runs in a browser page, and paints the map on a real canvas one frame at a time.
import { createService } from '../../core/index';
import { canvasSurface } from '../../renderer/draw/canvas-surface';
import { layOutCluster } from '../../renderer/draw/cluster-layout';
import { paintScene } from '../../renderer/draw/paint-scene';
import { pictureAt } from '../../renderer/draw/picture';
import { THEMES } from '../../renderer/draw/tokens';
import { gpuJobs } from './plans';

const SIZE = { width: 1280, height: 720 };

const simulation = createService().simulate({ plan: gpuJobs(10_000, 4000, true) });
const layout = layOutCluster(simulation.cluster, SIZE.width / SIZE.height);
const last = simulation.events.length;
const full = pictureAt(simulation, last);
const context = Object.assign(document.body.appendChild(document.createElement('canvas')), SIZE).getContext('2d');

/** Each zoom doubles the last, from the whole cluster on. Gives the width of a node in pixels. */
async function paintFrame(zoom: number, motion: 'pan' | 'scrub', frame: number): Promise<number> {
  if (!context) throw new Error('This browser has no 2D canvas.');
  const k = Math.min(SIZE.width / layout.width, SIZE.height / layout.height) * 2 ** zoom;
  await new Promise<void>((done) =>
    requestAnimationFrame(() => {
      const picture = motion === 'pan' ? full : pictureAt(simulation, last - frame);
      context.clearRect(0, 0, SIZE.width, SIZE.height);
      paintScene(canvasSurface(context), { layout, picture, theme: THEMES.light }, { ...SIZE, x: -frame, y: 0, k });
      done();
    }),
  );
  return (layout.nodes[0]?.width ?? 0) * k;
}

Object.assign(globalThis, { paintFrame });
