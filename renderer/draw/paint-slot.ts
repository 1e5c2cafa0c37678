import { interpolateRgb } from 'd3';
import { cached } from '../../core';
import { IDLE_ALPHA } from './paint-bars';
import type { Held } from './picture';
import { fillOf, inkOf, isGreyed, type NodeFrame } from './scene';
import { inset, type Box } from './surface';
import { colourOf } from './tokens';

/** Who has a core or a device. */
export interface Slot {
  readonly jobs: Held[];
  readonly steps: Held[];
  ghost?: Held;
  /** A step that has just let go of it. */
  leaving?: Held;
}

export const emptySlot = (): Slot => ({ jobs: [], steps: [] });

/** The least zoom at which cores and devices are lettered. */
export const LETTERED_FROM = 0.6;

/** Too long for a core, "1042.3" is ".3". */
export function labelOf({ jobs, steps }: Slot, room: number): string {
  const label = (steps[0] ?? jobs[0])?.phase.label ?? '';
  return label.length <= room ? label : steps[0] ? label.slice(label.lastIndexOf('.')).slice(0, room) : '';
}

export const slotRadius = (k: number): number => (k < 0.5 ? 0 : Math.min(8, 5 * k));

const tints = new Map<string, string>();

/** One opaque fill costs half as much as a colour laid over another. */
const tinted = (ground: string, colour: string, share: number): string =>
  cached(tints, ground + colour + share, () => interpolateRgb(ground, colour)(share));

/** Free is empty, held but idle is outlined, running is filled, and overlapped is split. Gives the ink that reads on it. */
export function paintSlot(
  { surface, scene, k, plain }: NodeFrame,
  box: Box,
  { jobs, steps, ghost, leaving }: Slot,
): string {
  const { theme, change } = scene;
  const radius = plain ? 0 : slotRadius(k);
  const [job] = jobs;
  const [step] = steps;
  if (!step && plain) surface.box(box, job ? { fill: fillOf(scene, job), alpha: IDLE_ALPHA } : { fill: theme.panel });
  else if (!step) {
    if (!job || ghost) surface.box(box, { fill: theme.panel, stroke: job ? undefined : theme.line, radius });
    (ghost ? [] : jobs).forEach((one, place) => {
      const colour = fillOf(scene, one);
      surface.box(inset(box, 0.5 + place * 2.5), {
        fill: tinted(theme.panel, colour, k < 0.5 ? 0.3 : 0.12),
        stroke: colour,
        strokeWidth: k < 0.5 ? 1 : 1.5,
        radius,
        dashed: one.phase.state === 'suspended',
      });
    });
    if (leaving && change) surface.box(box, { fill: fillOf(scene, leaving), alpha: 1 - change.progress, radius });
  }
  steps.forEach((one, place) => {
    const { x, y, width, height } = box;
    // Later steps take a band each at the right, so the first one's label still reads.
    const band = Math.min(width * 0.3, (width * 0.6) / Math.max(1, steps.length - 1));
    const left = place === 0 ? 0 : width - band * (steps.length - place);
    const paint = { fill: fillOf(scene, one), alpha: one.phase.state === 'suspended' ? 0.4 : 1 };
    surface.box({ x: x + left, y, width: width - left, height }, { ...paint, radius });
    if (place === 0) return;
    surface.box({ x: x + left, y, width: band / 2, height }, paint);
    surface.box({ x: x + left - 0.5, y, width: 1, height }, { fill: theme.panel });
  });
  if (ghost) {
    const { fill } = colourOf(ghost.work.order);
    if (!step) surface.box(box, { fill, alpha: ghost.work.kind === 'step' ? 0.5 : 0.14, radius });
    surface.box(inset(box, 0.5), { stroke: step || job ? theme.text : fill, strokeWidth: 1.5, dashed: true, radius });
  }
  return step && step.phase.state !== 'suspended'
    ? inkOf(scene, step)
    : job && isGreyed(scene, job)
      ? theme.muted
      : theme.text;
}
