import { bisector, timer } from 'd3';
import { pictureAt } from './pictures';
import { timeAt, type CommandId, type EventView, type Simulation } from '../../core/app';
import { setBusy } from './activity';
import { getApp, positionOf, setApp } from './store';

/** At normal speed the whole clock plays in this long, and each event is held long enough to be seen. */
const [WHOLE_SECONDS, DWELL_SECONDS] = [14, 0.8];

const eventTimes = bisector((event: EventView) => event.time);

export const endTime = (simulation: Simulation): number => timeAt(simulation, simulation.events.length);

export const positionAtTime = ({ events }: Simulation, seconds: number): number => eventTimes.right(events, seconds);

/** The position just before a command is typed. */
export const positionBefore = ({ events }: Simulation, id: CommandId): number =>
  Math.max(
    0,
    events.findIndex(({ typed, command }) => typed && command === id),
  );

/** The playhead races when it jumps over so many events, again and again within so long. */
const [RACING_EVENTS, RACING_MILLISECONDS] = [4, 150];
let racing: ReturnType<typeof setTimeout> | undefined;

function comeToRest(): void {
  racing = undefined;
  setApp({ detailsAt: null });
  setBusy(false);
}

export function seek(position: number, clock: number | null = null): void {
  const state = getApp();
  const simulation = state.played?.simulation;
  if (!simulation) return;
  const [from, to] = [positionOf(state), Math.max(0, Math.min(position, simulation.events.length))];
  let { detailsAt } = state;
  if (Math.abs(to - from) > RACING_EVENTS) {
    if (racing) detailsAt ??= { position: from, picture: pictureAt(simulation, from) };
    else setBusy(true);
    clearTimeout(racing);
    racing = setTimeout(comeToRest, RACING_MILLISECONDS);
  }
  setApp({ playhead: to === simulation.restPosition ? null : to, clock, scrubbed: true, spotlight: null, detailsAt });
}

export const pause = (): void => setApp({ playing: false });

export function stepBy(events: number): void {
  pause();
  seek(positionOf(getApp()) + events);
}

let ticker: ReturnType<typeof timer> | undefined;

export function togglePlay(): void {
  const state = getApp();
  if (state.playing || !state.played) return pause();
  if (positionOf(state) >= state.played.simulation.events.length) seek(0);
  setApp({ playing: true });
  let [before, held] = [0, 0];
  ticker?.stop();
  ticker = timer((elapsed) => {
    const { played, playing, speed, clock } = getApp();
    const position = positionOf(getApp());
    const next = played?.simulation.events[position];
    if (!played || !playing || !next) {
      ticker?.stop();
      pause();
      return;
    }
    const { simulation } = played;
    const passed = ((elapsed - before) / 1000) * speed;
    before = elapsed;
    held += passed;
    const now = (clock ?? timeAt(simulation, position)) + (passed * endTime(simulation)) / WHOLE_SECONDS;
    const dwell = Math.min(DWELL_SECONDS, WHOLE_SECONDS / simulation.events.length);
    if (now < next.time || held < dwell) return setApp({ clock: Math.min(now, next.time) });
    seek(Math.max(position + 1, Math.min(positionAtTime(simulation, now), position + Math.floor(held / dwell))));
    held = 0;
  });
}
