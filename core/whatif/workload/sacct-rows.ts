import { LIMITS } from '../../base/limits';
import { fail, succeed, type Result } from '../../base/result';
import { cleanText } from '../../syntax/saved-text';
import { cellReader } from '../../syntax/table-cells';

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

/** `--delimiter` or a spreadsheet can put another mark in place of the bar. */
const HEADER = /([|;,\t])[ "]*jobid(?:raw)?[ "]*(?:\1|$)|^[ "]*jobid(?:raw)?[ "]*([|;,\t])/i;
/** A command above the listing can name the same columns. */
const COMMAND = /\bsacct\s/;
/** Free text, in which sacct does not escape its own delimiter. */
const FREE_TEXT = ['jobname', 'constraints', 'submitline', 'comment', 'workdir'];

/** `--delimiter=,` also cuts each TRES list apart. A list goes on while its items name something new. */
function withWholeLists(cells: readonly string[], columns: readonly string[]): string[] {
  const joined: string[] = [];
  const named = new Set<string>();
  for (const cell of cells) {
    const name = /^([\w/:.-]+)=/.exec(cell)?.[1];
    const goesOn = name !== undefined && named.size > 0 && !named.has(name);
    joined.push(goesOn ? `${joined.pop()},${cell}` : cell);
    if (!goesOn) named.clear();
    if (name !== undefined && columns[joined.length - 1]?.includes('tres')) named.add(name);
  }
  return joined;
}

/** A line's cells, as many as there are columns unless the line is faulty. */
function rowReader(delimiter: string, columns: readonly string[]): (line: string) => string[] {
  const quotedCells = cellReader(delimiter);
  const free = FREE_TEXT.map((name) => columns.indexOf(name)).find((place) => place >= 0);
  return (line) => {
    const saved = quotedCells(line);
    if (saved.length === columns.length) return saved;
    // sacct itself quotes nothing, so a quote may be part of a job's name.
    const cells = line.split(delimiter).map((cell) => cell.trim());
    if (delimiter === ',') return withWholeLists(saved.length > columns.length ? saved : cells, columns);
    return free === undefined || cells.length < columns.length
      ? cells
      : cells.toSpliced(free + 1, cells.length - columns.length);
  };
}

export function readSacctTable(text: string): Result<SacctTable, string> {
  if (text.length > LIMITS.fileBytes)
    return fail(`The listing is over ${LIMITS.fileBytes / 1e6} MB. Take a shorter period with sacct -S and -E.`);
  const lines = cleanText(text, 'keep-lines').split('\n');
  const start = lines.findIndex((line) => HEADER.test(line) && !COMMAND.test(line));
  const header = lines[start] ?? '';
  const [, before, after] = HEADER.exec(header) ?? [];
  const delimiter = before ?? after;
  if (delimiter === undefined)
    return fail(`No header line with JobID and other columns parted by "|" was found. Use: ${SACCT_COMMAND}`);
  const columns = cellReader(delimiter)(header.toLowerCase());
  const placeOf = new Map(columns.map((name, place) => [name, place] as const).reverse());
  const cellsOf = rowReader(delimiter, columns);
  const rows: SacctRow[] = [];
  for (let place = start + 1; place < lines.length; place++) {
    const line = lines[place] ?? '';
    const cells = cellsOf(line);
    if (!cells.some(Boolean) || line.toLowerCase() === header.toLowerCase()) continue;
    if (cells.length !== columns.length) {
      const hint =
        delimiter === ',' && cells.length > columns.length ? ' Leave out --delimiter=, as values hold commas.' : '';
      return fail(`Line ${place + 1} has ${cells.length} columns, and the header has ${columns.length}.${hint}`);
    }
    rows.push({
      line: place + 1,
      get: (...names) => names.map((name) => cells[placeOf.get(name) ?? -1]).find(Boolean) ?? '',
    });
  }
  return succeed({ columns, rows });
}
