import { isBeforePlan, type Moment } from '../../model/reservation';
import { parseLicences } from '../licences';
import { CALENDAR, parseMoment } from '../moment';
import type { ValueReader } from './values';

/** Slurm keeps the largest two values of 32 bits for itself. */
const TOP_PRIORITY = 0xffff_fffd;
const MOST_NICE = 0x7fff_fffd;

export const moment: ValueReader<Moment> = {
  expects: 'a time such as now+1hour, 16:00, tomorrow or 2050-01-02T08:00',
  choices: ['now+1hour', 'noon', 'tomorrow'],
  read: parseMoment,
};

/** Both of these are read as far as their digits go. */
export const nice: ValueReader<number> = {
  expects: `a whole number from -${MOST_NICE} to ${MOST_NICE}`,
  read(text) {
    const value = text === '' ? 100 : parseInt(text, 10) || 0;
    // -2 is how the commands mark an option that was not given.
    if (value === -2) return 0;
    return Math.abs(value) <= MOST_NICE ? value : null;
  },
};

export const priority: ValueReader<number> = {
  expects: `TOP, or a whole number from 0 to ${TOP_PRIORITY}`,
  read(text) {
    const value = /^top$/i.test(text) ? TOP_PRIORITY : parseInt(text, 10) || 0;
    return value >= 0 && value <= TOP_PRIORITY ? value : null;
  },
};

export const licences: ValueReader<ReadonlyMap<string, number>> = {
  expects: 'licences such as matlab or matlab:2,ansys',
  read: (text) => parseLicences(text.replace(/\|.*/s, '')),
};

/** What a plan, which has no calendar, makes of `--begin` or `--deadline`. */
export function calendarNote(option: 'begin' | 'deadline', text: string): string | null {
  const read = parseMoment(text);
  if (!read || read.from === 'now') return null;
  if (!isBeforePlan(read)) return CALENDAR;
  return `a plan has no calendar, so this date is set aside and the job ${option === 'begin' ? 'may start at once' : 'has no deadline'}`;
}
