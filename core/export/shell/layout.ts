import { hasUnknowns } from '../../syntax/shell/scope';
import { shellWord } from '../shell-text';

/** A command or a keyword of a script. */
export interface Piece {
  readonly text: string;
  /** By default it follows the piece before. */
  readonly line?: number;
}

export const literalWord = (text: string): string => (hasUnknowns(text) ? unknownWord(text) : shellWord(text));

export const commandLine = (words: readonly string[]): string => words.map(literalWord).join(' ');

const unknownWord = (text: string): string => `${/^[\w-]+=|^-\w/.exec(text)?.[0] ?? ''}"$UNKNOWN"`;

const NEEDS_NO_SEMICOLON_AFTER = /^(&|&&|\|\||;;|[{(]|then|else|do|if|elif|while|until|case .* in|.*\(\)|\(.*[^)]\))$/;
const NEEDS_NO_SEMICOLON_BEFORE = /^(&|&&|\|\||;;|\))$/;

/** Adds pieces to `lines`, each on the line that it had and with that line's indent. */
export function layOut(lines: readonly string[], pieces: readonly Piece[], original: readonly string[]): string {
  const written = [...lines];
  let place = 0;
  let before = '';
  for (const { text, line = 0 } of pieces) {
    place = Math.max(place, line - 1);
    const joint = NEEDS_NO_SEMICOLON_AFTER.test(before) || NEEDS_NO_SEMICOLON_BEFORE.test(text) ? ' ' : '; ';
    const soFar = written[place];
    const indent = /^[ \t]*/.exec(original.length > 1 ? (original[place] ?? '') : '')?.[0];
    written[place] = soFar ? soFar + joint + text : indent + text;
    before = text;
  }
  return Array.from(written, (line: string | undefined) => line ?? '').join('\n');
}

export const asUser = (user: string | undefined): string[] =>
  user === undefined ? [] : ['sudo', '-u', literalWord(user)];
