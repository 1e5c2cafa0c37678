import { unique } from '../../../base/lists';
import { commaList, quoted } from '../../../base/spelling';
import type { AccountingStatement, Field } from '../../../syntax/accounting/statement';
import { Entry, namesOf, setField } from './entry';
import { DEEPEST, ROOT, type Records, type Stored } from './records';

/** These say which record is meant, or where it hangs. */
const PLACING = /^(Name|Cluster|Account|Partition|Parent|DefaultAccount)$/;

/** No job's start depends on these. Slurm stores an association's MaxTRESRunMins, and never applies it. */
const IDLE =
  /^(Description|Organization|Comment|AdminLevel|Coordinator|(Default)?WCKeys?|Classification|Features|Federation|FedState|ID|Max(TRES|CPU)RunMins)$/;

const LEFT_OUT: ReadonlyMap<string, string> = new Map([
  ['UsageThreshold', 'UsageThreshold is not modelled: no job waits for its association’s share to recover.'],
  ['RawUsage', 'RawUsage is not modelled: a plan starts with no usage.'],
  ['NewName', 'NewName is not modelled: the user keeps the old name.'],
]);

export type Report = (severity: 'warning' | 'not-modelled', message: string) => void;

/** Slurm keeps every name in lower case, but a partition's. */
export const namesAt = (fields: readonly Field[], wanted: string): string[] =>
  fields
    .filter(({ key }) => key === wanted)
    .flatMap(({ value }) => commaList(wanted === 'Partition' ? value : value.toLowerCase()));

/** sacctmgr refuses a whole command for one bad field. A listing loses only that field. */
function settingsOf(statement: AccountingStatement, fields: readonly Field[], report: Report): Field[] | null {
  const { action, entity } = statement;
  const isListed = action === 'dump' || action === 'row';
  const sound: Field[] = [];
  const trial = new Entry();
  for (const given of fields) {
    const { key, value, isUnknown } = given;
    const leftOut = LEFT_OUT.get(key);
    if (PLACING.test(key) || IDLE.test(key) || (key === 'Flags' && entity !== 'qos')) continue;
    if (leftOut !== undefined) {
      if (!/^(-1|0|)(\.0+)?$/.test(value)) report('not-modelled', leftOut);
      continue;
    }
    const isKnown = !isUnknown;
    const expected = isKnown ? setField(trial, given, action) : null;
    if (isKnown && expected === null) sound.push(given);
    else if (isKnown || value !== '') {
      const cause = isKnown
        ? `${key} takes ${expected}, not ${quoted(value)}`
        : `sacctmgr has no ${quoted(key)} for this ${entity}`;
      report('warning', `${cause}, so ${isListed ? 'that' : 'this command'} is left out.`);
      if (!isListed) return null;
    }
  }
  return sound;
}

/** The records that an `add` or a line of a listing is about. */
function named(records: Records, statement: AccountingStatement, fields: readonly Field[]): Stored[] | string {
  const { entity, action } = statement;
  const names = namesAt(fields, 'Name');
  if (names.length === 0) return `This names no ${entity}.`;
  if (entity === 'cluster') return [records.account(ROOT, statement)];
  if (entity === 'qos') return names.map((name) => records.qosNamed(name, statement));
  if (entity === 'account') return names.map((name) => records.account(name, statement));
  // add also puts a user into the default account.
  const accounts = unique([
    ...namesAt(fields, 'Account'),
    ...(action === 'add' ? namesAt(fields, 'DefaultAccount') : []),
  ]);
  const partitions = namesAt(fields, 'Partition');
  if (accounts.length === 0 && action === 'add') return 'A new user needs Account= or DefaultAccount=.';
  // `show user` has only each one's default account.
  if (accounts.length === 0) accounts.push(...namesAt(fields, 'DefaultAccount'));
  return names.flatMap((name) =>
    accounts.flatMap((account) =>
      (partitions.length > 0 ? partitions : [null]).map((partition) =>
        records.user(name, account, partition, statement),
      ),
    ),
  );
}

/** Whether a record with these facts meets every condition. */
function matcher(where: readonly Field[]): (facts: Readonly<Record<string, string | null | undefined>>) => boolean {
  return (facts) =>
    Object.entries(facts).every(([key, fact]) => {
      const wanted = namesAt(where, key);
      return wanted.length === 0 ? !fact || !where.some((given) => given.key === key) : wanted.includes(fact ?? '');
    });
}

