/** A run of characters that stand together in the file too. */
interface Piece {
  /** Where it starts in the joined text. */
  readonly start: number;
  /** Where it starts in the file. */
  readonly offset: number;
  readonly line: number;
}

/** A line as Slurm parses it: without its comments, continuations and escapes. */
export interface JoinedLine {
  text: string;
  readonly pieces: Piece[];
  /** In the file, with the comment and the line break. */
  readonly start: number;
  end: number;
}

/** Adds one line of the file, and says whether it goes on in the next. */
function append(joined: JoinedLine, content: string, offset: number, line: number): boolean {
  const keep = (from: number, to: number): void => {
    if (to > from) joined.pieces.push({ start: joined.text.length, offset: offset + from, line });
    joined.text += content.slice(from, to);
  };
  let from = 0;
  // A comment, a continuation, or an escaped character.
  for (const { 0: mark, 1: escaped, index } of content.matchAll(/#|\\(?:\s+(?:#|$)|$|(.))/gs)) {
    keep(from, index);
    if (escaped === undefined) return mark !== '#';
    from = index + 1;
  }
  keep(from, content.length);
  return false;
}

export function* joinedLines(source: string): Generator<JoinedLine> {
  let open: JoinedLine | null = null;
  let line = 0;
  for (const { 0: whole, 1: content = '', index } of source.matchAll(/([^\r\n]*)(?:\r\n|\r|\n|$)/g)) {
    open ??= { text: '', pieces: [], start: index, end: index };
    open.end = index + whole.length;
    if (append(open, content, index, ++line)) continue;
    // A byte order mark before a comment is all that Slurm sees of that line, and stops it.
    if (/[^ \t\v\f]/.test(open.text)) yield open;
    open = null;
  }
}

/** Where a character of the joined text stands in the file. */
export function locate({ pieces, start }: JoinedLine, index: number): { offset: number; line: number } {
  const piece = pieces.findLast((candidate) => candidate.start <= index) ?? { start: 0, offset: start, line: 1 };
  return { offset: piece.offset + index - piece.start, line: piece.line };
}
