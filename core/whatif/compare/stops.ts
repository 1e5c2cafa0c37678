import type { Sample, Stop } from '../measure/samples';

const byStop = (a: Stop, b: Stop): number => a.time - b.time || a.typed - b.typed;

/** A variant's state at a stop of the shared playhead; undefined before anything has happened. */
export const sampleAt = (samples: readonly Sample[], stop: Stop): Sample | undefined =>
  samples.findLast((sample) => byStop(sample, stop) <= 0);

export function mergeStops(stops: readonly Stop[]): Stop[] {
  const all = stops.map(({ time, typed }) => ({ time, typed })).sort(byStop);
  return all.filter((stop, place) => byStop(stop, all[place - 1] ?? { time: -1, typed: 0 }) !== 0);
}
