import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatDuration, parseCount, parseDuration, parseMebibytes, parseMinutes } from './quantities';
import { formatRanges, parseRanges } from './ranges';
import { formatMemory } from './units';

test('counts and sizes go in powers of 1024', () => {
  expect(['4', '4k', '2G', '1KB', '-1', '1.5', '9999999999p'].map(parseCount)).toEqual([
    4,
    4096,
    2 ** 31,
    1000,
    null,
    null,
    null,
  ]);
  expect(['500', '64g', '1TB', '1025K', '', '4 G'].map(parseMebibytes)).toEqual([500, 65536, 2 ** 20, 2, null, null]);
  expect([500, 2048, 2049, 2 ** 20].map(formatMemory)).toEqual(['500 MiB', '2 GiB', '2049 MiB', '1 TiB']);
});

test.each([
  ['5', 300],
  ['5:30', 330],
  ['1:00:01', 3601],
  ['1-2', 93_600],
  ['1-2:03', 93_780],
  ['Unlimited', Infinity],
  ['1:2:3:4', null],
  ['soon', null],
])('the time "%s"', (text, seconds) => expect(parseDuration(text)).toBe(seconds));

test('a limit rounds up to minutes', () => expect(parseMinutes('1:01')).toBe(2));

test('a printed time reads back', () => {
  const property = fc.property(fc.nat(400_000), fc.boolean(), (seconds, full) => {
    expect(parseDuration(formatDuration(seconds, full))).toBe(seconds);
  });
  fc.assert(property, { seed: 1 });
});

test('printed ranges read back in order, without repeats', () => {
  const property = fc.property(fc.array(fc.nat(20)), (numbers) => {
    expect(parseRanges(formatRanges(numbers), 21)).toEqual([...new Set(numbers)].sort((a, b) => a - b));
  });
  fc.assert(property, { seed: 1 });
  expect(formatRanges([5, 0, 1, 2, 2])).toBe('0-2,5');
  expect(['2-1', '1,', '0-99999999999', 'a'].map((text) => parseRanges(text, 64))).toEqual([null, null, null, null]);
});
