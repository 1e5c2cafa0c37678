import type { NodeIndex } from '../../base/indexes';
import { at, cached } from '../../base/lists';
import type { Allocation } from '../../model/allocation';
import type { Cluster } from '../../model/cluster';
import { isAccountingReason, type LimitHit } from '../../model/decision/limit';
import { pendingFor, type PendingReason } from '../../model/pending-reason';
import { isKnownAsLimit } from '../accounting/limit-reasons';
import { decisionOn, openingAt, type Closure, type Opening, type Stay } from './reservations/opening';
import { ABOVE_ANY_WEIGHT } from '../select/heavier-nodes';
import type { NodeSet } from '../select/node-set';
import { nodesIfIdle, selectNow } from '../select/select-nodes';
import type { AdmittedJob } from './admit-job';
import type { Controller } from './controller';
import type { FeatureChoice } from './job-in-partition';
import { testPreempting } from './make-room';
import type { RunningJob } from './running-jobs';
import { selectionWithout } from './victims';
import { availableNodes, selectionOf, testJob, type JobTest, type NotPlaced, type Verdict } from './test-job';

/** One try at starting a job in one partition. */
export interface JobTrial extends Stay, Pick<JobTest, 'choices' | 'promised'> {
  readonly admitted: AdmittedJob;
  readonly priority: number;
  /** The nodes to which backfill's plan keeps it. */
  readonly within?: NodeSet;
  /** Those of the last layout that was made for it. */
  readonly testedCpus?: number | null;
}

export const limited = ({ reason, reasonDetail = null, decision }: LimitHit): NotPlaced => ({
  outcome: reason === 'Licenses' ? 'licences' : 'limited',
  reason,
  reasonDetail,
  decisions: [decision],
});

/** The partition's list of QOS or of accounts keeps the job out. */
export const isUnlisted = ({ outcome, reason }: NotPlaced): boolean =>
  outcome === 'limited' && !isAccountingReason(reason);

/** AllowAccounts and DenyAccounts give no reason of their own, so the job keeps the one that it has. */
export const reasonLeft = (before: PendingReason | null, verdict: NotPlaced, cluster: Cluster): NotPlaced =>
  verdict.reason === 'PartitionConfig'
    ? { ...verdict, reason: isKnownAsLimit(before, cluster) ? null : before }
    : verdict;

const FOR_MAINTENANCE = {
  reason: 'ReqNodeNotAvail',
  reasonDetail: 'ReqNodeNotAvail, Reserved for maintenance',
} as const;

/** A job is kept off all nodes by a reservation for the whole partition, or by one that has a node that it names. */
function shutOut(
  controller: Controller,
  trial: JobTrial,
  closure: Closure,
  test: (more: Partial<JobTest>) => Verdict,
): Verdict {
  const { reservations, partitions, now } = controller;
  if (!('reservation' in closure)) {
    const name = trial.reservation ?? '';
    const start = reservations.named(name, now)?.start ?? null;
    const outcome = closure.why === 'early' ? 'reserved' : 'never';
    return { outcome, ...pendingFor('Reservation', { kind: 'awaits-reservation', name, start }) };
  }
  const verdict = test({ reserved: [partitions.nodesOf(trial.job.shape.partition)] });
  if (verdict.outcome !== 'unavailable') return verdict;
  return {
    ...verdict,
    ...(closure.why === 'maintenance' && FOR_MAINTENANCE),
    decisions: [decisionOn(closure.reservation)],
  };
}

const keptTo = (choices: readonly FeatureChoice[], nodes: NodeSet): FeatureChoice[] =>
  choices.map((choice) => ({ ...choice, nodes: choice.nodes.within(nodes) }));

/**
 * Under a limit on nodes, a job prefers those that count against it already: the other nodes of their types weigh one
 * more. A type of which it has no node keeps its weight. See limits-by-hand/qos-group.
 */
function steered({ policy, partitions }: Controller, { admitted, job, choices }: JobTrial): readonly FeatureChoice[] {
  const packed = policy.nodesCounted(admitted, job.shape.partition);
  if (!packed) return choices;
  const counted = partitions.allNodes.only(packed);
  return choices.map((choice) => {
    const untouched = partitions.nodesOfTypes.filter((type) => !choice.nodes.within(type).overlaps(counted));
    const heavier = untouched.reduce((left, type) => left.without(type), choice.nodes.without(counted));
    return heavier.size > 0 ? { ...choice, heavier: { nodes: heavier, by: 1 } } : choice;
  });
}

/** A job in a `FLEX` reservation takes other nodes only after the reservation's own. */
function homeFirst({ reservations, now }: Controller, { reservation, choices }: JobTrial): FeatureChoice[] | null {
  const own = reservation === null ? undefined : reservations.named(reservation, now);
  if (!own?.flags.includes('flex')) return null;
  return choices.map((choice) => ({
    ...choice,
    heavier: { nodes: choice.nodes.without(own.nodes), by: ABOVE_ANY_WEIGHT },
  }));
}

