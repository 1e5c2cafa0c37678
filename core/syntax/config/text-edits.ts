import { groupBy } from '../../base/lists';
import type { TextEdit } from '../../model/diagnostic';
import type { Pair, Place, Statement } from './statements';

type Texts = Readonly<Record<string, string>>;

/** Every span refers to the text as given. Of two edits that overlap, the later one is left out. */
export function applyEdits(files: Texts, edits: readonly TextEdit[]): Texts {
  const edited = new Map(Object.entries(files));
  for (const [file, ofFile] of groupBy(edits, (edit) => edit.file)) {
    const source = edited.get(file) ?? '';
    const lineBreak = source.includes('\r\n') ? '\r\n' : '\n';
    let text = '';
    let copied = 0;
    for (const edit of ofFile.toSorted((a, b) => a.span.start - b.span.start || a.span.end - b.span.end)) {
      if (edit.span.start < copied) continue;
      text += source.slice(copied, edit.span.start);
      const opensLine = edit.text.endsWith('\n') && edit.span.start === source.length && /[^\n]$/.test(text);
      text += (opensLine ? lineBreak : '') + edit.text.replace(/\r?\n/g, lineBreak);
      copied = edit.span.end;
    }
    edited.set(file, text + source.slice(copied));
  }
  return Object.fromEntries(edited);
}

/** A value can hold no line break, comment or quote, so that a user's text never becomes another setting. */
export function writeValue(value: string): string {
  const plain = value.replace(/["#\\\p{Cc}\u2028\u2029]/gu, '');
  return plain === '' || /\s/.test(plain) ? `"${plain}"` : plain;
}

export const replaceValue = (pair: Pair, value: string): TextEdit => ({
  file: pair.file,
  span: pair.valueSpan,
  text: writeValue(value),
});

export const replaceText = ({ file, span }: Place, text: string): TextEdit => ({ file, span, text });

export const insertAt = (file: string, offset: number, text: string): TextEdit => ({
  file,
  span: { start: offset, end: offset },
  text,
});

/** Takes the space before it too, or the whole line where it stands alone. */
export function removePair(statement: Statement, pair: Pair): TextEdit {
  if (statement.pairs.length === 1) return replaceText(statement, '');
  const before = statement.pairs[statement.pairs.indexOf(pair) - 1];
  const start = before?.line === pair.line ? before.span.end : pair.span.start;
  return { file: pair.file, span: { start, end: pair.span.end }, text: '' };
}

/** New values by key; null takes a key away. */
export type Values = Readonly<Record<string, string | null>>;

/** The other spellings that Slurm takes for a key, on the lines where it is set by this name. */
const SPELLINGS = new Map([
  ['CPUs', ['cpus', 'procs']],
  ['Cores', ['cores', 'cpus']],
  ['Features', ['features', 'feature']],
  ['File', ['file', 'files']],
  ['Links', ['links', 'link']],
]);

/** The pairs that set a key, under any of its spellings. The last one counts. */
export function pairsOf(pairs: readonly Pair[], key: string): Pair[] {
  const names = SPELLINGS.get(key) ?? [key.toLowerCase()];
  return pairs.filter(({ name }) => names.includes(name));
}

/** Sets, adds or removes keys of one line, leaving the rest of it as it was written. */
export function setPairs(statement: Statement, values: Values): TextEdit[] {
  const end = statement.pairs.at(-1)?.span.end ?? statement.span.start;
  return Object.entries(values).flatMap(([key, value]) => {
    const written = pairsOf(statement.pairs, key);
    if (value === null) return written.map((pair) => removePair(statement, pair));
    const pair = written.at(-1);
    if (!pair) return [insertAt(statement.file, end, ` ${key}=${writeValue(value)}`)];
    return value === pair.value ? [] : [replaceValue(pair, value)];
  });
}

const writePairs = (values: Values): string[] =>
  Object.entries(values).flatMap(([key, value]) => (value === null ? [] : `${key}=${writeValue(value)}`));

export const writeLine = (values: Values): string => `${writePairs(values).join(' ')}\n`;

const textOf = (files: Texts, { file, span }: Place): string => files[file]?.slice(span.start, span.end) ?? '';

/** A new line that says what this one says, but for `values`. It has no comment, and NodeName always opens it. */
export function copyLine(files: Texts, statement: Statement, { NodeName = null, ...values }: Values): string {
  const entries = Object.entries(values);
  const copied = statement.pairs.flatMap((pair) => {
    if (pair.name === 'nodename' && NodeName !== null) return [];
    const entry = entries.find(([key]) => pairsOf([pair], key).length > 0);
    return entry ? writePairs({ [pair.key]: entry[1] }) : [textOf(files, pair)];
  });
  const added = entries.filter(([key]) => pairsOf(statement.pairs, key).length === 0);
  return `${[...writePairs({ NodeName }), ...copied, ...writePairs(Object.fromEntries(added))].join(' ')}\n`;
}

export const insertAfter = ({ file, span }: Statement, lines: string): TextEdit => insertAt(file, span.end, lines);

/** Takes a line away, and leaves its comments. */
export function dropLine(files: Texts, statement: Statement): TextEdit {
  const comments = textOf(files, statement).match(/(?<!\\)#.*(?:\r?\n)?/g) ?? [];
  return replaceText(statement, comments.join(''));
}
