import { succeed, type Result } from '../../base/result';
import { isSharedGres } from '../../model/gres';
import { isInherited, isTyped, type OptionName, type Options, type OrderedOption } from '../../model/options';
import type { Refusal } from '../../model/refusal';
import type { GresAmount, GresFlag, Tool } from '../../model/request';
import type { Settings } from '../../model/settings';
import type { ReleaseRules } from '../../releases/rules';
import { clientRefuses } from '../errors';

export const omit = (options: Options, ...names: OptionName[]): Options =>
  Object.fromEntries(Object.entries(options).filter(([name]) => !names.includes(name as OptionName)));

/** Of options that write to one field of the request, the last that the command reads holds. */
export const lastGiven = <Name extends OrderedOption>(options: Options, ...names: Name[]): Name | undefined =>
  Object.keys(options).findLast((name): name is Name => names.includes(name as Name));

const MEMORY = ['mem', 'mem-per-cpu', 'mem-per-gpu'] as const;

type Pair = readonly [OptionName, OptionName];

/** Two options that exclude each other when both are given, and `when` holds. */
type Exclusion = readonly [...Pair, when: (options: Options, pair: Pair, rules: ReleaseRules) => boolean];

const always = (): boolean => true;
const bothTyped = (options: Options, pair: Pair): boolean => pair.every((name) => isTyped(options[name]));
const fromOneSource = (options: Options, [first, second]: Pair): boolean =>
  isTyped(options[first]) === isTyped(options[second]);
const notDisplaced = (options: Options, pair: Pair): boolean =>
  bothTyped(options, pair) || !MEMORY.some((name) => isTyped(options[name]));

const hasGpus = (amounts: readonly GresAmount[] | 'none' | undefined): boolean =>
  amounts !== 'none' && (amounts?.some(({ name }) => name === 'gpu') ?? false);
const tresHasGpus = (options: Options): boolean => hasGpus(options['tres-per-task']?.value.gres);
const tresHasCpus = (options: Options): boolean => Boolean(options['tres-per-task']?.value.cpus);

const EXCLUSIONS: readonly Exclusion[] = [
  ['mem', 'mem-per-cpu', notDisplaced],
  ['mem', 'mem-per-gpu', notDisplaced],
  ['mem-per-cpu', 'mem-per-gpu', notDisplaced],
  ['gpus-per-node', 'gres', ({ gres }, _, rules) => rules.refusesGresBesideGpusPerNode && hasGpus(gres?.value)],
  [
    'tres-per-task',
    'ntasks-per-gpu',
    (options, _, rules) =>
      isTyped(options['tres-per-task']) || tresHasGpus(options) || !rules.tasksPerGpuAllowsInheritedCpus,
  ],
  ['gpus-per-task', 'ntasks-per-gpu', always],
  ['gpus-per-socket', 'ntasks-per-gpu', always],
  ['ntasks-per-node', 'ntasks-per-gpu', always],
  ['tres-per-task', 'cpus-per-task', (options, pair) => bothTyped(options, pair) && tresHasCpus(options)],
  ['tres-per-task', 'gpus-per-task', (options, pair) => bothTyped(options, pair) && tresHasGpus(options)],
  ['cpus-per-task', 'cpus-per-gpu', fromOneSource],
  // `-c` is copied into `--tres-per-task`, and then counts as coming from there too.
  [
    'tres-per-task',
    'cpus-per-gpu',
    (options, pair) => fromOneSource(options, pair) && (tresHasCpus(options) || 'cpus-per-task' in options),
  ],
  ['relative', 'nodelist', always],
  ['relative', 'exclude', always],
  ['nodes', 'distribution', ({ nodes, distribution }) => isTyped(nodes) && distribution?.value.nodes === 'arbitrary'],
  ['exclusive', 'oversubscribe', bothTyped],
  ['exclusive', 'overlap', bothTyped],
  ['core-spec', 'thread-spec', fromOneSource],
  ['exact', 'whole', always],
  ['immediate', 'async', always],
];

