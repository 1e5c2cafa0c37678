import { expandHostlist } from '../../base/hostlist';
import { LIMITS } from '../../base/limits';
import { upTo } from '../../base/lists';
import { applyOperator, known, numberOf } from './arithmetic';
import { TooLarge, unknownsIn, type Scope } from './scope';

export function sequence(first: number, last: number, step: number): number[] {
  const count = step === 0 ? 0 : Math.max(0, Math.floor((last - first) / step) + 1);
  if (count > LIMITS.loopTurns) throw new TooLarge(`a list of more than ${LIMITS.loopTurns} items`);
  return upTo(count).map((index) => first + index * step);
}

/** The lines that a few harmless programs would print; null for any other. */
export function printedBy([program, ...args]: readonly string[], scope: Scope): string[] | null {
  const plain = !args.some((arg) => /^-[a-z]/.test(arg));
  if (program === 'echo' && plain) return args.join(' ').split('\n');
  if (program === 'seq' && plain && args.length > 0 && args.length < 4) {
    const [first = 1, ...rest] = args.map((arg) => numberOf(arg, scope));
    const [step = 1] = rest.slice(0, -1);
    return sequence(rest.length > 0 ? first : 1, rest.at(-1) ?? first, step).map(String);
  }
  if (program === 'expr' && args.length === 3)
    return [String(applyOperator(args[1] ?? '', numberOf(args[0] ?? '', scope), numberOf(args[2] ?? '', scope)))];
  if (program !== 'scontrol' || args[0] !== 'show' || !args[1]?.startsWith('hostname')) return null;
  const hosts = expandHostlist(known(args[2] ?? scope.read('SLURM_JOB_NODELIST')));
  return hosts.ok ? hosts.value : null;
}

type Filter = (lines: string[], first: string, second: string) => string[];

const character = (written: string): string => (written === '\\n' ? '\n' : written);

const FILTERS: readonly (readonly [RegExp, Filter])[] = [
  [/^wc -l$/, (lines) => [String(lines.length)]],
  [/^wc -w$/, (lines) => [String(lines.join(' ').match(/\S+/g)?.length ?? 0)]],
  [/^head -(?:n ?)?(\d+)$/, (lines, count) => lines.slice(0, Number(count))],
  [/^tail -(?:n ?)?([1-9]\d*)$/, (lines, count) => lines.slice(-Number(count))],
  [/^tail -n ?\+([1-9]\d*)$/, (lines, first) => lines.slice(Number(first) - 1)],
  [/^sed -n ([1-9]\d*)p$/, (lines, line) => lines.slice(Number(line) - 1, Number(line))],
  [/^paste -s(?: -)?d ?(.)(?: -)?$/, (lines, separator) => [lines.join(separator)]],
  [
    /^cut -d ?(.) -f ?([1-9]\d*)$/,
    (lines, separator, field) =>
      lines.map((line) => (line.includes(separator) ? (line.split(separator)[Number(field) - 1] ?? '') : line)),
  ],
  [
    /^tr (.|\\n) (.|\\n)$/,
    (lines, from, to) =>
      `${lines.join('\n')}\n`.split(character(from)).join(character(to)).replace(/\n$/, '').split('\n'),
  ],
];

/** What the next program of a pipeline makes of some lines; null if it is not one of the common few. */
export function filteredBy(words: readonly string[], lines: string[]): string[] | null {
  if (lines.some((line) => unknownsIn(line).length > 0)) return null;
  for (const [form, filter] of FILTERS) {
    const match = form.exec(words.join(' '));
    if (match) return filter(lines, match[1] ?? '', match[2] ?? '');
  }
  return null;
}
