import { baseName } from '../../base/paths';
import type { Span } from '../../model/diagnostic';
import type { Tool } from '../../model/request';
import { splitWords, withoutPrompt } from '../shell/typed-line';
import type { Flag } from './flags';
import { OPTIONS_OF, type OptionSpec } from './option-table';
import { readToolFlags } from './tool-flags';

/** By long name: a value, true for a bare flag, or null to take the option away. */
export type FlagChanges = Readonly<Record<string, string | number | true | null>>;

export interface WrittenCommand {
  readonly tool: Tool;
  readonly flags: readonly Flag<OptionSpec>[];
  /** Where a new flag goes: after the last one. */
  readonly end: number;
}

/** Finds salloc, sbatch or srun in a piece of shell text as it was written, with nothing expanded. */
export function findCommand(source: string, within: Span = { start: 0, end: source.length }): WrittenCommand | null {
  const text = withoutPrompt(source.slice(within.start, within.end)).replace(/\\\r?\n/g, (joint) =>
    ' '.repeat(joint.length),
  );
  // Spaces inside $(…) and $((…)) do not part words.
  const all = splitWords(
    text.replace(/\$\((?:[^()]|\([^()]*\))*\)/g, (inner) => inner.replace(/\s/g, '_')),
    within.start,
  );
  const place = all.findIndex((word) => /(^|\/)(salloc|sbatch|srun)$/.test(word.text));
  const head = all[place];
  if (!head) return null;
  const tool = baseName(head.text) as Tool;
  const { flags } = readToolFlags(tool, all.slice(place + 1), true);
  return { tool, flags, end: flags.at(-1)?.span.end ?? head.span.end };
}

const SHORT_BY_HABIT = new Set(['nodes', 'ntasks', 'cpus-per-task']);

export function writeFlag(name: string, value: string | number | true): string {
  if (value === true) return `--${name}`;
  return SHORT_BY_HABIT.has(name)
    ? `-${OPTIONS_OF.srun.find((spec) => spec.name === name)?.short}${value}`
    : `--${name}=${value}`;
}

/** Changes a command's flags, and leaves the rest of the text as it is. */
export function changeFlags(source: string, command: WrittenCommand, changes: FlagChanges): string {
  const changed = command.flags.filter(({ spec }) => Object.hasOwn(changes, spec.name));
  const added = Object.entries(changes).flatMap(([name, value]) =>
    value === null || changed.some(({ spec }) => spec.name === name) ? [] : ` ${writeFlag(name, value)}`,
  );
  let text = source.slice(0, command.end) + added.join('') + source.slice(command.end);
  for (const { spec, span } of changed.toReversed()) {
    const value = changes[spec.name] ?? null;
    // Flags bundled in one word, as in -Ol, are written out again one by one.
    const bundled = command.flags
      .filter((other) => other.span.start === span.start && other.spec !== spec)
      .map((other) => writeFlag(other.spec.name, other.value || true));
    const written = [...bundled, ...(value === null ? [] : [writeFlag(spec.name, value)])].join(' ');
    text =
      (written ? text.slice(0, span.start) : text.slice(0, span.start).replace(/ $/, '')) +
      written +
      text.slice(span.end);
  }
  return text;
}
