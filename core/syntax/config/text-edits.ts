import { groupBy } from '../../base/lists';
import type { TextEdit } from '../../model/diagnostic';
import { findPair, type Pair, type Place, type Statement } from './statements';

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

/** Sets, adds or (with null) removes keys of one line, leaving the rest of it as it was written. */
export function setPairs(statement: Statement, values: Readonly<Record<string, string | null>>): TextEdit[] {
  const end = statement.pairs.at(-1)?.span.end ?? statement.span.start;
  return Object.entries(values).flatMap(([key, value]) => {
    const pair = findPair(statement.pairs, key.toLowerCase());
    if (!pair) return value === null ? [] : [insertAt(statement.file, end, ` ${key}=${writeValue(value)}`)];
    if (value === null) return [removePair(statement, pair)];
    return value === pair.value ? [] : [replaceValue(pair, value)];
  });
}

export const writeLine = (values: Readonly<Record<string, string | null>>): string =>
  `${Object.entries(values)
    .flatMap(([key, value]) => (value === null ? [] : `${key}=${writeValue(value)}`))
    .join(' ')}\n`;
