import { bisectLeft } from 'd3-array';
import { at, maxBy, unique, upTo } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import { counted } from '../../base/units';
import type { Cluster, Partition } from '../../model/cluster';
import type { JobDecision } from '../../model/decision/job';
import type { JobRequest } from '../../model/request';
import type { Settings } from '../../model/settings';
import { requestWith } from '../../model/request-with';
import { timeFromLimits } from '../accounting/default-time';
import { findOwner } from '../accounting/find-owner';
import { licenceFault } from '../accounting/licences';
import type { Owner } from '../accounting/owner';
import { boundsFor } from '../accounting/partition-access';
import { ERRORS } from '../errors';
import { amountsOf, type GresDemand } from '../gres/demand';
import { jobDemands, type JobDemands } from '../gres/job-demands';
import { parseFeatures } from '../features';
import { withinMemoryLimit } from './memory-limit';
import {
  deniedAccess,
  exceedsBounds,
  exceedsSize,
  notListed,
  schedulesJobs,
  type BrokenLimit,
} from './partition-limits';

/** A job that slurmctld has found well formed. */
export interface AdmittedJob {
  /** With the controller's defaults. */
  readonly request: JobRequest;
  readonly demands: readonly GresDemand[];
  /** In the order in which they are tried. */
  readonly partitions: readonly Partition[];
  readonly owner: Owner;
}

/** Whose a job is, and where it may run. */
interface Applicant extends Pick<AdmittedJob, 'partitions' | 'owner'> {
  readonly cluster: Cluster;
}

export interface Rejection {
  readonly error: string;
  readonly decisions: readonly JobDecision[];
  /** The controller had already given the job an id. */
  readonly usesId?: boolean;
}

const rejection = (error: string, cause?: string): Rejection => ({
  error,
  decisions: cause === undefined ? [] : [{ kind: 'bad-request', cause }],
});

const forLimit = (limit: BrokenLimit | null): Rejection | null =>
  limit && { error: limit.error, decisions: [limit.decision] };

/** ignore_constraint_validation and ignore_prefer_validation let unknown features through, but not bad syntax. */
function featureFault(sent: JobRequest, option: 'constraint' | 'prefer', cluster: Cluster): Rejection | null {
  const text = sent[option];
  if (!text) return null;
  const error = option === 'prefer' ? ERRORS.preferredFeature : ERRORS.feature;
  const expression = parseFeatures(text);
  if (!expression) {
    const rules = 'one pair of [ ] holds either a|b or a*1&b*2, ( ) do not nest, and a count outside [ ] stands alone';
    return rejection(error, `the constraint ${text} is not a list of features joined by & and |, in which ${rules}`);
  }
  if (cluster.settings.schedulerParameters.includes(`ignore_${option}_validation`)) return null;
  const unknown = expression.names.find((name) => !cluster.nodeTypes.some(({ features }) => features.includes(name)));
  return unknown === undefined ? null : rejection(error, `no node has the feature ${unknown}`);
}

/** `--batch` may name only features that `--constraint` and `--prefer` both name. Of `a|b`, only the first is looked at. */
function batchFault({ batchConstraint, constraint, prefer }: JobRequest, { settings }: Cluster): Rejection | null {
  if (batchConstraint === null) return null;
  const names = batchConstraint.split(/[&|]/, batchConstraint.includes('|') ? 1 : undefined);
  const lists = [constraint, prefer].flatMap((text) => parseFeatures(text ?? '') ?? []);
  const within = lists.length > 0 && lists.every((list) => names.every((name) => list.names.includes(name)));
  const error = ERRORS.batchFeature + (settings.rules.batchErrorSaysConstraints ? 's' : '');
  return within ? null : { ...rejection(error), usesId: true };
}

function arrayFault({ array }: JobRequest, { maxArraySize, maxArrayTasks }: Settings): Rejection | null {
  if (!array) return null;
  if (array.highestIndex >= maxArraySize) return rejection(ERRORS.array);
  return array.tasks > (maxArrayTasks ?? Infinity)
    ? rejection(ERRORS.array, `it has ${array.tasks} tasks, and max_array_tasks allows ${maxArrayTasks}`)
    : null;
}

function unknownNode(names: readonly string[], { nodesByName }: Cluster): Rejection | null {
  const unknown = names.find((name) => !nodesByName.has(name));
  return unknown === undefined ? null : rejection(ERRORS.nodeName, `there is no node ${unknown}`);
}

/** A `-w` that is longer than the job only names nodes to choose from. */
function mustHave({ requiredNodes, minNodes }: JobRequest): string[] {
  const names = unique(requiredNodes);
  return names.length > (minNodes ?? 1) ? [] : names;
}

