import { maxBy, sumBy } from './lists';

/** The largest whole number from `least` to `most` that passes, where all below one that passes do; else `least - 1`. */
export function largestPassing(least: number, most: number, passes: (count: number) => boolean): number {
  if (most < least) return least - 1;
  const middle = Math.ceil((least + most) / 2);
  return passes(middle) ? largestPassing(middle + 1, most, passes) : largestPassing(least, middle - 1, passes);
}

/** Divides `total` as evenly as the capacities allow. What does not divide goes to the first that have room. */
export function shareEvenly(capacities: readonly number[], total: number): number[] {
  const heldAt = (level: number): number => sumBy(capacities, (capacity) => Math.min(capacity, level));
  const highest = maxBy(capacities, (capacity) => capacity);
  const level = largestPassing(1, highest, (tried) => heldAt(tried) <= total);
  const roomy = [...capacities.entries()].flatMap(([place, capacity]) => (capacity > level ? [place] : []));
  const toppedUp = new Set(roomy.slice(0, Math.max(0, total - heldAt(level))));
  return capacities.map((capacity, place) => Math.min(capacity, toppedUp.has(place) ? level + 1 : level));
}
