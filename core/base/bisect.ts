/** The largest whole number from `least` to `most` that passes, where all below one that passes do; else `least - 1`. */
export function largestPassing(least: number, most: number, passes: (count: number) => boolean): number {
  if (most < least) return least - 1;
  const middle = Math.ceil((least + most) / 2);
  return passes(middle) ? largestPassing(middle + 1, most, passes) : largestPassing(least, middle - 1, passes);
}
