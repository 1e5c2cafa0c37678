import type { NodeIndex } from '../../base/indexes';
import { at } from '../../base/lists';
import type { Cluster, Partition } from '../../model/cluster';
import type { JobDecision } from '../../model/decision/job';
import { pendingFor, type Pending, type PendingReason } from '../../model/pending-reason';
import type { JobRequest } from '../../model/request';
import { requestWith } from '../../model/request-with';
import { parseFeatures, type FeatureExpression } from '../features';
import type { AdmittedJob } from './admit-job';
import type { Candidates } from '../select/selection';
import { findCandidates, type NodeBounds } from './eligible-nodes';
import { NodeAnswers } from '../select/node-answers';
import type { ConfiguredNodes } from '../select/node-pool';
import type { NodeSet } from '../select/node-set';
import { withinMemoryLimit } from './memory-limit';
import { brokenLimit, type BrokenLimit } from './partition-limits';
import { shapeOf, withCpusPerNode, type Shape } from '../select/shape';
import type { TopologyPlugin } from '../topology/topology';

/** Whether a job could run on some nodes if no other job did. */
export interface Feasibility {
  readonly fits: boolean;
  /** The search found it more nodes than it may have. That gets it taken, but never started. */
  readonly overruns: boolean;
  readonly decisions: readonly JobDecision[];
}

/** One set of features that would satisfy a job, with the nodes that have them. */
export interface FeatureChoice extends Candidates {
  /** `feature*count`. */
  readonly featureCounts: FeatureExpression['counts'];
  /** Those of the partition that `--exclude` and `--nodelist` leave, whatever their size and features. */
  readonly allowed: NodeSet;
  readonly ruledOut: readonly JobDecision[];
  readonly feasibility: WeakMap<ConfiguredNodes, WeakMap<NodeSet, Feasibility>>;
  readonly ifIdle: WeakMap<ConfiguredNodes, WeakMap<NodeSet, readonly NodeIndex[] | null>>;
}

/** What follows from a job's options and its partition, whatever else runs. Jobs that ask alike share most of it. */
export interface JobInPartition extends Requirements {
  /** Within the partition's memory limit. */
  readonly request: JobRequest;
  /** The limit of the partition that the job breaks, or its being down. */
  readonly broken: Pick<BrokenLimit, 'reason' | 'decision'> | null;
  /** What the partition's limits changed in the request. */
  readonly adjustments: readonly JobDecision[];
}

export interface Requirements {
  readonly shape: Shape;
  readonly answers: NodeAnswers;
  readonly topology: TopologyPlugin;
  /** Ascending. */
  readonly required: readonly NodeIndex[];
  /** Under `--prefer`; empty without it. */
  readonly preferred: readonly FeatureChoice[];
  readonly constrained: readonly FeatureChoice[];
  /** Those under which the controller tests a new job. */
  readonly atSubmission: readonly FeatureChoice[];
}

interface PartitionNodes {
  readonly cluster: Cluster;
  readonly partition: Partition;
  readonly nodes: NodeSet;
  readonly topology: TopologyPlugin;
  readonly bounds: NodeBounds;
}

/** Each feature of `[a|b]` is tried by itself. */
function featureChoices(text: string | null, shape: Shape, place: PartitionNodes): FeatureChoice[] {
  const expression = text === null ? null : parseFeatures(text);
  const whole = expression ? [expression] : [];
  const sets = expression?.alternatives.length ? expression.alternatives.map((one) => [...whole, one]) : [whole];
  return sets.map((features) => {
    const ruledOut: JobDecision[] = [];
    const { nodes, allowed, required, listedTasks, counts } = findCandidates(shape, features, place, ruledOut);
    const featureCounts = features.flatMap((feature) => feature.counts);
    return {
      nodes,
      allowed,
      required,
      listedTasks,
      counts,
      featureCounts,
      ruledOut,
      feasibility: new WeakMap(),
      ifIdle: new WeakMap(),
    };
  });
}

/** At submission `--prefer` counts as the constraint, unless the site has the controller overlook one or both. */
function requirementsOf(shape: Shape, place: PartitionNodes): Requirements {
  const { prefer, constraint } = shape.request;
  const overlooks = (option: string): boolean =>
    shape.settings.schedulerParameters.includes(`ignore_${option}_validation`);
  const preferred = prefer === null ? [] : featureChoices(prefer, shape, place);
  const constrained = featureChoices(constraint, shape, place);
  const checked = overlooks('constraint') ? featureChoices(null, shape, place) : constrained;
  const atSubmission =
    prefer === null || (overlooks('prefer') && shape.settings.rules.leavesPreferToScheduler) ? checked : preferred;
  return {
    shape,
    answers: new NodeAnswers(shape),
    topology: place.topology,
    required: at(constrained, 0).required,
    preferred,
    constrained,
    atSubmission,
  };
}

const closed = ({ state, name }: Partition): JobInPartition['broken'] =>
  state === 'up' || state === 'drain'
    ? null
    : { reason: 'PartitionDown', decision: { kind: 'partition-closed', partition: name } };

/** `share` gives the requirements of an earlier job that asked alike, or else works them out. */
export function jobInPartition(
  { request: admitted, demands, partitions, owner }: AdmittedJob,
  place: PartitionNodes,
  share: (asked: JobRequest, workOut: () => Requirements) => Requirements,
  isFirstTest = false,
): JobInPartition {
  const { partition, cluster } = place;
  const asked = withCpusPerNode(admitted);
  // A waiting job goes round and round the partitions whose limits it keeps. See site-jobs/5.
  const tested = partitions.filter((other) => other === partition || !brokenLimit(asked, owner, other, cluster));
  const last = isFirstTest ? null : (tested.at(tested.indexOf(partition) - 1) ?? null);
  const limited = withinMemoryLimit(asked, partition, cluster);
  const request = limited.ok ? limited.value : asked;
  const { shape, answers, required, preferred, constrained, atSubmission } = share(asked, () =>
    requirementsOf(shapeOf(asked, request, demands, place, { first: tested[0] ?? partition, last }), place),
  );
  const cpusPerTask = request.cpusPerTask === null && shape.cpusPerTask === 1 ? null : shape.cpusPerTask;
  const isRaised = request.cpusPerTask !== asked.cpusPerTask || shape.cpusRaised;
  return {
    request: cpusPerTask === request.cpusPerTask ? request : requestWith(request, { cpusPerTask }),
    broken: brokenLimit(asked, owner, partition, cluster) ?? closed(partition) ?? (limited.ok ? null : limited.problem),
    adjustments: isRaised
      ? [{ kind: 'cpus-raised', cpusPerTask: shape.cpusPerTask, cpusPerNode: shape.minCpusPerNode }]
      : [],
    shape,
    answers,
    topology: place.topology,
    required,
    preferred,
    constrained,
    atSubmission,
  };
}

/** A later partition that the job suits wipes out these reasons, and leaves the others. */
const WIPED_OUT: readonly PendingReason[] = ['PartitionNodeLimit', 'PartitionTimeLimit', 'PartitionDown'];

/** The reason that a look at its partitions' limits leaves on a job: that of the last in which it breaks one. */
export function limitReason(jobs: readonly JobInPartition[]): Pending | null {
  const broken = jobs.findLast((job) => job.broken)?.broken;
  return broken ? pendingFor(broken.reason, broken.decision) : null;
}

/** As `limitReason`, for a job that suits another of its partitions. */
export function lastingLimit(jobs: readonly JobInPartition[]): Pending | null {
  const limit = limitReason(jobs);
  return limit?.reason && !WIPED_OUT.includes(limit.reason) ? limit : null;
}
