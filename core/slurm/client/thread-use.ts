import { DEFAULT_CPU_BINDING, type CpuBinding } from '../../model/binding';
import { isInherited, isTyped, type Hint, type Options } from '../../model/options';
import { UNLIMITED_TASKS_PER_CORE } from '../../model/request';
import type { ReleaseRules } from '../../releases/rules';
import { lastGiven } from './conflicts';

interface Limits {
  readonly socketsPerNode: number | null;
  readonly coresPerSocket: number | null;
  readonly threadsPerCore: number | null;
  readonly tasksPerCore: number | null;
}

/** How a command wants sockets, cores and threads used, once `--hint` and `-B` are spelled out. */
export interface ThreadUse extends Limits {
  readonly cpuBinding: CpuBinding;
  /** The hint that took effect, as written. */
  readonly hint: string | null;
}

const NO_LIMITS: Limits = { socketsPerNode: null, coresPerSocket: null, threadsPerCore: null, tasksPerCore: null };

/** The limits that each hint stands for. Of several hints, the later overrules. */
const HINTS: Readonly<Record<Hint, Partial<Limits>>> = {
  compute_bound: { socketsPerNode: null, coresPerSocket: null, threadsPerCore: 1 },
  memory_bound: { coresPerSocket: 1, threadsPerCore: 1 },
  multithread: { threadsPerCore: null, tasksPerCore: UNLIMITED_TASKS_PER_CORE },
  nomultithread: { threadsPerCore: 1 },
};

/** The fields of `-B`. */
const LAYOUT = ['sockets-per-node', 'cores-per-socket', 'threads-per-core'] as const;

const bindsSomething = ({ level, explicit, oneThreadPerCore }: CpuBinding): boolean =>
  level !== null || explicit !== null || oneThreadPerCore;

/** A hint gives way to any option on the same matters that is as explicit as itself, and otherwise displaces them all. */
function hintInForce(options: Options, rules: ReleaseRules): Options['hint'] {
  const { hint, 'cpu-bind': binding } = options;
  const rivals = [
    ...(rules.hintYieldsToSocketsAndCores ? [options['sockets-per-node'], options['cores-per-socket']] : []),
    options['threads-per-core'],
    options['extra-node-info'],
    options['ntasks-per-core'],
    binding && bindsSomething(binding.value) ? binding : undefined,
  ];
  return rivals.some((rival) => rival && (isTyped(rival) || isInherited(hint))) ? undefined : hint;
}

/** A hint that speaks of threads binds to threads, and the others to cores. */
function hinted({ value: hints, text }: NonNullable<Options['hint']>, kept: Limits): ThreadUse {
  const onThreads = hints.findLast((hint) => hint === 'multithread' || hint === 'nomultithread');
  return {
    ...hints.reduce<Limits>((limits, hint) => ({ ...limits, ...HINTS[hint] }), kept),
    cpuBinding: {
      ...DEFAULT_CPU_BINDING,
      level: onThreads ? 'threads' : 'cores',
      oneThreadPerCore: onThreads === 'nomultithread',
    },
    hint: text,
  };
}

/** `-B` sets all three of its fields, so one that it leaves out undoes an earlier option. See derived-counts/layout. */
function layoutField(options: Options, place: 0 | 1 | 2): number | null {
  const name = LAYOUT[place];
  const byLayout = lastGiven(options, name, 'extra-node-info') === 'extra-node-info';
  return (byLayout ? options['extra-node-info']?.value[place] : options[name]?.value) ?? null;
}

/** Where `--cpu-bind` names no level, tasks are bound at that of the first of these options that is given. */
function impliedLevel(options: Options, written: CpuBinding): CpuBinding['level'] {
  const { 'extra-node-info': layout, 'ntasks-per-core': tasksPerCore } = options;
  const levels = [
    options['threads-per-core'] && !bindsSomething(written) ? 'threads' : undefined,
    layout && (['sockets', 'cores', 'threads'] as const)[layout.value.length - 1],
    tasksPerCore && (tasksPerCore.value === 1 ? 'cores' : 'threads'),
    options['ntasks-per-socket'] && 'sockets',
  ] as const;
  return levels.find((level) => level !== undefined) ?? null;
}

export function readThreadUse(options: Options, rules: ReleaseRules): ThreadUse {
  const limits = {
    socketsPerNode: layoutField(options, 0),
    coresPerSocket: layoutField(options, 1),
    threadsPerCore: layoutField(options, 2),
    tasksPerCore: options['ntasks-per-core']?.value ?? null,
  };
  const hint = hintInForce(options, rules);
  if (hint) return hinted(hint, isInherited(hint) ? limits : NO_LIMITS);
  const written = options['cpu-bind']?.value ?? DEFAULT_CPU_BINDING;
  return { ...limits, cpuBinding: { ...written, level: written.level ?? impliedLevel(options, written) }, hint: null };
}
