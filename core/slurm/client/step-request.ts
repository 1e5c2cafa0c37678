import { compareNames, expandHostlist } from '../../base/hostlist';
import { sumBy, unique } from '../../base/lists';
import { succeed, type Result } from '../../base/result';
import type { Allocation } from '../../model/allocation';
import type { GresBinding } from '../../model/binding';
import { isInherited } from '../../model/options';
import type { Refusal } from '../../model/refusal';
import {
  UNLIMITED_TASKS_PER_CORE,
  type Distribution,
  type Environment,
  type GresAmount,
  type StepRequest,
} from '../../model/request';
import type { Settings } from '../../model/settings';
import { clientRefuses } from '../errors';
import { stepDemands } from '../gres/step-demands';
import type { Intent } from './intent';
import { formatBinding, formatTresPerTask, tasksHeld } from './job-environment';

/** The job as one srun sees it. */
export interface StepContext {
  readonly job: Allocation;
  /** This srun made the job itself. */
  readonly ownsJob: boolean;
  /** Whether the user set the job's memory. */
  readonly memoryGiven: boolean;
  readonly environment: Environment;
  readonly settings: Settings;
}

interface NodeChoice {
  readonly minNodes: number;
  readonly maxNodes: number;
  readonly required: readonly string[];
}

/** Under `-x`, srun itself names the step's nodes: those of `-w`, and then the first by name that are left. */
function nameNodes({ common, options }: Intent, usable: readonly string[], count: number): Result<string[], Refusal> {
  const clash = common.requiredNodes.find((name) => common.excludedNodes.includes(name));
  if (clash !== undefined)
    return clientRefuses(`Requested node ${clash} is also in the excluded list.`, options.exclude);
  if (usable.length === 0) return clientRefuses("Hostlist is empty! Can't run job.", options.exclude);
  const required = new Set(common.requiredNodes);
  return succeed([
    ...common.requiredNodes,
    ...usable
      .filter((name) => !required.has(name))
      .sort(compareNames)
      .slice(0, Math.max(0, count - common.requiredNodes.length)),
  ]);
}

/** A node count that is only inherited gives way to a job that has fewer. */
function nodesAsked({ counts, options }: Intent, { job, ownsJob }: StepContext): number {
  if (ownsJob) return job.nodes.length;
  return isInherited(options.nodes) ? Math.min(counts.minNodes, job.nodes.length) : counts.minNodes;
}

function relativeFits(intent: Intent, context: StepContext): Result<null, Refusal> {
  const { relative, nodes } = intent.options;
  const [asked, size] = [nodesAsked(intent, context), context.job.nodes.length];
  if (!relative || relative.value + asked <= size) return succeed(null);
  const source = isInherited(nodes) ? 'SLURM_JOB_NUM_NODES' : '--nodes';
  return clientRefuses(
    `--relative and ${source} option incompatible with count of allocated nodes (${relative.value}+${asked}>${size})`,
    relative,
  );
}

/** An arbitrary distribution with no list of its own takes the one that salloc was given. */
function listedNodes({ common }: Intent, { job, environment }: StepContext): readonly string[] {
  const inherits = common.distribution.nodes === 'arbitrary' && common.requiredNodes.length === 0;
  return inherits && environment.SLURM_ARBITRARY_NODELIST ? job.request.requiredNodes : common.requiredNodes;
}

/**
 * srun takes the job's nodes from its shell's variables, which a resize leaves as they were. It asks the controller
 * only if the number of nodes that it inherits is more than the job has. See resizing/old-shell-counts.
 */
function nodesKnown({ options, counts }: Intent, { nodes }: Allocation, environment: Environment): readonly string[] {
  const { SLURM_JOB_NODELIST: list, SLURM_JOB_NUM_NODES: count, SLURM_HET_SIZE: components } = environment;
  const isStale = list !== undefined && count !== String(nodes.length) && components === undefined;
  const isDropped = isInherited(options.nodes) && counts.minNodes > nodes.length;
  const listed = isStale && !isDropped ? expandHostlist(list) : null;
  return listed?.ok ? listed.value : nodes.map(({ node }) => node.name);
}

