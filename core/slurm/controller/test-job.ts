import { formatHostlist } from '../../base/hostlist';
import type { NodeIndex } from '../../base/indexes';
import { at, cached } from '../../base/lists';
import type { Allocation } from '../../model/allocation';
import type { JobDecision } from '../../model/decision/job';
import type { Pending } from '../../model/pending-reason';
import type { NodePool } from '../select/node-pool';
import type { NodeSet } from '../select/node-set';
import { countedFeaturesBusy, nodesIfIdle, selectNow } from '../select/select-nodes';
import type { Selection } from '../select/selection';
import type { Shape } from '../select/shape';
import type { FeatureChoice, Feasibility, JobInPartition } from './job-in-partition';
import type { RunningJob } from './running-jobs';
import { TOPOLOGY_ERRORS } from './topology-errors';

export interface Placed {
  readonly outcome: 'placed';
  readonly allocation: Allocation;
  readonly decisions: readonly JobDecision[];
}

/**
 * From the most hopeful to the least.
 * - `fits`: it was only tested, and nothing but the work on shared nodes could keep it waiting.
 * - `busy`: it can start once other jobs end.
 * - `licences`, `limited`: it lacks licences, or is at a limit of its QOS or association.
 * - `reserved`: its reservation has not started, or another has that one's nodes.
 * - `unavailable`: it needs nodes that are down, drained or kept for an earlier job.
 * - `held`: Slurm found nodes, could not lay the job out on their cores, and holds it.
 * - `never`: the partition could not run it even if it were idle.
 */
const OUTCOMES = ['fits', 'busy', 'licences', 'limited', 'reserved', 'unavailable', 'held', 'never'] as const;

export interface NotPlaced extends Pending {
  readonly outcome: (typeof OUTCOMES)[number];
  /** The jobs that it would preempt. */
  readonly victims?: readonly RunningJob[];
  /** The CPUs that were found for it before a limit stopped it. */
  readonly testedCpus?: number;
}

export type Verdict = Placed | NotPlaced;

/** A job in one partition, under the features that count for this test. */
export interface JobTest {
  readonly job: JobInPartition;
  readonly choices: readonly FeatureChoice[];
  readonly pool: NodePool;
  /** The nodes that earlier jobs in the queue are waiting for. */
  readonly promised: readonly NodeSet[];
  /** Those of the reservations that the job would run into. */
  readonly reserved?: readonly NodeSet[];
  /** In place of `selectNow`. */
  readonly select?: (selection: Selection) => Allocation | null;
}

/** Those of `nodes` that are in service, and neither promised nor reserved. */
export function availableNodes(
  nodes: NodeSet,
  { pool, promised, reserved }: Pick<JobTest, 'pool' | 'promised' | 'reserved'>,
  decisions: JobDecision[] = [],
): NodeSet {
  const up = nodes.inService(pool.states);
  const available = promised.reduce((left, taken) => left.without(taken), up);
  if (up !== nodes) decisions.push({ kind: 'nodes-unsuitable', why: 'down', count: nodes.size - up.size });
  if (available !== up) decisions.push({ kind: 'nodes-unsuitable', why: 'promised', count: up.size - available.size });
  const unreserved = reserved?.reduce((left, taken) => left.without(taken), available) ?? available;
  if (unreserved !== available)
    decisions.push({ kind: 'nodes-unsuitable', why: 'reserved', count: available.size - unreserved.size });
  return unreserved;
}

export function selectionOf(
  {
    job: { shape, answers, topology },
    pool,
    overlay,
  }: Pick<Selection, 'pool' | 'overlay'> & { readonly job: JobInPartition },
  { required, listedTasks, counts, featureCounts, heavier }: FeatureChoice,
  nodes: NodeSet,
  decisions: JobDecision[],
  isBusy?: Selection['isBusy'],
): Selection {
  return {
    shape,
    answers,
    topology,
    pool,
    nodes,
    required,
    listedTasks,
    counts,
    featureCounts,
    heavier,
    isBusy,
    overlay,
    decisions,
  };
}

const areTooMany = ({ job }: JobTest, { counts }: FeatureChoice, nodes: number): boolean =>
  nodes > counts.max && !job.shape.settings.rules.startsOnMoreNodesThanAsked;

function whenIdle(test: JobTest, choice: FeatureChoice, nodes: NodeSet): Feasibility {
  const known = cached(choice.feasibility, test.pool.configured, () => new WeakMap<NodeSet, Feasibility>());
  return cached(known, nodes, () => {
    const decisions = [...choice.ruledOut];
    const found = nodesIfIdle(selectionOf(test, choice, nodes, decisions));
    return { fits: found !== null, overruns: found !== null && areTooMany(test, choice, found.length), decisions };
  });
}

/** Another job has the whole node, or this one would need it whole. Where jobs can be preempted, no node counts as taken. */
function isTaken(shape: Shape, pool: NodePool, node: NodeIndex): boolean {
  if (shape.settings.scheduling.preempt.plugin !== 'none') return false;
  const { closed, idle } = pool.loadOn(node);
  return shape.joinsOthers ? closed : !idle;
}

const busy = (decisions: readonly JobDecision[]): NotPlaced => ({
  outcome: 'busy',
  reason: 'Resources',
  reasonDetail: null,
  decisions,
});

