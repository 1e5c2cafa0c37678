import type { Diagnostic } from '../../model/diagnostic';
import { errorAt, readFlags } from '../command/flags';
import { OPTIONS_OF } from '../command/option-table';
import type { Directive } from '../command/submission';
import { plainSource } from './interpret';
import { splitWords } from './words';

export interface Directives {
  /** One list for each component of a heterogeneous job. */
  readonly components: readonly (readonly Directive[])[];
  /** Spans are into the script. */
  readonly diagnostics: readonly Diagnostic[];
}

/** A script's `#SBATCH` lines. sbatch stops reading them at the first command. */
export function readDirectives(script: string): Directives {
  const components: Directive[][] = [[]];
  const diagnostics: Diagnostic[] = [];
  let [line, started] = [0, false];
  for (const { 1: text = '', index } of plainSource(script).matchAll(/([^\n]*)(?:\n|$)/g)) {
    line++;
    const span = { start: index, end: index + text.trimEnd().length };
    const [, lead] = /^(\s*#\s*SBATCH\b)/i.exec(text) ?? [];
    started ||= /^\s*[^#\s]/.test(text);
    if (lead === undefined) continue;
    if (started || lead !== '#SBATCH') {
      const cause = started ? 'it comes after the first command' : 'it does not start with exactly #SBATCH';
      if (started || !/#\s/.test(lead))
        diagnostics.push({
          severity: 'warning',
          code: 'directive-ignored',
          span,
          message: `sbatch ignores this line: ${cause}.`,
        });
      continue;
    }
    const all = splitWords(text.slice(lead.length), index + lead.length);
    const comment = all.findIndex((word) => script.charAt(word.span.start) === '#');
    const { flags, operands, problems } = readFlags(
      'sbatch',
      comment < 0 ? all : all.slice(0, comment),
      OPTIONS_OF.sbatch,
      false,
    );
    diagnostics.push(...problems);
    components.at(-1)?.push(...flags.map((flag) => ({ ...flag, line })));
    for (const operand of operands) {
      if (/^(het|pack)job$/.test(operand.text)) components.push([]);
      else
        diagnostics.push(
          errorAt(operand.span, 'bad-directive', `Invalid directive found in batch script: ${operand.text}`),
        );
    }
  }
  return { components, diagnostics };
}
