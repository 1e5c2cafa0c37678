import { at } from '../../base/lists';
import { quoted } from '../../base/spelling';
import { KEYS_OF } from './keys';
import { field, type AccountingStatement, type AccountingText, type Field, type Line } from './statement';

/** Headings that are not the start of the key that they show. */
const HEADINGS: ReadonlyMap<string, string> = new Map([
  ['defqos', 'DefaultQOS'],
  ['defacct', 'DefaultAccount'],
  ['defwckey', 'DefaultWCKey'],
  ['parname', 'Parent'],
  ['parentname', 'Parent'],
  ['maxsubmitpu', 'MaxSubmitJobsPerUser'],
  ['maxsubmitpa', 'MaxSubmitJobsPerAccount'],
]);

/** Columns of slurmdbd's own book-keeping, and of what `show account` and `show cluster` print besides. */
const IDLE_COLUMNS = /^(id|par(ent)?id|lineage|lft|rgt|qos_raw|descr|org|coordaccounts|control(host|port)|rpc)$/i;

const TWO_WORDS = /\b(Def|Par|Coord) (?=[A-Z])/gi;
const RULE = /^\s*-+( +-+)*\s*$/;

export interface Table {
  readonly kind: 'qos' | 'associations';
  readonly head: Line;
  readonly keys: readonly string[];
  readonly isAligned: boolean;
  /** Null for a line that is not one of its rows. */
  readonly cellsOf: (text: string) => string[] | null;
}

function barredCells(count: number): Table['cellsOf'] {
  return (text) => {
    const cells = text.trimEnd().split('|');
    // `-p` closes each line with a bar, and `-P` does not.
    if (cells.length === count + 1 && cells.at(-1) === '') cells.pop();
    return cells.length === count ? cells : null;
  };
}

function alignedCells(rule: string): Table['cellsOf'] {
  const columns = Array.from(rule.matchAll(/-+/g), ({ 0: dashes, index }) => [index, index + dashes.length] as const);
  const isRow = (text: string): boolean =>
    text.trim() !== '' &&
    text.trimEnd().length <= rule.trimEnd().length &&
    columns.every(([, end]) => text.charAt(end).trim() === '');
  return (text) => (isRow(text) ? columns.map(([start, end]) => text.slice(start, end)) : null);
}

/** The table of QOS or of associations that this line heads, if any. */
export function tableAt(head: Line, next = ''): Table | null {
  const isAligned = RULE.test(next) && !head.text.includes('|');
  if (!isAligned && !head.text.includes('|')) return null;
  const joined = head.text.replace(TWO_WORDS, '$1').trim().replace(/\|$/, '');
  const headings = joined.split(isAligned ? /\s+/ : /\s*\|\s*/);
  if (!headings.every((heading) => /^[a-z][\w+]*$/i.test(heading))) return null;
  if (isAligned && headings.length !== next.trim().split(/ +/).length) return null;
  const keys = headings.map((heading) => HEADINGS.get(heading.toLowerCase()) ?? heading);
  const has = (wanted: RegExp): boolean => keys.some((key) => wanted.test(key));
  const kind = has(/^(account|defaultaccount|cluster)$/i) ? 'associations' : has(/^name$/i) ? 'qos' : null;
  const known = keys.filter((key) => IDLE_COLUMNS.test(key) || KEYS_OF[kind === 'qos' ? 'qos' : 'user'](key));
  // sacct and sshare print accounts too, among columns of their own.
  if (!kind || known.length < keys.length * 0.75 || has(/^(jobid|rawshares|normshares)/i)) return null;
  return { kind, head, keys, isAligned, cellsOf: isAligned ? alignedCells(next) : barredCells(keys.length) };
}

const valueIn = (cells: readonly Field[], wanted: string): string =>
  cells.find(({ key }) => key.toLowerCase() === wanted)?.value ?? '';

const without = (cells: readonly Field[], keys: RegExp): Field[] => cells.filter(({ key }) => !keys.test(key));

/** A row is a user's if it names one, else an account's, else the cluster's own. */
function subjectOf(cells: readonly Field[]): Pick<AccountingStatement, 'entity' | 'fields'> {
  if (valueIn(cells, 'user') !== '') return { entity: 'user', fields: without(cells, /^parent$/i) };
  const fields = without(cells, /^(user|partition|admin|default(account|wckey))$/i);
  return { entity: valueIn(cells, 'account') === '' ? 'cluster' : 'account', fields };
}

/** `tree` sets each account in by one space more than its parent. */
function parentsByIndent(): (written: string) => Field[] {
  const path: string[] = [];
  return (written) => {
    const depth = written.search(/\S/);
    const parent = depth > 0 ? path[depth - 1] : undefined;
    if (/^\s*root\s*$/i.test(written) || parent !== undefined) path.splice(depth, Infinity, written.trim());
    return parent === undefined ? [] : [field('Parent', parent)];
  };
}

export function readTable({ kind, keys, isAligned, cellsOf }: Table, rows: readonly Line[]): AccountingText {
  const read: AccountingText = { statements: [], problems: [] };
  const parentOf = parentsByIndent();
  for (const { text, line, span } of rows) {
    const written = cellsOf(text)?.map((cell, column) => field(at(keys, column), cell));
    if (!written) {
      const message = `This row does not have the ${keys.length} fields of its heading, so it is left out.`;
      read.problems.push({ line, span, message });
      continue;
    }
    const cells = without(written, IDLE_COLUMNS).map(({ key, value }) => field(key, value.trim()));
    const cut = isAligned ? cells.filter(({ value }) => value.endsWith('+')) : [];
    const isLost = cut.some(({ key }) => /^(name|cluster|account|user|partition)$/i.test(key));
    if (cut.length > 0) {
      const named = cut.map(({ key, value }) => `${key} ${quoted(value)}`).join(', ');
      const message = `sacctmgr cut off ${named}, so ${isLost ? 'this row' : 'that'} is left out. List it with sacctmgr -P.`;
      read.problems.push({ line, span, message });
    }
    if (isLost) continue;
    const whole = cells.filter((cell) => !cut.includes(cell));
    const { entity, fields } = kind === 'qos' ? { entity: kind, fields: whole } : subjectOf(whole);
    const parent = entity === 'account' ? parentOf(valueIn(written, 'account')) : [];
    read.statements.push({ action: 'row', entity, where: [], fields: [...parent, ...fields], line, span });
  }
  return read;
}
