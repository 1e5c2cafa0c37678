import { groupBy, unique } from '../../base/lists';
import { nearestWord, quoted } from '../../base/spelling';
import type { Diagnostic } from '../../model/diagnostic';
import type { Tool } from '../../model/request';
import type { ReleaseRules } from '../../releases/rules';
import { readFlags, warningAt, type Flag, type ReadFlags, type Word } from './flags';
import { OPTIONS, OPTIONS_OF, type OptionSpec } from './option-table';
import { namesResource, objectionTo, optionMeantBy, retirement } from './other-options';
import { unmetProviso } from './release-options';
import { hasUnknowns } from '../shell/scope';

/** The options that a command has in a release. Without `rules`, those that it has in all of them. */
export const optionsIn = (rules: ReleaseRules | undefined, tool: Tool): OptionSpec[] =>
  OPTIONS_OF[tool].filter(({ name }) => !unmetProviso(rules, tool, name));

/** Whether the word after an unknown option is its value: a number is, and so is what more of the request follows. */
function isValue(tool: Tool, [next, after]: readonly Word[], amongOperands: boolean): boolean {
  if (!next || next.text.startsWith('-')) return false;
  const [, name] = /^--([\w-]+)/.exec(after?.text ?? '') ?? [];
  const requestGoesOn =
    /^-[nNcG]\d*$/.test(after?.text ?? '') && !/^(ba|z|da)?sh$|^python/.test(next.text)
      ? true
      : OPTIONS_OF[tool].some((spec) => spec.name === name && spec.status === 'modelled');
  return !amongOperands || /^\d+$/.test(next.text) || requestGoesOn;
}

const letters = (name: string): string => Array.from(name).sort().join('');

/**
 * Refuses a long option that looks like a mistake: it is another command's, it is near a real one, or it asks for
 * resources. Any other may be a site's own, so it is read as a flag, for which a fitted cluster can stand in.
 */
function unknownOption(tool: Tool, name: string, takesValue: boolean, rules?: ReleaseRules): OptionSpec | string {
  const refusal = `${tool} has no option ${quoted(`--${name}`)}.`;
  const owners = unique(
    OPTIONS.filter((spec) => spec.name === name && !spec.source).flatMap(({ tools }) => tools),
  ).filter((owner) => !unmetProviso(rules, owner, name));
  if (owners.length > 0) return `${refusal} It is an option of ${owners.join(' and ')}.`;
  const names = optionsIn(rules, tool)
    .filter(({ source }) => source?.kind !== 'retired')
    .map((spec) => spec.name);
  const meant = optionMeantBy(name) ?? nearestWord(name, names) ?? names.find((own) => letters(own) === letters(name));
  if (meant) return `${refusal} Did you mean --${meant}?`;
  const isOthers = nearestWord(
    name,
    OPTIONS.map((spec) => spec.name),
  );
  if (isOthers || namesResource(name) || !/^[a-z][\w-]{2,40}$/.test(name)) return refusal;
  return {
    name,
    short: null,
    argument: takesValue ? 'required' : 'optional',
    tools: [tool],
    status: 'no-effect',
    help: '',
    target: null,
    source: /^(no-)?container-/.test(name) ? { kind: 'plugin', plugin: 'the pyxis plugin' } : { kind: 'unknown' },
  };
}

/**
 * The options of salloc, sbatch or srun. With `stopAtOperand`, all after the first operand is the program's. An option of
 * another release is read too, for `readOptions` to refuse, but it makes no abbreviation ambiguous.
 */
export function readToolFlags(
  tool: Tool,
  words: readonly Word[],
  stopAtOperand: boolean,
  rules?: ReleaseRules,
): ReadFlags<OptionSpec> {
  const specs = optionsIn(rules, tool);
  return readFlags(
    tool,
    words,
    specs,
    stopAtOperand,
    (name, following) =>
      OPTIONS_OF[tool].find((spec) => !spec.source && spec.name.startsWith(name)) ??
      unknownOption(tool, name, isValue(tool, following, stopAtOperand), rules),
  );
}

function pluginNote(plugin: string, flags: readonly Flag<OptionSpec>[]): Diagnostic[] {
  const names = unique(flags.map(({ spec }) => `--${spec.name}`));
  const subject = `${names.join(', ')} ${names.length > 1 ? 'belong' : 'belongs'} to ${plugin}`;
  return flags.slice(0, 1).map(({ span }) => ({
    severity: 'info',
    code: 'plugin-option',
    span,
    message: `${subject}. Placement is unchanged.`,
  }));
}

function warningOf(tool: Tool, { spec, value, span }: Flag<OptionSpec>): Diagnostic[] {
  const { name, source, target } = spec;
  const warn = (code: string, message: string): Diagnostic[] => [warningAt(span, code, message)];
  if (source?.kind === 'retired') return warn('retired-option', retirement(tool, name, source.successor));
  const isKnown = !hasUnknowns(value);
  const objection = isKnown ? objectionTo(tool, target?.option ?? name, value) : null;
  return objection ? warn('refused-value', objection) : [];
}

/** What is to be said of options that no plain Slurm takes as they are written: one note for each plugin. */
export function remarksOn(tool: Tool, flags: readonly Flag<OptionSpec>[]): Diagnostic[] {
  const byPlugin = groupBy(flags, ({ spec }) =>
    spec.source?.kind === 'plugin' && spec.status === 'no-effect' ? spec.source.plugin : null,
  );
  return [
    ...flags.flatMap((flag) => warningOf(tool, flag)),
    ...[...byPlugin].flatMap(([plugin, own]) => (plugin === null ? [] : pluginNote(plugin, own))),
  ];
}
