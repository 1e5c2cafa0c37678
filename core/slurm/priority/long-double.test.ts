import { expect, test } from 'vitest';
import { longDouble, over, plus, power, times } from './long-double';

// The figures are those of gcc and glibc on x86-64.
test('sums, products and quotients have the digits of a long double', () => {
  const sum = plus(longDouble(0.1), 12345.678);
  expect(sum).toEqual({ high: 12345.778, low: -3.6415315207705135e-13 });
  expect(times(sum, 0.999)).toEqual({ high: 12333.432221999999, low: 4.1655567883935873e-13 });
  expect(over(longDouble(1 / 6), times(sum, 0.999))).toEqual({
    high: 1.3513405163030915e-5,
    low: 4.3426982159033953e-22,
  });
  expect(plus(longDouble(4096), 1e-17)).toEqual({ high: 4096, low: 0 });
});

test('a power has the last digit that pow gives it', () => {
  expect(power(1 - 0.693 / 3600, 256)).toBe(0.9519100406142594);
});
