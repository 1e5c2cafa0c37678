import { cached } from '../../base/lists';
import { Recent } from '../../base/recent';
import type { Cluster, Partition } from '../../model/cluster';
import type { JobDecision } from '../../model/decision/job';
import type { JobRequest } from '../../model/request';
import { parseFeatures, type FeatureExpression } from './features';
import type { AdmittedJob } from './admit-job';
import { findCandidates, type Candidates } from './eligible-nodes';
import type { ConfiguredNodes } from '../select/node-pool';
import { brokenLimit, withinMemoryLimit, type BrokenLimit } from './partition-limits';
import { shapeOf, withCpusPerNode, type Shape } from '../select/shape';

/** Whether a job could run if no other did, on the nodes that are up or only on all of them. */
export interface Feasibility {
  readonly on: 'nodes-up' | 'all-nodes' | 'none';
  readonly decisions: readonly JobDecision[];
}

/** One set of features that would satisfy a job, with the nodes that have them. */
export interface Avenue extends Candidates {
  readonly preferred: boolean;
  /** `feature*count`. */
  readonly featureCounts: FeatureExpression['counts'];
  readonly ruledOut: readonly JobDecision[];
  readonly feasibility: WeakMap<ConfiguredNodes, Feasibility>;
}

/** What follows from a job's options and its partition, whatever else runs. Jobs that ask alike share most of it. */
export interface JobInPartition {
  /** Within the partition's memory limit. */
  readonly request: JobRequest;
  readonly broken: BrokenLimit | null;
  readonly raised: boolean;
  readonly shape: Shape;
  readonly avenues: readonly Avenue[];
}

/** `--prefer` is tried before `--constraint`, and each feature of `[a|b]` by itself. */
function avenuesOf(shape: Shape, cluster: Cluster): Avenue[] {
  const { prefer, constraint } = shape.request;
  return (prefer === null ? [constraint] : [prefer, constraint]).flatMap((text, place) => {
    const expression = text === null ? null : parseFeatures(text);
    const whole = expression ? [expression] : [];
    const sets = expression?.alternatives.length ? expression.alternatives.map((one) => [...whole, one]) : [whole];
    return sets.map((features) => {
      const ruledOut: JobDecision[] = [];
      return {
        // Before the spread, so that all avenues share one hidden class.
        preferred: place === 0,
        ...findCandidates(shape, features, cluster, ruledOut),
        featureCounts: features.flatMap(({ counts }) => counts),
        ruledOut,
        feasibility: new WeakMap(),
      };
    });
  });
}

/** Leaves out what has no bearing on the choice of nodes. */
const likeness = (request: JobRequest): string =>
  JSON.stringify({ ...request, name: 0, timeLimit: 0, minTime: 0, dependency: 0, cpuBinding: 0, gresBindings: 0 });

const MOST_SHAPES = 512;

const shapes = new WeakMap<Partition, Recent<string, Pick<JobInPartition, 'shape' | 'avenues'>>>();
const prospects = new WeakMap<AdmittedJob, Map<Partition, JobInPartition>>();

function workOut({ request: admitted, demands }: AdmittedJob, partition: Partition, cluster: Cluster): JobInPartition {
  const asked = withCpusPerNode(admitted);
  const limited = withinMemoryLimit(asked, partition, cluster);
  const request = limited.ok ? limited.value : asked;
  const { shape, avenues } = cached(
    cached(shapes, partition, () => new Recent(MOST_SHAPES)),
    likeness(asked),
    () => {
      const own = shapeOf(asked, request, demands, partition, cluster);
      return { shape: own, avenues: avenuesOf(own, cluster) };
    },
  );
  const cpusPerTask = request.cpusPerTask === null && shape.cpusPerTask === 1 ? null : shape.cpusPerTask;
  return {
    request: { ...request, cpusPerTask },
    broken: brokenLimit(asked, partition, cluster) ?? (limited.ok ? null : limited.problem),
    raised: request.cpusPerTask !== asked.cpusPerTask || shape.cpusRaised,
    shape,
    avenues,
  };
}

export const jobInPartition = (job: AdmittedJob, partition: Partition, cluster: Cluster): JobInPartition =>
  cached(
    cached(prospects, job, () => new Map<Partition, JobInPartition>()),
    partition,
    () => workOut(job, partition, cluster),
  );
