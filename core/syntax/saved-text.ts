import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';

/** What its byte order mark says, as in the Encoding Standard. Nothing is guessed. */
export const encodingOf = (bytes: Uint8Array): string => getBOMEncoding(bytes) ?? 'utf-8';

/** The byte order mark stays, since Slurm sees it too. */
export const decodeText = (bytes: Uint8Array): string =>
  new TextDecoder(encodingOf(bytes), { ignoreBOM: true }).decode(bytes);

const ESCAPE = String.fromCharCode(27);
const COLOUR_CODES = new RegExp(`${ESCAPE}\\[[\\d;?]*[A-Za-z]`, 'g');
const PROMPTS = [
  /^(?:\([\w-]+\) *)?\[?[\w.-]+@[\w.-][^=]*?[$#%>](?:\s|$)/,
  /^(?:[\w.-]+:[~/]\S* #|PS [^>]*>|(?:ba|z)?sh-[\d.]+[$#]|[$%])(?:\s|$)/,
  /^```\w*$/,
];

/** Rewrites the prompts and code fences that stand above and below some copied text. */
export function mapSurroundings(copied: string, rewrite: (line: string) => string): string {
  const lines = copied.split(/(?<=\n|\r(?!\n))/);
  const isOwn = (line: string): boolean =>
    line.trim() !== '' && !(line.length < 300 && PROMPTS.some((prompt) => prompt.test(line.trim())));
  const [first, last] = [lines.findIndex(isOwn), lines.findLastIndex(isOwn)];
  return lines
    .map((line, place) => ((place < first || place > last) && line.trim() !== '' ? rewrite(line) : line))
    .join('');
}

type Prompts = 'drop-lines' | 'keep-lines';

/** Takes away what comes with copied text and never was in the file: colours, prompts and code fences. */
export const withoutSurroundings = (copied: string, prompts: Prompts = 'drop-lines'): string =>
  mapSurroundings(copied.replace(COLOUR_CODES, ''), (line) =>
    prompts === 'keep-lines' ? line.replace(/[^\r\n]+/, '') : '',
  );

/** Takes away what a terminal or an editor adds: colours, a byte order mark, carriage returns and no-break spaces. */
export const plainText = (saved: string): string =>
  saved
    .replace(COLOUR_CODES, '')
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n')
    .replace(/\u00A0/g, ' ');

export const cleanText = (saved: string, prompts: Prompts = 'drop-lines'): string =>
  withoutSurroundings(plainText(saved), prompts);
