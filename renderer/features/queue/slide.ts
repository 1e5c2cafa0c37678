import { colourOf, type Box, type QueueView, type WaitingJob } from '../../../core/app';

const [MILLISECONDS, MOST_AT_ONCE] = [560, 12];

export interface Starter {
  readonly job: WaitingJob;
  /** Its place in the list that it has left. */
  readonly place: number;
}

/** The jobs that waited in one queue and run in the next. */
export function startersBetween(before: QueueView, after: QueueView): Starter[] {
  const running = new Set(
    after.blocks.flatMap(({ key, kind, isOver }) => (kind === 'running' && !isOver ? [key] : [])),
  );
  return before.waiting.flatMap((job, place) => (running.has(job.key) ? [{ job, place }] : [])).slice(0, MOST_AT_ONCE);
}

const styleOf = ({ x, y, width, height }: Box): Keyframe => ({
  left: `${x}px`,
  top: `${y}px`,
  width: `${width}px`,
  height: `${height}px`,
});

/** Moves a job from its row to its gap. Both are measured from the corner of `stage`. */
export async function slide(stage: HTMLElement, { label, order }: WaitingJob, from: Box, to: Box): Promise<void> {
  const { fill, ink } = colourOf(order);
  const chip = Object.assign(document.createElement('span'), { className: 'queue-slide', textContent: `Job ${label}` });
  Object.assign(chip.style, { background: fill, color: ink });
  chip.ariaHidden = 'true';
  stage.append(chip);
  const path = [
    { ...styleOf(from), opacity: 0.9, easing: 'cubic-bezier(0.5, 0, 0.2, 1)' },
    { ...styleOf(to), opacity: 1, offset: 0.85 },
    { ...styleOf(to), opacity: 0.6 },
  ];
  await Promise.allSettled([chip.animate(path, { duration: MILLISECONDS, fill: 'forwards' }).finished]);
  chip.remove();
}