/** Slurm names the nodes that are down: those that the job requires, or else all of its partition's. */
function unavailable(
  { job, pool, promised }: JobTest,
  { required }: FeatureChoice,
  decisions: JobDecision[],
): NotPlaced {
  const isNamed = (node: NodeIndex): boolean =>
    job.shape.settings.rules.namesOnlyDownNodes
      ? pool.states[node] === 'down'
      : pool.states[node] !== 'up' || promised.some((nodes) => nodes.has(node));
  const down = (required.length > 0 ? required : job.shape.partition.nodes)
    .filter(isNamed)
    .map((node) => at(pool.cluster.nodes, node).name);
  const detail = down.length > 0 ? `UnavailableNodes:${formatHostlist(down)}` : 'May be reserved for other job';
  return { outcome: 'unavailable', reason: 'ReqNodeNotAvail', reasonDetail: `ReqNodeNotAvail, ${detail}`, decisions };
}

/** Why a job cannot have the available nodes now. Of a job that would fit them if they were idle, `busy`. */
function obstacle(
  test: JobTest,
  choice: FeatureChoice,
  available: NodeSet,
  decisions: JobDecision[],
  asked: 'now' | 'ever',
): NotPlaced {
  const { job, pool } = test;
  const { fits, overruns } = whenIdle(test, choice, available);
  if (fits && !overruns) return busy(decisions);
  const { required, nodes } = choice;
  // Slurm looks no further than a named node that suits the job and cannot be had.
  if (required.every((node) => nodes.has(node)) && required.some((node) => !available.has(node)))
    return unavailable(test, choice, decisions);
  const ever = whenIdle(test, choice, nodes);
  if (!ever.fits) {
    const taken = asked === 'ever' ? (node: NodeIndex): boolean => isTaken(job.shape, pool, node) : undefined;
    if (countedFeaturesBusy(selectionOf(test, choice, available, []), taken)) return busy(decisions);
    const reason = choice.nodes.size === 0 ? 'BadConstraints' : 'Resources';
    return { outcome: 'never', reason, reasonDetail: null, decisions: ever.decisions };
  }
  // One node that is taken is enough for Slurm to blame other jobs, although their end would not help.
  const blamesJobs = choice.required.length === 0 && available.members.some((node) => isTaken(job.shape, pool, node));
  return blamesJobs ? busy(decisions) : unavailable(test, choice, decisions);
}

function placeWith(test: JobTest, choice: FeatureChoice): Verdict {
  const decisions = test.job.adjustments.concat(choice.ruledOut);
  const available = availableNodes(choice.nodes, test, decisions);
  const allocation = (test.select ?? selectNow)(selectionOf(test, choice, available, decisions));
  if (allocation && !areTooMany(test, choice, allocation.nodes.length))
    return { outcome: 'placed', allocation: { ...allocation, request: test.job.request }, decisions };
  const last = decisions.at(-1);
  if (last?.kind === 'layout-failed' && last.stage === 'cores') return { ...busy(decisions), outcome: 'held' };
  const verdict = obstacle(test, choice, available, decisions, 'now');
  const error = last?.kind === 'topology-failed' && verdict.outcome === 'busy' ? last.error : null;
  const isTold = error !== null && error !== 'unavailable' && error !== 'unsupported' && choice.required.length === 0;
  const { topologyErrorsArePendingReasons } = test.job.shape.settings.rules;
  return isTold && topologyErrorsArePendingReasons ? { ...verdict, reasonDetail: TOPOLOGY_ERRORS[error] } : verdict;
}

const hope = ({ outcome }: NotPlaced): number => OUTCOMES.length - OUTCOMES.indexOf(outcome);

const moreHopeful = (best: NotPlaced, other: NotPlaced): NotPlaced => (hope(other) > hope(best) ? other : best);

/** What the job would be given now, under the first choice of features that can have it. It takes nothing from the pool. */
export function testJob(test: JobTest): Verdict {
  const refusals: NotPlaced[] = [];
  for (const choice of test.choices) {
    const verdict = placeWith(test, choice);
    if (verdict.outcome === 'placed') return verdict;
    refusals.push(verdict);
  }
  return refusals.reduce(moreHopeful);
}

/** Slurm's test of a job that is not to start overlooks the jobs on a node, unless they have all of it. */
function fitsOpenNodes(test: JobTest): boolean {
  const { job, pool, choices } = test;
  return choices.some((choice) => {
    const open = availableNodes(choice.nodes, test).filter((node) => !isTaken(job.shape, pool, node));
    return whenIdle(test, choice, open).fits;
  });
}

/**
 * Whether the job could ever start: `busy` if so. This costs nothing for a job like an earlier one. A topology's search
 * can succeed among the nodes that are open although it fails among all, and that is enough.
 */
export function testEver(test: JobTest): NotPlaced {
  const verdict = test.choices
    .map((choice) => {
      const decisions = [...test.job.adjustments, ...choice.ruledOut];
      return obstacle(test, choice, availableNodes(choice.nodes, test, decisions), decisions, 'ever');
    })
    .reduce(moreHopeful);
  const mayBeLucky = verdict.outcome === 'never' && test.job.shape.partition.topology.plugin !== 'flat';
  return mayBeLucky && fitsOpenNodes(test) ? busy([]) : verdict;
}

/** Slurm's own test of a job that may not start yet. */
export function testWithoutStart(test: JobTest): NotPlaced {
  const ever = testEver(test);
  return ever.outcome === 'busy' && fitsOpenNodes(test) ? { ...ever, outcome: 'fits', reason: null } : ever;
}
