import { compareNames } from '../../base/hostlist';
import { sumBy, unique } from '../../base/lists';
import { succeed, type Result } from '../../base/result';
import type { GresBinding } from '../../model/binding';
import { isInherited, isTyped, type Options } from '../../model/options';
import type { Refusal } from '../../model/refusal';
import type { Distribution, GresAmount, GresFlag, GresRequest, ResourceRequest, Tool } from '../../model/request';
import type { MemoryLimit, Settings } from '../../model/settings';
import type { ReleaseRules } from '../../releases/rules';
import { clientRefuses, controllerRefuses, ERRORS } from '../errors';
import { settleConflicts } from './conflicts';
import { reconcileCounts, type TaskCounts } from './task-counts';
import { readThreadUse, type ThreadUse } from './thread-use';

/** What a command wants once its options have been checked and have implied one another. */
export interface Intent {
  readonly tool: Tool;
  readonly options: Options;
  readonly counts: Readonly<TaskCounts>;
  readonly use: ThreadUse;
  readonly cpusPerTask: number | null;
  readonly gresBindings: readonly GresBinding[];
  /** The part that jobs and steps send alike. */
  readonly common: Omit<ResourceRequest, 'minNodes' | 'maxNodes' | 'tasks'>;
}

const LEFT_TO_SLURM: Distribution = { nodes: null, sockets: null, cores: null, planeSize: null, pack: null };

function distributionOf(options: Options, tool: Tool, settings: Settings): Distribution {
  const given = options.distribution?.value ?? LEFT_TO_SLURM;
  const packs =
    tool === 'srun' &&
    settings.select.packNodes &&
    given.pack === null &&
    given.nodes !== 'cyclic' &&
    given.nodes !== 'plane';
  return packs ? { ...given, pack: true } : given;
}

/**
 * A typed `--gpus-per-task` overrules `--tres-per-task`, and an inherited one gives way. Its types are sent last first,
 * which decides whose sockets the job gets. See manual/two-types-per-task.
 */
function perTaskGres({ 'gpus-per-task': gpus, 'tres-per-task': tres }: Options, rules: ReleaseRules): GresAmount[] {
  const byGpus = rules.gpusPerTaskTakesSeveralTypes ? gpus?.value.toReversed() : gpus?.value.slice(0, 1);
  const same = (a: GresAmount, b: GresAmount): boolean => a.name === b.name && (a.type === b.type || b.type === null);
  const [strong = [], weak = []] = isTyped(gpus) ? [byGpus, tres?.value.gres] : [tres?.value.gres, byGpus];
  const fresh = strong.filter((amount) => amount.count > 0);
  return [...fresh, ...weak.filter((amount) => !strong.some((other) => same(amount, other)))];
}

function gresOf(options: Options, rules: ReleaseRules): GresRequest {
  const listed = options.gres?.value ?? [];
  return {
    total: options.gpus?.value ?? [],
    perNode: [...(options['gpus-per-node']?.value ?? []), ...(listed === 'none' ? [] : listed)],
    perSocket: options['gpus-per-socket']?.value ?? [],
    perTask: perTaskGres(options, rules),
    none: listed === 'none',
    cpusPerGpu: options['cpus-per-gpu']?.value ?? null,
    memoryPerGpu: options['mem-per-gpu']?.value ?? null,
    tasksPerGpu: options['ntasks-per-gpu']?.value ?? null,
  };
}

/** GRES asked for by the task is bound by the task, unless a binding names it, even an inherited one. */
function bindingsOf(options: Options, perTask: readonly GresAmount[], rules: ReleaseRules): GresBinding[] {
  const counted = (name: string): GresAmount[] =>
    perTask.filter((amount) => amount.name === name).slice(0, rules.gpusPerTaskTakesSeveralTypes ? undefined : 1);
  const written = options['tres-bind']?.value ?? [];
  const unbound = unique(perTask.map(({ name }) => name)).filter(
    (name) => !written.some((binding) => binding.name === name),
  );
  return [
    ...written,
    ...unbound.map((name) => ({
      name,
      form: 'per_task' as const,
      count: sumBy(counted(name), ({ count }) => count),
    })),
  ];
}

function gresFlagsOf(options: Options, { select }: Settings): GresFlag[] {
  const flags = [...(options['gres-flags']?.value ?? [])];
  if (select.enforceBinding && !flags.includes('disable-binding')) flags.push('enforce-binding');
  if (select.oneTaskPerSharingGres && !flags.includes('multiple-tasks-per-sharing')) flags.push('one-task-per-sharing');
  return unique(flags);
}

function memoryOf({ mem, 'mem-per-cpu': perCpu }: Options): MemoryLimit | null {
  if (mem) return { per: 'node', mebibytes: mem.value };
  return perCpu ? { per: 'cpu', mebibytes: perCpu.value } : null;
}

