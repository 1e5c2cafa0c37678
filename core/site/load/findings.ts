import { parseMinutes } from '../../base/quantities';
import { quoted } from '../../base/spelling';
import type { ConfigFix, Finding, Severity, TextEdit } from '../../model/diagnostic';
import type { Pair, Place } from '../../syntax/config/statements';

const MOST_FINDINGS = 500;

export const fixWith = (label: string, ...edits: TextEdit[]): ConfigFix => ({ label, edits });

export const startOf = (file: string): Place => ({ file, line: 1, span: { start: 0, end: 0 } });

/** Gathers what there is to say about a configuration. An error means that Slurm would not run with it. */
export class Findings {
  private readonly found = new Map<string, Finding>();
  refused = false;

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

  badValue(pair: Pair, expected: string): null {
    this.error('bad-value', pair, `${pair.key} takes ${expected}, not ${quoted(pair.value)}.`);
    return null;
  }

  /** Null where the key is absent, unlimited or faulty. */
  number(pair: Pair | undefined): number | null {
    if (!pair || /^(unlimited|infinite)$/i.test(pair.value)) return null;
    const [, digits, kilo] = /^(\d{1,15})(k?)$/i.exec(pair.value) ?? [];
    return digits === undefined ? this.badValue(pair, 'a whole number') : Number(digits) * (kilo ? 1024 : 1);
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
