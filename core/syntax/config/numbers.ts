import { parseMinutes } from '../../base/quantities';
import type { Range } from '../../base/ranges';

/** A number as Slurm reads it, which is as C does: 0x10 is 16 and 010 is 8. A `k` after it multiplies by 1024. */
export function parseConfigNumber(text: string): number | null {
  const [, digits, kilo] = /^\s*\+?(0x[\da-f]{1,12}|0[0-7]{0,16}|[1-9]\d{0,14})(k?)$/i.exec(text) ?? [];
  if (digits === undefined) return text === '' ? 0 : null;
  return (/^0\d/.test(digits) ? parseInt(digits, 8) : Number(digits)) * (kilo ? 1024 : 1);
}

/** A time in minutes. Slurm also takes days with nothing after the dash. */
export const parseConfigMinutes = (text: string): number | null => parseMinutes(text.replace(/^(\d+)-$/, '$1-0'));

export const isUnlimited = (text: string): boolean => /^(unlimited|infinite)$/i.test(text);

function steppedIds(text: string, bound: number): Range[] | null {
  const [first = NaN, end = NaN, step = NaN] = /^(\d+)-(\d+):(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (!(first <= end && step > 0)) return null;
  const ids: Range[] = [];
  for (let id = first; id < end && (ids.at(-1)?.last ?? 0) < bound; id += step) ids.push({ first: id, last: id });
  return ids;
}

/**
 * The ranges of `Cores=` or `CpuSpecList=`, up to the first that reaches `bound`. Slurm hardly checks them: it passes over
 * stray characters, takes a missing number for 0, lets a range run backwards, stops at a leading comma, and leaves the end
 * out of a range with a step.
 */
export function parseIdRanges(text: string, bound: number): Range[] | null {
  if (text.includes(':')) return steppedIds(text, bound);
  const ranges: Range[] = [];
  for (const part of /^(,|$)/.test(text) ? [] : new Set(text.split(','))) {
    const ends = part.replace(/[^\d-]/g, '').split('-');
    const [first = 0, last = first] = ends.slice(-2).map((digits) => Number(digits) >>> 0);
    ranges.push({ first, last });
    if (Math.max(first, last) >= bound) break;
  }
  return ranges;
}

/** Whether such a list means to Slurm what it means to a reader. */
export const isPlainIdList = (text: string): boolean =>
  text
    .replace(/^\[(.*)\]$/, '$1')
    .split(',')
    .every((part) => {
      const [, first, last = first] = /^ *(\d+)(?:-(\d+))?$/.exec(part) ?? [];
      return Number(first) <= Number(last);
    });

/** The seconds between samples of tasks in `JobAcctGatherFrequency` or `--acctg-freq`: `30`, or `task=30` in a list. */
export function taskIntervalIn(text: string): number | null {
  const [, seconds] = /(?:^|\btask=)(\d+)/i.exec(text) ?? [];
  return seconds === undefined ? null : Number(seconds);
}
