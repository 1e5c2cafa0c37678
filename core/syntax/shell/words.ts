import type { Word } from '../command/flags';

/** Splits at blanks outside quotes, and expands nothing. */
export const splitWords = (text: string, offset = 0): Word[] =>
  [...text.matchAll(/(?:[^\s"']+|"[^"]*"?|'[^']*'?)+/g)].map(({ 0: word, index }) => ({
    text: word.replace(/"([^"]*)"?|'([^']*)'?/g, '$1$2'),
    span: { start: offset + index, end: offset + index + word.length },
  }));
