import { LIMITS } from '../../base/limits';
import type { Diagnostic, Span } from '../../model/diagnostic';
import type { ReleaseRules } from '../../releases/rules';
import { errorAt, warningAt, type Flag, type Word } from '../command/flags';
import { readForeignOptions } from '../command/foreign-options';
import { OPTIONS_OF, type OptionSpec } from '../command/option-table';
import { MOST_COMPONENTS, tooManyComponents, type Directive, type ForeignDirectives } from '../command/submission';
import { readToolFlags, remarksOn } from '../command/tool-flags';
import { directiveWords } from './directive-words';
import { Source } from './source';

export interface Directives {
  /** One list for each component of a heterogeneous job. */
  readonly components: readonly (readonly Directive[])[];
  /** What its `#PBS` or `#BSUB` lines come to, which counts unless sbatch is given --ignore-pbs. */
  readonly foreign?: ForeignDirectives;
  /** Spans are into the script. */
  readonly diagnostics: readonly Diagnostic[];
}

const MOST_DIRECTIVES = 2000;

/** sbatch looks for `#PBS` and `#BSUB` lines past this many that are no comments, blank ones included. */
const FOREIGN_REACH = 100;

interface Line {
  readonly text: string;
  readonly span: Span;
}

function wordsOf({ text, span }: Line, lead: string, diagnostics: Diagnostic[]): readonly Word[] {
  const { words, openQuote } = directiveWords(text.slice(lead.length), span.start + lead.length);
  if (openQuote !== null)
    diagnostics.push(
      errorAt({ start: openQuote, end: span.end }, 'bad-directive', 'sbatch refuses a quote that is not closed.'),
    );
  return words;
}

/** A web page or a word processor turns `--` into one long dash. The option is read as it was meant. */
function withPlainDashes(word: Word, diagnostics: Diagnostic[]): Word {
  const [, dashes = '', rest = ''] = /^([-\u2010-\u2015\u2212]{1,2})([a-z].*)$/is.exec(word.text) ?? [];
  if (/^-*$/.test(dashes)) return word;
  const isLong = dashes.length > 1 || OPTIONS_OF.sbatch.some(({ name }) => name === rest.replace(/=.*/s, ''));
  const plain = isLong ? '--' : '-';
  const message = `sbatch refuses this line: it has a typographic dash. Type ${plain} in its place. What is shown assumes that you have.`;
  diagnostics.push(warningAt(word.span, 'typographic-dash', message));
  return { ...word, text: plain + rest };
}

function strayWord({ text, span }: Word, before: Word | undefined): Diagnostic {
  const advice = /^=|=$/.test(before?.text ?? '')
    ? 'Write the value straight after =, with no blank.'
    : 'A comment starts with #, and a value with a blank in it needs quotes.';
  return errorAt(span, 'bad-directive', `Invalid directive found in batch script: ${text}. ${advice}`);
}

/** The lines of one component are one command line, so an option that lacks its value takes the next line's word. */
function readComponent(
  words: readonly Word[],
  source: Source,
  diagnostics: Diagnostic[],
  rules?: ReleaseRules,
): Flag<OptionSpec>[] {
  const { flags, operands, problems } = readToolFlags('sbatch', words, false, rules);
  diagnostics.push(...problems);
  const faultyLines = new Set(problems.map(({ span }) => source.lineOf(span.start)));
  for (const { spec, value, span } of flags) {
    if (source.lineOf(span.start) === source.lineOf(span.end) || !value.startsWith('-')) continue;
    const message = `--${spec.name} has no value on its line, so sbatch takes the next option, ${value}, for its value.`;
    diagnostics.push(warningAt(span, 'value-on-next-line', message));
  }
  for (const operand of operands) {
    const line = source.lineOf(operand.span.start);
    if (!faultyLines.has(line)) diagnostics.push(strayWord(operand, words[words.indexOf(operand) - 1]));
    faultyLines.add(line);
  }
  return [...flags];
}