function nameOf(options: Options, name: OptionName): string {
  const origin = options[name]?.origin;
  return origin?.from === 'variable' ? origin.variable : `--${name}`;
}

function gresFlagProblem(options: Options, tool: Tool, { select }: Settings): string | null {
  const has = (flag: GresFlag): boolean => options['gres-flags']?.value.includes(flag) ?? false;
  if (has('allow-task-sharing') && tool !== 'srun') return '--gres-flags=allow-task-sharing is only used with srun.';
  if (has('enforce-binding') && has('disable-binding'))
    return 'disable-binding and enforce-binding are mutually exclusive.';
  if (!has('one-task-per-sharing')) return null;
  if (has('multiple-tasks-per-sharing'))
    return 'one-task-per-sharing and multiple-tasks-per-sharing are mutually exclusive.';
  if (!select.multipleSharingGres) return 'one-task-per-sharing needs SelectTypeParameters=MULTIPLE_SHARING_GRES_PJ.';
  return options['tres-per-task']?.value.gres.some(({ name }) => isSharedGres(name))
    ? null
    : 'one-task-per-sharing needs the shared GRES in --tres-per-task.';
}

function withoutTresCpus(options: Options): Options {
  const perTask = options['tres-per-task'];
  return perTask ? { ...options, 'tres-per-task': { ...perTask, value: { ...perTask.value, cpus: null } } } : options;
}

/** A typed amount of memory displaces the other inherited ones, and so does a typed count of CPUs. */
function withoutDisplaced(given: Options): Options {
  const typed = (name: OptionName): boolean => isTyped(given[name]);
  const options = MEMORY.some(typed) ? omit(given, ...MEMORY.filter((name) => !typed(name))) : given;
  if (typed('cpus-per-task') || (typed('tres-per-task') && tresHasCpus(given))) return omit(options, 'cpus-per-gpu');
  if (!typed('cpus-per-gpu')) return options;
  return withoutTresCpus(omit(options, 'cpus-per-task'));
}

/** The options that the command reads at all. */
function heeded(given: Options, tool: Tool, rules: ReleaseRules): Options {
  const readsCpus = rules.tresPerTaskUsesEquals || /cpu:/i.test(given['tres-per-task']?.text ?? '');
  const options = readsCpus ? given : withoutTresCpus(given);
  const hasOwnGpus = tool === 'srun' && given.jobid && isTyped(given.gpus) && isInherited(given['gpus-per-node']);
  return hasOwnGpus && rules.stepGpusReplaceGpusPerNode ? omit(options, 'gpus-per-node') : options;
}

/** Refuses options that exclude each other, and drops the inherited ones that a typed one displaces. */
export function settleConflicts(given: Options, tool: Tool, settings: Settings): Result<Options, Refusal> {
  const options = heeded(given, tool, settings.rules);
  const clash = EXCLUSIONS.find(
    ([first, second, when]) => options[first] && options[second] && when(options, [first, second], settings.rules),
  );
  if (clash) {
    const [first, second] = clash;
    const error = `${nameOf(options, first)} and ${nameOf(options, second)} are mutually exclusive.`;
    return clientRefuses(error, options[first], options[second]);
  }
  const { 'cpus-per-task': cpus, 'tres-per-task': tres } = options;
  if (isInherited(cpus) && isInherited(tres) && (tres?.value.cpus ?? cpus?.value) !== cpus?.value)
    return clientRefuses(
      `cpus-per-task set by two different environment variables SLURM_CPUS_PER_TASK=${cpus?.value} != SLURM_TRES_PER_TASK=cpu${settings.rules.tresPerTaskUsesEquals ? '=' : ':'}${tres?.value.cpus}`,
      cpus,
    );
  const problem = gresFlagProblem(options, tool, settings);
  return problem ? clientRefuses(problem, options['gres-flags']) : succeed(withoutDisplaced(options));
}
