import { styleText } from 'node:util';

/** Something is wrong with what the user gave us. It is told in one message, without a stack, and the exit code is 1. */
export class InputError extends Error {}

export const EXIT = { ok: 0, badInput: 1, badUsage: 2 } as const;

/** Names and scripts are the user's text: none of it may steer their terminal. */
export const printable = (text: string): string => text.replace(/(?![\n\t])\p{Cc}/gu, '\uFFFD');

/** A file's own text must neither steer the terminal nor pass for a line of ours. */
export const oneLine = (text: string): string => text.replace(/\p{Cc}/gu, ' ');

const wantsColour = (): boolean => process.stdout.isTTY && process.stdout.hasColors();

export type Tone = 'bold' | 'dim' | 'red' | 'yellow' | 'green' | 'cyan';

/** Stands for the escape character in our own colours until they are printed. No file can know it. */
const OWN_ESCAPE = `\uE010${Math.random()}\uE011`;

/** Colours a piece of a line where stdout is a terminal that wants it. */
export const paint = (tone: Tone, text: string): string =>
  wantsColour() ? styleText(tone, printable(text)).replaceAll('\x1b', OWN_ESCAPE) : printable(text);

/** A result, to stdout. */
export const print = (text: string): void =>
  void process.stdout.write(`${printable(text).replaceAll(OWN_ESCAPE, '\x1b')}\n`);

/** `patch` needs the bytes as they are, so only a terminal is shielded from them. */
export const printDiff = (diff: string): void =>
  void process.stdout.write(process.stdout.isTTY ? printable(diff) : diff);

/** `JSON.stringify` leaves DEL and the control characters above it as they are. */
export const printJson = (value: unknown, indent = 2): void =>
  print(
    JSON.stringify(value, null, indent).replace(/[\x7f-\x9f]/g, (mark) => `\\u00${mark.charCodeAt(0).toString(16)}`),
  );

/** A diagnostic, to stderr. */
export const warn = (text: string): void => void process.stderr.write(`${printable(text)}\n`);

/** The lines of a table whose columns are as wide as their widest cell. The first row is its heading. */
export function table(rows: readonly (readonly string[])[]): string[] {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  return rows.map((row, place) => {
    const line = row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd();
    return place === 0 ? paint('dim', line) : printable(line);
  });
}

/** Breaks a paragraph into lines that fit the terminal, `indent` columns in from its left edge. */
export function wrap(text: string, indent = 0): string[] {
  const width = Math.max(30, Math.min(process.stdout.columns || 100, 110) - indent);
  const lines: string[] = [];
  for (const word of printable(text).split(/\s+/)) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}
