import { timeAt, type Plan, type QueueView, type RunCommand } from '../../core/app';
import { whileBusy } from './activity';
import { shownPosition, shownTime } from './derived';
import { createSideQueue } from './side-queue';
import type { AppState } from './store';

/** A pass of backfill over a long queue takes longer than a keystroke may. */
const onItsWorker = createSideQueue();

export const askQueue = (
  request: { plan: Plan; position: number; time: number; command?: RunCommand },
  unwanted = new AbortController().signal,
): Promise<QueueView> => whileBusy(onItsWorker((service) => service.queue(request), unwanted));

/** The playhead's whole second. It may rest at the time of the next event, which has then yet to happen. */
export function queueTime(state: AppState): number {
  const simulation = state.played?.simulation;
  if (!simulation) return 0;
  const position = shownPosition(state);
  const next = simulation.events[position]?.time ?? Infinity;
  return Math.max(timeAt(simulation, position), Math.min(Math.floor(shownTime(state)), next - 1));
}
