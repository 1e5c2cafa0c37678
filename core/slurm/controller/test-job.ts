import type { NodeIndex } from '../../base/indexes';
import { at, cached } from '../../base/lists';
import type { Allocation } from '../../model/allocation';
import type { Partition } from '../../model/cluster';
import type { JobDecision } from '../../model/decision/job';
import type { PendingReason } from '../../model/pending-reason';
import { NodeSet } from '../select/node-set';
import type { PartitionTable } from './partition-table';
import { ERRORS } from '../errors';
import type { AdmittedJob } from './admit-job';
import type { NodePool } from '../select/node-pool';
import { type FeatureChoice, type Feasibility, type JobInPartition } from './job-in-partition';
import { countedFeaturesBusy, fitsWhenIdle, selectNow, type Selection } from '../select/select-nodes';

/** What a job is tested against. */
export interface Controller {
  readonly partitions: PartitionTable;
  readonly pool: NodePool;
}

export type JobPlacement = { readonly decisions: readonly JobDecision[] } & (
  | { readonly outcome: 'placed'; readonly allocation: Allocation }
  /** `blocks`: the nodes that no later job may take while this one waits for them. */
  | {
      readonly outcome: 'pending';
      readonly reason: PendingReason;
      readonly error: string;
      readonly blocks: NodeSet | null;
    }
  | { readonly outcome: 'rejected'; readonly error: string }
);

export interface PlaceOptions {
  /** Only find out whether it could ever run. */
  readonly testOnly?: boolean;
  /** For a job in the queue, the nodes that earlier ones are waiting for. Absent at submission. */
  readonly promised?: readonly NodeSet[];
}

/** With these limits broken, Slurm does not look at the partition's nodes. */
const NEVER_TRIED = ['PartitionConfig', 'PartitionNodeLimit'];

function available(nodes: NodeSet, pool: NodePool, promised: readonly NodeSet[], decisions: JobDecision[]): NodeSet {
  const up = nodes.inService(pool.states);
  const open = promised.reduce((left, taken) => left.without(taken), up);
  if (up !== nodes) decisions.push({ kind: 'nodes-unsuitable', why: 'down', count: nodes.size - up.size });
  if (open !== up) decisions.push({ kind: 'nodes-unsuitable', why: 'promised', count: up.size - open.size });
  return open;
}

function selectionOf(
  { shape }: JobInPartition,
  choice: FeatureChoice,
  pool: NodePool,
  nodes: NodeSet,
  decisions: JobDecision[],
): Selection {
  const { required, listedTasks, counts, featureCounts } = choice;
  return { shape, pool, nodes, required, listedTasks, counts, featureCounts, decisions };
}

function feasibilityOf(inPartition: JobInPartition, choice: FeatureChoice, pool: NodePool): Feasibility {
  return cached(choice.feasibility, pool.configured, (): Feasibility => {
    const up = choice.nodes.inService(pool.states);
    if (up !== choice.nodes && fitsWhenIdle(selectionOf(inPartition, choice, pool, up, [])))
      return { on: 'nodes-up', decisions: [] };
    const decisions = [...choice.ruledOut];
    const fits = fitsWhenIdle(selectionOf(inPartition, choice, pool, choice.nodes, decisions));
    return { on: !fits ? 'none' : up === choice.nodes ? 'nodes-up' : 'all-nodes', decisions };
  });
}

const busy = (blocks: NodeSet, decisions: readonly JobDecision[]): JobPlacement => ({
  outcome: 'pending',
  reason: 'Resources',
  error: ERRORS.busy,
  blocks,
  decisions,
});

function placeOn(
  inPartition: JobInPartition,
  choice: FeatureChoice,
  { pool, partitions }: Controller,
  options: PlaceOptions,
): JobPlacement {
  const { shape, request } = inPartition;
  const { required, counts } = choice;
  const decisions = [...choice.ruledOut];
  const nodes = available(choice.nodes, pool, options.promised ?? [], decisions);
  const allocation = options.testOnly ? null : selectNow(selectionOf(inPartition, choice, pool, nodes, decisions));
  if (allocation) return { outcome: 'placed', allocation: { ...allocation, request }, decisions };

  const feasible = feasibilityOf(inPartition, choice, pool);
  if (
    feasible.on === 'none' &&
    !options.testOnly &&
    countedFeaturesBusy(selectionOf(inPartition, choice, pool, nodes, []))
  )
    return busy(partitions.nodesOf(shape.partition), decisions);
  if (feasible.on === 'none')
    return { outcome: 'rejected', error: ERRORS.nodeConfiguration, decisions: feasible.decisions };
  if (feasible.on === 'nodes-up')
    return busy(
      required.length >= counts.min ? new NodeSet(pool.cluster, required) : partitions.nodesOf(shape.partition),
      decisions,
    );
  const isBusy = (node: NodeIndex): boolean =>
    shape.joinsOthers ? at(pool.loads, node).closed : !at(pool.loads, node).idle;
  if (required.length === 0 && nodes.members.some(isBusy)) return busy(partitions.nodesOf(shape.partition), decisions);
  return { outcome: 'pending', reason: 'ReqNodeNotAvail', error: ERRORS.nodeUnavailable, blocks: null, decisions };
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
  { shape, choices }: JobInPartition,
  { pool, partitions }: Controller,
  promised: readonly NodeSet[],
): JobPlacement | null {
  const decisions: JobDecision[] = [];
  const free = available(partitions.nodesOf(shape.partition), pool, promised, decisions).size;
  if (free >= shape.minNodes || at(choices, 0).required.some((node) => pool.states[node] !== 'up')) return null;
  decisions.push({ kind: 'too-little', resource: 'nodes', needed: shape.minNodes, free, whenIdle: false });
  return busy(partitions.nodesOf(shape.partition), decisions);
}

const barred = (reason: PendingReason, decision: JobDecision): JobPlacement => ({
  outcome: 'pending',
  reason,
  error: ERRORS.partitionConfiguration,
  blocks: null,
  decisions: [decision],
});

/** What slurmctld would do with a job in one partition now. It takes nothing from the pool. */
export function testJob(
  job: AdmittedJob,
  partition: Partition,
  controller: Controller,
  { testOnly, promised }: PlaceOptions = {},
): JobPlacement {
  const inPartition = controller.partitions.jobIn(job, partition);
  const { broken, shape, choices } = inPartition;
  if (broken && NEVER_TRIED.includes(broken.reason)) return barred(broken.reason, broken.decision);
  const closed = partition.state !== 'up' && partition.state !== 'drain';
  const options = { testOnly: testOnly === true || closed || broken !== null, promised };
  const short = promised && !options.testOnly ? shortOfNodes(inPartition, controller, promised) : null;
  if (short) return short;

  // At submission `--prefer` counts as a constraint. Only the queue falls back on the real one.
  const open = promised ? choices : choices.filter(({ preferred }) => preferred);
  const placement = bestPlacement(open, (choice) => placeOn(inPartition, choice, controller, options));
  if (placement.outcome === 'rejected') return placement;
  if (broken) return barred(broken.reason, broken.decision);
  if (closed) return barred('PartitionDown', { kind: 'partition-closed', partition: partition.name });
  if (!inPartition.raised) return placement;
  const raised = { kind: 'cpus-raised', cpusPerTask: shape.cpusPerTask, cpusPerNode: shape.minCpusPerNode } as const;
  return { ...placement, decisions: [raised, ...placement.decisions] };
}
