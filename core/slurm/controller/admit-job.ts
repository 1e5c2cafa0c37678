import { bisectLeft } from 'd3-array';
import { fail, succeed, type Result } from '../../base/result';
import type { Cluster, Partition } from '../../model/cluster';
import type { JobDecision } from '../../model/decision/job';
import type { JobRequest } from '../../model/request';
import { ERRORS } from '../errors';
import { featureNames, parseFeatures } from './features';
import { amountsOf, type GresDemand } from '../gres/demand';
import { jobDemands } from '../gres/job-demands';
import { brokenLimit, exceedsSize, withinMemoryLimit } from './partition-limits';

/** A job that slurmctld has found well formed. */
export interface AdmittedJob {
  /** With the controller's defaults. */
  readonly request: JobRequest;
  readonly demands: readonly GresDemand[];
  /** In the order in which they are tried. */
  readonly partitions: readonly Partition[];
}

export interface Rejection {
  readonly error: string;
  readonly decisions: readonly JobDecision[];
}

const reject = (error: string, cause?: string): Result<never, Rejection> =>
  fail({ error, decisions: cause === undefined ? [] : [{ kind: 'bad-request', cause }] });

function findPartitions({ partitions: names }: JobRequest, cluster: Cluster): Result<Partition[], Rejection> {
  const missing = names.find((name) => !cluster.partitions.some((partition) => partition.name === name));
  if (missing !== undefined) return reject(ERRORS.partitionName, `there is no partition ${missing}`);
  const named = cluster.partitions.filter(({ name, isDefault }) =>
    names.length > 0 ? names.includes(name) : isDefault,
  );
  if (named.length === 0) return reject(ERRORS.noDefaultPartition);
  const open = named.filter(({ state }) => state === 'up' || state === 'down');
  if (open.length === 0) return reject(ERRORS.partitionUnavailable);
  return succeed(open.sort((a, b) => b.priorityTier - a.priorityTier || names.indexOf(a.name) - names.indexOf(b.name)));
}

function withDefaults(sent: JobRequest, partitions: readonly Partition[], { settings }: Cluster): JobRequest {
  const least = Math.min(...partitions.map(({ minNodes }) => minNodes));
  const asked = sent.minNodes ?? 1;
  const tasksOnNode = sent.gres.tasksPerGpu ?? sent.tasksPerNode;
  return {
    ...sent,
    minNodes: asked < least && (sent.maxNodes ?? Infinity) >= least ? least : asked,
    tasks: sent.tasks ?? (tasksOnNode === null ? null : asked * tasksOnNode),
    tasksGiven: sent.tasks !== null,
    tasksPerCore: sent.tasksPerCore ?? (settings.select.oneTaskPerCore ? 1 : null),
    timeLimit: sent.timeLimit ?? partitions[0]?.defaultTime ?? null,
    specialized: settings.allowSpecResourcesUsage ? sent.specialized : null,
    requeue: sent.requeue ?? settings.jobRequeue,
  };
}

function checkNames(
  { requiredNodes, excludedNodes, constraint, prefer, batchConstraint }: JobRequest,
  cluster: Cluster,
): Result<null, Rejection> {
  const stranger = [...requiredNodes, ...excludedNodes].find((name) => !cluster.nodesByName.has(name));
  if (stranger !== undefined) return reject(ERRORS.nodeName, `there is no node ${stranger}`);
  for (const text of [constraint, prefer, batchConstraint].filter((given) => given !== null)) {
    const error = text === prefer && text !== constraint ? ERRORS.preferredFeature : ERRORS.feature;
    const expression = parseFeatures(text);
    if (!expression) return reject(error, `${text} is not a list of features joined by & and |`);
    const unknown = featureNames(expression).find(
      (name) => !cluster.nodeTypes.some(({ features }) => features.includes(name)),
    );
    if (unknown !== undefined) return reject(error, `no node has the feature ${unknown}`);
  }
  return succeed(null);
}

/** With EnforcePartLimits a job that breaks a limit, as it was sent, is refused; without it, it waits for ever. */
function enforceLimits(sent: JobRequest, partitions: readonly Partition[], cluster: Cluster): Result<null, Rejection> {
  const { enforcePartLimits } = cluster.settings;
  if (enforcePartLimits === 'no') return succeed(null);
  const required = sent.requiredNodes.flatMap((name) => cluster.nodesByName.get(name)?.index ?? []);
  const broken = partitions.flatMap((partition): Rejection[] => {
    const limit = brokenLimit({ ...sent, minTime: null }, partition, cluster);
    const outside = required.some((node) => partition.nodes[bisectLeft(partition.nodes, node)] !== node);
    if (outside && !(limit && exceedsSize(sent, partition)))
      return [{ error: ERRORS.nodesOutsidePartition, decisions: [] }];
    const memory = sent.memory ? withinMemoryLimit(sent, partition, cluster) : null;
    const first = limit ?? (memory?.ok === false ? memory.problem : null);
    return first ? [{ error: first.error, decisions: [first.decision] }] : [];
  });
  const told = broken.at(enforcePartLimits === 'all' ? 0 : -1);
  if (told && (enforcePartLimits === 'all' || broken.length === partitions.length)) return fail(told);
  return partitions.every(({ minNodes }) => (sent.tasks ?? Infinity) < minNodes)
    ? reject(ERRORS.taskCount, 'there are fewer tasks than the partition’s MinNodes')
    : succeed(null);
}

export function admitJob(sent: JobRequest, cluster: Cluster): Result<AdmittedJob, Rejection> {
  const named = checkNames(sent, cluster);
  if (!named.ok) return named;
  if (sent.minNodes === 0) return reject(ERRORS.nodeCount);
  const found = findPartitions(sent, cluster);
  if (!found.ok) return found;
  const defaulted = withDefaults(sent, found.value, cluster);
  const enforced = enforceLimits(sent, found.value, cluster);
  if (!enforced.ok) return enforced;
  if (
    (sent.minTime ?? 0) >
    Math.min(defaulted.timeLimit ?? Infinity, Math.max(...found.value.map(({ maxTime }) => maxTime ?? Infinity)))
  )
    return reject(ERRORS.minTimeLimit);

  const { gres } = sent;
  const beyondPerNode =
    amountsOf(gres).length > gres.perNode.length || gres.cpusPerGpu !== null || gres.memoryPerGpu !== null;
  if (cluster.settings.select.plugin === 'linear' && beyondPerNode)
    return reject(ERRORS.unsupportedGres, 'select/linear counts GRES only by the node');
  const checked = jobDemands(defaulted, cluster.settings.gresTypes, 'controller');
  if (!checked.ok) return reject(checked.problem.error, checked.problem.cause);
  const { request, demands } = checked.value;
  const known = (name: string, type: string | null): boolean =>
    type === null || cluster.nodeTypes.some((node) => node.gres.some((other) => other.name === name));
  if (!demands.every(({ name, type }) => known(name, type))) return reject(ERRORS.invalidGres);
  if ((request.maxNodes ?? Infinity) < (request.minNodes ?? 1)) return reject(ERRORS.nodeCount);
  if ((request.tasks ?? Infinity) < (request.minNodes ?? 1))
    return reject(ERRORS.taskCount, 'there are fewer tasks than nodes');
  return succeed({ request, demands, partitions: found.value });
}