/** `#BSUB` lines, or where there are none `#PBS` lines. */
function readForeign(lines: readonly Line[], source: Source): ForeignDirectives | undefined {
  const end = lines.filter(({ text }) => !text.startsWith('#'))[FOREIGN_REACH]?.span.start ?? Infinity;
  for (const dialect of ['#BSUB', '#PBS'] as const) {
    const own = lines.filter(({ text, span }) => text.startsWith(dialect) && span.start < end);
    if (own.length === 0) continue;
    const faults: Diagnostic[] = [];
    const words = own.flatMap((line) => wordsOf(line, dialect, faults));
    const { flags, diagnostics } = readForeignOptions(dialect, words);
    const directives = flags.map((flag) => ({ ...flag, line: source.lineOf(flag.span.start) }));
    return { directives, diagnostics: [...faults, ...diagnostics] };
  }
  return undefined;
}

/** The words of each component's lines. sbatch stops reading them at the first command. */
function ownWords(lines: readonly Line[], script: string, diagnostics: Diagnostic[]): Word[][] {
  const components: Word[][] = [[]];
  let started = false;
  for (const line of lines) {
    const { text, span } = line;
    const [lead] = /^#(SBATCH|SLURM(?=\s+-))/.exec(text) ?? /^\s*#\s*SBATCH\b/i.exec(text) ?? [];
    started ||= /^\s*[^#\s]/.test(text);
    if (lead === undefined) continue;
    if (started || !/^#(SBATCH|SLURM)$/.test(lead)) {
      const cause = started ? 'it comes after the first command' : 'it does not start with exactly #SBATCH';
      if (started || !/#\s/.test(lead))
        diagnostics.push(warningAt(span, 'directive-ignored', `sbatch ignores this line: ${cause}.`));
      continue;
    }
    if (lead === '#SLURM')
      diagnostics.push(warningAt(span, 'old-directive', 'sbatch reads #SLURM, but asks you to change it to #SBATCH.'));
    const words = wordsOf(line, lead, diagnostics).map((word) => withPlainDashes(word, diagnostics));
    if (script.slice(span.start, (words.at(-1)?.span.end ?? span.start) + 1).includes('\u00A0')) {
      const message =
        'sbatch refuses this line: it has a no-break space. Type a plain one. What is shown assumes that you have.';
      diagnostics.push(warningAt(span, 'script-no-break-space', message));
    }
    for (const word of words) {
      if (/^(het|pack)job$/i.test(word.text)) components.push([]);
      else components.at(-1)?.push(word);
    }
  }
  return components;
}

function overLimit(lines: readonly Line[]): Diagnostic | undefined {
  const long = lines.find(({ text }) => text.length > LIMITS.commandCharacters);
  if (long)
    return errorAt(
      long.span,
      'line-too-long',
      `Stepscope’s limit is ${LIMITS.commandCharacters} characters on a line.`,
    );
  const extra = lines.filter(({ text }) => /^\s*#\s*(SBATCH|SLURM|PBS|BSUB)/i.test(text))[MOST_DIRECTIVES];
  return extra && errorAt(extra.span, 'too-many-directives', `Stepscope’s limit is ${MOST_DIRECTIVES} #SBATCH lines.`);
}

/** The options on a script's `#SBATCH` lines, and on those of other schedulers that sbatch reads. */
export function readDirectives(script: string, rules?: ReleaseRules): Directives {
  const source = new Source(script);
  const lines = Array.from(source.text.matchAll(/([^\n]*)(?:\n|$)/g), ({ 1: text = '', index }) => ({
    text,
    span: { start: index, end: index + text.trimEnd().length },
  }));
  const refusal = overLimit(lines);
  if (refusal) return { components: [], diagnostics: [refusal] };
  const diagnostics: Diagnostic[] = [];
  const parts = ownWords(lines, script, diagnostics);
  if (parts.length > MOST_COMPONENTS) {
    const span = lines.findLast(({ text }) => /^#SBATCH.*(het|pack)job/i.test(text))?.span ?? { start: 0, end: 0 };
    return { components: [], diagnostics: [tooManyComponents(span)] };
  }
  const components = parts.map((words) =>
    readComponent(words, source, diagnostics, rules).map((flag) => ({ ...flag, line: source.lineOf(flag.span.start) })),
  );
  diagnostics.push(...remarksOn('sbatch', components.flat()));
  return {
    components,
    foreign: readForeign(lines, source),
    diagnostics: diagnostics.toSorted((a, b) => a.span.start - b.span.start),
  };
}
