/** Indexes a list where a miss would be a bug. */
export function at<T>(list: ArrayLike<T>, index: number): T {
  const item = list[index];
  if (item === undefined) throw new RangeError(`No item ${index} in a list of ${list.length}`);
  return item;
}

export function upTo(count: number): number[] {
  const numbers = new Array<number>(count >= 1 ? Math.floor(count) : 0);
  for (let number = 0; number < numbers.length; number++) numbers[number] = number;
  return numbers;
}

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

export const sumBy = <T>(items: readonly T[], value: (item: T) => number): number =>
  items.reduce((total, item) => total + value(item), 0);

export const unique = <T>(items: Iterable<T>): T[] => [...new Set(items)];

/** Groups keep the order in which their keys first appear. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Like `toSorted`, but a list that is in order is given back as it is: a sort costs much even for one item. */
export const inOrder = <T>(items: readonly T[], compare: (a: T, b: T) => number): readonly T[] =>
  items.every((item, index) => index === 0 || !(compare(at(items, index - 1), item) > 0))
    ? items
    : items.toSorted(compare);

export const rotate = <T>(items: readonly T[], start: number): T[] => [...items.slice(start), ...items.slice(0, start)];

/** `Math.max(...values)` overflows the stack on a long list. */
export function maxBy<T>(items: Iterable<T>, value: (item: T) => number, least = 0): number {
  let most = least;
  for (const item of items) most = Math.max(most, value(item));
  return most;
}

export function cached<Key, Value>(
  cache: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  compute: () => Value,
): Value {
  const known = cache.get(key);
  if (known !== undefined) return known;
  const value = compute();
  cache.set(key, value);
  return value;
}

export const filled = <T>(count: number, value: T): T[] => new Array<T>(count).fill(value);

/** Adds to one counter of a list. */
export function bump(counters: number[], index: number, by = 1): void {
  counters[index] = (counters[index] ?? 0) + by;
}

/** Like `map`, but an item that is `alike` the one before it gets the very same result. */
export function mapRuns<T, Mapped>(
  items: readonly T[],
  alike: (before: T, item: T) => boolean,
  map: (item: T, index: number) => Mapped,
): Mapped[] {
  let result: Mapped;
  return items.map((item, index) => {
    if (index === 0 || !alike(at(items, index - 1), item)) result = map(item, index);
    return result;
  });
}