/** A step that names no count of nodes takes all that it may use, but no more than it has tasks. A lone srun takes its whole job. */
function chooseNodes(intent: Intent, context: StepContext): Result<NodeChoice, Refusal> {
  const { counts, options, common } = intent;
  const asked = nodesAsked(intent, context);
  if (context.ownsJob) return succeed({ minNodes: asked, maxNodes: asked, required: common.requiredNodes });
  const excluded = new Set(common.excludedNodes);
  const usable = nodesKnown(intent, context.job, context.environment).filter((name) => !excluded.has(name));
  const minNodes = counts.nodesSet ? asked : Math.min(usable.length, counts.tasksSet ? counts.tasks : Infinity);
  const maxNodes = Math.min(counts.maxNodes ?? minNodes, usable.length);
  const named = excluded.size > 0 ? nameNodes(intent, usable, maxNodes) : succeed(listedNodes(intent, context));
  if (!named.ok) return named;
  const { length } = named.value;
  if (common.distribution.nodes === 'arbitrary' && length !== counts.tasks)
    return clientRefuses(
      `You asked for ${counts.tasks} tasks but hostlist specified ${length} nodes`,
      options.nodelist,
    );
  if (minNodes > maxNodes)
    return clientRefuses(`Only allocated ${maxNodes} nodes asked for ${minNodes}`, options.nodes);
  return succeed({ minNodes: minNodes || maxNodes, maxNodes, required: named.value });
}

/**
 * `-n` comes first, then `--ntasks-per-node`, then a count that other options imply, and last one task a node. Under
 * `-c` that last is null, for the controller to fill the step's nodes with tasks, or else srun counts what the job holds.
 */
function countTasks(
  { counts, cpusPerTask }: Intent,
  { job, settings: { rules } }: StepContext,
  nodes: number,
): number | null {
  const sources = [
    counts.tasksWritten && rules.ntasksOverrulesTasksPerNode ? counts.tasks : null,
    counts.tasksPerNode === null ? null : nodes * counts.tasksPerNode,
    counts.tasksSet ? counts.tasks : null,
    cpusPerTask === null ? nodes : null,
    rules.fillsStepsOwnNodesWithTasks ? null : Math.max(nodes, tasksHeld(job, cpusPerTask)),
  ];
  return sources.find((tasks) => tasks !== null) ?? null;
}

const gpusIn = (amounts: readonly GresAmount[]): number =>
  sumBy(amounts, ({ name, count }) => (name === 'gpu' ? count : 0));

/**
 * The GPUs that srun multiplies `--cpus-per-gpu` by, from the first option that it finds. It can read a count for each
 * task only where that is written with a colon, as in `--tres-per-task=gres/gpu:1`. `--gpus-per-task` comes to none
 * where Slurm writes it with `=`. See steps-counts/cpus-per-gpu-by-task.
 */
function gpusCounted({ options, common: { gres } }: Intent, { rules }: Settings, nodes: number, tasks: number): number {
  const byTask = formatTresPerTask(null, gres.perTask, rules, options['tres-per-task']?.text);
  const isReadable = /gpu:([^,:=]+:)?\d+(,|$)/.test(byTask);
  const counts = [
    gpusIn(gres.total),
    nodes * gpusIn(options['gpus-per-node']?.value ?? []),
    isReadable ? tasks * gpusIn(gres.perTask) : 0,
    nodes * gpusIn(gres.perNode),
  ];
  return counts.find((count) => count > 0) ?? 0;
}

/** A CPU a task, unless an option says more. A lone srun that is told no number of tasks asks for all of its job's. */
function countCpus(
  intent: Intent,
  { job, ownsJob, settings }: StepContext,
  tasks: number | null,
  nodes: number,
): number | null {
  const { cpusPerTask, common, counts } = intent;
  const { cpusPerGpu, tasksPerGpu } = common.gres;
  // The controller pays no heed to the count of a step that overcommits.
  if (common.overcommit) return 0;
  if (tasks === null) return null;
  if (cpusPerGpu) return cpusPerGpu * gpusCounted(intent, settings, nodes, tasks);
  const isSized = cpusPerTask !== null || counts.tasksSet || counts.tasksPerNode !== null || tasksPerGpu !== null;
  return isSized || !ownsJob ? tasks * (cpusPerTask ?? 1) : sumBy(job.nodes, ({ usableCpus }) => usableCpus);
}

/** With no `-m`, no more tasks than nodes go round the nodes, and more go in blocks. */
function defaultDistribution({ distribution, memory, tasks, minNodes }: StepRequest): Distribution {
  if (distribution.nodes === 'plane') return { ...distribution, pack: null };
  if (distribution.nodes !== null) return distribution;
  const few = memory?.mebibytes !== 0 && tasks !== null && tasks <= (minNodes ?? 1);
  return { ...distribution, nodes: few ? 'cyclic' : 'block' };
}

function bindingsOf({ gresBindings, common }: Intent): readonly GresBinding[] {
  const count = common.gres.tasksPerGpu;
  return gresBindings.length === 0 && count !== null ? [{ name: 'gpu', form: 'single', count }] : gresBindings;
}

