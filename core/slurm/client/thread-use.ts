import { DEFAULT_CPU_BINDING, type CpuBinding } from '../../model/binding';
import { isInherited, isTyped, type Hint, type Options } from '../../model/options';
import { omit } from './conflicts';

/** `--hint=multithread` lifts the limit by setting it to the largest value. */
export const UNLIMITED_TASKS_PER_CORE = 65_535;

/** How a command wants sockets, cores and threads used, once `--hint` and `-B` are spelled out. */
export interface ThreadUse {
  readonly socketsPerNode: number | null;
  readonly coresPerSocket: number | null;
  readonly threadsPerCore: number | null;
  readonly tasksPerCore: number | null;
  readonly cpuBinding: CpuBinding;
  /** The hint that took effect, as written. */
  readonly hint: string | null;
}

const RIVALS = [
  'ntasks-per-core',
  'cores-per-socket',
  'sockets-per-node',
  'threads-per-core',
  'extra-node-info',
  'cpu-bind',
] as const;

const bindsSomething = ({ level, explicit, oneThreadPerCore }: CpuBinding): boolean =>
  level !== null || explicit !== null || oneThreadPerCore;

/** A hint gives way to any of its rivals that is as explicit as itself, and otherwise displaces them all. */
function settleHint(options: Options): Options {
  if (!options.hint) return options;
  const rivals = RIVALS.filter(
    (name) => options[name] && (name !== 'cpu-bind' || bindsSomething(options[name]?.value ?? DEFAULT_CPU_BINDING)),
  );
  const yields = rivals.some((name) => isTyped(options[name]) || isInherited(options.hint));
  return yields ? omit(options, 'hint') : omit(options, ...RIVALS);
}

function applyHint(use: ThreadUse, hint: Hint): ThreadUse {
  const bound = (level: CpuBinding['level'], oneThreadPerCore = use.cpuBinding.oneThreadPerCore): CpuBinding => ({
    ...use.cpuBinding,
    level: use.cpuBinding.level === 'threads' ? 'threads' : level,
    oneThreadPerCore,
  });
  switch (hint) {
    case 'compute_bound':
      return { ...use, socketsPerNode: null, coresPerSocket: null, threadsPerCore: 1, cpuBinding: bound('cores') };
    case 'memory_bound':
      return { ...use, coresPerSocket: 1, threadsPerCore: 1, cpuBinding: bound('cores') };
    case 'multithread':
      return {
        ...use,
        threadsPerCore: null,
        tasksPerCore: UNLIMITED_TASKS_PER_CORE,
        cpuBinding: bound('threads', false),
      };
    case 'nomultithread':
      return { ...use, threadsPerCore: 1, cpuBinding: bound('threads', true) };
  }
}

export function readThreadUse(given: Options): ThreadUse {
  const options = settleHint(given);
  const layout = options['extra-node-info']?.value ?? [];
  const written = options['cpu-bind']?.value ?? DEFAULT_CPU_BINDING;
  const byLayout = ([null, 'sockets', 'cores', 'threads'] as const)[layout.length] ?? null;
  const implied = options['threads-per-core'] && !bindsSomething(written) ? 'threads' : byLayout;
  const plain: ThreadUse = {
    socketsPerNode: options['sockets-per-node']?.value ?? layout[0] ?? null,
    coresPerSocket: options['cores-per-socket']?.value ?? layout[1] ?? null,
    threadsPerCore: options['threads-per-core']?.value ?? layout[2] ?? null,
    tasksPerCore: options['ntasks-per-core']?.value ?? null,
    cpuBinding: { ...written, level: written.level ?? implied },
    hint: options.hint?.text ?? null,
  };
  const use = (options.hint?.value ?? []).reduce(applyHint, plain);
  const byTaskLimit =
    use.tasksPerCore === null
      ? options['ntasks-per-socket']
        ? 'sockets'
        : null
      : use.tasksPerCore === 1
        ? 'cores'
        : 'threads';
  return { ...use, cpuBinding: { ...use.cpuBinding, level: use.cpuBinding.level ?? byTaskLimit } };
}
