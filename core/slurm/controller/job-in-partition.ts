import type { Cluster, Partition } from '../../model/cluster';
import type { JobDecision } from '../../model/decision/job';
import type { JobRequest } from '../../model/request';
import { parseFeatures, type FeatureExpression } from './features';
import type { AdmittedJob } from './admit-job';
import { findCandidates, type Candidates } from './eligible-nodes';
import type { ConfiguredNodes } from '../select/node-pool';
import type { NodeSet } from '../select/node-set';
import { withinMemoryLimit } from './memory-limit';
import { brokenLimit, type BrokenLimit } from './partition-limits';
import { shapeOf, withCpusPerNode, type Shape } from '../select/shape';

/** Whether a job could run if no other did, on the nodes that are up or only on all of them. */
export interface Feasibility {
  readonly on: 'nodes-up' | 'all-nodes' | 'none';
  readonly decisions: readonly JobDecision[];
}

/** One set of features that would satisfy a job, with the nodes that have them. */
export interface FeatureChoice extends Candidates {
  readonly preferred: boolean;
  /** `feature*count`. */
  readonly featureCounts: FeatureExpression['counts'];
  readonly ruledOut: readonly JobDecision[];
  readonly feasibility: WeakMap<ConfiguredNodes, Feasibility>;
}

/** What follows from a job's options and its partition, whatever else runs. Jobs that ask alike share most of it. */
export interface JobInPartition extends Requirements {
  /** Within the partition's memory limit. */
  readonly request: JobRequest;
  readonly broken: BrokenLimit | null;
  readonly raised: boolean;
}

export interface Requirements {
  readonly shape: Shape;
  readonly choices: readonly FeatureChoice[];
}

interface PartitionNodes {
  readonly cluster: Cluster;
  readonly partition: Partition;
  readonly nodes: NodeSet;
}

/** `--prefer` is tried before `--constraint`, and each feature of `[a|b]` by itself. */
function featureChoices(shape: Shape, place: PartitionNodes): FeatureChoice[] {
  const { prefer, constraint } = shape.request;
  return (prefer === null ? [constraint] : [prefer, constraint]).flatMap((text, turn) => {
    const expression = text === null ? null : parseFeatures(text);
    const whole = expression ? [expression] : [];
    const sets = expression?.alternatives.length ? expression.alternatives.map((one) => [...whole, one]) : [whole];
    return sets.map((features) => {
      const ruledOut: JobDecision[] = [];
      return {
        // Before the spread, so that all choices share one hidden class.
        preferred: turn === 0,
        ...findCandidates(shape, features, place, ruledOut),
        featureCounts: features.flatMap(({ counts }) => counts),
        ruledOut,
        feasibility: new WeakMap(),
      };
    });
  });
}

/** `share` gives the requirements of an earlier job that asked alike, or else works them out. */
export function jobInPartition(
  { request: admitted, demands }: AdmittedJob,
  place: PartitionNodes,
  share: (asked: JobRequest, workOut: () => Requirements) => Requirements,
): JobInPartition {
  const { partition, cluster } = place;
  const asked = withCpusPerNode(admitted);
  const limited = withinMemoryLimit(asked, partition, cluster);
  const request = limited.ok ? limited.value : asked;
  const { shape, choices } = share(asked, () => {
    const own = shapeOf(asked, request, demands, partition, cluster);
    return { shape: own, choices: featureChoices(own, place) };
  });
  const cpusPerTask = request.cpusPerTask === null && shape.cpusPerTask === 1 ? null : shape.cpusPerTask;
  return {
    request: { ...request, cpusPerTask },
    broken: brokenLimit(asked, partition, cluster) ?? (limited.ok ? null : limited.problem),
    raised: request.cpusPerTask !== asked.cpusPerTask || shape.cpusRaised,
    shape,
    choices,
  };
}
