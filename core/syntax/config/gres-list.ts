import { parseCount } from '../../base/quantities';
import { commaList } from '../../base/spelling';
import type { GresAmount } from '../../model/request';

export interface DeclaredGres extends GresAmount {
  readonly noConsume: boolean;
}

/** A node's `Gres=`: name[:type][:no_consume][:count], also with the `(S:0-1)` that scontrol appends. */
export function parseGresList(text: string): DeclaredGres[] {
  return commaList(text.replace(/\([^()]*\)/g, '')).map((item) => {
    const [name = '', ...rest] = item.split(':');
    const count = parseCount(rest.at(-1) ?? '');
    const middle = count === null ? rest : rest.slice(0, -1);
    return {
      name,
      type: middle.find((word) => word !== 'no_consume') || null,
      count: count ?? 1,
      noConsume: middle.includes('no_consume'),
    };
  });
}

/** The parts between the commas that stand outside parentheses, as they were written. */
export const gresItems = (text: string): string[] => text.match(/(?:[^,(]+|\([^()]*\))+/g) ?? [];

export const formatGresList = (list: readonly DeclaredGres[]): string =>
  list
    .map(({ name, type, noConsume, count }) =>
      [name, type, noConsume ? 'no_consume' : null, count].filter((part) => part !== null).join(':'),
    )
    .join(',');

/**
 * Makes `Gres=` count these amounts of one name, in their order and where that name stands. An item that says the same
 * stays as it was written.
 */
export function setGresAmounts(text: string, name: string, amounts: readonly GresAmount[]): string {
  const items = gresItems(text).flatMap((written) => parseGresList(written).map((item) => ({ ...item, written })));
  const own = items.filter((item) => item.name === name);
  const noConsume = own.some((item) => item.noConsume);
  const waiting = amounts.map(
    (amount) =>
      own.find(({ type, count }) => type === amount.type && count === amount.count)?.written ??
      formatGresList([{ ...amount, noConsume }]),
  );
  const written = items.flatMap((item) =>
    item.name === name ? waiting.splice(0, item === own.at(-1) ? waiting.length : 1) : [item.written],
  );
  return [...written, ...waiting].join(',');
}
