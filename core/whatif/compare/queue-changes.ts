import { groupBy, sumBy } from '../../base/lists';
import { counted } from '../../base/units';
import type { World } from '../../simulate/world';
import { coursesIn, type JobCourse } from '../measure/job-runs';

type Pair = readonly [before: JobCourse, after: JobCourse];

const newly =
  (holds: (course: JobCourse) => boolean) =>
  ([before, after]: Pair): boolean =>
    holds(after) && !holds(before);

const waitedMore = ([before, after]: Pair): number =>
  before.wait === null || after.wait === null ? 0 : after.wait - before.wait;

const TURNS: readonly (readonly [words: string, holds: (pair: Pair) => boolean])[] = [
  ['a shorter wait', (pair) => waitedMore(pair) < 0],
  ['a longer wait', (pair) => waitedMore(pair) > 0],
  ['a start only here', newly(({ wait }) => wait !== null)],
  ['no start here', newly(({ wait }) => wait === null)],
  ['preempted only here', newly(({ wasPreempted }) => wasPreempted)],
  ['backfilled only here', newly(({ wasBackfilled }) => wasBackfilled)],
  ['cut by the time limit only here', newly(({ job }) => job.ending === 'timeout')],
];

/** How the queue treats a variant's jobs otherwise than the plan's: nothing where it treats them alike. */
export function describeQueueChanges(base: World, other: World): string[] {
  const earlier = new Map(coursesIn(base).map((course) => [course.job.key, course]));
  const pairs = coursesIn(other).flatMap((after): Pair[] => {
    const before = earlier.get(after.job.key);
    return before ? [[before, after]] : [];
  });
  const turns = TURNS.flatMap(([words, holds]) => {
    const count = sumBy(pairs, (pair) => Number(holds(pair)));
    return count > 0 ? `${words} (${counted(count, 'job')})` : [];
  });
  const known = new Set(pairs.flatMap(([before]) => [...before.reasons]));
  const fresh = pairs.flatMap(([, after]) => [...after.reasons]).filter((reason) => !known.has(reason));
  const reasons = [...groupBy(fresh, (reason) => reason)].map(
    ([reason, all]) => `${reason} (${counted(all.length, 'job')})`,
  );
  return [
    ...(turns.length > 0 ? [`In the queue: ${turns.join(', ')}.`] : []),
    ...(turns.length > 0 && reasons.length > 0
      ? [`Pending reasons that the plan never gives: ${reasons.join(', ')}.`]
      : []),
  ];
}
