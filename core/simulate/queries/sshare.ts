import type { ShareQuery } from '../../model/command';
import type { Shareholder, ShareRow } from '../../model/priority';
import type { World } from '../world';
import { OWN_NAME } from './queue-facts';
import { fixed } from './resource-text';

type Field = readonly [heading: string, width: number, value: (row: ShareRow) => string, isLong?: boolean];

const fraction = (value: number | null): string => (value === null ? '' : value === Infinity ? 'inf' : fixed(value, 6));

const FIELDS: readonly Field[] = [
  ['User', 10, ({ holder }) => (holder.user === null ? '' : holder.user || OWN_NAME)],
  ['RawShares', 10, ({ holder }) => (holder.parent ? String(holder.shares) : '')],
  ['NormShares', 11, ({ normShares }) => fraction(normShares)],
  ['RawUsage', 11, ({ rawUsage }) => String(Math.floor(rawUsage))],
  ['NormUsage', 11, ({ normUsage }) => fraction(normUsage), true],
  ['EffectvUsage', 13, ({ effectvUsage }) => fraction(effectvUsage)],
  ['FairShare', 10, ({ fairShare }) => fraction(fairShare)],
  ['LevelFS', 10, ({ levelFs }) => fraction(levelFs), true],
];

const ACCOUNT_WIDTH = 20;

function isListed({ user, account }: Shareholder, { all, usersOnly, filter }: ShareQuery): boolean {
  if (filter.accounts.length > 0 && !filter.accounts.includes(account)) return false;
  if (user === null) return !usersOnly;
  return all || filter.users.includes(user);
}

/** A cell that is too long ends in a plus sign. */
const cut = (text: string, width: number): string => (text.length > width ? `${text.slice(0, width - 1)}+` : text);

/** The columns of sshare up to LevelFS. */
export function sshare({ priorities }: World, query: ShareQuery): string {
  const shares = priorities.shares();
  if (!shares) return 'sshare: there are no shares without priority/multifactor and slurmdbd';
  const rows = shares.filter(({ holder }) => isListed(holder, query));
  const shown = new Set(rows.map(({ holder }) => holder));
  const depthOf = ({ parent }: Shareholder): number => (parent && shown.has(parent) ? depthOf(parent) + 1 : 0);
  const hasLevels = shares.some(({ levelFs }) => levelFs !== null);
  const fields = FIELDS.filter(
    ([heading, , , isLong]) => (query.long || !isLong) && (hasLevels || heading !== 'LevelFS'),
  );
  const widths = [ACCOUNT_WIDTH, ...fields.map(([, width]) => width)];
  const headings = ['Account', ...fields.map(([heading]) => heading)];
  const rule = query.separated === null ? [widths.map((width) => '-'.repeat(width))] : [];
  const cells = rows.map((row) => [
    ' '.repeat(depthOf(row.holder)) + row.holder.account,
    ...fields.map(([, , value]) => value(row)),
  ]);
  function line(own: readonly string[]): string {
    if (query.separated !== null) return own.join('|') + (query.separated === 'closed' ? '|' : '');
    const padded = widths.map((width, place) =>
      cut(own[place] ?? '', width)[place === 0 ? 'padEnd' : 'padStart'](width),
    );
    return padded.join(' ');
  }
  return [...(query.header ? [headings, ...rule] : []), ...cells].map(line).join('\n');
}
