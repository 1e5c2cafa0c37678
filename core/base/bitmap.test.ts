import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as Bits from './bitmap';
import { countBits, isMember, lowestBit, pack, setMember } from './packed-set';

const indexes = fc.array(fc.nat(200), { maxLength: 80, size: 'max' });
const sorted = (numbers: number[]) => [...new Set(numbers)].sort((a, b) => a - b);

test('a bitmap behaves as the set of its indexes', () => {
  const property = fc.property(indexes, indexes, (a, b) => {
    const [left, right] = [Bits.of(a), Bits.of(b)];
    expect(Bits.members(left)).toEqual(sorted(a));
    expect(Bits.count(left)).toBe(new Set(a).size);
    expect(Bits.first(left)).toBe(sorted(a)[0]);
    expect(Bits.members(Bits.union(left, right))).toEqual(sorted([...a, ...b]));
    expect(Bits.members(Bits.intersect(left, right))).toEqual(sorted(a.filter((index) => b.includes(index))));
    expect(Bits.members(Bits.without(left, right))).toEqual(sorted(a.filter((index) => !b.includes(index))));
    expect(Bits.overlaps(left, right)).toBe(a.some((index) => b.includes(index)));
  });
  fc.assert(property, { seed: 1 });
});

test('a span crosses words', () => {
  expect(Bits.members(Bits.span(30, 4))).toEqual([30, 31, 32, 33]);
  expect(Bits.of([30, 31, 32, 33])).toBe(Bits.span(30, 4));
  expect(Bits.toHex(Bits.span(4, 8))).toBe('0xff0');
});

test('a packed set holds what was put in and not taken out', () => {
  const property = fc.property(indexes, indexes, (added, removed) => {
    const set = pack(added, 201);
    for (const index of removed) setMember(set, index, false);
    const left = sorted(added.filter((index) => !removed.includes(index)));
    expect([...Array(201).keys()].filter((index) => isMember(set, index))).toEqual(left);
    expect(set.reduce((total, word) => total + countBits(word), 0)).toBe(left.length);
  });
  fc.assert(property, { seed: 1 });
  expect([1, 12, 1 << 31].map(lowestBit)).toEqual([0, 2, 31]);
});
