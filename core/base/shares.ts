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
  let odd = total - heldAt(level);
  return capacities.map((capacity) => {
    if (capacity <= level || odd <= 0) return Math.min(capacity, level);
    odd -= 1;
    return level + 1;
  });
}
