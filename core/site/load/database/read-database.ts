import { LIMITS } from '../../../base/limits';
import { unique } from '../../../base/lists';
import { quoted } from '../../../base/spelling';
import { readAccountingText } from '../../../syntax/accounting/sections';
import type { AccountingStatement, Position } from '../../../syntax/accounting/statement';
import type { Place } from '../../../syntax/config/statements';
import { startOf, type Findings } from '../findings';
import { apply, namesAt } from './apply';
import { Records, ROOT, type Stored } from './records';

/** The plan's copy of the accounting database. It lies beside slurm.conf, and is no file of Slurm's. */
export const DATABASE_FILE = 'sacctmgr.txt';

const placeOf = ({ line, span }: Position): Place => ({ file: DATABASE_FILE, line, span });

function clustersOf(statement: AccountingStatement): string[] {
  const fields = [...statement.where, ...statement.fields];
  return namesAt(fields, statement.entity === 'cluster' ? 'Name' : 'Cluster');
}

/** One database serves many clusters. Where it has none of this name, the first is taken to be meant. */
function ofCluster(all: readonly AccountingStatement[], name: string, findings: Findings): AccountingStatement[] {
  const clusters = all.map(clustersOf);
  const named = unique(clusters.flat());
  const [first = name] = named;
  const own = named.includes(name) ? name : first;
  if (own !== name && named.length > 1) {
    const message = `None of these ${named.length} clusters is ClusterName=${name}, so the first, ${quoted(own)}, is read.`;
    findings.warn('database-cluster', startOf(DATABASE_FILE), message);
  }
  return all.filter((_, place) => clusters[place]?.length === 0 || clusters[place]?.includes(own));
}

function noteAssumed(kind: string, stored: ReadonlyMap<string, Stored>, advice: string, findings: Findings): void {
  const assumed = [...stored].filter(([, { isAssumed }]) => isAssumed);
  const position = assumed[0]?.[1].position;
  if (!position) return;
  const names = assumed.slice(0, 5).map(([name]) => name);
  const listed = names.join(', ') + (assumed.length > names.length ? ` and ${assumed.length - names.length} more` : '');
  const message = `${DATABASE_FILE} names the ${kind} ${listed} without adding or listing them, so they are taken to exist, with no other limits. ${advice}`;
  findings.add('not-modelled', `${kind.toLowerCase()}-assumed`, placeOf(position), message);
}

/** `sacctmgr show assoc` leaves out the parents of accounts and the default accounts of users, unless it is asked for them. */
function noteUnlisted(statements: readonly AccountingStatement[], records: Records, findings: Findings): void {
  function firstWithout(entity: string, key: string, isInDoubt: (name: string) => boolean): Position | undefined {
    const own = statements.filter((statement) => statement.entity === entity);
    const rows = own.filter(({ action, fields }) => action === 'row' && namesAt(fields, key).length === 0);
    if (rows.length === 0) return undefined;
    const settled = own.filter(({ action, fields }) => action === 'add' || namesAt(fields, key).length > 0);
    const known = new Set(settled.flatMap(({ fields }) => namesAt(fields, 'Name')));
    return rows.find(({ fields }) => namesAt(fields, 'Name').some((name) => !known.has(name) && isInDoubt(name)));
  }
  const account = firstWithout('account', 'Parent', (name) => name !== ROOT && records.accounts.size > 2);
  const user = firstWithout(
    'user',
    'DefaultAccount',
    (name) => unique(records.users.get(name)?.map((own) => own.account) ?? []).length > 1,
  );
  if (account) {
    const message =
      'This listing does not show the parents of accounts, so each is taken to lie directly under root. Paste sacctmgr dump.';
    findings.add('not-modelled', 'parents-assumed', placeOf(account), message);
  }
  if (user) {
    const message = 'This listing does not show default accounts, so each user’s first is taken. Paste sacctmgr dump.';
    findings.add('not-modelled', 'default-accounts-assumed', placeOf(user), message);
  }
}

/** Null where the text says nothing of any QOS or association. What is wrong in it stops no daemon, so it is a warning. */
export function readRecords(text: string, clusterName: string, findings: Findings): Records | null {
  const start = startOf(DATABASE_FILE);
  if (text.length > LIMITS.fileBytes) {
    findings.error('file-too-large', start, `The file is over the limit of ${LIMITS.fileBytes / 1e6} MB.`);
    return null;
  }
  const { statements: all, problems } = readAccountingText(text);
  for (const problem of problems) findings.warn('database-unread', placeOf(problem), problem.message);
  if (all.length === 0) {
    const message =
      'Nothing here is a command of sacctmgr, a line of its dump, or a table of QOS or associations with its heading.';
    if (problems.length === 0 && /^\s*[^#\s]/m.test(text)) findings.warn('database-unread', start, message);
    return null;
  }
  const statements = ofCluster(all, clusterName.toLowerCase(), findings);
  const records = new Records();
  const said = new Set<string>();
  for (const statement of statements) {
    apply(records, statement, (severity, message) => {
      // What is not modelled is said once, and a fault on each line that has it.
      if (!said.has(message)) findings.addFor([], severity, 'database-left-out', placeOf(statement), message);
      if (severity === 'not-modelled') said.add(message);
    });
  }
  noteAssumed('QOS', records.qos, 'Paste sacctmgr -P show qos.', findings);
  noteAssumed('accounts', records.accounts, 'Paste sacctmgr dump.', findings);
  noteUnlisted(statements, records, findings);
  records.listsUsers = statements.some(
    ({ entity, action }) => entity === 'user' && action !== 'modify' && action !== 'delete',
  );
  return records;
}