function findPartitions({ partitions: names }: JobRequest, cluster: Cluster): Result<Partition[], Rejection> {
  const missing = names.find((name) => !cluster.partitions.some((partition) => partition.name === name));
  if (missing !== undefined) return fail(rejection(ERRORS.partitionName, `there is no partition ${missing}`));
  const named = cluster.partitions.filter(({ name, isDefault }) =>
    names.length > 0 ? names.includes(name) : isDefault,
  );
  if (named.length === 0) return fail(rejection(ERRORS.noDefaultPartition));
  const open = named.filter(({ state }) => state === 'up' || state === 'down');
  if (open.length === 0) return fail(rejection(ERRORS.partitionUnavailable));
  return succeed(open.sort((a, b) => b.priorityTier - a.priorityTier || names.indexOf(a.name) - names.indexOf(b.name)));
}

const asNamed = (partitions: readonly Partition[], { partitions: names }: JobRequest): Partition[] =>
  [...partitions].sort((a, b) => names.indexOf(a.name) - names.indexOf(b.name));

/**
 * A count for each node or GPU gives a task count for the fewest nodes. The CPUs are worked out again only where they
 * are fewer than the tasks, so `-N1-2 --ntasks-per-node=4 -c7` still asks for 7. See site-jobs/28.
 */
function withCounts(sent: JobRequest): JobRequest {
  const minNodes = sent.minNodes ?? 1;
  const each = sent.gres.tasksPerGpu ?? sent.tasksPerNode;
  const tasks = sent.tasks ?? (each === null ? null : minNodes * each);
  const tooFewCpus = tasks !== null && tasks > sent.minCpus && !sent.overcommit;
  const minCpus = tooFewCpus ? tasks * (sent.cpusPerTask ?? 1) : sent.minCpus;
  return requestWith(sent, { minNodes, tasks, minCpus, tasksGiven: sent.tasks !== null });
}

/** The default is that of the partition that is named first, whatever its tier. See part-limits/default-time. */
function timeLimitOf(
  { timeLimit, partitions: [firstNamed] }: JobRequest,
  partitions: readonly Partition[],
): number | null {
  return timeLimit ?? (partitions.find(({ name }) => name === firstNamed) ?? partitions[0])?.defaultTime ?? null;
}

/** Only an operator may raise a job's priority. Whoever types a command that names no user may be one. */
const isOrdinary = ({ user, isAssumed }: Owner): boolean => user !== null && user !== 'root' && !isAssumed;

const niceFault = ({ nice }: JobRequest, owner: Owner): Rejection | null =>
  nice < 0 && isOrdinary(owner) ? rejection(ERRORS.nice, 'only root and operators may give a --nice below 0') : null;

/** What is left as the lowest MinNodes of no partitions at all. */
const ENDLESS_NODES = 2 ** 32 - 1;

/**
 * A job is raised to the lowest MinNodes of its partitions, unless it has an upper bound below that. Of several, Slurm
 * looks only at those before the first that is closed to the job. See limits-by-hand/access-NO.
 */
function withDefaults(job: JobRequest, { partitions, owner, cluster }: Applicant): JobRequest {
  const { settings } = cluster;
  const closed = partitions.findIndex((partition) => deniedAccess(job, owner, partition, cluster));
  const seen = closed < 0 ? partitions : partitions.slice(0, closed);
  const bounds = settings.rules.qosLiftsDefaultMinNodes ? seen.map((partition) => boundsFor(owner, partition)) : seen;
  const least = Math.min(ENDLESS_NODES, ...bounds.map(({ minNodes }) => minNodes));
  return requestWith(job, {
    minNodes: (job.maxNodes ?? Infinity) >= least ? Math.max(job.minNodes ?? 1, least) : job.minNodes,
    tasksPerCore: job.tasksPerCore ?? (settings.select.oneTaskPerCore ? 1 : null),
    timeLimit: timeLimitOf(job, partitions),
    // select/linear drops it too. See steps-mixed/2067.
    specialized: settings.allowSpecResourcesUsage && settings.select.plugin !== 'linear' ? job.specialized : null,
    requeue: job.requeue ?? settings.jobRequeue,
    priority: isOrdinary(owner) ? null : job.priority,
  });
}

/**
 * Whatever EnforcePartLimits says, AllocNodes, RootOnly and ReqResv refuse a job that has no other partition. Of several,
 * those before the closed one are checked first. See closed-after-open-ALL and ANY.
 */