/** `--tres-bind` as srun sends it: what was written, and then what other options imply. */
function bindingText(intent: Intent): string {
  const { text = '', value = [] } = intent.options['tres-bind'] ?? {};
  const written = text === '' || text.startsWith('gres') ? text : `gres/gpu:${text}`;
  return [written, ...bindingsOf(intent).slice(value.length).map(formatBinding)].filter(Boolean).join('+');
}

/** With `LaunchParameters=test_exec` srun looks the file up, and sends its full path. */
function unqualifiedProlog({ options }: Intent, { settings, environment }: StepContext): string | null {
  const isLookedUp = settings.launchParameters.includes('test_exec') || environment.SLURM_TEST_EXEC !== undefined;
  const path = options['task-prolog']?.value;
  return path === undefined || isLookedUp || !/^[\w.~]/.test(path) ? null : path;
}

function isExact({ options, cpusPerTask, common }: Intent, settings: Settings): boolean {
  const byExclusive =
    options.exclusive?.value === 'exclusive' && !settings.launchParameters.includes('srun_exclusive_allocation');
  return (
    options.exact !== undefined ||
    byExclusive ||
    common.gres.cpusPerGpu !== null ||
    (cpusPerTask !== null && !common.overcommit)
  );
}

/** What srun sends to have a step created in a job that it has found or made. */
export function buildStepRequest(given: Intent, context: StepContext): Result<StepRequest, Refusal> {
  const { job, ownsJob, settings } = context;
  // The controller may have raised a job's CPUs per task to keep `--mem-per-cpu` within MaxMemPerCPU.
  const follows = ownsJob && given.cpusPerTask !== null && settings.rules.commandsLearnRaisedCpusPerTask;
  const intent = follows ? { ...given, cpusPerTask: job.request.tresCpusPerTask } : given;
  const { options, common, counts, use, cpusPerTask } = intent;
  if (options.exclusive?.value === 'exclusive' && options.whole)
    return clientRefuses('--exact and --whole are mutually exclusive.', options.exclusive, options.whole);
  const fits = relativeFits(intent, context);
  if (!fits.ok) return fits;
  const chosen = chooseNodes(intent, context);
  if (!chosen.ok) return chosen;
  const { minNodes, maxNodes, required } = chosen.value;
  const tasks = countTasks(intent, context, maxNodes);
  const none = common.gres.none && !ownsJob;
  const request: StepRequest = {
    ...common,
    kind: options.interactive ? 'interactive' : options['external-launcher'] ? 'external-launcher' : 'tasks',
    minNodes,
    maxNodes,
    tasks,
    minCpus: countCpus(intent, context, tasks, minNodes),
    cpusPerTask,
    tasksPerNode: common.distribution.nodes === 'plane' ? null : counts.tasksPerNode,
    tasksPerCore: use.tasksPerCore === UNLIMITED_TASKS_PER_CORE ? null : use.tasksPerCore,
    requiredNodes:
      ownsJob || common.distribution.nodes === 'arbitrary' ? required : unique(required).sort(compareNames),
    gres: { ...common.gres, none, perNode: none ? [] : common.gres.perNode },
    memory: !ownsJob ? common.memory : context.memoryGiven ? job.memory : { per: 'node', mebibytes: 0 },
    timeLimit: ownsJob ? null : common.timeLimit,
    relative: options.relative?.value ?? null,
    whole: !isExact(intent, settings),
    overlap: options.overlap !== undefined,
    launch: {
      cpusPerTask: cpusPerTask ?? 1,
      tasksPerSocket: (ownsJob ? null : options['ntasks-per-socket']?.value) ?? job.request.tasksPerSocket,
      tasksPerCore: (ownsJob ? null : use.tasksPerCore) ?? job.request.tasksPerCore,
      threadsPerCore: use.threadsPerCore,
      cpuBinding: use.cpuBinding,
      memoryBinding: options['mem-bind']?.value ?? null,
      gresBindings: bindingsOf(intent),
      gresBindingText: bindingText(intent),
      unqualifiedProlog: unqualifiedProlog(intent, context),
      acceleratorBinding: options['accel-bind']?.value ?? { gpu: false, nic: false },
      environment: context.environment,
    },
  };
  const checked = stepDemands(request, settings.gresTypes);
  if (!checked.ok) return clientRefuses(checked.problem, options.gres, options.gpus, options['ntasks-per-gpu']);
  return succeed({ ...checked.value.request, distribution: defaultDistribution(checked.value.request) });
}
