import { sumBy, upTo } from '../base/lists';
import { DAY, formatDuration } from '../base/quantities';
import type { Moment } from '../model/reservation';

/** A plan has no date of its own. Where Slurm reads or prints one, the plan starts at 2050-01-01T00:00:00. */
const FIRST_YEAR = 2050;

export const CALENDAR = `a plan has no calendar, and is taken to start at midnight on ${FIRST_YEAR}-01-01`;

const leapDaysTo = (year: number): number => Math.floor(year / 4) - Math.floor(year / 100) + Math.floor(year / 400);

function daysIn(year: number, month: number): number {
  if (month === 2) return 28 + leapDaysTo(year) - leapDaysTo(year - 1);
  return [4, 6, 9, 11].includes(month) ? 30 : 31;
}

/** From the start of the plan to the first of that month. */
function daysTo(year: number, month = 1): number {
  const toYear = (year - FIRST_YEAR) * 365 + leapDaysTo(year - 1) - leapDaysTo(FIRST_YEAR - 1);
  return toYear + sumBy(upTo(month - 1), (before) => daysIn(year, before + 1));
}

const UNITS: Readonly<Record<string, number>> = { second: 1, minute: 60, hour: 3600, day: DAY, week: 7 * DAY };
const NAMED_HOURS: Readonly<Record<string, number>> = { midnight: 0, elevenses: 11, noon: 12, fika: 15, teatime: 16 };

const FROM_NOW = /^now\s*(?:([+-])\s*(\d{1,10})\s*(?:(second|minute|hour|day|week)s?)?)?$/;
const TIME_OF_DAY = /midnight|elevenses|noon|fika|teatime|(\d\d?):([0-5]\d)(?::([0-5]\d))?\s*(am|pm)?/;
const ISO_DATE = /^(?<year>\d{4})-(?<month>\d\d)-(?<day>\d\d?)$/;
const US_DATE = /^(?<month>\d\d?)[./]?(?<day>\d\d?)[./]?(?<year>\d\d)?$/;

function secondsOfDay([word, hours, minutes = '0', seconds = '0', half]: RegExpExecArray): number | null {
  const written = NAMED_HOURS[word] ?? Number(hours);
  if (written > (half ? 12 : 23)) return null;
  const hour = half ? (written % 12) + (half === 'pm' ? 12 : 0) : written;
  return hour * 3600 + Number(minutes) * 60 + Number(seconds);
}

/** From the start of the plan to the start of that day. A date with no year lies in the plan's first. */
function secondsToDate(text: string): number | null {
  const { year, month, day } = (ISO_DATE.exec(text) ?? US_DATE.exec(text))?.groups ?? {};
  if (!(Number(month) >= 1 && Number(month) <= 12 && Number(day) >= 1 && Number(day) <= 31)) return null;
  const fullYear = year === undefined ? FIRST_YEAR : Number(year.padStart(4, '20'));
  return (daysTo(fullYear, Number(month)) + Number(day) - 1) * DAY;
}

/** The forms of `--begin`: `now+1hour`, `16:00`, `teatime`, `tomorrow`, `2050-01-02T08:00`, `01/02/50-08:00`. */
export function parseMoment(written: string): Moment | null {
  const text = written.trim().toLowerCase();
  const [isRelative, sign, count = '0', unit = 'second'] = FROM_NOW.exec(text) ?? [];
  if (isRelative) return { from: 'now', seconds: Number(count) * (UNITS[unit] ?? 1) * (sign === '-' ? -1 : 1) };
  if (/^uts\d{7,11}$/.test(text)) return { from: 'start', seconds: Number(text.slice(3)) + daysTo(1970) * DAY };
  const time = TIME_OF_DAY.exec(text);
  const seconds = time ? secondsOfDay(time) : 0;
  if (seconds === null) return null;
  const date = text.replace(TIME_OF_DAY, '').replace(/^[\s-]+|[\st-]{1,3}$/g, '');
  if (date === '') return time && { from: 'clock', seconds };
  if (date === 'today' || date === 'tomorrow')
    return { from: 'today', seconds: seconds + (date === 'today' ? 0 : DAY) };
  const midnight = secondsToDate(date);
  return midnight === null ? null : { from: 'start', seconds: midnight + seconds };
}

/** So many seconds into the plan, as Slurm prints a time. */
export function formatMoment(seconds: number): string {
  const days = Math.floor(seconds / DAY);
  let year = FIRST_YEAR + Math.floor(days / 366);
  while (daysTo(year + 1) <= days) year++;
  const month = upTo(12).filter((before) => daysTo(year, before + 1) <= days).length;
  const date = [year, month, days - daysTo(year, month) + 1].map((part) => String(part).padStart(2, '0'));
  return `${date.join('-')}T${formatDuration(seconds - days * DAY, true)}`;
}