function accessFault(job: JobRequest, applicant: Applicant): Rejection | null {
  const { partitions, owner, cluster } = applicant;
  const { enforcePartLimits, rules } = cluster.settings;
  if (partitions.length > 1 && enforcePartLimits === 'no') return null;
  const denials = partitions.map((partition) => forLimit(deniedAccess(job, owner, partition, cluster)));
  const denial = denials.find(Boolean);
  if (!denial) return null;
  const earlier = partitions
    .slice(0, denials.indexOf(denial))
    .map((partition) => limitFault(job, partition, applicant));
  if (enforcePartLimits === 'all') return earlier.find(Boolean) ?? denial;
  const isMisnamed = rules.callsClosedPartitionUnavailable && earlier.includes(null);
  return isMisnamed ? { ...denial, error: ERRORS.partitionUnavailable } : denial;
}

function limitFault(job: JobRequest, partition: Partition, { owner, cluster }: Applicant): Rejection | null {
  const isUp = schedulesJobs(partition);
  const outside = mustHave(job)
    .flatMap((name) => cluster.nodesByName.get(name) ?? [])
    .find(({ index }) => partition.nodes[bisectLeft(partition.nodes, index)] !== index);
  return (
    forLimit(isUp ? exceedsSize(job, partition) : null) ??
    (outside &&
      rejection(ERRORS.nodesOutsidePartition, `node ${outside.name} is not in partition ${partition.name}`)) ??
    forLimit(isUp ? exceedsBounds(job, owner, partition) : null) ??
    forLimit(notListed(job, owner, partition, cluster))
  );
}

/**
 * A job with no upper bound, or for a partition that is down, gets past the partition's own test. It is still refused if
 * none of its partitions allows any of its sizes, or its time. See part-limits/down.
 */
function beyondAll(job: JobRequest, { partitions, owner, cluster }: Applicant): Rejection | null {
  if (cluster.settings.enforcePartLimits === 'no') return null;
  const limits = partitions.map((partition) => {
    const nodes = Math.min(Math.max(job.minNodes ?? 1, boundsFor(owner, partition).minNodes), job.maxNodes ?? Infinity);
    return exceedsBounds({ timeLimit: job.timeLimit, minNodes: nodes, maxNodes: nodes }, owner, partition);
  });
  return limits.includes(null) ? null : forLimit(limits[0] ?? null);
}

/** Only memory that was asked for is held to the limit here. */
function memoryFault(job: JobRequest, partition: Partition, { cluster }: Applicant): Rejection | null {
  const limited = job.memory && withinMemoryLimit(job, partition, cluster);
  return limited?.ok === false ? forLimit(limited.problem) : null;
}

/**
 * EnforcePartLimits=ALL refuses a job for the first partition whose limits it breaks, and ANY for the last, if it breaks
 * those of all. Without it the job waits for ever. See part-limits/ALL and ANY.
 */
function enforced(faultIn: typeof limitFault, job: JobRequest, applicant: Applicant): Rejection | null {
  const { enforcePartLimits } = applicant.cluster.settings;
  if (enforcePartLimits === 'no') return null;
  const faults = applicant.partitions.map((partition) => faultIn(job, partition, applicant));
  if (enforcePartLimits === 'all') return faults.find(Boolean) ?? null;
  return faults.includes(null) ? null : (faults.at(-1) ?? null);
}

function timeFault(sent: JobRequest, { partitions, owner }: Applicant): Rejection | null {
  const timeLimit = timeLimitOf(sent, partitions);
  if (sent.timeLimit === null && timeLimit === 0)
    return rejection(ERRORS.timeLimit, 'with DefaultTime=0, a job has to give its own --time');
  if (owner.qos?.flags.includes('partitiontimelimit')) return null;
  const longest = maxBy(partitions, ({ maxTime }) => maxTime ?? Infinity);
  return (sent.minTime ?? 0) > Math.min(timeLimit ?? Infinity, longest) ? rejection(ERRORS.minTimeLimit) : null;
}

function admitGres(job: JobRequest, { settings, nodeTypes }: Cluster): Result<JobDemands, Rejection> {
  const { gres } = job;
  const beyondPerNode =
    amountsOf(gres).length > gres.perNode.length || gres.cpusPerGpu !== null || gres.memoryPerGpu !== null;
  const isRefused = settings.rules.linearRefusesGpuOptions ? beyondPerNode : gres.perTask.length > 0;
  if (settings.select.plugin === 'linear' && isRefused)
    return fail(rejection(ERRORS.unsupportedGres, 'select/linear counts GRES only by the node'));
  const checked = jobDemands(job, settings);
  if (!checked.ok) return fail(rejection(checked.problem.error, checked.problem.cause));
  const onNoNode = checked.value.demands.some(
    ({ name, type }) => type !== null && !nodeTypes.some((node) => node.gres.some((other) => other.name === name)),
  );
  return onNoNode ? fail(rejection(ERRORS.invalidGres)) : checked;
}

