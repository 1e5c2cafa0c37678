import type { NodeIndex } from '../../base/indexes';
import { cached } from '../../base/lists';
import type { Allocation } from '../../model/allocation';
import type { NodeState, Partition } from '../../model/cluster';
import type { JobDecision } from '../../model/decision/job';
import { ERRORS } from '../errors';
import { parseFeatures, type FeatureExpression } from '../features';
import type { AdmittedJob } from './admit-job';
import { findCandidates } from './candidates';
import type { NodePool } from './node-pool';
import { brokenLimit, withinMemoryLimit } from './partition-limits';
import { fitsWhenIdle, selectNow, type Selection } from './select';
import { shapeOf, withCpusPerNode, type Shape } from './shape';

export type JobPlacement = { readonly decisions: readonly JobDecision[] } & (
  | { readonly outcome: 'placed'; readonly allocation: Allocation }
  /** `blocks`: the nodes that no later job may take while this one waits for them. */
  | {
      readonly outcome: 'pending';
      readonly reason: string;
      readonly error: string;
      readonly blocks: readonly NodeIndex[];
    }
  | { readonly outcome: 'rejected'; readonly error: string }
);

export interface PlaceOptions {
  /** Only find out whether it could ever run, as at submission. */
  readonly testOnly?: boolean;
  /** It passed that test already, so with every node up there is no need to repeat it. */
  readonly knownToFit?: boolean;
  /** Nodes that an earlier job is waiting for. */
  readonly promised?: ReadonlySet<NodeIndex>;
}

const allUp = new WeakMap<readonly NodeState[], boolean>();

function onlyUp(selection: Selection): Selection {
  const { states } = selection.pool;
  if (cached(allUp, states, () => states.every((state) => state === 'up'))) return selection;
  const nodes = selection.nodes.filter((node) => states[node] === 'up');
  if (nodes.length < selection.nodes.length)
    selection.decisions.push({ kind: 'nodes-unsuitable', why: 'down', count: selection.nodes.length - nodes.length });
  return { ...selection, nodes };
}

function notPromised(selection: Selection, promised: PlaceOptions['promised']): Selection {
  if (!promised?.size) return selection;
  const nodes = selection.nodes.filter((node) => !promised.has(node));
  if (nodes.length < selection.nodes.length)
    selection.decisions.push({
      kind: 'nodes-unsuitable',
      why: 'promised',
      count: selection.nodes.length - nodes.length,
    });
  return { ...selection, nodes };
}

function placeOn(
  shape: Shape,
  features: readonly FeatureExpression[],
  pool: NodePool,
  { testOnly, promised, knownToFit }: PlaceOptions,
): JobPlacement {
  const decisions: JobDecision[] = [];
  const selection: Selection = {
    ...findCandidates(shape, features, pool.cluster, decisions),
    shape,
    pool,
    featureCounts: features.flatMap(({ counts }) => counts),
    decisions,
  };
  const whenIdle = (some: Selection): { fits: boolean; decisions: JobDecision[] } => {
    const own: JobDecision[] = [];
    return { fits: fitsWhenIdle({ ...some, decisions: own }), decisions: own };
  };
  const ruledOut = [...decisions];
  const up = onlyUp(selection);
  const allocation = testOnly ? null : selectNow(notPromised(up, promised));
  if (allocation) return { outcome: 'placed', allocation, decisions };
  const { required, counts } = selection;
  const onNodesUp =
    knownToFit && up === selection && features.length === 0 ? { fits: true, decisions: [] } : whenIdle(up);
  if (onNodesUp.fits) {
    return {
      outcome: 'pending',
      reason: 'Resources',
      error: ERRORS.busy,
      blocks: required.length >= counts.min ? required : shape.partition.nodes,
      decisions,
    };
  }
  const onAll = up === selection ? onNodesUp : whenIdle(selection);
  if (onAll.fits) {
    const someBusy =
      required.length === 0 &&
      up.nodes.some((node) => (shape.joinsOthers ? pool.loads[node]?.closed : !pool.loads[node]?.idle));
    return {
      outcome: 'pending',
      reason: someBusy ? 'Resources' : 'ReqNodeNotAvail',
      error: someBusy ? ERRORS.busy : ERRORS.nodeUnavailable,
      blocks: someBusy ? shape.partition.nodes : [],
      decisions,
    };
  }
  return { outcome: 'rejected', error: ERRORS.nodeConfiguration, decisions: [...ruledOut, ...onAll.decisions] };
}

/** `--prefer` is tried before `--constraint`, and each feature of `[a|b]` by itself. */
function featureSets({ request }: Shape): FeatureExpression[][] {
  const texts = request.prefer === null ? [request.constraint] : [request.prefer, request.constraint];
  return texts.flatMap((text) => {
    const expression = text === null ? null : parseFeatures(text);
    if (!expression) return [[]];
    return expression.alternatives.length > 0
      ? expression.alternatives.map((one) => [expression, one])
      : [[expression]];
  });
}

/** A start beats a wait, and a wait a refusal; among equals the first. */
export function bestPlacement(attempts: Iterable<() => JobPlacement>): JobPlacement {
  let best: JobPlacement = { outcome: 'rejected', error: ERRORS.nodeConfiguration, decisions: [] };
  for (const attempt of attempts) {
    const placement = attempt();
    if (placement.outcome === 'placed') return placement;
    const waitsItsTurn =
      best.outcome === 'pending' &&
      (best.error === ERRORS.busy || placement.outcome === 'rejected' || placement.error !== ERRORS.busy);
    if (!waitsItsTurn) best = placement;
  }
  return best;
}

/** What slurmctld would do with a job in one partition now. Leaves the pool as it is. */
export function placeJob(
  { request: admitted, demands }: AdmittedJob,
  partition: Partition,
  pool: NodePool,
  options: PlaceOptions = {},
): JobPlacement {
  const { cluster } = pool;
  const asked = withCpusPerNode(admitted);
  const limited = withinMemoryLimit(asked, partition, cluster);
  const broken = brokenLimit(asked, partition, cluster) ?? (limited.ok ? null : limited.problem);
  const closed = partition.state !== 'up' && partition.state !== 'drain';
  const waiting = (reason: string, decision: JobDecision): JobPlacement => ({
    outcome: 'pending',
    reason,
    error: ERRORS.partitionConfiguration,
    blocks: [],
    decisions: [decision],
  });
  if (broken && (broken.reason === 'PartitionConfig' || broken.reason === 'PartitionNodeLimit'))
    return waiting(broken.reason, broken.decision);

  const request = limited.ok ? limited.value : asked;
  const shape = shapeOf(asked, request, demands, partition, cluster);
  const testOnly = options.testOnly === true || closed || broken !== null;
  const placement = bestPlacement(
    featureSets(shape).map((features) => () => placeOn(shape, features, pool, { ...options, testOnly })),
  );
  if (placement.outcome === 'rejected') return placement;
  if (broken) return waiting(broken.reason, broken.decision);
  if (closed) return waiting('PartitionDown', { kind: 'partition-closed', partition: partition.name });
  if (request.cpusPerTask === asked.cpusPerTask && !shape.cpusRaised) return placement;
  return {
    ...placement,
    decisions: [
      { kind: 'cpus-raised', cpusPerTask: shape.cpusPerTask, cpusPerNode: shape.minCpusPerNode },
      ...placement.decisions,
    ],
  };
}
