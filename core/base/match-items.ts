import { diffArrays } from 'diff';
import { at, filled, groupBy, upTo } from './lists';

/** The shortest diff takes time by the square of what differs, and so does pairing what is left. */
const [MOST_EDITS, MOST_PAIRS] = [2000, 10_000];

/** How alike two items are; 0 where one cannot be the other, changed. */
type Likeness = (before: string, after: string) => number;

interface Change {
  readonly added: boolean;
  readonly removed: boolean;
  readonly count: number;
}

/** Places of the items that went and came between two that stayed. */
interface Gap {
  readonly went: number[];
  readonly came: number[];
}

/** How many items the lists share at their start, and how many more at their end. */
export function sharedEnds<Item>(a: ArrayLike<Item>, b: ArrayLike<Item>): [number, number] {
  const most = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < most && a[head] === b[head]) head++;
  while (head + tail < most && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++;
  return [head, tail];
}

/** Notes in `origins` the items that stayed, and gives the gaps between them. */
function matchUnchanged(before: readonly string[], after: readonly string[], origins: (number | null)[]): Gap[] {
  // Ends first: of two equal items, the one that is being typed in must be the one that changed.
  const [head, tail] = sharedEnds(before, after);
  const [went, came] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  const middle: Change[] = diffArrays(went, came, { maxEditLength: MOST_EDITS }) ?? [
    { added: false, removed: true, count: went.length },
    { added: true, removed: false, count: came.length },
  ];
  const unchanged = (count: number): Change => ({ added: false, removed: false, count });
  const gaps: Gap[] = [];
  let [from, to] = [0, 0];
  for (const { added, removed, count } of [unchanged(head), ...middle, unchanged(tail)]) {
    if (!added && !removed) gaps.push({ went: [], came: [] });
    for (let turn = 0; turn < count; turn++) {
      if (added) gaps.at(-1)?.came.push(to++);
      else if (removed) gaps.at(-1)?.went.push(from++);
      else origins[to++] = from++;
    }
  }
  return gaps;
}

function candidates({ went, came }: Gap): (readonly [number, number])[] {
  return went.length * came.length > MOST_PAIRS
    ? upTo(Math.min(went.length, came.length)).map((place) => [at(went, place), at(came, place)])
    : went.flatMap((from) => came.map((to) => [from, to] as const));
}

/** For each item of `after`, the place in `before` of the one that it is: unchanged, moved, or changed where it stood. */
export function matchItems(before: readonly string[], after: readonly string[], likeness: Likeness): (number | null)[] {
  const origins = filled<number | null>(after.length, null);
  const gaps = matchUnchanged(before, after, origins);
  const taken = new Set<number>();
  function pair(from: number | undefined, to: number): void {
    if (from === undefined || taken.has(from) || origins[to] !== null) return;
    origins[to] = from;
    taken.add(from);
  }
  const wentByText = groupBy(gaps.flatMap(({ went }) => went).reverse(), (from) => at(before, from));
  for (const to of gaps.flatMap(({ came }) => came)) pair(wentByText.get(at(after, to))?.pop(), to);
  const alike = gaps
    .flatMap(candidates)
    .map(([from, to]) => ({ from, to, score: likeness(at(before, from), at(after, to)) }))
    .filter(({ score }) => score > 0);
  for (const { from, to } of alike.sort((a, b) => b.score - a.score)) pair(from, to);
  return origins;
}

/** The other way round: where each item of the earlier list has gone. */
export const destinations = (origins: readonly (number | null)[]): Map<number, number> =>
  new Map(origins.flatMap((from, to) => (from === null ? [] : [[from, to] as const])));
