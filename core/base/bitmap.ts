import { countBits, lowestBit } from './packed-set';

/**
 * An immutable set of small indexes. Being a bigint, it compares with `===` and can key a cache,
 * which is how nodes in the same state come to share one answer.
 */
export type Bitmap<I extends number> = bigint & { readonly of: I };

export const EMPTY = 0n as Bitmap<never>;

/** Enough for the CPUs of most nodes: a shift makes a new bigint each time. */
const SINGLE_BITS: readonly bigint[] = Array.from({ length: 1024 }, (_, index) => 1n << BigInt(index));
const bit = (index: number): bigint => SINGLE_BITS[index] ?? 1n << BigInt(index);

const lowWord = (bits: bigint): number => Number(BigInt.asIntN(32, bits));

export function of<I extends number>(indexes: Iterable<I>): Bitmap<I> {
  // Each operation makes a new bigint, and indexes mostly come in runs.
  let bits = 0n;
  let first = 0;
  let end = 0;
  for (const index of indexes) {
    if (index !== end) {
      if (end > first) bits |= bit(end) - bit(first);
      first = index;
    }
    end = index + 1;
  }
  return (end > first ? bits | (bit(end) - bit(first)) : bits) as Bitmap<I>;
}

export function span<I extends number>(first: number, length: number): Bitmap<I> {
  return (bit(first + length) - bit(first)) as Bitmap<I>;
}

export const isEmpty = (bits: Bitmap<number>): boolean => bits === EMPTY;
export const has = <I extends number>(bits: Bitmap<I>, index: NoInfer<I>): boolean => (bits & bit(index)) !== 0n;
export const add = <I extends number>(bits: Bitmap<I>, index: I): Bitmap<I> => (bits | bit(index)) as Bitmap<I>;
export const remove = <I extends number>(bits: Bitmap<I>, index: I): Bitmap<I> => (bits & ~bit(index)) as Bitmap<I>;
export const union = <I extends number>(a: Bitmap<I>, b: Bitmap<I>): Bitmap<I> => (a | b) as Bitmap<I>;
export const intersect = <I extends number>(a: Bitmap<I>, b: Bitmap<I>): Bitmap<I> => (a & b) as Bitmap<I>;
export const without = <I extends number>(a: Bitmap<I>, b: Bitmap<I>): Bitmap<I> => (a & ~b) as Bitmap<I>;
export const overlaps = <I extends number>(a: Bitmap<I>, b: Bitmap<I>): boolean => (a & b) !== 0n;

export function unionAll<I extends number>(bitmaps: Iterable<Bitmap<I>>): Bitmap<I> {
  let all = 0n;
  for (const bits of bitmaps) all |= bits;
  return all as Bitmap<I>;
}

/** Lowest first. */
export function members<I extends number>(bits: Bitmap<I>): I[] {
  const found: I[] = [];
  for (let rest: bigint = bits, base = 0; rest !== 0n; rest >>= 32n, base += 32) {
    for (let word = lowWord(rest); word !== 0; word &= word - 1) found.push((base + lowestBit(word)) as I);
  }
  return found;
}

export function count(bits: Bitmap<number>): number {
  let total = 0;
  for (let rest: bigint = bits; rest !== 0n; rest >>= 32n) total += countBits(lowWord(rest));
  return total;
}

export function first<I extends number>(bits: Bitmap<I>): I | undefined {
  const value: bigint = bits;
  return value === 0n ? undefined : (((value & -value).toString(2).length - 1) as I);
}

export const toHex = (bits: Bitmap<number>): string => `0x${bits.toString(16)}`;
