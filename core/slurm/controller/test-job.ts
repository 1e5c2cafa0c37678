import type { NodeIndex } from '../../base/indexes';
import { at, cached } from '../../base/lists';
import type { Allocation } from '../../model/allocation';
import type { NodeState, Partition } from '../../model/cluster';
import type { JobDecision } from '../../model/decision/job';
import { ERRORS } from '../errors';
import type { AdmittedJob } from './admit-job';
import type { NodePool } from '../select/node-pool';
import { jobInPartition, type Avenue, type Feasibility, type JobInPartition } from './job-in-partition';
import { countedFeaturesBusy, fitsWhenIdle, selectNow, type Selection } from '../select/select-nodes';

type Nodes = readonly NodeIndex[];

export type JobPlacement = { readonly decisions: readonly JobDecision[] } & (
  | { readonly outcome: 'placed'; readonly allocation: Allocation }
  /** `blocks`: the nodes that no later job may take while this one waits for them. */
  | { readonly outcome: 'pending'; readonly reason: string; readonly error: string; readonly blocks: Nodes }
  | { readonly outcome: 'rejected'; readonly error: string }
);

export interface PlaceOptions {
  /** Only find out whether it could ever run. */
  readonly testOnly?: boolean;
  /** For a job in the queue, the nodes that earlier ones are waiting for. Absent at submission. */
  readonly promised?: readonly Nodes[];
}

/** With these limits broken, Slurm does not look at the partition's nodes. */
const NEVER_TRIED = ['PartitionConfig', 'PartitionNodeLimit'];

const narrowed = new WeakMap<object, WeakMap<Nodes, Nodes>>();

/** Filters a list once for each `cause`. Where nothing goes, it is the same list. */
function narrow(nodes: Nodes, cause: object, makeTest: () => (node: NodeIndex) => boolean): Nodes {
  return cached(
    cached(narrowed, cause, () => new WeakMap()),
    nodes,
    () => {
      const kept = nodes.filter(makeTest());
      return kept.length === nodes.length ? nodes : kept;
    },
  );
}

const onlyUp = (nodes: Nodes, states: readonly NodeState[]): Nodes =>
  narrow(nodes, states, () => (node) => states[node] === 'up');

export const apartFrom = (nodes: Nodes, others: Nodes): Nodes =>
  narrow(nodes, others, () => {
    const barred = new Set(others);
    return (node) => !barred.has(node);
  });

function available(nodes: Nodes, pool: NodePool, promised: readonly Nodes[], decisions: JobDecision[]): Nodes {
  const up = onlyUp(nodes, pool.states);
  const open = promised.reduce(apartFrom, up);
  if (up !== nodes) decisions.push({ kind: 'nodes-unsuitable', why: 'down', count: nodes.length - up.length });
  if (open !== up) decisions.push({ kind: 'nodes-unsuitable', why: 'promised', count: up.length - open.length });
  return open;
}

function selectionOf(
  { shape }: JobInPartition,
  avenue: Avenue,
  pool: NodePool,
  nodes: Nodes,
  decisions: JobDecision[],
): Selection {
  const { required, listedTasks, counts, featureCounts } = avenue;
  return { shape, pool, nodes, required, listedTasks, counts, featureCounts, decisions };
}

function feasibilityOf(inPartition: JobInPartition, avenue: Avenue, pool: NodePool): Feasibility {
  return cached(avenue.feasibility, pool.configured, (): Feasibility => {
    const up = onlyUp(avenue.nodes, pool.states);
    if (up !== avenue.nodes && fitsWhenIdle(selectionOf(inPartition, avenue, pool, up, [])))
      return { on: 'nodes-up', decisions: [] };
    const decisions = [...avenue.ruledOut];
    const fits = fitsWhenIdle(selectionOf(inPartition, avenue, pool, avenue.nodes, decisions));
    return { on: !fits ? 'none' : up === avenue.nodes ? 'nodes-up' : 'all-nodes', decisions };
  });
}

const busy = (blocks: Nodes, decisions: readonly JobDecision[]): JobPlacement => ({
  outcome: 'pending',
  reason: 'Resources',
  error: ERRORS.busy,
  blocks,
  decisions,
});

