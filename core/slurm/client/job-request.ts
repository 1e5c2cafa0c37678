import { unique } from '../../base/lists';
import { succeed, type Result } from '../../base/result';
import { DEFAULT_CPU_BINDING } from '../../model/binding';
import type { Options } from '../../model/options';
import type { Refusal } from '../../model/refusal';
import type { JobRequest } from '../../model/request';
import { isBeforePlan, type Moment } from '../../model/reservation';
import type { Settings } from '../../model/settings';
import { clientRefuses } from '../errors';
import { jobDemands } from '../gres/job-demands';
import { lastGiven } from './conflicts';
import type { Intent } from './intent';
import { callsHostFunction } from './task-counts';

/** An overcommitted job needs one CPU a node. `--ntasks-per-node` counts only where the number of nodes is fixed. */
function minCpusOf({ counts, cpusPerTask, common }: Intent): number {
  const { minNodes, maxNodes, tasks, tasksSet, tasksPerNode } = counts;
  if (common.overcommit) return Math.max(1, minNodes);
  const byNodes = !tasksSet && (maxNodes ?? minNodes) === minNodes && tasksPerNode;
  return (byNodes ? byNodes * minNodes : tasks) * (cpusPerTask ?? 1);
}

const arrayOf = ({ array }: Options): JobRequest['array'] =>
  array ? { tasks: array.value.indexes.length, highestIndex: array.value.indexes.at(-1) ?? 0 } : null;

function sharingOf(options: Options): JobRequest['sharing'] {
  if (lastGiven(options, 'exclusive', 'oversubscribe') === 'oversubscribe') return 'oversubscribe';
  const exclusive = options.exclusive?.value ?? null;
  return exclusive === 'allocation' ? 'exclusive' : exclusive;
}

function specializedOf(options: Options): JobRequest['specialized'] {
  const name = lastGiven(options, 'core-spec', 'thread-spec');
  const count = name && options[name]?.value;
  return count === undefined ? null : { unit: name === 'core-spec' ? 'core' : 'thread', count };
}

const NO_LICENCES: ReadonlyMap<string, number> = new Map();

const withinPlan = (moment: Moment | undefined): Moment | null => (moment && !isBeforePlan(moment) ? moment : null);

/** What salloc, sbatch or a lone srun sends to the controller. */
export function buildJobRequest(
  intent: Intent,
  settings: Settings,
  submitNode: string | null,
): Result<JobRequest, Refusal> {
  const { tool, options, counts, use, cpusPerTask, common } = intent;
  const arbitrary = common.distribution.nodes === 'arbitrary';
  if (arbitrary && common.requiredNodes.length === 0) {
    return clientRefuses(
      'With Arbitrary distribution you need to specify a nodelist or hostfile with the -w option',
      options.distribution,
    );
  }
  const managesSteps = options.stepmgr !== undefined || settings.slurmctldParameters.includes('enable_stepmgr');
  if (tool !== 'srun' && options['resv-ports'] && !managesSteps) {
    return clientRefuses(
      'Slurmstepd step management must be enabled to use --resv-ports for job allocations',
      options['resv-ports'],
    );
  }
  const nodesForTasks =
    counts.tasksSet && counts.tasksPerNode !== null ? Math.ceil(counts.tasks / counts.tasksPerNode) : null;
  const nodesNamed = callsHostFunction(options) ? common.requiredNodes.length : null;
  const request: JobRequest = {
    // A literal that opens with a spread and then grows gets a hidden class of its own, which slows every reader.
    tool,
    ...common,
    requiredNodes: arbitrary ? common.requiredNodes : unique(common.requiredNodes),
    minNodes: counts.nodesSet ? counts.minNodes : (nodesForTasks ?? nodesNamed),
    maxNodes: counts.nodesSet ? counts.maxNodes : null,
    nodeCounts: options.nodes?.value.sizes ?? null,
    tasks: counts.tasksSet ? counts.tasks : null,
    tasksGiven: counts.tasksSet,
    minCpus: minCpusOf(intent),
    partitions: options.partition?.value ?? [],
    cpusPerTask,
    tresCpusPerTask: cpusPerTask,
    minCpusPerNode: Math.max(options.mincpus?.value ?? 0, cpusPerTask ?? 0) || null,
    tasksPerNode: counts.tasksPerNode,
    tasksPerSocket: options['ntasks-per-socket']?.value ?? null,
    socketsPerNode: use.socketsPerNode,
    coresPerSocket: use.coresPerSocket,
    sharing: sharingOf(options),
    contiguous: options.contiguous !== undefined,
    spread: options['spread-job'] !== undefined,
    switches: options.switches?.value.count ? { ...options.switches.value, isAwaited: true } : null,
    segment: options.segment?.value || null,
    spreadSegments: options['spread-segments'] !== undefined,
    consolidateSegments: options['consolidate-segments'] !== undefined,
    useMinNodes: options['use-min-nodes'] !== undefined,
    prefer: options.prefer?.value ?? null,
    batchConstraint: options.batch?.value ?? null,
    tmpDisk: options.tmp?.value ?? null,
    specialized: specializedOf(options),
    cpuBinding: tool === 'srun' ? use.cpuBinding : DEFAULT_CPU_BINDING,
    gresBindings: intent.gresBindings,
    minTime: options['time-min']?.value ?? null,
    requeue: options['no-requeue'] ? false : (options.requeue?.value ?? null),
    hold: options.hold !== undefined,
    noShell: options['no-shell'] !== undefined,
    dependency: options.dependency?.value ?? null,
    array: arrayOf(options),
    submitNode,
    user: options.uid?.value ?? null,
    account: options.account?.value.toLowerCase() || null,
    qos: options.qos?.value.toLowerCase() || null,
    reservation: options.reservation?.value || null,
    nice: options.nice?.value ?? 0,
    priority: options.priority?.value || null,
    begin: withinPlan(options.begin?.value),
    deadline: withinPlan(options.deadline?.value),
    licences: options.licenses?.value ?? NO_LICENCES,
    clusters: options.clusters?.value ?? [],
  };
  const checked = jobDemands(request, settings);
  if (checked.ok) return succeed(checked.value.request);
  return clientRefuses(
    `${checked.problem.error}: ${checked.problem.cause}`,
    options.gres,
    options.gpus,
    options['gpus-per-node'],
    options['gpus-per-task'],
  );
}
