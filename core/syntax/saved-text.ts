/** A file's bytes as text, whether it was saved as UTF-8 or UTF-16, with or without a byte order mark. */
export function decodeText(bytes: Uint8Array): string {
  const [first, second] = bytes;
  const little = (first === 0xff && second === 0xfe) || (first !== 0 && second === 0);
  const big = (first === 0xfe && second === 0xff) || (first === 0 && second !== 0);
  return new TextDecoder(little ? 'utf-16le' : big ? 'utf-16be' : 'utf-8').decode(bytes);
}

const ESCAPE = String.fromCharCode(27);
const COLOUR_CODES = new RegExp(`${ESCAPE}\\[[\\d;?]*[A-Za-z]`, 'g');
const PROMPT = /^[ \t]*(?:\([\w-]+\) *)?(?:\[?[\w.-]+@[\w.-]+[^\n=]*?[$#%]|PS [^\n>]*>|[$%])(?: [^\n]*)?(?:\n|$)/;

/** Takes away what an editor or a terminal adds: a byte order mark, carriage returns, colours, and prompts above and below. */
export function cleanText(saved: string, prompts: 'drop-lines' | 'keep-lines' = 'drop-lines'): string {
  const lines = saved
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n')
    .replace(COLOUR_CODES, '')
    .replace(/\u00A0/g, ' ')
    .split('\n');
  const isPrompt = (line: string | undefined): boolean => line !== undefined && line.length < 300 && PROMPT.test(line);
  const first = lines.findIndex((line) => line.trim() !== '');
  const last = lines.findLastIndex((line) => line.trim() !== '');
  const blank = prompts === 'keep-lines' ? [''] : [];
  return lines
    .flatMap((line, place) => ((place === first || place === last) && isPrompt(line) ? blank : [line]))
    .join('\n');
}
