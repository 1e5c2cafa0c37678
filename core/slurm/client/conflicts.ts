import { succeed, type Result } from '../../base/result';
import { isSharedGres } from '../../model/gres';
import { isInherited, isTyped, type OptionName, type Options } from '../../model/options';
import type { Refusal } from '../../model/refusal';
import type { Tool } from '../../model/request';
import type { Settings } from '../../model/settings';
import { clientRefuses } from '../errors';

export const omit = (options: Options, ...names: OptionName[]): Options =>
  Object.fromEntries(Object.entries(options).filter(([name]) => !names.includes(name as OptionName)));

const MEMORY = ['mem', 'mem-per-cpu', 'mem-per-gpu'] as const;

/** Pairs that exclude each other when both are typed, and those that do however they came. */
const TYPED_PAIRS = [
  ['exclusive', 'oversubscribe'],
  ['exclusive', 'overlap'],
  ['core-spec', 'thread-spec'],
] as const;
const ANY_PAIRS = [
  ['exact', 'whole'],
  ['immediate', 'async'],
  ['gpus-per-task', 'ntasks-per-gpu'],
  ['gpus-per-socket', 'ntasks-per-gpu'],
  ['ntasks-per-node', 'ntasks-per-gpu'],
] as const;

function nameOf(options: Options, name: OptionName): string {
  const origin = options[name]?.origin;
  return origin?.from === 'variable' ? origin.variable : `--${name}`;
}

function findClash(options: Options): readonly [OptionName, OptionName] | undefined {
  const { gres, 'tres-per-task': perTask } = options;
  const typedMemory = MEMORY.filter((name) => isTyped(options[name]));
  const [memory, otherMemory] = typedMemory.length > 0 ? typedMemory : MEMORY.filter((name) => options[name]);
  const gpusPerTask = perTask?.value.gres.some(({ name }) => name === 'gpu') ?? false;
  const cpuSources = (['cpus-per-task', 'tres-per-task'] as const).filter((name) =>
    name === 'cpus-per-task' ? options[name] : perTask && (perTask.value.cpus ?? options['cpus-per-task']),
  );
  const cpuClash = cpuSources.find(
    (name) => options['cpus-per-gpu'] && isTyped(options[name]) === isTyped(options['cpus-per-gpu']),
  );
  if (options['gpus-per-node'] && gres && gres.value !== 'none' && gres.value.some(({ name }) => name === 'gpu'))
    return ['gpus-per-node', 'gres'];
  if (options['ntasks-per-gpu'] && (isTyped(perTask) || gpusPerTask)) return ['tres-per-task', 'ntasks-per-gpu'];
  if (memory && otherMemory) return [memory, otherMemory];
  if (isTyped(perTask) && perTask?.value.cpus && isTyped(options['cpus-per-task']))
    return ['tres-per-task', 'cpus-per-task'];
  if (isTyped(perTask) && gpusPerTask && isTyped(options['gpus-per-task'])) return ['tres-per-task', 'gpus-per-task'];
  if (cpuClash) return [cpuClash, 'cpus-per-gpu'];
  if (options.relative && (options.nodelist ?? options.exclude))
    return ['relative', options.nodelist ? 'nodelist' : 'exclude'];
  if (options.distribution?.value.nodes === 'arbitrary' && isTyped(options.nodes)) return ['nodes', 'distribution'];
  return (
    TYPED_PAIRS.find((pair) => pair.every((name) => isTyped(options[name]))) ??
    ANY_PAIRS.find((pair) => pair.every((name) => options[name]))
  );
}

function gresFlagProblem(options: Options, tool: Tool, settings: Settings): string | null {
  const flags = options['gres-flags']?.value ?? [];
  if (flags.includes('allow-task-sharing') && tool !== 'srun')
    return '--gres-flags=allow-task-sharing is only used with srun.';
  if (flags.includes('enforce-binding') && flags.includes('disable-binding'))
    return 'disable-binding and enforce-binding are mutually exclusive.';
  if (!flags.includes('one-task-per-sharing')) return null;
  if (flags.includes('multiple-tasks-per-sharing'))
    return 'one-task-per-sharing and multiple-tasks-per-sharing are mutually exclusive.';
  if (!settings.select.multipleSharingGres)
    return 'one-task-per-sharing needs SelectTypeParameters=MULTIPLE_SHARING_GRES_PJ.';
  return options['tres-per-task']?.value.gres.some(({ name }) => isSharedGres(name))
    ? null
    : 'one-task-per-sharing needs the shared GRES in --tres-per-task.';
}

/** Refuses options that exclude each other, and drops the inherited ones that a typed one displaces. */
export function settleConflicts(given: Options, tool: Tool, settings: Settings): Result<Options, Refusal> {
  const displacedByGpus = tool === 'srun' && given.jobid && isTyped(given.gpus) && isInherited(given['gpus-per-node']);
  let options = displacedByGpus ? omit(given, 'gpus-per-node') : given;
  const clash = findClash(options);
  if (clash) {
    const [first, second] = clash;
    return clientRefuses(
      `${nameOf(options, first)} and ${nameOf(options, second)} are mutually exclusive.`,
      options[first],
      options[second],
    );
  }
  const { 'cpus-per-task': cpus, 'tres-per-task': tres } = options;
  if (isInherited(cpus) && isInherited(tres) && (tres?.value.cpus ?? cpus?.value) !== cpus?.value)
    return clientRefuses(
      `cpus-per-task set by two different environment variables SLURM_CPUS_PER_TASK=${cpus?.value} != SLURM_TRES_PER_TASK=cpu=${tres?.value.cpus}`,
    );
  const problem = gresFlagProblem(options, tool, settings);
  if (problem) return clientRefuses(problem, options['gres-flags']);

  const memory = MEMORY.find((name) => isTyped(options[name]));
  if (memory) options = omit(options, ...MEMORY.filter((name) => name !== memory));
  const typedCpus =
    isTyped(options['cpus-per-task']) ||
    (isTyped(options['tres-per-task']) && Boolean(options['tres-per-task']?.value.cpus));
  if (typedCpus) return succeed(omit(options, 'cpus-per-gpu'));
  if (!isTyped(options['cpus-per-gpu'])) return succeed(options);
  const perTask = options['tres-per-task'];
  return succeed({
    ...omit(options, 'cpus-per-task'),
    ...(perTask && { 'tres-per-task': { ...perTask, value: { ...perTask.value, cpus: null } } }),
  });
}
