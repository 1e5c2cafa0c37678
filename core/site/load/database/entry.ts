import { unique } from '../../../base/lists';
import { parseDuration, parseMinutes } from '../../../base/quantities';
import { commaList, words } from '../../../base/spelling';
import { NO_TRES, type Tres } from '../../../model/tres';
import { abbreviations } from '../../../syntax/abbreviations';
import type { AccountingStatement, Field } from '../../../syntax/accounting/statement';

/** A list as slurmdbd keeps it: names of its own, or else changes to those that it inherits. */
export interface NameList {
  readonly own: readonly string[] | null;
  readonly added: readonly string[];
  readonly removed: readonly string[];
}

const INHERITED: NameList = { own: null, added: [], removed: [] };

export const namesOf = ({ own, added, removed }: NameList, inherited: readonly string[] = []): string[] =>
  unique([...(own ?? inherited), ...added]).filter((name) => !removed.includes(name));

/** What is set on one QOS or association, by sacctmgr's keys. */
export class Entry {
  readonly numbers = new Map<string, number>();
  readonly amounts = new Map<string, Tres>();
  readonly lists = new Map<string, NameList>();

  number(key: string): number | null {
    return this.numbers.get(key) ?? null;
  }

  tres(key: string): Tres {
    return this.amounts.get(key) ?? NO_TRES;
  }

  list(key: string): NameList {
    return this.lists.get(key) ?? INHERITED;
  }
}

/** How the database writes `Fairshare=parent`. */
export const SHARES_OF_PARENT = 0x7fff_ffff;

/** Keys from before TRES, each with the limit and the TRES that it now sets. */
const OLD_KEYS: ReadonlyMap<string, readonly string[]> = new Map(
  words(`GrpCPUMins:GrpTRESMins:cpu GrpCPURunMins:GrpTRESRunMins:cpu GrpCPUs:GrpTRES:cpu GrpMemory:GrpTRES:mem
    GrpNodes:GrpTRES:node MaxCPUMinsPerJob:MaxTRESMinsPerJob:cpu MaxCPURunMins:MaxTRESRunMins:cpu
    MaxCPUsPerJob:MaxTRESPerJob:cpu MaxCPUsPerUser:MaxTRESPerUser:cpu MaxNodesPerJob:MaxTRESPerJob:node
    MaxNodesPerUser:MaxTRESPerUser:node MinCPUsPerJob:MinTRESPerJob:cpu`).map((entry) => {
    const [old = '', ...now] = entry.split(':');
    return [old, now];
  }),
);

const FLAGS = `DenyOnLimit EnforceUsageThreshold PartitionMinNodes PartitionMaxNodes PartitionTimeLimit
  RequiresReservation OverPartQOS PartQOS NoReserve NoDecay Relative UsageFactorSafe Deleted`;
const MODES = 'cluster off cancel requeue suspend gang within priority';

/** The lists whose words are Slurm's, and not a site's names. */
const CHOICES: ReadonlyMap<string, string> = new Map([
  ['Flags', FLAGS],
  ['PreemptMode', MODES],
]);

/** The ids that every database gives to Slurm's own TRES. */
const TRES_IDS = words('cpu mem energy node billing fs/disk vmem pages');

const TRES_ITEM =
  /^([1-8]|cpu|mem|energy|node|billing|vmem|pages|(?:bb|fs|gres|ic|license)\/[^=]+?)([+-]?)=(-?\d+(?:\.\d+)?)([kmgtp]?)i?b?$/;

