import { bisector } from 'd3-array';
import { at, unique, upTo } from '../../base/lists';
import type { Sample, Stop } from '../measure/samples';

const byStop = (a: Stop, b: Stop): number => a.time - b.time || a.typed - b.typed;
const stopSearch = bisector(byStop);

/** A variant's state at a stop of the shared playhead; undefined before anything has happened. */
export const sampleAt = (samples: readonly Sample[], stop: Stop): Sample | undefined =>
  samples[stopSearch.right(samples, stop) - 1];

export function mergeStops(stops: readonly Stop[]): Stop[] {
  const all = stops.map(({ time, typed }) => ({ time, typed })).sort(byStop);
  return all.filter((stop, place) => byStop(stop, all[place - 1] ?? { time: -1, typed: 0 }) !== 0);
}

/** At most `most` of the stops, evenly spread, and ending with the last. */
export function thinStops(stops: readonly Stop[], most: number): readonly Stop[] {
  if (stops.length <= most) return stops;
  // A burst of submissions would otherwise take most of the playhead, with the clock standing still.
  const moments = stops.at(-1)?.time ? stops.filter(({ time }, turn) => time !== stops[turn + 1]?.time) : stops;
  const count = Math.min(most, moments.length);
  return upTo(count).map((turn) => at(moments, Math.round(((turn + 1) * moments.length) / count) - 1));
}

/** Only the samples that `sampleAt` gives for these stops. */
export const samplesFor = (samples: readonly Sample[], stops: readonly Stop[]): Sample[] =>
  unique(stops.flatMap((stop) => sampleAt(samples, stop) ?? []));
