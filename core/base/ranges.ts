export interface Range {
  readonly first: number;
  readonly last: number;
}

/** Joins neighbours in the order given: [0, 1, 2, 5] gives 0–2 and 5–5. */
export function toRanges(numbers: Iterable<number>): Range[] {
  const ranges: { first: number; last: number }[] = [];
  for (const number of numbers) {
    const open = ranges.at(-1);
    if (open && number === open.last + 1) open.last = number;
    else ranges.push({ first: number, last: number });
  }
  return ranges;
}

/** [5, 0, 1, 2] gives "0-2,5". */
export function formatRanges(numbers: Iterable<number>): string {
  const given = [...numbers];
  const ascending = given.every((number, place) => number > (given[place - 1] ?? -Infinity));
  return toRanges(ascending ? given : [...new Set(given)].sort((a, b) => a - b))
    .map(({ first, last }) => (first === last ? `${first}` : `${first}-${last}`))
    .join(',');
}

/** "0-2,5" gives [0, 1, 2, 5]; null if it is malformed or reaches `bound`. */
export function parseRanges(text: string, bound: number): number[] | null {
  const numbers: number[] = [];
  for (const part of text === '' ? [] : text.split(',')) {
    const match = /^(\d+)(?:-(\d+))?$/.exec(part);
    if (!match) return null;
    const first = Number(match[1]);
    const last = Number(match[2] ?? first);
    if (last < first || last >= bound) return null;
    for (let number = first; number <= last; number++) numbers.push(number);
  }
  return numbers;
}
