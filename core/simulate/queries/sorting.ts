export type SortKey<Row> = (row: Row) => string | number;

/** Sorts by a list such as `P,t,-p`, where `-` turns a letter's order round. Gives the letter that is not modelled, if any. */
export function sortedBy<Row>(
  rows: readonly Row[],
  order: string,
  keyOf: (letter: string) => SortKey<Row> | undefined,
): Row[] | string {
  const keys: { readonly value: SortKey<Row>; readonly sign: number }[] = [];
  for (const [, minus, letter = ''] of order.matchAll(/(-?)([^,+-])/g)) {
    const value = keyOf(letter);
    if (!value) return `%${letter}`;
    keys.push({ value, sign: minus ? -1 : 1 });
  }
  const ranked = rows.map((row) => ({ row, values: keys.map(({ value }) => value(row)) }));
  ranked.sort((a, b) => {
    const place = a.values.findIndex((value, index) => value !== b.values[index]);
    return (keys[place]?.sign ?? 0) * ((a.values[place] ?? 0) < (b.values[place] ?? 0) ? -1 : 1);
  });
  return ranked.map(({ row }) => row);
}
