import { bisectRight, scaleLinear } from 'd3';
import { timeAt, type Simulation } from '../../../core/app';
import { endTime, positionAtTime } from '../../state/playback';

/** The share of the axis that instants take, and the share kept for what never ends. */
const [INSTANTS, TAIL] = [0.25, 0.05];

/**
 * Places along the timeline, from 0 to 1. Many things happen in no time at all, so each event takes a sliver of its
 * own besides the time that passes.
 */
export interface Axis {
  readonly perSecond: number;
  readonly ticks: readonly { readonly seconds: number; readonly at: number }[];
  at(position: number, seconds?: number): number;
  /** The clock is null where the place is at an event. */
  invert(place: number): { position: number; clock: number | null };
}

export function axisOf(simulation: Simulation): Axis {
  const { length } = simulation.events;
  const end = endTime(simulation);
  const perEvent = (end > 0 ? Math.min(INSTANTS, length * 0.015) : 1 - TAIL) / Math.max(1, length);
  const perSecond = end > 0 ? (1 - TAIL - perEvent * length) / end : 0;
  const at = (position: number, seconds = timeAt(simulation, position)): number =>
    position * perEvent + seconds * perSecond;
  const places = Array.from({ length: length + 1 }, (_, position) => at(position));
  const unit = [86400, 3600, 60].find((seconds) => end >= 4 * seconds) ?? 1;
  const marks =
    end > 0
      ? scaleLinear([0, end / unit], [0, 1])
          .ticks(7)
          .map((tick) => tick * unit)
          .filter(Number.isInteger)
      : [];
  return {
    perSecond,
    at,
    ticks: marks.map((seconds) => ({
      seconds,
      at: at(positionAtTime(simulation, seconds), seconds),
    })),
    invert(place) {
      const position = Math.max(0, bisectRight(places, place + perEvent / 2) - 1);
      const [from, until] = [timeAt(simulation, position), simulation.events[position]?.time];
      const seconds =
        until === undefined || perSecond === 0 ? from : Math.min(until, from + (place - at(position)) / perSecond);
      return { position, clock: seconds > from ? seconds : null };
    },
  };
}
