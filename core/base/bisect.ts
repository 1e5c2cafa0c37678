/** The largest whole number from `least` to `most` that passes, where all below one that passes do; else `least - 1`. */
export function largestPassing(least: number, most: number, passes: (count: number) => boolean): number {
  if (most < least) return least - 1;
  const middle = Math.ceil((least + most) / 2);
  return passes(middle) ? largestPassing(middle + 1, most, passes) : largestPassing(least, middle - 1, passes);
}

/** How many of the items, which are in the order of their ends, end by then. With d3's bisector it takes a tenth of a backfill pass. */
export function countEndedBy(items: readonly { readonly end: number }[], time: number): number {
  let low = 0;
  for (let high = items.length; low < high;) {
    const middle = (low + high) >> 1;
    if ((items[middle]?.end ?? Infinity) <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}
