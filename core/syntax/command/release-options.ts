import { groupBy } from '../../base/lists';
import type { Diagnostic, Span } from '../../model/diagnostic';
import type { Tool } from '../../model/request';
import { RELEASES } from '../../releases/release';
import { DIFFERENCES, holdsIn, type ReleaseRules, type RuleName, type Slurm } from '../../releases/rules';
import { errorAt, warningAt } from './flags';
import { ASSUMED } from './other-options';

/** An option, or some of its values, that is taken only where a rule holds. */
export interface Proviso {
  readonly option: string;
  readonly rule: RuleName;
  /** The commands that it is about, if not all that have the option. */
  readonly tools?: readonly Tool[];
  /** The values that it is about, and what to call them. */
  readonly values?: readonly [pattern: RegExp, words: string];
  /** What becomes of it in the other releases, if the command does not refuse it. */
  readonly otherwise?: string;
}

const ANY_VALUE = /./;

const hostFunctions = (option: string): Proviso => ({
  option,
  rule: 'commandsTakeHostFunctions',
  values: [/\{/, `block{…} and the like in --${option}`],
  otherwise: 'It counts as the name of a node',
});

export const PROVISOS: readonly Proviso[] = [
  { option: 'async', rule: 'takesAsync' },
  { option: 'consolidate-segments', rule: 'takesSegmentLayouts' },
  { option: 'container-type', rule: 'takesContainerType' },
  {
    option: 'cpu-bind',
    rule: 'bindsCpusByRank',
    values: [/(^|,)rank(,|$)/i, '--cpu-bind=rank'],
    otherwise: 'It is ignored, so the tasks get the default binding. map_cpu:0,1,2,… binds task N to CPU N',
  },
  hostFunctions('exclude'),
  { option: 'exclusive', rule: 'takesExclusiveAllocation', values: [/^allocation$/i, '--exclusive=allocation'] },
  { option: 'exclusive', rule: 'takesExclusiveTopo', values: [/^topo$/i, '--exclusive=topo'] },
  { option: 'export-file', rule: 'takesExportFile' },
  { option: 'external', rule: 'takesExternal' },
  {
    option: 'external-launcher',
    rule: 'externalLauncherTakesValue',
    values: [ANY_VALUE, 'a value for --external-launcher'],
  },
  { option: 'get-user-env', rule: 'sallocTakesGetUserEnv', tools: ['salloc'] },
  { option: 'get-user-env', rule: 'getUserEnvTakesValue', values: [ANY_VALUE, 'a value for --get-user-env'] },
  { option: 'ignore-signals', rule: 'takesIgnoreSignals' },
  { option: 'mem-bind', rule: 'memBindTakesSort', values: [/(^|,)(no)?sort(,|$)/i, 'sort or nosort in --mem-bind'] },
  { option: 'mem-update', rule: 'takesMemUpdate' },
  hostFunctions('nodelist'),
  { option: 'oom-kill-step', rule: 'takesOomKillStep' },
  { option: 'parsable', rule: 'takesAsync', tools: ['srun'] },
  { option: 'power', rule: 'takesPower' },
  { option: 'requeue', rule: 'requeueTakesValue', values: [ANY_VALUE, 'a value for --requeue'] },
  { option: 'resources', rule: 'takesResources' },
  { option: 'resv-ports', rule: 'takesStepmgr', tools: ['salloc', 'sbatch'] },
  { option: 'segment', rule: 'takesSegment' },
  {
    option: 'signal',
    rule: 'anyCommandSignalsBatchShell',
    tools: ['salloc', 'srun'],
    values: [/^R?B/i, 'B: in --signal'],
  },
  { option: 'spread-segments', rule: 'takesSegmentLayouts' },
  { option: 'stepmgr', rule: 'takesStepmgr' },
  {
    option: 'tres-per-task',
    rule: 'tresPerTaskUsesEquals',
    values: [/(^|,)cpu=/i, 'cpu= in --tres-per-task'],
    otherwise: 'It is ignored, so write cpu: or use -c',
  },
  { option: 'wait-for-children', rule: 'takesWaitForChildren' },
];

const BY_OPTION: ReadonlyMap<string, readonly Proviso[]> = groupBy(PROVISOS, ({ option }) => option);

/**
 * What keeps a release from taking an option with this value, or with none. Without `rules`, what keeps any release
 * from it.
 */
export const unmetProviso = (
  rules: ReleaseRules | undefined,
  tool: Tool,
  option: string,
  value = '',
): Proviso | undefined =>
  BY_OPTION.get(option)?.find(
    ({ rule, tools, values }) => !rules?.[rule] && (tools?.includes(tool) ?? true) && (values?.[0].test(value) ?? true),
  );

/** A variable is passed over where its option is lacking, and it turns on an option that takes no value. */
export const bearsOnVariable = ({ values, otherwise }: Proviso): boolean =>
  values !== undefined && values[0] !== ANY_VALUE && otherwise === undefined;

/** Says that the release in play does not take something, and names the nearest that does. */
export function notTaken(program: string, { release }: Slurm, subject: string, rule: RuleName): string {
  const difference = DIFFERENCES[rule];
  const last = RELEASES.findLast((other) => holdsIn(difference, other));
  const nearest = difference.until ? `${last} is the last` : `${difference.since} is the first`;
  return `${program} ${release} does not take ${subject}: Slurm ${nearest} that does.`;
}

/** Why a release cannot be asked for these options; null if it has them all. */
export function lacking(slurm: Slurm, tool: Tool, ...options: string[]): string | null {
  const [unmet] = options.flatMap((option) => unmetProviso(slurm.rules, tool, option) ?? []);
  return unmet ? notTaken(tool, slurm, `--${unmet.option}`, unmet.rule) : null;
}

/** Work with an option that Slurm has dropped is shown as it would be without it. One that is yet to come is an error. */
export function provisoRemark(tool: Tool, slurm: Slurm, proviso: Proviso, span: Span): Diagnostic {
  const { option, rule, values, otherwise } = proviso;
  const message = notTaken(tool, slurm, values?.[1] ?? `--${option}`, rule);
  if (otherwise) return warningAt(span, 'ignored-value', `${message} ${otherwise}.`);
  return DIFFERENCES[rule].until
    ? warningAt(span, 'retired-option', `${message} Take it out. ${ASSUMED}`)
    : errorAt(span, 'later-option', message);
}

/** Whether real Slurm refuses the command, even though its work may be shown as it was meant. */
export const refusesCommand = ({ severity, code }: Diagnostic): boolean =>
  severity === 'error' || code === 'retired-option' || code === 'refused-value';