/** The records that a `modify` or a `delete` is about, each with its name. */
function matching(records: Records, statement: AccountingStatement, where: readonly Field[]): [string, Stored][] {
  const meets = matcher(where);
  const { entity, action } = statement;
  const names = namesAt(where, 'Name');
  // A script can be a change to a database of which the plan has no listing.
  const presumed = action === 'modify' ? names : [];
  if (entity === 'cluster') return [[ROOT, records.account(ROOT, statement)]];
  if (entity === 'qos') {
    for (const name of presumed) records.qosNamed(name, statement);
    return [...records.qos].filter(([Name]) => meets({ Name }));
  }
  if (entity === 'account') {
    for (const name of presumed) records.account(name, statement);
    return [...records.accounts].filter(([Name, { parent }]) => meets({ Name, Parent: parent }));
  }
  return (names.length > 0 ? names : [...records.users.keys()]).flatMap((name) =>
    (records.users.get(name) ?? [])
      .filter(({ account, partition }) =>
        meets({ Account: account, Partition: partition, DefaultAccount: records.defaultAccounts.get(name) }),
      )
      .map((stored): [string, Stored] => [name, stored]),
  );
}

function remove(records: Records, { entity }: AccountingStatement, found: readonly [string, Stored][]): void {
  const gone = new Set(found.map(([, stored]) => stored));
  if (entity === 'user') records.removeUsers((_, stored) => gone.has(stored));
  for (const [name] of found) {
    if (entity === 'qos') records.qos.delete(name);
    else if (entity === 'account' && name !== ROOT) records.removeAccount(name);
  }
}

/** Moves accounts under their `Parent`, and gives users their `DefaultAccount`. */
function place(
  records: Records,
  statement: AccountingStatement,
  names: readonly string[],
  fields: readonly Field[],
  report: Report,
): void {
  const parent = statement.entity === 'account' ? namesAt(fields, 'Parent').at(-1) : undefined;
  const [defaultAccount] = namesAt(fields, 'DefaultAccount');
  for (const name of names) {
    if (defaultAccount !== undefined && records.users.has(name)) records.defaultAccounts.set(name, defaultAccount);
    if (parent === undefined || name === ROOT) continue;
    records.account(parent, statement);
    const above = records.lineage(parent);
    if (above.includes(name)) report('warning', `${quoted(name)} cannot be put below itself.`);
    else if (above.length >= DEEPEST) report('warning', `Stepscope’s limit is ${DEEPEST} accounts below one another.`);
    else records.account(name, statement).parent = parent;
  }
}

function set(records: Records, statement: AccountingStatement, { entry }: Stored, settings: readonly Field[]): void {
  for (const given of settings) {
    setField(entry, given, statement.action);
    if (!/^(QOS|DefaultQOS|Preempt)$/.test(given.key)) continue;
    for (const name of namesOf(entry.list(given.key))) records.qosNamed(name, statement);
  }
}

function change(records: Records, statement: AccountingStatement, settings: readonly Field[], report: Report): void {
  const { action, entity, fields } = statement;
  // A QOS's name may also stand after `set`.
  const where = [...statement.where, ...fields.filter(({ key }) => key === 'Name')];
  const unread = where.find(({ key }) => !PLACING.test(key));
  if (unread || (action === 'delete' && where.length === 0)) {
    const cause = unread
      ? `Picking by ${quoted(unread.key)} is not read, and what is to change belongs after set`
      : 'It names nothing';
    report('warning', `${cause}, so this command is left out.`);
    return;
  }
  const found = matching(records, statement, where);
  if (action === 'delete') return remove(records, statement, found);
  if (found.length === 0) report('warning', `No ${entity} above is one that this names, so it changes nothing.`);
  for (const [, stored] of found) set(records, statement, stored, settings);
  const names = found.map(([name]) => name);
  place(records, statement, names, fields, report);
}

/** Does to the records what sacctmgr would, or takes in what one of its listings says. */
export function apply(records: Records, statement: AccountingStatement, report: Report): void {
  const { action, entity, fields } = statement;
  const settings = settingsOf(statement, fields, report);
  if (!settings) return;
  if (action === 'modify' || action === 'delete') return change(records, statement, settings, report);
  const meant = named(records, statement, fields);
  if (typeof meant === 'string') return report('warning', meant);
  const fresh = meant.filter(({ isAssumed }) => isAssumed || action !== 'add' || entity === 'cluster');
  if (fresh.length < meant.length && settings.length > 0)
    report('warning', `This ${entity} is there already, and add leaves it as it is. Use modify to change it.`);
  for (const stored of fresh) {
    stored.isAssumed = false;
    set(records, statement, stored, settings);
  }
  if (fresh.length > 0) place(records, statement, namesAt(fields, 'Name'), fields, report);
}
