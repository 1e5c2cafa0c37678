import { timeAt, type EventView, type Simulation } from '../../core/app';
import { positionAtTime } from './playback';
import { positionOf, type AppState } from './store';

const nameOf = ({ typed, command, changed }: EventView): string => `${command} ${typed ? '' : changed.join()}`;

/** Several events can share a time: the playhead stays behind the last of them that it had passed. */
function positionAmong(before: Simulation, position: number, time: number, after: Simulation): number {
  const end = positionAtTime(after, time);
  if ((before.events[position]?.time ?? Infinity) > time) return end;
  const start = after.events.findLastIndex((event) => event.time < time) + 1;
  const places = new Map(after.events.slice(start, end).map((event, place) => [nameOf(event), start + place]));
  const passed = before.events.slice(0, position).findLast((event) => event.time === time && places.has(nameOf(event)));
  return passed ? (places.get(nameOf(passed)) ?? start) + 1 : start;
}

/** The playhead for a plan that has been played again. An edit renumbers the events, and the clock stays. */
export function sameMoment(state: AppState, after: Simulation): Partial<AppState> {
  const { played, playhead, clock } = state;
  if (!played || (playhead === null && clock === null)) return {};
  const time = clock ?? timeAt(played.simulation, positionOf(state));
  const position = positionAmong(played.simulation, positionOf(state), time, after);
  return { playhead: position, clock: time === timeAt(after, position) ? null : time };
}
