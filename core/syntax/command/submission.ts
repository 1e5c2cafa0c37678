import { at } from '../../base/lists';
import { quoted } from '../../base/spelling';
import type { Diagnostic, Span } from '../../model/diagnostic';
import { isTyped, ORDERED_OPTIONS, type OptionOrigin, type Options, type Setting } from '../../model/options';
import type { Environment, Tool } from '../../model/request';
import type { SiteDefault } from '../../model/site-default';
import type { ReleaseRules, Slurm } from '../../releases/rules';
import { errorAt, type Flag, type Word } from './flags';
import { INPUT_VARIABLES } from './input-variables';
import { OPTIONS_OF, slipOfDashes, type OptionSpec } from './option-table';
import { calendarNote } from './queue-values';
import { bearsOnVariable, provisoRemark, unmetProviso } from './release-options';
import { siteFlags } from './site-defaults';
import { readToolFlags, remarksOn } from './tool-flags';
import { hostFile, type ValueContext, type ValueReader } from './values';

/** One part of a command between colons. */
export interface WrittenComponent {
  readonly flags: readonly Flag<OptionSpec>[];
  readonly program: readonly Word[];
}

/** An option of a batch script's `#SBATCH` lines. */
export type Directive = Flag<OptionSpec> & { readonly line: number };

/** A script's `#PBS` or `#BSUB` lines, as the options of sbatch that they stand for. */
export interface ForeignDirectives {
  readonly directives: readonly Directive[];
  readonly diagnostics: readonly Diagnostic[];
}

/** As many as Slurm can number. */
export const MOST_COMPONENTS = 128;

export const tooManyComponents = (span: Span): Diagnostic =>
  errorAt(span, 'too-many-components', `The limit is ${MOST_COMPONENTS} heterogeneous components.`);

export function splitComponents(
  tool: Tool,
  words: readonly Word[],
  diagnostics: Diagnostic[],
  rules?: ReleaseRules,
): WrittenComponent[] {
  const parts: Word[][] = [[]];
  for (const word of words) {
    if (word.text === ':') parts.push([]);
    else parts.at(-1)?.push(word);
  }
  if (parts.length > MOST_COMPONENTS) diagnostics.push(tooManyComponents(at(words, words.length - 1).span));
  return parts.slice(0, MOST_COMPONENTS).map((part) => {
    const { flags, operands, problems } = readToolFlags(tool, part, true, rules);
    diagnostics.push(...problems, ...remarksOn(tool, flags));
    return { flags, program: operands };
  });
}

export interface OptionSources {
  readonly tool: Tool;
  readonly flags: readonly Flag<OptionSpec>[];
  readonly directives?: readonly Directive[];
  readonly foreign?: ForeignDirectives;
  /** The flags and directives as the user wrote them, where some have been replaced. */
  readonly written?: readonly Flag<OptionSpec>[];
  readonly siteDefaults?: readonly SiteDefault[];
  /** Without it, the options of every release are taken. */
  readonly slurm?: Slurm;
  /** Which component of a heterogeneous job or step this is. */
  readonly group: number | null;
  /** Where to report a fault that is not in a flag. */
  readonly span: Span;
}

const variableFor = (environment: Environment, name: string, group: number | null): string | undefined =>
  (group === null ? [name] : [`${name}_HET_GROUP_${group}`, name]).find((own) => environment[own] !== undefined);

const mayHaveInputs = (environment: Environment): boolean =>
  Object.keys(environment).some((name) => /^S(LURM|BATCH|ALLOC|RUN)_/.test(name));

/** With an empty value, these are as if they had not been given. */
const UNSET_BY_NOTHING = new Set([
  'array',
  'constraint',
  'clusters',
  'dependency',
  'exclude',
  'gpus',
  'gres',
  'partition',
  'segment',
]);

/** What is not modelled of an option with this value, if that is to be said at once. */
function leftOutOf({ name, status, help, namedWhen }: OptionSpec, text: string): string | null {
  if (name === 'immediate' && Number(text) > 1)
    return `the wait of ${Number(text)} seconds is not modelled, so it gives up at once`;
  if (name === 'requeue' && /^expedite$/i.test(text))
    return 'expedite is not modelled, and Slurm refuses it without SlurmctldParameters=enable_expedited_requeue';
  if (name === 'begin' || name === 'deadline') return calendarNote(name, text);
  if (name === 'licenses' && text.includes('|')) return 'a choice of licences is not modelled, so it takes the first';
  return status === 'not-modelled' && namedWhen === undefined ? help : null;
}

/** The variable of an option that takes no value turns it on only if it is empty, `yes` or a number other than 0. */
const turnsOn = (variable: string): boolean => /^(|yes|[+-]?0*[1-9]\d*)$/i.test(variable);

function ignoresForeign(
  { flags, directives = [] }: OptionSources,
  { SBATCH_IGNORE_PBS: variable }: Environment,
): boolean {
  const isSet = variable !== undefined && turnsOn(variable);
  return isSet || [...flags, ...directives].some(({ spec }) => spec.name === 'ignore-pbs');
}

