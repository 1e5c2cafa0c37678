import { dsvFormat } from 'd3-dsv';

/** Reads one line of a table whose cells may be quoted, as a spreadsheet saves them. */
export function cellReader(delimiter: string): (line: string) => string[] {
  const format = dsvFormat(delimiter);
  return (line) => (format.parseRows(line)[0] ?? []).map((cell) => cell.trim());
}
