import type { Word } from '../../syntax/command/flags';
import { splitWords } from '../../syntax/shell/words';
import { shareOptions, type Setting } from '../command-words';
import type { Surroundings } from '../options';
import { directiveWord } from '../shell-text';

function shareDirective(words: readonly Word[], setting: Setting): string[] {
  if (words.length === 0) return [];
  const { words: kept, operands, mistaken } = shareOptions('sbatch', words, setting);
  const [operand, ...rest] = operands;
  const texts = kept.map(({ text }) => directiveWord(text));
  if (!operand || mistaken) return texts;
  return [...texts, /^(het|pack)job$/.test(operand.text) ? operand.text : 'invalid', ...shareDirective(rest, setting)];
}

/** A script with only its `#!` and what goes of the `#SBATCH` lines that sbatch reads, each on its own line. */
export function shareHeading(lines: readonly string[], around: Surroundings): string[] {
  const firstCommand = lines.findIndex((line) => /^\s*[^#\s]/.test(line));
  const first = lines.findIndex((line) => line.trim() !== '');
  return lines.map((line, place) => {
    if (place === first && line.trimStart().startsWith('#!')) return '#!/bin/bash';
    if (!/^#SBATCH\b/.test(line) || (firstCommand >= 0 && place > firstCommand)) return '';
    const all = splitWords(line.slice('#SBATCH'.length), '#SBATCH'.length);
    const comment = all.findIndex(({ span }) => line.charAt(span.start) === '#');
    // sbatch expands nothing here, so no name holds a variable's value.
    const texts = shareDirective(comment < 0 ? all : all.slice(0, comment), { source: '', environment: {}, around });
    return texts.length > 0 ? ['#SBATCH', ...texts].join(' ') : '';
  });
}