/** A flag beats an input variable, which beats a script's `#PBS` line, which beats its `#SBATCH` line. */
export function readOptions(
  sources: OptionSources,
  context: ValueContext,
  diagnostics: Diagnostic[],
  ofScript: Diagnostic[] = [],
): Options {
  const {
    tool,
    flags,
    directives = [],
    group,
    written = [...directives, ...flags],
    siteDefaults = [],
    slurm,
  } = sources;
  const { environment } = context;
  const options = new Map<string, Setting<unknown>>();

  function apply(spec: OptionSpec, text: string, origin: OptionOrigin, ownReader?: ValueReader<unknown>): void {
    const { name, target, source } = spec;
    const span = origin.from === 'variable' ? sources.span : origin.span;
    const list = origin.from === 'directive' ? ofScript : diagnostics;
    const subject = origin.from === 'variable' ? origin.variable : `--${name}`;
    if (source?.kind === 'unknown') {
      const message = `${tool} has no option ${quoted(subject)}. If a plugin of your site adds it, leave it out here.`;
      list.push(errorAt(span, 'unknown-option', message));
    }
    const proviso = slurm && unmetProviso(slurm.rules, tool, target?.option ?? name, text);
    if (proviso && (origin.from !== 'variable' || bearsOnVariable(proviso))) {
      const remark = provisoRemark(tool, slurm, proviso, span);
      list.push(remark);
      if (remark.severity === 'error') return;
    }
    const leftOut = leftOutOf(spec, text);
    if (leftOut !== null)
      list.push({ severity: 'not-modelled', code: 'not-modelled', span, message: `${subject}: ${leftOut}.` });
    if (!target) return;
    if (text === '' && UNSET_BY_NOTHING.has(name)) {
      options.delete(target.option);
      return;
    }
    const reader = ownReader ?? target.reader;
    const value = reader.read(text, context);
    const excess = value === null && reader.overLimit?.(text);
    if (excess) list.push(errorAt(span, 'over-limit', `${subject} asks for ${excess}. Slurm may accept it.`));
    else if (value === null) {
      const message = `${subject} takes ${reader.expects}, not ${quoted(text)}. ${slipOfDashes(spec, text) ?? ''}`;
      list.push(errorAt(span, 'bad-value', message.trimEnd()));
    } else {
      const [earlier, doubt] = [options.get(target.option), reader.doubt?.(text)];
      if (doubt) list.push({ severity: 'warning', code: 'doubtful-value', span, message: `${subject}: ${doubt}.` });
      // Where the order decides, an option that is given again moves to the end.
      if (ORDERED_OPTIONS.some((ordered) => ordered === target.option)) options.delete(target.option);
      options.set(target.option, {
        value: earlier && reader.merge ? reader.merge(earlier.value, value) : value,
        text,
        origin,
      });
    }
  }

  const foreign = ignoresForeign(sources, environment) ? undefined : sources.foreign;
  ofScript.push(...(foreign?.diagnostics ?? []));
  for (const { spec, value, line, span } of [...directives, ...(foreign?.directives ?? [])])
    apply(spec, value, { from: 'directive', line, span });
  for (const { variable: name, option, reader, rule } of mayHaveInputs(environment) ? INPUT_VARIABLES[tool] : []) {
    const variable = variableFor(environment, name, group);
    const spec = variable && OPTIONS_OF[tool].find((candidate) => candidate.name === option);
    if (!variable || !spec) continue;
    if (slurm && ((rule && !slurm.rules[rule]) || unmetProviso(slurm.rules, tool, option))) continue;
    const text = environment[variable] ?? '';
    if (spec.argument !== 'none' || turnsOn(text)) apply(spec, text, { from: 'variable', variable }, reader);
    else if (spec.target) options.delete(spec.target.option);
  }
  for (const { spec, value, span } of flags) apply(spec, value, { from: 'flag', span });
  if (siteDefaults.length > 0) {
    const submission = { tool, span: sources.span, written, given: Object.fromEntries(options) };
    for (const { spec, value, span } of siteFlags(siteDefaults, submission, diagnostics))
      apply(spec, value, { from: 'flag', span });
  }

  const read: Options = Object.fromEntries(options);
  const { 'accel-bind': accelerators, 'tres-bind': bindings, 'gpus-per-task': perTask } = read;
  if ((accelerators?.value.gpu || accelerators?.value.nic) && (bindings ?? perTask))
    diagnostics.push({
      severity: 'warning',
      code: 'garbled-binding',
      span: accelerators.origin.from === 'flag' ? accelerators.origin.span : sources.span,
      message:
        '--accel-bind with another GRES binding: Slurm garbles that binding by reading it from freed memory. This is what Debian’s build makes of it, and others can differ. Leave --accel-bind out.',
    });
  return withoutSpareHosts(withHostFile(read, sources.span, context, diagnostics));
}

/** An arbitrary distribution reads only as many names from a file as it has tasks. */
function withoutSpareHosts(options: Options): Options {
  const { nodelist, distribution, ntasks } = options;
  const fromFile = nodelist?.origin.from === 'variable' || nodelist?.text.includes('/');
  return nodelist && fromFile && distribution?.value.nodes === 'arbitrary' && isTyped(ntasks)
    ? { ...options, nodelist: { ...nodelist, value: nodelist.value.slice(0, ntasks?.value) } }
    : options;
}

function withHostFile(options: Options, span: Span, context: ValueContext, diagnostics: Diagnostic[]): Options {
  const hostfile = context.environment.SLURM_HOSTFILE;
  if (hostfile === undefined || options.nodelist) return options;
  const origin = { from: 'variable', variable: 'SLURM_HOSTFILE' } as const;
  const listed = hostFile.read(hostfile, context);
  if (!listed)
    diagnostics.push(errorAt(span, 'bad-value', `SLURM_HOSTFILE takes ${hostFile.expects}, not ${quoted(hostfile)}.`));
  const arbitrary = { nodes: 'arbitrary', sockets: null, cores: null, planeSize: null, pack: null } as const;
  return {
    ...options,
    nodelist: { value: listed ?? [], text: hostfile, origin },
    distribution: { value: arbitrary, text: 'arbitrary', origin },
  };
}
