import { LIMITS } from '../../base/limits';
import { commaList } from '../../base/spelling';
import type { ListFormat } from '../../model/command';

/** One field of squeue or sinfo: its `%` letter, its `--Format` name, its heading and its value. */
export type Column<Row> = readonly [
  letter: string,
  name: string,
  heading: string,
  value: (row: Row) => string | number,
];

export interface Cell<Row> {
  readonly column: Column<Row>;
  /** Zero for as wide as the value. */
  readonly width: number;
  readonly right: boolean;
  readonly after: string;
}

const WIDEST = Math.min(500, LIMITS.commandCharacters);

/** The cells of a format, or the name of a field that is not modelled. */
export function readFormat<Row>(
  { style, text }: ListFormat,
  columns: readonly Column<Row>[],
): { lead: string; cells: Cell<Row>[] } | string {
  const written =
    style === 'letters'
      ? [...text.matchAll(/%(\.?)(\d*)(\w)([^%]*)/g)].map(([, dot, width, field = '', after = '']) => ({
          field,
          dot,
          width: Number(width),
          after,
        }))
      : commaList(text).map((item) => {
          const [, field = item, size, dot, width, after = ''] = /^([\w-]+)(:(\.?)(\d*)(.*))?$/.exec(item) ?? [];
          return { field: field.toLowerCase(), dot, width: size === undefined ? 20 : Number(width), after };
        });
  const cells: Cell<Row>[] = [];
  for (const { field, dot, width, after } of written) {
    const column = columns.find(([letter, name]) => (style === 'letters' ? letter : name) === field);
    if (!column) return style === 'letters' ? `%${field}` : field;
    cells.push({ column, width: Math.min(width, WIDEST), right: dot === '.', after });
  }
  return { lead: style === 'letters' ? (text.split('%')[0] ?? '') : '', cells };
}

export function writeRows<Row>(
  { lead, cells }: { lead: string; cells: readonly Cell<Row>[] },
  rows: readonly Row[],
  header: boolean,
): string {
  const line = (text: (column: Column<Row>) => string): string =>
    lead +
    cells
      .map(
        ({ column, width, right, after }) =>
          (width === 0 ? text(column) : text(column).slice(0, width)[right ? 'padStart' : 'padEnd'](width)) + after,
      )
      .join('');
  return [
    ...(header ? [line((column) => column[2])] : []),
    ...rows.map((row) => line((column) => String(column[3](row)))),
  ].join('\n');
}

export const notModelled = (program: string, field: string): string => `${program}: the field ${field} is not modelled`;
