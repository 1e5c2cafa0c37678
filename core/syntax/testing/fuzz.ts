import fc from 'fast-check';

/** The same few runs every time, unless FUZZ_SEED and FUZZ_RUNS ask for others. */
export const fuzzSettings = (seed: number, runs: number) => ({
  seed: Number(process.env.FUZZ_SEED ?? seed),
  numRuns: Number(process.env.FUZZ_RUNS ?? runs),
});

const NUMBERS = ['', '0', '1', '2', '3', '7', '-1', '010', '1.5', '1e9', '65536', '99999999999', '9'.repeat(400)];
const MARKS = [...'=,[]()"\\\n\r\t :;<#|-*%$\0\u00A0\uFEFF\uD800\uE000', '__proto__', 'constructor'];
const TOKEN = /\d+|[a-z_]+|[^]/gi;

type Damage = (text: string) => string;

const place = fc.noBias(fc.nat(100_000));

/** Changes one of the things that a pattern finds. */
const atOne = (pattern: RegExp, which: number, change: (found: string, all: string[]) => string): Damage => {
  return (text) => {
    const all = text.match(pattern) ?? [];
    let seen = 0;
    return text.replace(pattern, (found) => (seen++ === which % all.length ? change(found, all) : found));
  };
};

/** A sample with a few faults: a scrap put in, a number or a word changed, a line lost or repeated, the end cut off. */
export function damaged(sample: string, scraps: readonly string[] = []): fc.Arbitrary<string> {
  const scrap = fc.oneof(fc.constantFrom(...MARKS), fc.constantFrom('', ...scraps), fc.string({ maxLength: 3 }));
  const damage = fc.oneof(
    fc.tuple(place, scrap).map(([which, put]) => atOne(TOKEN, which, (found) => found + put)),
    fc.tuple(place, scrap).map(([which, put]) => atOne(TOKEN, which, () => put)),
    fc.tuple(place, fc.constantFrom(...NUMBERS)).map(([which, put]) => atOne(/\d+/g, which, () => put)),
    fc.tuple(place, place).map(([which, other]) => atOne(/\w+/g, which, (_, all) => all[other % all.length] ?? '')),
    fc.tuple(place, fc.nat(2)).map(([which, times]) => atOne(/.*\n/g, which, (line) => line.repeat(times))),
    place.map(
      (end): Damage =>
        (text) =>
          end % 4 === 0 ? text.slice(0, (end >> 2) % (text.length + 1)) : text,
    ),
  );
  return fc.array(damage, { minLength: 1, maxLength: 4 }).map((all) => all.reduce((text, harm) => harm(text), sample));
}

/** A JSON value with one of its strings damaged, or one of its parts replaced or missing. */
export function damagedJson(sample: unknown, scraps: readonly string[] = []): fc.Arbitrary<unknown> {
  const other = fc.constantFrom(undefined, null, true, -1, 0, 1, 2, 0.5, 8192, 1e10, 1e300, '', '__proto__', [], {});
  if (typeof sample === 'string') return fc.oneof({ weight: 6, arbitrary: damaged(sample, scraps) }, other);
  const parts = typeof sample === 'object' && sample !== null ? Object.entries(sample) : [];
  const within = parts.map(([key, part]) => ({
    weight: Math.ceil(Math.sqrt(JSON.stringify(part).length)),
    arbitrary: damagedJson(part, scraps).map((changed) =>
      Object.assign(Array.isArray(sample) ? [] : {}, sample, { [key]: changed }),
    ),
  }));
  return fc.oneof({ weight: 1, arbitrary: other }, ...within);
}

/** What a message shows where a value went missing on its way there. */
export const LOST_VALUE = /undefined|NaN|\[object/;
