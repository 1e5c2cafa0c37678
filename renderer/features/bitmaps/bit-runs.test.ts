import { expect, test } from 'vitest';
import { bitRuns } from './bit-runs';

test('runs break at a group, at a change of value, and where the order of picking jumps', () => {
  expect(bitRuns(8, 4, [2, 3, 4, 1]).map(({ first, length, turn }) => [first, length, turn])).toEqual([
    [0, 1, null],
    [1, 1, 3],
    [2, 2, 0],
    [4, 1, 2],
    [5, 3, null],
  ]);
});
