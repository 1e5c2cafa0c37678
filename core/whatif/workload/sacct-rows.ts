import { LIMITS } from '../../base/limits';
import { at, upTo } from '../../base/lists';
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

export const SACCT_COMMAND =
  'sacct -aP -o JobID,User,Account,QOS,Partition,Submit,Elapsed,Timelimit,NNodes,NTasks,ReqTRES';

/** `--delimiter` or a spreadsheet can put another mark in place of the bar. */
const HEADER = /([|;,\t])[ "]*jobid(?:raw)?[ "]*(?:\1|$)|^[ "]*jobid(?:raw)?[ "]*([|;,\t])/i;
/** A command above the listing can name the same columns. */
const COMMAND = /\bsacct\s/;
/** Free text, in which sacct does not escape its own delimiter. */
const FREE_TEXT = ['jobname', 'constraints', 'submitline', 'comment', 'workdir'];
/** What the cells of some columns look like, by which to tell which free text holds the delimiter. */
const FORMS: readonly (readonly [columns: RegExp, form: RegExp])[] = [
  [/^jobid(raw)?$/, /^\d/],
  [/^(submit|start|end|eligible)$/, /^(\d{4}-|\d{9}|unknown|none)/i],
  [/^(elapsed|timelimit)$/, /^(\d.*:\d\d|unlimited|partition_limit|invalid|)$/i],
  [/^(nnodes|ncpus|ntasks|alloccpus|reqcpus)$/, /^(\d|$)/],
  [/^(req|alloc)tres$/, /=|^$/],
];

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

/** Gives a line's surplus cells back to its free text: as few as make the next columns look right, or for `SubmitLine` as many. */
function withWholeText(cells: readonly string[], columns: readonly string[], delimiter: string): string[] {
  const free = columns.flatMap((name, place) => (FREE_TEXT.includes(name) ? place : []));
  const forms = columns.map((name) => FORMS.find(([names]) => names.test(name))?.[1]);
  return free.reduce(
    (sofar, place, turn) => {
      const [surplus, next] = [sofar.length - columns.length, free[turn + 1]];
      const fits = (taken: number): boolean =>
        forms.slice(place + 1, next).every((form, after) => form?.test(at(sofar, place + taken + 1 + after)) ?? true);
      const counts = columns[place] === 'submitline' ? upTo(surplus + 1).reverse() : upTo(surplus + 1);
      const taken = next === undefined ? surplus : (counts.find(fits) ?? 0);
      return sofar.toSpliced(place, taken + 1, sofar.slice(place, place + taken + 1).join(delimiter));
    },
    [...cells],
  );
}

/** A line's cells, as many as there are columns unless the line is faulty. */
function rowReader(delimiter: string, columns: readonly string[]): (line: string) => string[] {
  const quotedCells = cellReader(delimiter);
  return (line) => {
    const saved = quotedCells(line);
    if (saved.length === columns.length) return saved;
    // sacct itself quotes nothing, so a quote may be part of a job's name.
    const cells = line.split(delimiter).map((cell) => cell.trim());
    if (delimiter === ',') return withWholeLists(saved.length > columns.length ? saved : cells, columns);
    return cells.length < columns.length ? cells : withWholeText(cells, columns, delimiter);
  };
}

/** `SubmitLine` keeps the line breaks of `--wrap`, so a row goes on until a line opens the next one. */
function endOfRow(lines: readonly string[], start: number, delimiter: string, columns: readonly string[]): number {
  const cellsAt = (place: number): string[] => at(lines, place).split(delimiter);
  const [text, id] = [columns.indexOf('submitline'), columns.findIndex((name) => name.startsWith('jobid'))];
  if (text < 0 || (text < columns.length - 1 && cellsAt(start).length >= columns.length)) return start + 1;
  const opensRow = (cells: readonly string[]): boolean =>
    id === 0 ? cells.length > 1 && /^"?(\d\S*|jobid\w*"?)$/i.test(at(cells, 0)) : cells.length > text;
  let end = start + 1;
  while (end < lines.length && !opensRow(cellsAt(end))) end++;
  return end;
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
  for (let place = start + 1, end: number; place < lines.length; place = end) {
    end = endOfRow(lines, place, delimiter, columns);
    const line = lines.slice(place, end).join(' ');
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