function placeOn(inPartition: JobInPartition, avenue: Avenue, pool: NodePool, options: PlaceOptions): JobPlacement {
  const { shape, request } = inPartition;
  const { required, counts } = avenue;
  const decisions = [...avenue.ruledOut];
  const nodes = available(avenue.nodes, pool, options.promised ?? [], decisions);
  const allocation = options.testOnly ? null : selectNow(selectionOf(inPartition, avenue, pool, nodes, decisions));
  if (allocation) return { outcome: 'placed', allocation: { ...allocation, request }, decisions };

  const feasible = feasibilityOf(inPartition, avenue, pool);
  if (
    feasible.on === 'none' &&
    !options.testOnly &&
    countedFeaturesBusy(selectionOf(inPartition, avenue, pool, nodes, []))
  )
    return busy(shape.partition.nodes, decisions);
  if (feasible.on === 'none')
    return { outcome: 'rejected', error: ERRORS.nodeConfiguration, decisions: feasible.decisions };
  if (feasible.on === 'nodes-up')
    return busy(required.length >= counts.min ? required : shape.partition.nodes, decisions);
  const isBusy = (node: NodeIndex): boolean =>
    shape.joinsOthers ? at(pool.loads, node).closed : !at(pool.loads, node).idle;
  if (required.length === 0 && nodes.some(isBusy)) return busy(shape.partition.nodes, decisions);
  return { outcome: 'pending', reason: 'ReqNodeNotAvail', error: ERRORS.nodeUnavailable, blocks: [], decisions };
}

function merit(placement: JobPlacement): number {
  if (placement.outcome !== 'pending') return placement.outcome === 'placed' ? 4 : 1;
  return placement.error === ERRORS.busy ? 3 : NEVER_TRIED.includes(placement.reason) ? 0 : 2;
}

/** A start beats a wait, a wait a refusal, and a refusal a partition that was not even tried; among equals the first. */
export function bestPlacement<Choice>(
  choices: readonly Choice[],
  attempt: (choice: Choice) => JobPlacement,
): JobPlacement {
  let best: JobPlacement | null = null;
  for (const choice of choices) {
    const placement = attempt(choice);
    if (placement.outcome === 'placed') return placement;
    if (!best || merit(placement) > merit(best)) best = placement;
  }
  return best ?? { outcome: 'rejected', error: ERRORS.nodeConfiguration, decisions: [] };
}

/** A queued job holds up its whole partition if that has too few nodes in service, unless it names one that is out. */
function shortOfNodes(
  { shape, avenues }: JobInPartition,
  pool: NodePool,
  promised: readonly Nodes[],
): JobPlacement | null {
  const decisions: JobDecision[] = [];
  const free = available(shape.partition.nodes, pool, promised, decisions).length;
  if (free >= shape.minNodes || at(avenues, 0).required.some((node) => pool.states[node] !== 'up')) return null;
  decisions.push({ kind: 'too-little', resource: 'nodes', needed: shape.minNodes, free, whenIdle: false });
  return busy(shape.partition.nodes, decisions);
}

const barred = (reason: string, decision: JobDecision): JobPlacement => ({
  outcome: 'pending',
  reason,
  error: ERRORS.partitionConfiguration,
  blocks: [],
  decisions: [decision],
});

/** What slurmctld would do with a job in one partition now. It takes nothing from the pool. */
export function placeJob(
  job: AdmittedJob,
  partition: Partition,
  pool: NodePool,
  { testOnly, promised }: PlaceOptions = {},
): JobPlacement {
  const inPartition = jobInPartition(job, partition, pool.cluster);
  const { broken, shape, avenues } = inPartition;
  if (broken && NEVER_TRIED.includes(broken.reason)) return barred(broken.reason, broken.decision);
  const closed = partition.state !== 'up' && partition.state !== 'drain';
  const options = { testOnly: testOnly === true || closed || broken !== null, promised };
  const short = promised && !options.testOnly ? shortOfNodes(inPartition, pool, promised) : null;
  if (short) return short;

  // At submission `--prefer` counts as a constraint. Only the queue falls back on the real one.
  const open = promised ? avenues : avenues.filter(({ preferred }) => preferred);
  const placement = bestPlacement(open, (avenue) => placeOn(inPartition, avenue, pool, options));
  if (placement.outcome === 'rejected') return placement;
  if (broken) return barred(broken.reason, broken.decision);
  if (closed) return barred('PartitionDown', { kind: 'partition-closed', partition: partition.name });
  if (!inPartition.raised) return placement;
  const raised = { kind: 'cpus-raised', cpusPerTask: shape.cpusPerTask, cpusPerNode: shape.minCpusPerNode } as const;
  return { ...placement, decisions: [raised, ...placement.decisions] };
}
