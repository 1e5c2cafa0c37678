import { LIMITS } from '../../base/limits';
import { parseMinutes } from '../../base/quantities';
import { quoted } from '../../base/spelling';
import type { ConfigFix, Finding, Severity, TextEdit } from '../../model/diagnostic';
import { isUnlimited, parseConfigNumber } from '../../syntax/config/numbers';
import type { Pair, Place } from '../../syntax/config/statements';

const MOST_FINDINGS = 500;
/** A short line can name every node, so the size of a file does not bound the work. */
const MOST_NAMES = LIMITS.nodes * 25;

export const fixWith = (label: string, ...edits: TextEdit[]): ConfigFix => ({ label, edits });

export const startOf = (file: string): Place => ({ file, line: 1, span: { start: 0, end: 0 } });

/** Gathers what there is to say about a configuration. An error means that Slurm would not run with it. */
export class Findings {
  private readonly found = new Map<string, Finding>();
  private names = 0;
  refused = false;

  /** Nothing more would be listed or change the verdict, so a costly check can be skipped. */
  get settled(): boolean {
    return this.refused && this.found.size >= MOST_FINDINGS;
  }

  add(severity: Severity, code: string, { file, line, span }: Place, message: string, fix?: ConfigFix): void {
    const firstError = severity === 'error' && !this.refused;
    this.refused ||= severity === 'error';
    // One line of gres.conf serves many nodes, and is reported once.
    const key = `${file}:${span.start}:${code}`;
    if (this.found.has(key) || (this.found.size >= MOST_FINDINGS && !firstError)) return;
    this.found.set(key, { severity, code, file, line, span, message, ...(fix && { fix }) });
  }

  error(code: string, place: Place, message: string, fix?: ConfigFix): void {
    this.add('error', code, place, message, fix);
  }

  warn(code: string, place: Place, message: string, fix?: ConfigFix): void {
    this.add('warning', code, place, message, fix);
  }

  /** Counts the nodes or files that a list stands for; false once all the lists together are over the limit. */
  countNames(place: Place, count: number): boolean {
    if (this.names > MOST_NAMES) return false;
    this.names += count;
    if (this.names > MOST_NAMES)
      this.error(
        'too-many-names',
        place,
        `The lists up to here hold more than Stepscope’s limit of ${MOST_NAMES} names.`,
      );
    return this.names <= MOST_NAMES;
  }

  badValue(pair: Pair, expected: string): null {
    this.error('bad-value', pair, `${pair.key} takes ${expected}, not ${quoted(pair.value)}.`);
    return null;
  }

  /** Null where the key is absent, unlimited or faulty. */
  number(pair: Pair | undefined): number | null {
    if (!pair || isUnlimited(pair.value)) return null;
    const number = parseConfigNumber(pair.value);
    if (number === null) return this.badValue(pair, 'a whole number');
    if (/^\+?0+[1-7]\d/.test(pair.value))
      this.warn('octal-number', pair, `A leading zero makes a number octal: Slurm reads ${pair.value} as ${number}.`);
    return number;
  }

  boolean(pair: Pair | undefined): boolean | null {
    if (!pair) return null;
    if (/^(yes|up|true|1)$/i.test(pair.value)) return true;
    return /^(no|down|false|0)$/i.test(pair.value) ? false : this.badValue(pair, 'YES or NO');
  }

  /** Null where the key is absent, unlimited or faulty. */
  minutes(pair: Pair | undefined): number | null {
    if (!pair) return null;
    const minutes = parseMinutes(pair.value) ?? this.badValue(pair, 'a time such as 30 or 2-00:00:00');
    return minutes === Infinity ? null : minutes;
  }

  list(): Finding[] {
    return [...this.found.values()].sort((a, b) =>
      a.file === b.file ? a.span.start - b.span.start : a.file < b.file ? 1 : -1,
    );
  }
}
