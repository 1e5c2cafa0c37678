import { DAY, parseCount, parseMinutes } from '../../base/quantities';
import { succeed, type Result } from '../../base/result';
import { commaList, quoted } from '../../base/spelling';
import type { Diagnostic, Span } from '../../model/diagnostic';
import { isBeforePlan, type ReservationControl, type ReservationFields } from '../../model/reservation';
import type { Slurm } from '../../releases/rules';
import { abbreviations } from '../abbreviations';
import { parseLicences } from '../licences';
import { CALENDAR, parseMoment } from '../moment';
import { bad, hostsOf } from './control-values';
import type { Word } from './flags';
import { moment } from './queue-values';
import { notTaken } from './release-options';

export const reservationKeyOf =
  abbreviations(`Skip:2 Accounts:1 AllowedPartitions:2 Comment:3 Flags:2 Groups:1 Users:1 QOS:1
  ReservationName:1 BurstBuffer:2 StartTime:2 EndTime:1 Duration:1 MaxStartDelay:2 NodeCnt:5 NodeCount:5=NodeCnt CoreCnt:5
  CoreCount:5=CoreCnt CPUCnt:5=CoreCnt CPUCount:5=CoreCnt Nodes:5 Features:2 Licenses:2 PartitionName:1 TRES:1 TRESPerNode:5`);

const flagOf = abbreviations(`maintenance:3=maint overlap:1 flex:1 ignore_jobs:1 hourly:1 daily:1 weekday:1 weekend:1
  weekly:1 any_nodes:1 license_only:1=any_nodes static_alloc:1 part_nodes:2 magnetic:3 promiscuous:2=magnetic purge_comp:2
  time_float:1 replace:1 replace_down:8 no_hold_jobs_after_end:1 user_delete:1 force_start:1`);

const LATER_FLAGS = [
  ['user_delete', 'takesUserDeleteFlag'],
  ['force_start', 'takesForceStartFlag'],
] as const;

function flagsOf(text: string): string[] | null {
  const flags = commaList(text).map((word) => flagOf(word.replace(/=.*/, '')));
  return flags.includes(null) ? null : flags.flatMap((flag) => flag ?? []);
}

interface Reader {
  readonly expects: string;
  /** Null where the value is not what `expects` says. */
  readonly read: (text: string) => Partial<ReservationFields> | null;
}

const into = <Name extends keyof ReservationFields>(
  name: Name,
  expects: string,
  parse: (text: string) => ReservationFields[Name],
): Reader => ({
  expects,
  read(text) {
    const value = parse(text);
    return value === null ? null : { [name]: value };
  },
});

const READERS: ReadonlyMap<string, Reader> = new Map([
  ['ReservationName', into('name', 'a name', (text) => text || null)],
  ['StartTime', into('start', moment.expects, parseMoment)],
  ['EndTime', into('end', moment.expects, parseMoment)],
  ['Duration', into('duration', 'a time such as 30, 2-00:00:00 or UNLIMITED', parseMinutes)],
  ['Nodes', into('nodes', 'a host list, or ALL', (text) => (/^all$/i.test(text) ? 'all' : hostsOf(text)))],
  ['NodeCnt', into('nodeCount', 'a number', parseCount)],
  ['PartitionName', into('partition', 'a name', (text) => text || null)],
  ['Features', into('features', 'features', (text) => text)],
  ['Users', into('users', 'names', commaList)],
  ['Accounts', into('accounts', 'names', (text) => commaList(text.toLowerCase()))],
  ['Licenses', into('licences', 'licences such as matlab:2', parseLicences)],
  ['Flags', into('flags', 'flags such as MAINT,IGNORE_JOBS', flagsOf)],
  ['Comment', { expects: 'any text', read: () => ({}) }],
]);

const NOTHING_GIVEN: ReservationFields = {
  name: null,
  start: null,
  end: null,
  duration: null,
  nodes: null,
  nodeCount: null,
  partition: null,
  features: null,
  users: null,
  accounts: null,
  licences: null,
  flags: null,
};

/** A real date says nothing of when it comes in a plan. The time of day and the length are kept. */
function withinPlan(fields: ReservationFields): Pick<ReservationControl, 'fields' | 'assumption'> {
  const { start, end, duration } = fields;
  const isEndUnknown = end !== null && isBeforePlan(end);
  if (start && isBeforePlan(start)) {
    const length = isEndUnknown ? { end: null, duration: Math.ceil((end.seconds - start.seconds) / 60) } : {};
    return {
      fields: { ...fields, ...length, start: { from: 'clock', seconds: ((start.seconds % DAY) + DAY) % DAY } },
      assumption:
        'A plan has no calendar, so the reservation is taken to start the next time that the clock shows that hour.',
    };
  }
  if (isEndUnknown) {
    const assumption = 'A plan has no calendar, so EndTime is set aside. Give Duration.';
    return { fields: { ...fields, end: null, duration: duration ?? Infinity }, assumption };
  }
  const isByCalendar = [start, end].some((given) => given !== null && given.from !== 'now');
  return { fields, assumption: isByCalendar ? `StartTime and EndTime: ${CALENDAR}.` : null };
}

export const namesReservation = ({ text }: Word): boolean => /^res(erv\w*)?(=|$)/i.test(text);

/** What follows `scontrol create`, `update` or `delete`. */
export function readReservation(
  action: ReservationControl['action'],
  operands: readonly Word[],
  span: Span,
  slurm?: Slurm,
): Result<ReservationControl, Diagnostic> {
  let fields = NOTHING_GIVEN;
  for (const word of operands) {
    const [, written = word.text, sign, value] = /^(\w+)([+-]?)=(.*)$/s.exec(word.text) ?? [];
    if (value === undefined && namesReservation(word)) continue;
    // `scontrol delete reservation NAME` has no equals sign.
    const key = value === undefined && action === 'delete' ? 'ReservationName' : reservationKeyOf(written);
    if (key === null) return bad(word.span, `Unknown parameter ${quoted(word.text)} for a reservation.`);
    const reader = READERS.get(key);
    if (!reader)
      return bad(word.span, `A reservation’s ${key} is not modelled; ${[...READERS.keys()].join(', ')} are.`);
    if (sign) return bad(word.span, `${key}${sign}= is not modelled. Give the whole new value.`);
    const read = reader.read(value ?? word.text);
    if (!read) return bad(word.span, `${key} takes ${reader.expects}, not ${quoted(value ?? '')}.`);
    for (const [flag, rule] of LATER_FLAGS)
      if (slurm && !slurm.rules[rule] && read.flags?.includes(flag))
        return bad(word.span, notTaken('scontrol', slurm, `the flag ${flag.toUpperCase()}`, rule));
    fields = { ...fields, ...read };
  }
  if (action !== 'create' && fields.name === null) return bad(span, 'Reservation must be given.');
  // Slurm marks a reservation whose nodes were named.
  const marks = fields.nodes === null ? [] : ['spec_nodes', ...(fields.nodes === 'all' ? ['all_nodes'] : [])];
  if (marks.length > 0) fields = { ...fields, flags: [...(fields.flags ?? []), ...marks] };
  return succeed({ kind: 'reservation', action, ...withinPlan(fields) });
}
