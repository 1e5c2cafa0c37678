import { nearestWord, quoted } from '../../base/spelling';
import type { Pair, Place } from './statements';
import { entryOf, repeatedList, type YamlMap, type YamlNode } from './yaml-tree';

export interface YamlProblem {
  readonly severity: 'error' | 'warning';
  readonly code: string;
  readonly place: Place;
  readonly message: string;
}

const shown = (node: YamlNode): string =>
  node.kind === 'scalar' ? (node.value ? quoted(node.value) : 'nothing') : node.kind === 'map' ? 'a mapping' : 'a list';

/** Takes typed values out of YAML as Slurm does, and keeps what is wrong with them. */
export class YamlFields {
  readonly problems: YamlProblem[] = [];

  /** With `typed`, a value outside quotes can be null or a fraction. Otherwise every value is text. */
  constructor(private readonly typed: boolean) {}

  isNull(node: YamlNode | undefined): boolean {
    const isBare = node?.kind === 'scalar' && node.span.end - node.span.start === node.value.length;
    return this.typed && isBare && /^(null|~|)$/i.test(node.value);
  }

  error(code: string, place: Place, message: string): void {
    this.problems.push({ severity: 'error', code, place, message });
  }

  warn(code: string, place: Place, message: string): void {
    this.problems.push({ severity: 'warning', code, place, message });
  }

  private wrong(node: YamlNode, subject: string, expected: string): void {
    this.error('bad-value', node, `${subject} takes ${expected}, not ${shown(node)}.`);
  }

  /** Slurm passes over a key that it does not know, so a slip of the pen loses a setting without a word. */
  map(node: YamlNode, subject: string, keys: readonly string[]): YamlMap | undefined {
    if (node.kind !== 'map') {
      this.wrong(node, subject, `a mapping with keys such as ${keys.slice(0, 2).join(' and ')}`);
      return undefined;
    }
    const garbled = repeatedList(node);
    const seen = new Set<string>();
    for (const { key } of node.entries) {
      if (key === garbled) this.error('repeated-key', key, `Slurm cannot read a second ${key.value} here.`);
      else if (seen.has(key.value))
        this.warn('repeated-key', key, `${key.value} is set twice. Slurm takes this value.`);
      else if (!keys.includes(key.value)) {
        const meant = nearestWord(key.value, keys);
        const hint = meant ? `Did you mean ${meant}?` : `It reads ${keys.join(', ')}.`;
        this.warn('unknown-key', key, `Slurm ignores ${quoted(key.value)} here. ${hint}`);
      }
      seen.add(key.value);
    }
    return node;
  }

  /** One mapping stands for a list of one. */
  maps(node: YamlNode | undefined, subject: string, keys: readonly string[]): YamlMap[] {
    if (node?.kind === 'scalar') this.wrong(node, subject, 'a list');
    if (!node || node.kind === 'scalar') return [];
    const items = node.kind === 'list' ? node.items : [node];
    return items.flatMap((item) => this.map(item, `An entry of ${subject}`, keys) ?? []);
  }

  text(map: YamlMap, key: string): Pair | undefined {
    const entry = entryOf(map, key);
    if (!entry || this.isNull(entry.value)) return undefined;
    const { value } = entry;
    if (value.kind !== 'scalar') {
      this.wrong(value, key, 'one line of text');
      return undefined;
    }
    const { file, line, span } = entry.key;
    const whole = { start: span.start, end: value.span.end };
    return { file, line, span: whole, key, name: key, value: value.value, valueSpan: value.span };
  }

  /** Any text is true that is not a word for false, null, zero or nothing. */
  boolean(node: YamlNode | undefined, subject: string): boolean {
    if (node && node.kind !== 'scalar') this.wrong(node, subject, 'true or false');
    if (node?.kind !== 'scalar' || /^(n|no|f|false|off|null|~|[-+]?0*\.?0*)$/i.test(node.value)) return false;
    if (!/^(y|yes|t|true|on|1)$/i.test(node.value))
      this.warn('bad-value', node, `${subject} takes true or false. Slurm reads ${shown(node)} as true.`);
    return true;
  }

  integer(node: YamlNode, subject: string): number {
    if (node.kind === 'scalar' && /^(\s*[-+]?\d+|0x[\da-f]+)$/i.test(node.value)) return Number(node.value);
    if (this.typed && node.kind === 'scalar' && /^\d+\.\d*$/.test(node.value)) return Math.round(Number(node.value));
    this.wrong(node, subject, 'a whole number');
    return NaN;
  }
}
