import { LIMITS } from '../../base/limits';
import { fail, succeed, type Result } from '../../base/result';
import { cleanText } from '../../syntax/saved-text';

export interface SacctRow {
  readonly line: number;
  /** The first of these columns, named in lower case, that has a value. */
  get(...columns: string[]): string;
}

export interface SacctTable {
  readonly columns: readonly string[];
  readonly rows: readonly SacctRow[];
}

export const SACCT_COMMAND = 'sacct -aP -o JobID,Partition,Submit,Elapsed,NNodes,NTasks,ReqTRES';

/** `--delimiter` can put another mark in place of the bar. A comma would not do, as TRES lists are full of them. */
const HEADER = /([|;\t]) *jobid(?:raw)?\b|^ *jobid(?:raw)? *([|;\t])/i;
/** Free text, in which sacct does not escape its own delimiter. */
const FREE_TEXT = ['jobname', 'constraints', 'submitline', 'comment', 'workdir'];

export function readSacctTable(text: string): Result<SacctTable, string> {
  if (text.length > LIMITS.fileBytes)
    return fail(`The listing is over ${LIMITS.fileBytes / 1e6} MB. Take a shorter period with sacct -S and -E.`);
  const lines = cleanText(text).split('\n');
  const start = lines.findIndex((line) => HEADER.test(line));
  const [, before, after] = HEADER.exec(lines[start] ?? '') ?? [];
  const cellsOf = (line: string): string[] => line.split(before ?? after ?? '|').map((cell) => cell.trim());
  if (start < 0)
    return fail(`No header line with JobID and other columns parted by "|" was found. Use: ${SACCT_COMMAND}`);
  const columns = cellsOf(lines[start] ?? '').map((name) => name.toLowerCase());
  const free = FREE_TEXT.map((name) => columns.indexOf(name)).find((place) => place >= 0);
  const rows: SacctRow[] = [];
  for (let place = start + 1; place < lines.length; place++) {
    const line = lines[place] ?? '';
    const cells = cellsOf(line);
    if (/^\s*(```)?\s*$/.test(line) || cells.join('|').toLowerCase() === columns.join('|')) continue;
    if (free !== undefined && cells.length > columns.length) cells.splice(free + 1, cells.length - columns.length);
    if (cells.length !== columns.length)
      return fail(`Line ${place + 1} has ${cells.length} of the header’s ${columns.length} columns.`);
    rows.push({
      line: place + 1,
      get: (...names) => names.map((name) => cells[columns.indexOf(name)]).find(Boolean) ?? '',
    });
  }
  return succeed({ columns, rows });
}
