import { canvasSurface } from '../draw/canvas-surface';
import { drawingOf, pictureSvg, type PictureOptions } from '../draw/svg';
import { THEMES } from '../draw/tokens';
import { tasksCsv } from '../features/inspector/task-text';
import { shownPosition } from '../state/derived';
import { exportAs } from '../state/plan-files';
import { service } from '../state/service';
import { getApp, type Played } from '../state/store';

/** A canvas larger than this fails in some browsers. */
const LONGEST_SIDE = 8192;

function shown(): Played & { options: PictureOptions } {
  const state = getApp();
  const { played, theme, osIds, selected, inspection } = state;
  if (!played) throw new Error('There is no picture to export yet.');
  return {
    ...played,
    options: {
      position: shownPosition(state),
      theme: THEMES[theme],
      title: played.plan.title,
      osIds,
      selected,
      tasks: inspection?.tasks,
    },
  };
}

export function exportSvg(): Promise<boolean> {
  const { simulation, options } = shown();
  return exportAs('svg', pictureSvg(simulation, options));
}

export async function exportPng(): Promise<boolean> {
  const { simulation, options } = shown();
  const drawing = drawingOf(simulation, options);
  const scale = Math.min(2, LONGEST_SIDE / Math.max(drawing.width, drawing.height));
  const canvas = Object.assign(document.createElement('canvas'), {
    width: drawing.width * scale,
    height: drawing.height * scale,
  });
  const context = canvas.getContext('2d');
  context?.scale(scale, scale);
  if (context) drawing.paint(canvasSurface(context));
  const blob = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve));
  if (!blob) throw new Error('The picture is too large for a PNG. Export it as SVG.');
  return exportAs('png', new Uint8Array(await blob.arrayBuffer()));
}

export async function exportCsv(): Promise<boolean> {
  const { plan, simulation } = shown();
  const steps = simulation.work.flatMap((work) => {
    const start = work.kind === 'step' ? work.phases.find(({ state }) => state === 'running') : undefined;
    return start ? [{ work, start }] : [];
  });
  const inspected = [];
  for (const { work, start } of steps) {
    const inspection = await service.inspect({ plan, key: work.key, position: start.event + 1 });
    inspected.push({ label: start.label ?? '', text: work.text, tasks: inspection?.tasks ?? [] });
  }
  return exportAs('csv', tasksCsv(inspected, simulation.cluster));
}

export const exportScript = async (): Promise<boolean> =>
  exportAs('sh', await service.exportScript({ plan: getApp().plan }));
