import { at } from '../../base/lists';
import type { Span } from '../../model/diagnostic';

/** Somewhere in a configuration file. */
export interface Place {
  readonly file: string;
  readonly line: number;
  readonly span: Span;
}

/** `Key=value`. */
export interface Pair extends Place {
  readonly key: string;
  /** The key in lower case, since Slurm ignores its case. */
  readonly name: string;
  readonly value: string;
  readonly valueSpan: Span;
}

/** One line with its continuations. `span` takes in the comment and the line break, so that it can be cut out whole. */
export interface Statement extends Place {
  readonly pairs: readonly Pair[];
  readonly include: string | null;
  /** Where the line stops being `Key=value` pairs. */
  readonly unreadable: (Place & { readonly text: string }) | null;
}

/** A line's text without comments or continuations, and where each character stood in the file. */
interface JoinedLine {
  text: string;
  readonly offsets: number[];
  readonly lines: number[];
  readonly start: number;
  end: number;
}

function* joinedLines(source: string): Generator<JoinedLine> {
  let open: JoinedLine | null = null;
  let lineNumber = 0;
  for (const { 0: whole, 1: content = '', index } of source.matchAll(/([^\r\n]*)(?:\r\n|\r|\n|$)/g)) {
    lineNumber++;
    const comment = content.search(/(?<!\\)#/);
    const code = (comment < 0 ? content : content.slice(0, comment)).trimEnd();
    const continues = code.endsWith('\\');
    const kept = continues ? code.slice(0, -1) : code;
    open ??= { text: '', offsets: [], lines: [], start: index, end: index };
    open.text += kept;
    open.end = index + whole.length;
    for (let column = 0; column < kept.length; column++) {
      open.offsets.push(index + column);
      open.lines.push(lineNumber);
    }
    if (continues) continue;
    if (open.text.trim() !== '') yield open;
    open = null;
  }
}

/** What a shell shows above a file that was printed and pasted, such as `[root@head ~]# cat gres.conf`. */
const PROMPT = /^\s*(?:\([\w-]+\)\s*)?(?:\[?[\w.-]+@[\w.-]+[^=]*|[$%>]\s[^=]*)$/;

function readStatement(file: string, { text, offsets, lines, start, end }: JoinedLine): Statement {
  const spanOf = (from: number, to: number): Span => {
    const last = at(offsets, to - 1) + 1;
    return { start: from < to ? at(offsets, from) : last, end: last };
  };
  const placeOf = (from: number, to: number): Place => ({ file, line: at(lines, from), span: spanOf(from, to) });
  const whole = { file, line: at(lines, 0), span: { start, end } };
  const include = /^\s*include\s+(?!=)(\S+)\s*$/i.exec(text)?.[1];
  if (include !== undefined) return { ...whole, pairs: [], include, unreadable: null };

  const pairs: Pair[] = [];
  const pattern = /(\s*)([\w.]+)\s*[-*+/]?=\s*(?:"([^"]*)"(?=\s|$)|(\S*))/y;
  let read = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const [, indent = '', key = '', inQuotes, bare = ''] = match;
    read = pattern.lastIndex;
    const valueStart = read - (inQuotes === undefined ? bare.length : inQuotes.length + 2);
    const place = placeOf(match.index + indent.length, read);
    pairs.push({
      ...place,
      key,
      name: key.toLowerCase(),
      value: inQuotes ?? bare,
      valueSpan: spanOf(valueStart, read),
    });
  }
  const rest = text.slice(read).trim();
  const restStart = text.indexOf(rest, read);
  const unreadable = rest === '' ? null : { ...placeOf(restStart, restStart + rest.length), text: rest };
  return { ...whole, pairs, include: null, unreadable };
}

/** Reads slurm.conf, gres.conf or cgroup.conf into its lines. Nothing is dropped: edits go through the spans. */
export function readStatements(file: string, source: string): Statement[] {
  return [...joinedLines(source)].filter(({ text }) => !PROMPT.test(text)).map((line) => readStatement(file, line));
}

/** The last pair wins, as in Slurm. */
export const findPair = (pairs: readonly Pair[], ...names: string[]): Pair | undefined =>
  pairs.findLast((pair) => names.includes(pair.name));

/** The lower-case key that a statement opens with, which says what it describes. */
export const subjectOf = (statement: Statement): string | undefined => statement.pairs[0]?.name;
