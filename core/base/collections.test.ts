import fc from 'fast-check';
import { expect, test } from 'vitest';
import { at, groupBy, maxBy, upTo } from './lists';
import { Recent } from './recent';
import { nearestWord } from './spelling';
import { TimeQueue } from './time-queue';

test('a time queue gives the earliest first, and ties in order of arrival', () => {
  const property = fc.property(fc.array(fc.nat(9), { maxLength: 60, size: 'max' }), (times) => {
    const queue = new TimeQueue<number>();
    times.forEach((time, place) => queue.add(time, place));
    const copy = queue.clone();
    const expected = [...times.keys()].sort((a, b) => at(times, a) - at(times, b));
    expect(times.map(() => queue.take())).toEqual(expected);
    expect(queue.nextTime).toBe(Infinity);
    expect(times.map(() => copy.take())).toEqual(expected);
  });
  fc.assert(property, { seed: 1 });
});

test('a bounded cache keeps what is in use and forgets the rest', () => {
  const cache = new Recent<number, string>(4);
  for (const key of upTo(20)) {
    cache.set(key, `value ${key}`);
    expect(cache.get(0)).toBe('value 0');
  }
  expect([1, 19].map((key) => cache.get(key))).toEqual([undefined, 'value 19']);
});

test('lists', () => {
  expect(() => at([1], 1)).toThrow(RangeError);
  expect([upTo(3), upTo(0), upTo(-1)]).toEqual([[0, 1, 2], [], []]);
  expect(maxBy(upTo(500_000), (number) => number)).toBe(499_999);
  expect([...groupBy([3, 2, 5], (number) => number % 2).values()]).toEqual([[3, 5], [2]]);
});

test('a misspelling finds its word only if that is close', () => {
  expect(['sbtach', 'ls'].map((word) => nearestWord(word, ['salloc', 'sbatch']))).toEqual(['sbatch', null]);
});