/** Faults that the command passes on unseen. The controller wants `gres/` before a name that is sent as it was written. */
function faultForController({ gres, 'tres-bind': binding }: Options): string | null {
  const bareBinding = binding?.value.some(({ name }) =>
    binding.text.split('+').some((part) => part.startsWith(`${name}:`)),
  );
  const bareGres =
    gres?.origin.from === 'variable' && gres.origin.variable === 'SLURM_STEP_GRES' && !/^(gres|none$)/i.test(gres.text);
  return bareBinding || bareGres ? ERRORS.invalidTres : null;
}

/** Only `-n` counts as tasks here, not what other options imply. */
function planesLeaveNodeEmpty({ nodes, nodelist, ntasks }: Options, { planeSize }: Distribution): boolean {
  const leastNodes = nodes?.value.min ?? unique(nodelist?.value ?? []).length;
  return planeSize !== null && Math.ceil((ntasks?.value ?? 1) / planeSize) < leastNodes;
}

/** With fewer tasks than listed nodes and no `-N`, srun keeps the first nodes by name. salloc lets the controller choose. */
function requiredNodesOf(options: Options, tool: Tool, { minNodes, nodesSet }: TaskCounts): readonly string[] {
  const { nodelist, nodes, distribution } = options;
  const listed = nodelist?.value ?? [];
  const cutsList = tool === 'srun' && !nodes && nodesSet && distribution?.value.nodes !== 'arbitrary';
  return cutsList && unique(listed).length > minNodes ? unique(listed).sort(compareNames).slice(0, minNodes) : listed;
}

/**
 * The count of nodes that whole segments would not make up, if that is so. Of a range the low end counts, and of a list
 * the high end. srun holds a step to this too, with the count that it inherits.
 */
function unevenNodes({ segment, nodes, distribution }: Options, tool: Tool): number | null {
  const isOverruled = tool === 'srun' && distribution?.value.nodes === 'arbitrary' && isInherited(nodes);
  if (!segment?.value || !nodes || isOverruled) return null;
  const count = nodes.value.sizes ? nodes.value.max : nodes.value.min;
  return count > segment.value && count % segment.value !== 0 ? count : null;
}

export function readIntent(given: Options, tool: Tool, settings: Settings): Result<Intent, Refusal> {
  const settled = settleConflicts(given, tool, settings);
  if (!settled.ok) return settled;
  const options = settled.value;
  const { rules } = settings;
  const uneven = rules.commandsCheckSegmentSize ? unevenNodes(options, tool) : null;
  if (uneven !== null)
    return clientRefuses(
      `--segment=${options.segment?.value} does not fit the job size (${uneven}): node count must be evenly divisible by segment size`,
      options.segment,
      options.nodes,
    );
  const fault = faultForController(options);
  if (fault) return controllerRefuses(fault);
  const use = readThreadUse(options, rules);
  const { tasksPerCore, threadsPerCore } = use;
  if (tasksPerCore !== null && threadsPerCore !== null && tasksPerCore > threadsPerCore) {
    return clientRefuses(
      `--ntasks-per-core (${tasksPerCore}) can not be bigger than --threads-per-core (${threadsPerCore})`,
      options['ntasks-per-core'],
    );
  }
  const distribution = distributionOf(options, tool, settings);
  if (tool !== 'srun' && planesLeaveNodeEmpty(options, distribution))
    return clientRefuses('Too few processes for the requested {plane,node} distribution', options.distribution);
  // srun counts the tasks of an arbitrary distribution in its own `-w`, and not in the job's.
  if (
    tool === 'srun' &&
    distribution.nodes === 'arbitrary' &&
    options.jobid &&
    !options.nodelist &&
    !isTyped(options.ntasks) &&
    !options.interactive
  )
    return clientRefuses('invalid number of tasks (-n 0)', options.distribution);
  const { 'cpus-per-task': cpus, 'tres-per-task': tres } = options;
  const gres = gresOf(options, rules);
  const counts = reconcileCounts(options, use, distribution, tool, rules);
  return succeed({
    tool,
    options,
    use,
    counts,
    cpusPerTask: (isTyped(cpus) ? cpus?.value : (tres?.value.cpus ?? cpus?.value)) ?? null,
    gresBindings: bindingsOf(options, gres.perTask, rules),
    common: {
      name: options['job-name']?.value ?? null,
      tasksPerCore,
      threadsPerCore,
      memory: memoryOf(options),
      gres,
      gresFlags: gresFlagsOf(options, settings),
      distribution,
      requiredNodes: requiredNodesOf(options, tool, counts),
      excludedNodes: options.exclude?.value ?? [],
      constraint: options.constraint?.value ?? null,
      overcommit: options.overcommit !== undefined,
      noKill: options['no-kill'] !== undefined && !/^(off|no)$/i.test(options['no-kill'].text),
      immediate: options.immediate !== undefined,
      timeLimit: options.time?.value ?? null,
      reservedPorts: options['resv-ports']?.value ?? null,
    },
  });
}
