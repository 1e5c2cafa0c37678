/** How much each source gives towards `wanted`, where one is used up before the next is touched. */
export function drawInOrder(wanted: number, sources: readonly number[]): number[] {
  let missing = wanted;
  return sources.map((has) => {
    const drawn = Math.min(has, missing);
    missing -= drawn;
    return drawn;
  });
}

/** How many of the first amounts it takes to reach `wanted`; null if all of them do not. */
export function countToReach(wanted: number, amounts: readonly number[]): number | null {
  let reached = 0;
  for (const [count, amount] of amounts.entries()) {
    if (reached >= wanted) return count;
    reached += amount;
  }
  return reached >= wanted ? amounts.length : null;
}
