import { nearestWord, quoted } from '../../base/spelling';
import type { Diagnostic, Span } from '../../model/diagnostic';

/** One argument, as the program would receive it, and where it was written. */
export interface Word {
  readonly text: string;
  readonly span: Span;
}

export interface FlagSpec {
  readonly name: string;
  readonly short: string | null;
  readonly argument: 'none' | 'required' | 'optional';
  /** Set on an option that the program itself lacks. Such a one is never abbreviated. */
  readonly source?: unknown;
}

export interface Flag<Spec> {
  readonly spec: Spec;
  readonly value: string;
  /** The option with its value. */
  readonly span: Span;
}

export interface ReadFlags<Spec> {
  readonly flags: readonly Flag<Spec>[];
  readonly operands: readonly Word[];
  readonly problems: readonly Diagnostic[];
}

export const errorAt = (span: Span, code: string, message: string): Diagnostic => ({
  severity: 'error',
  code,
  message,
  span,
});

export const warningAt = (span: Span, code: string, message: string): Diagnostic => ({
  ...errorAt(span, code, message),
  severity: 'warning',
});

function findLong<Spec extends FlagSpec>(name: string, specs: readonly Spec[]): Spec | string | null {
  const exact = specs.find((spec) => spec.name === name);
  const begun = exact ? [exact] : specs.filter((spec) => !spec.source && spec.name.startsWith(name));
  if (begun[0] && begun.length === 1) return begun[0];
  if (begun.length > 1)
    return `--${name} could be ${begun
      .slice(0, 4)
      .map((spec) => `--${spec.name}`)
      .join(', ')}${begun.length > 4 ? '…' : '.'}`;
  return null;
}

function noSuchOption(program: string, name: string, specs: readonly FlagSpec[]): string {
  const meant = nearestWord(
    name,
    specs.map((spec) => spec.name),
  );
  return `${program} has no option ${quoted(`--${name}`)}.${meant ? ` Did you mean --${meant}?` : ''}`;
}

/**
 * Reads options as GNU getopt does, with bundled short forms and abbreviated long ones. It keeps each one's place,
 * which argument parsers do not. With `stopAtOperand`, all after the first operand belongs to another program.
 * `unknown` gives a meaning or a refusal to any other long option, from the two words that may hold its value.
 */
export function readFlags<Spec extends FlagSpec>(
  program: string,
  words: readonly Word[],
  specs: readonly Spec[],
  stopAtOperand: boolean,
  unknown: (name: string, following: readonly Word[]) => Spec | string = (name) => noSuchOption(program, name, specs),
): ReadFlags<Spec> {
  const flags: Flag<Spec>[] = [];
  const operands: Word[] = [];
  const problems: Diagnostic[] = [];
  const rest = words.toReversed();

  function take(spec: Spec, attached: string | undefined, { span }: Word): void {
    const next = spec.argument === 'required' && attached === undefined ? rest.pop() : undefined;
    if (spec.argument === 'none' && attached !== undefined)
      problems.push(errorAt(span, 'unexpected-value', `--${spec.name} takes no value.`));
    else if (spec.argument === 'required' && attached === undefined && !next)
      problems.push(errorAt(span, 'missing-value', `--${spec.name} needs a value.`));
    else
      flags.push({
        spec,
        value: attached ?? next?.text ?? '',
        span: { start: span.start, end: (next?.span ?? span).end },
      });
  }

  function takeShort(word: Word): void {
    for (let position = 1; position < word.text.length; position++) {
      const letter = word.text.charAt(position);
      const spec = specs.find(({ short }) => short === letter);
      if (!spec) {
        problems.push(errorAt(word.span, 'unknown-option', `${program} has no option -${letter}.`));
        return;
      }
      if (spec.argument !== 'none') return take(spec, word.text.slice(position + 1) || undefined, word);
      take(spec, undefined, word);
    }
  }

  for (let word = rest.pop(); word; word = rest.pop()) {
    const [, name, attached] = /^--([^=]+)(?:=(.*))?$/s.exec(word.text) ?? [];
    if (name !== undefined) {
      const spec = findLong(name, specs) ?? unknown(name, attached === undefined ? rest.slice(-2).reverse() : []);
      if (typeof spec === 'string') problems.push(errorAt(word.span, 'unknown-option', spec));
      else take(spec, attached, word);
    } else if (/^-?[\u2010-\u2015\u2212]/.test(word.text)) {
      problems.push(
        errorAt(
          word.span,
          'typographic-dash',
          'This starts with a typographic dash, as a word processor writes it. Type - or -- instead.',
        ),
      );
    } else if (/^-[^-]/.test(word.text)) takeShort(word);
    else {
      if (word.text !== '--') operands.push(word);
      if (stopAtOperand || word.text === '--') return { flags, problems, operands: [...operands, ...rest.reverse()] };
    }
  }
  return { flags, operands, problems };
}