/** Options that cannot all hold. */
function contradiction(job: JobRequest, { rules }: Settings): Rejection | null {
  const excluded = new Set(job.excludedNodes);
  const both = mustHave(job).find((name) => excluded.has(name));
  const nodes = job.minNodes ?? 1;
  if (both !== undefined) return rejection(ERRORS.nodeName, `node ${both} is both required and excluded`);
  if ((job.maxNodes ?? Infinity) < nodes) return rejection(ERRORS.nodeCount);
  return rules.refusesFewerTasksThanNodes && (job.tasks ?? Infinity) < nodes
    ? rejection(ERRORS.taskCount, 'there are fewer tasks than nodes')
    : null;
}

/** Under `-m arbitrary` the list has one entry for each task, and names all of the job's nodes. */
function arbitraryFault(
  { distribution, requiredNodes, minNodes, tasks }: JobRequest,
  { rules }: Settings,
): Rejection | null {
  if (distribution.nodes !== 'arbitrary') return null;
  const nodes = unique(requiredNodes).length;
  const [error, cause] =
    nodes === minNodes
      ? [
          ERRORS.taskCount,
          `--nodelist has ${counted(requiredNodes.length, 'entry', 'entries')} for ${counted(tasks ?? 0, 'task')}`,
        ]
      : [ERRORS.nodeCount, `--nodelist names ${counted(nodes, 'node')}, and the job has ${minNodes}`];
  const listsTasks = requiredNodes.length === tasks || !rules.arbitraryListsEveryTask;
  return nodes === minNodes && listsTasks ? null : { ...rejection(error, cause), usesId: true };
}

/** A list of sizes counts for nothing once the tasks or the GPUs have cut the job down below its largest. */
function withUsableSizes(job: JobRequest): JobRequest {
  return (job.nodeCounts?.at(-1) ?? 0) > (job.maxNodes ?? 0) ? { ...job, nodeCounts: null } : job;
}

/** Under blocks, `TopoMaxSizeUnroll` makes a range of nodes a list of its sizes. Null for a range that is too wide. */
function unrolled(job: JobRequest, { settings, topologies }: Cluster): JobRequest | null {
  const { minNodes, maxNodes, nodeCounts } = job;
  const most = at(topologies, 0).plugin === 'block' ? settings.topology.maxSizeUnroll : null;
  if (most === null || nodeCounts || !minNodes || !maxNodes || maxNodes === minNodes) return job;
  if (maxNodes - minNodes >= most) return null;
  return requestWith(job, { nodeCounts: upTo(maxNodes - minNodes + 1).map((more) => minNodes + more) });
}

/** A job with several faults is told of the one that slurmctld meets first. See constraint-syntax/prefer-and-batch. */
export function admitJob(sent: JobRequest, cluster: Cluster): Result<AdmittedJob, Rejection> {
  const malformed =
    featureFault(sent, 'constraint', cluster) ??
    featureFault(sent, 'prefer', cluster) ??
    arrayFault(sent, cluster.settings) ??
    unknownNode(sent.requiredNodes, cluster) ??
    (sent.minNodes === 0 ? rejection(ERRORS.nodeCount) : null);
  if (malformed) return fail(malformed);
  const found = findPartitions(sent, cluster);
  if (!found.ok) return found;

  const partitions = found.value;
  const owned = findOwner(sent, partitions, cluster);
  if (!owned.ok) return owned;

  const owner = owned.value;
  const checkOrder = cluster.settings.rules.checksPartitionsByTier ? partitions : asNamed(partitions, sent);
  const applicant = { partitions: checkOrder, owner, cluster };
  const sized = withCounts(sent);
  const defaulted = withDefaults(sized, applicant);
  const barred =
    niceFault(sent, owner) ??
    accessFault(sized, applicant) ??
    enforced(limitFault, sized, applicant) ??
    beyondAll(sized, applicant) ??
    timeFault(sent, applicant) ??
    enforced(memoryFault, defaulted, applicant) ??
    licenceFault(sent, cluster);
  if (barred) return fail(barred);
  const withGres = admitGres(defaulted, cluster);
  if (!withGres.ok) return withGres;

  const { demands } = withGres.value;
  const request = sent.maxNodes ? unrolled(withGres.value.request, cluster) : withGres.value.request;
  if (!request) return fail(rejection(ERRORS.nodeCount, 'the range of nodes is wider than TopoMaxSizeUnroll allows'));
  const fault =
    unknownNode(request.excludedNodes, cluster) ??
    contradiction(request, cluster.settings) ??
    arbitraryFault(request, cluster.settings) ??
    batchFault(request, cluster);
  if (fault) return fail(fault);
  const timeLimit = request.timeLimit ?? timeFromLimits({ request, demands, partitions, owner }, cluster);
  return succeed({
    request: withUsableSizes(timeLimit === request.timeLimit ? request : requestWith(request, { timeLimit })),
    demands,
    partitions,
    owner,
  });
}