/** Other reservations take nodes from a job as if they were down. Its own is all that it could ever have. */
function insideOpening(
  trial: JobTrial,
  { nodes, inTheWay }: Opening,
  starts: boolean,
  test: (more: Partial<JobTest>) => Verdict,
): Verdict {
  const { reservation, choices } = trial;
  if (reservation === null && inTheWay.length === 0) return test({});
  const verdict = test(
    reservation === null ? { reserved: inTheWay.map((other) => other.nodes) } : { choices: keptTo(choices, nodes) },
  );
  if (verdict.outcome === 'placed')
    return reservation === null
      ? verdict
      : { ...verdict, decisions: [{ kind: 'in-reservation', name: reservation }, ...verdict.decisions] };
  const decisions = [...verdict.decisions, ...inTheWay.map(decisionOn)];
  if (verdict.outcome !== 'never' || reservation === null || inTheWay.length === 0) return { ...verdict, decisions };
  if (!starts && nodes.size > 0) return { ...verdict, decisions };
  return { outcome: 'reserved', ...(nodes.size === 0 ? FOR_MAINTENANCE : pendingFor('Reservation')), decisions };
}

/** The nodes that a job would get if no other ran: of those that are available to it, or else of all that suit it. */
function hopedNodes(test: JobTest, choice: FeatureChoice): readonly NodeIndex[] | null {
  const known = cached(choice.ifIdle, test.pool.configured, () => new WeakMap<NodeSet, readonly NodeIndex[] | null>());
  const unweighed = { ...choice, heavier: undefined };
  const among = (nodes: NodeSet): readonly NodeIndex[] | null =>
    cached(known, nodes, () => nodesIfIdle(selectionOf(test, unweighed, nodes, [])));
  return among(availableNodes(choice.nodes, test)) ?? among(choice.nodes);
}

/** What a job will be given once its victims are gone. */
function overVictims(controller: Controller, test: JobTest, victims: readonly RunningJob[]): Allocation | null {
  const choice = at(test.choices, test.choices.length - 1);
  const selection = selectionOf(test, choice, availableNodes(choice.nodes, test), []);
  return selectNow(selectionWithout({ controller, selection, lacking: new Map() }, victims));
}

/** Limits on TRES are tested even where no nodes were found, so that a job over one keeps no other waiting. */
function withinLimits(controller: Controller, trial: JobTrial, test: JobTest, verdict: Verdict): Verdict {
  const { policy, cluster } = controller;
  const { admitted, job, minutes, testedCpus } = trial;
  const { partition, wholeNodes, minCpus } = job.shape;
  if (!policy.limitsTres(admitted, partition) || verdict.outcome === 'never') return verdict;
  const allocation =
    verdict.outcome === 'placed'
      ? verdict.allocation
      : verdict.victims && overVictims(controller, test, verdict.victims);
  if (allocation) {
    const hit =
      verdict.outcome === 'placed'
        ? policy.afterSelection(admitted, allocation, minutes)
        : policy.beforePreempting(admitted, allocation, minutes);
    return hit ? { ...limited(hit), testedCpus: allocation.cpus } : verdict;
  }
  const nodes = test.choices
    .map((choice) => hopedNodes(test, choice))
    .find(Boolean)
    ?.map((node) => at(cluster.nodes, node));
  const hit =
    nodes && policy.whileBusy(admitted, { partition, nodes, wholeNodes, cpus: testedCpus ?? minCpus }, minutes);
  return hit ? limited(hit) : verdict;
}

/**
 * All that stands between a job and its start, in Slurm's order: limits on counts of jobs, reservations, licences, nodes,
 * preemption, and limits on TRES. `onNodes` is the test of the nodes. Nothing is taken and nobody is preempted.
 */
export function tryJob(
  controller: Controller,
  trial: JobTrial,
  onNodes: (test: JobTest) => Verdict = testJob,
): Verdict {
  const { policy, pool, reservations, now } = controller;
  const { admitted, job, promised, within, minutes } = trial;
  const hit = policy.beforeSelection(admitted, job.shape.partition, minutes);
  if (hit) return limited(hit);
  const starts = onNodes === testJob;
  const weighed = starts ? (homeFirst(controller, trial) ?? steered(controller, trial)) : trial.choices;
  const choices = within ? keptTo(weighed, within) : weighed;
  function test(more: Partial<JobTest>): Verdict {
    const asked: JobTest = { job, choices, pool, promised, ...more };
    if (!starts) return onNodes(asked);
    const certain = job.shape.wholeNodes ? null : policy.onAnyNodes(admitted, job.shape.partition, minutes);
    if (certain) return limited(certain);
    const found = testPreempting(
      controller,
      { admitted, priority: trial.priority, partition: job.shape.partition },
      asked,
    );
    const lack = found.outcome === 'never' || 'victims' in found ? null : policy.lacksLicences(admitted);
    return withinLimits(controller, trial, asked, lack ? limited(lack) : found);
  }
  if (reservations.all.length === 0 && trial.reservation === null) return test({});
  const opening = openingAt(controller, trial, now);
  return opening.ok
    ? insideOpening({ ...trial, choices }, opening.value, starts, test)
    : shutOut(controller, trial, opening.problem, test);
}
