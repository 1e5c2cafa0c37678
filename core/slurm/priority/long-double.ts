/**
 * C's `long double` on x86-64, with 64 binary digits, as the sum of two doubles. Slurm keeps usage in it, and Fair Tree
 * calls two associations tied only if every digit agrees. Only what usage needs is here: no value is negative.
 */
export interface LongDouble {
  readonly high: number;
  /** The digits that `high` has no room for. */
  readonly low: number;
}

export const longDouble = (value: number): LongDouble => ({ high: value, low: 0 });

/** What rounding took from `a + b`. */
function sumError(a: number, b: number): number {
  const ofB = a + b - a;
  return a - (a + b - ofB) + (b - ofB);
}

/** The first 26 digits, after Veltkamp. */
function upperHalf(value: number): number {
  const scaled = value * (2 ** 27 + 1);
  return scaled - (scaled - value);
}

/** What rounding took from `a * b`, after Dekker. */
function productError(a: number, b: number): number {
  const [upperA, upperB] = [upperHalf(a), upperHalf(b)];
  const [lowerA, lowerB] = [a - upperA, b - upperB];
  return upperA * upperB - a * b + upperA * lowerB + lowerA * upperB + lowerA * lowerB;
}

/** `main + rest`, to 64 digits. */
function rounded(main: number, rest: number): LongDouble {
  const [high, low] = [main + rest, sumError(main, rest)];
  const nudge = high * (2 ** -53 + 2 ** -105);
  const spacing = low < 0 ? high - (high - nudge) : high + nudge - high;
  // A number of this size has its last digit 11 places below that of `high`, so adding it rounds there.
  const ruler = spacing * 1.5 * 2 ** 41;
  const kept = low + ruler - ruler;
  return { high: high + kept, low: sumError(high, kept) };
}

export const plus = ({ high, low }: LongDouble, other: number): LongDouble =>
  rounded(high + other, sumError(high, other) + low);

export const times = ({ high, low }: LongDouble, other: number): LongDouble =>
  rounded(high * other, productError(high, other) + low * other);

export function over(dividend: LongDouble, divisor: LongDouble): LongDouble {
  const first = dividend.high / divisor.high;
  if (first > 1e290) return longDouble(first);
  const left = dividend.high - first * divisor.high - productError(first, divisor.high);
  return rounded(first, (left + dividend.low - first * divisor.low) / divisor.high);
}

export const compare = (a: LongDouble, b: LongDouble): number => (a.high === b.high ? a.low - b.low : a.high - b.high);

/** With about 100 digits, and so not a `long double`. */
function product(a: LongDouble, b: LongDouble): LongDouble {
  const [main, rest] = [a.high * b.high, productError(a.high, b.high) + a.high * b.low + a.low * b.high];
  return { high: main + rest, low: sumError(main, rest) };
}

/** C's `pow`, for a whole exponent. JavaScript's own is off in the last digit once in thirty times, which decides ties. */
export function power(base: number, exponent: number): number {
  let [result, square] = [longDouble(1), longDouble(base)];
  for (let left = Math.round(exponent); left > 0; left = Math.floor(left / 2)) {
    if (left % 2 === 1) result = product(result, square);
    square = product(square, square);
  }
  return result.high;
}
