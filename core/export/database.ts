import type { Files } from '../plan/plan';
import { fileText } from '../site/load/config-files';
import type { Entry } from '../site/load/database/entry';
import { DATABASE_FILE, readRecords } from '../site/load/database/read-database';
import { ROOT, type Stored } from '../site/load/database/records';
import { Findings } from '../site/load/findings';
import type { Pseudonyms } from './pseudonyms';

function fieldsOf({ numbers, amounts, lists }: Entry, names: Pseudonyms): string[] {
  const tres = [...amounts].map(([key, own]) => [key, names.tres([...own].map((item) => item.join('=')).join())]);
  const listed = [...lists].map(([key, { own, added, removed }]) => {
    const text = (own ?? [...added.map((name) => `+${name}`), ...removed.map((name) => `-${name}`)]).join();
    return [key, key === 'Flags' || key === 'PreemptMode' ? text : names.list('qos', text)];
  });
  return [...numbers, ...tres, ...listed].flatMap(([key, value]) => (value === '' ? [] : `${key}='${value}'`));
}

/** What is only taken to exist gets no line, so that the shared plan says the same of it. */
const isStated = ({ isAssumed, entry }: Stored): boolean =>
  !isAssumed || entry.numbers.size + entry.amounts.size + entry.lists.size > 0;

/** The database as a dump, written anew from its limits, shares and QOS. No description and no real name goes. */
export function shareDatabase(files: Files, clusterName: string, names: Pseudonyms): Files {
  const records = readRecords(fileText(files, DATABASE_FILE) ?? '', clusterName, new Findings());
  if (!records) return {};
  const line = (title: string, name: string, { entry }: Stored, own: readonly string[] = []): string =>
    [`${title} - '${name}'`, ...own, ...fieldsOf(entry, names)].join(':');
  const lines = [...records.qos].flatMap(([name, stored]) =>
    isStated(stored) ? line('QOS', names.of('qos', name), stored) : [],
  );
  lines.push(line('Cluster', 'cluster', records.account(ROOT, null)));
  let open = ROOT;
  function addUnder(parent: string, text: string): void {
    if (parent !== open) lines.push(`Parent - '${names.of('account', parent)}'`);
    open = parent;
    lines.push(text);
  }
  for (const [name, stored] of records.accounts)
    if (stored.parent !== null && isStated(stored))
      addUnder(stored.parent, line('Account', names.of('account', name), stored));
  for (const [name, associations] of records.listsUsers ? records.users : []) {
    const usual = `DefaultAccount='${names.of('account', records.defaultAccounts.get(name) ?? ROOT)}'`;
    for (const stored of associations) {
      const partition = stored.partition === null ? [] : [`Partition='${stored.partition}'`];
      addUnder(stored.account, line('User', names.of('user', name), stored, [...partition, usual]));
    }
  }
  return { [DATABASE_FILE]: `${lines.join('\n')}\n` };
}
