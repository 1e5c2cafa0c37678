import { isActive, isSuspended } from './node-use';
import { IDLE_ALPHA } from './paint-bars';
import type { Held } from './held';
import { fillOf, inkOf, isGreyed, type NodeFrame } from './scene';
import { inset, type Box, type Surface } from './surface';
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

/** Whose name it bears: what runs comes before what is suspended, and a step before its job. */
export const ownerOf = ({ jobs, steps }: Slot): Held | undefined =>
  steps.find(isActive) ?? steps.find((step) => !isSuspended(step)) ?? jobs.find(isActive) ?? steps[0] ?? jobs[0];

/** Too long for a core, "1042.3" is ".3". */
export function labelOf(slot: Slot, room: number): string {
  const owner = ownerOf(slot);
  const label = owner?.phase.label ?? '';
  return label.length <= room
    ? label
    : owner?.work.kind === 'step'
      ? label.slice(label.lastIndexOf('.')).slice(0, room)
      : '';
}

export const slotRadius = (k: number): number => (k < 0.5 ? 0 : Math.min(8, 5 * k));

/** Held but idle: an outline for each job, and for each step whose tasks here have exited, one within another. */
function paintIdle({ surface, scene, k }: NodeFrame, box: Box, holders: readonly Held[], radius: number): void {
  holders.forEach((one, place) => {
    const colour = fillOf(scene, one);
    surface.box(inset(box, 0.5 + place * 2.5), {
      fill: scene.memory.tinted(scene.theme.panel, colour, k < 0.5 ? 0.3 : 0.12),
      stroke: colour,
      strokeWidth: k < 0.5 ? 1 : 1.5,
      radius,
    });
  });
}

function paintRunning({ surface, scene }: NodeFrame, box: Box, steps: readonly Held[], radius: number): void {
  const { x, y, width, height } = box;
  // Later steps take a band each at the right, so the first one's label still reads.
  const band = Math.min(width * 0.3, (width * 0.6) / Math.max(1, steps.length - 1));
  steps.forEach((one, place) => {
    const left = place === 0 ? 0 : width - band * (steps.length - place);
    const fill = fillOf(scene, one);
    surface.box({ x: x + left, y, width: width - left, height }, { fill, radius });
    if (place === 0) return;
    surface.box({ x: x + left, y, width: band / 2, height }, { fill });
    surface.box({ x: x + left - 0.5, y, width: 1, height }, { fill: scene.theme.panel });
  });
}

/** A pause sign in the corner, which shows on whatever has the core meanwhile. */
export function paintPause(surface: Surface, { x, y, width }: Box, size: number, colour: string, ground: string): void {
  const [left, top] = [x + width - size * 1.45, y + size * 0.45];
  surface.box(inset({ x: left, y: top, width: size, height: size }, -size / 5), { fill: ground, radius: size / 4 });
  for (const along of [0.08, 0.6])
    surface.box({ x: left + along * size, y: top, width: size * 0.32, height: size }, { fill: colour });
}

/**
 * Free is empty, held but idle is outlined, running is filled, overlapped is split, and suspended is dashed with a
 * pause sign. Gives the ink that reads on it.
 */
export function paintSlot(frame: NodeFrame, box: Box, slot: Slot): string {
  const { surface, scene, k, plain } = frame;
  const { theme, change } = scene;
  const { ghost, leaving } = slot;
  const radius = plain ? 0 : slotRadius(k);
  const jobs = slot.jobs.filter(isActive);
  const steps = slot.steps.filter(isActive);
  const suspended = slot.jobs.find(isSuspended);
  const [job] = jobs;
  const [step] = steps;
  if (step) {
    paintRunning(frame, box, steps, radius);
    const idle = plain ? undefined : jobs.find(({ work }) => steps.every((one) => one.work.job !== work.key));
    if (idle) surface.box(inset(box, 1), { stroke: fillOf(scene, idle), strokeWidth: 2, radius });
  } else if (plain) {
    surface.box(box, job ? { fill: fillOf(scene, job), alpha: IDLE_ALPHA } : { fill: theme.panel });
  } else {
    if (!job || ghost)
      surface.box(box, { fill: theme.panel, stroke: job || suspended ? undefined : theme.line, radius });
    if (!ghost) paintIdle(frame, box, [...jobs, ...slot.steps.filter((one) => !isSuspended(one))], radius);
    if (suspended && !job && !ghost)
      surface.box(inset(box, 0.5), { stroke: fillOf(scene, suspended), strokeWidth: 1, dashed: true, radius });
    if (leaving && change) surface.box(box, { fill: fillOf(scene, leaving), alpha: 1 - change.progress, radius });
  }
  if (suspended) paintPause(surface, box, Math.max(3.5, 5.5 * k), fillOf(scene, suspended), theme.panel);
  if (ghost) {
    const { fill } = colourOf(ghost.work.order);
    if (!step) surface.box(box, { fill, alpha: ghost.work.kind === 'step' ? 0.5 : 0.14, radius });
    surface.box(inset(box, 0.5), { stroke: step || job ? theme.text : fill, strokeWidth: 1.5, dashed: true, radius });
  }
  if (step) return inkOf(scene, step);
  return (job ? isGreyed(scene, job) : suspended) ? theme.muted : theme.text;
}