/** Each item changes its own TRES and leaves the others. A negative count lifts that limit. */
function changedTres(before: Tres, text: string): Tres | null {
  const after = new Map(before);
  for (const item of commaList(text.toLowerCase())) {
    const [, written, sign, digits, unit] = TRES_ITEM.exec(item) ?? [];
    if (written === undefined) return null;
    const name = TRES_IDS[Number(written) - 1] ?? written;
    const power = unit ? 'kmgtp'.indexOf(unit) + 1 - (name === 'mem' || name.startsWith('bb/') ? 2 : 0) : 0;
    const count = Math.round(Number(digits) * 1024 ** Math.max(0, power));
    const total = sign ? Math.max(0, (after.get(name) ?? 0) + (sign === '+' ? count : -count)) : count;
    if (total < 0) after.delete(name);
    else after.set(name, total);
  }
  return after;
}

function changedList(
  before: NameList,
  { sign, value }: Field,
  spell: (name: string) => string | null,
): NameList | null {
  const items = value === '-1' ? [] : commaList(value.toLowerCase());
  const names = items.flatMap((item) => spell(item.replace(/^[+-]/, '')) ?? []);
  if (names.length < items.length) return null;
  const signs = items.map((item) => /^[+-]/.exec(item)?.[0] ?? sign);
  if (!signs.some(Boolean)) return { ...INHERITED, own: names.length > 0 ? names : null };
  const others = (list: readonly string[]): string[] => list.filter((name) => !names.includes(name));
  const changed = {
    own: before.own,
    added: [...others(before.added), ...names.filter((_, place) => signs[place] !== '-')],
    removed: [...others(before.removed), ...names.filter((_, place) => signs[place] === '-')],
  };
  if (before.own === null) return changed;
  // A list that loses its last name inherits again.
  const own = namesOf(changed);
  return { ...INHERITED, own: own.length > 0 ? own : null };
}

/** Negative, or Infinity, where the value lifts the limit. */
function numberOf({ key, value }: Field, action: AccountingStatement['action']): number | null {
  const isWhole = /^[+-]?\d{1,15}$/.test(value);
  if (value === '') return action === 'row' ? -1 : null;
  if (key === 'Fairshare' && /^parent/i.test(value)) return SHARES_OF_PARENT;
  if (/Wall/.test(key)) return parseMinutes(value);
  // A dump writes seconds where a command means minutes.
  if (key === 'PreemptExemptTime') return action === 'dump' && isWhole ? Number(value) : parseDuration(value);
  if (key === 'GraceTime' && action === 'row') return parseDuration(value);
  const isFraction = /Factor|Usage/.test(key) && /^[+-]?(\d+\.\d*|\.\d+)$/.test(value);
  return isWhole || isFraction ? Number(value) : null;
}

/** Sets one limit or attribute. Gives what the key takes if the value is not that, and then changes nothing. */
export function setField(entry: Entry, given: Field, action: AccountingStatement['action']): string | null {
  const { key, value } = given;
  const [limit, tres] = OLD_KEYS.get(key) ?? [];
  if (limit !== undefined || key.includes('TRES')) {
    // A table shows all of a limit, where a command names only what changes.
    const before = action === 'row' && limit === undefined ? NO_TRES : entry.tres(limit ?? key);
    const after = changedTres(before, limit === undefined ? value : `${tres}=${value || -1}`);
    if (after) entry.amounts.set(limit ?? key, after);
    return after ? null : limit === undefined ? 'amounts such as cpu=64,mem=256G,gres/gpu=4' : 'a whole number';
  }
  if (/^(QOS|DefaultQOS|Preempt|PreemptMode|Flags)$/.test(key)) {
    const choices = CHOICES.get(key);
    const spell = choices ? abbreviations(`${words(choices.toLowerCase()).join(':1 ')}:1`) : (name: string) => name;
    const after = changedList(entry.list(key), given, spell);
    if (after) entry.lists.set(key, after);
    return after ? null : `any of ${words(choices ?? '').join(', ')}`;
  }
  const number = numberOf(given, action);
  if (number === null || given.sign) return /Wall|Exempt/.test(key) ? 'a time such as 30 or 2-00:00:00' : 'a number';
  if (number < 0 || number >= 0xffff_ffff) entry.numbers.delete(key);
  else entry.numbers.set(key, number);
  return null;
}
