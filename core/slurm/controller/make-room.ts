import * as Bits from '../../base/bitmap';
import type { NodeIndex } from '../../base/indexes';
import { at, sumBy } from '../../base/lists';
import type { Allocation } from '../../model/allocation';
import { poolWithout, type Evictions } from '../select/changed-pool';
import { mayTakeBusyCores } from '../select/cons-tres/busy-cores';
import type { Tenant } from '../select/node-load';
import type { NodeSet } from '../select/node-set';
import { chooseNodes, selectNow } from '../select/select-nodes';
import type { Overlay, Selection } from '../select/selection';
import type { Controller } from './controller';
import { componentsOf, evictionsOf, exemptUntil, preemptable, preemptModeOf, type Contender } from './preemption';
import type { RunningJob } from './running-jobs';
import { availableNodes, selectionOf, testJob, type JobTest, type Verdict } from './test-job';
import { chooseVictims, type Trial } from './victims';

/**
 * Under `GANG`, and only if the cluster has a `PreemptExemptTime` of its own, no job is laid over one that it protects
 * from suspension. Slurm lists those once a second, so it misses a job that has only just started.
 */
function exemptCoresOf(controller: Controller): Overlay['exemptCores'] {
  const { cluster, pool, running, now } = controller;
  const { gang, exemptTime } = cluster.settings.scheduling.preempt;
  if (!gang || exemptTime === 0) return undefined;
  const isExempt = (job: RunningJob | undefined): boolean =>
    job !== undefined &&
    job.started < now &&
    now < exemptUntil(cluster, job) &&
    preemptModeOf(controller, job) === 'suspend';
  return (node) =>
    Bits.unionAll(
      pool
        .tenantsOn(node)
        .flatMap(({ job, held, suspended }) => (!suspended && isExempt(running.get(job)) ? held.cores : [])),
    );
}

/** For a test of the nodes as they are, or else with the `evictions` done. A job that suspends others by its QOS may use the extra row. */
export function overlayFor(controller: Controller, evictions: Evictions | null): Overlay | undefined {
  const { plugin, gang } = controller.cluster.settings.scheduling.preempt;
  if (plugin === 'none' && !gang) return undefined;
  const suspendsByQos = plugin === 'qos' && [...(evictions?.values() ?? [])].includes('suspended');
  return {
    exemptCores: exemptCoresOf(controller),
    isForeseen: evictions !== null,
    extraRow: suspendsByQos ? {} : undefined,
  };
}

const isSuspendable = (controller: Controller, job: RunningJob): boolean =>
  preemptModeOf(controller, job) === 'suspend';

/**
 * A node that a running job keeps to itself is open only to one that may preempt that job. Where none can be preempted,
 * a job that wants its nodes to itself also keeps off those on which any runs.
 */
function openNodes(
  { pool, running }: Controller,
  { nodes, shape }: Selection,
  candidates: () => readonly RunningJob[],
): NodeSet {
  if (!shape.joinsOthers && shape.settings.scheduling.preempt.plugin === 'none')
    return nodes.filter((node) => pool.loadOn(node).idle);
  const open = nodes.filter((node) => !pool.loadOn(node).closed);
  if (open === nodes) return nodes;
  const yielding = new Set(candidates().map(({ id }) => id));
  const opens = ({ job, keepsOthersOff, suspended, awaitsTurn }: Tenant): boolean =>
    keepsOthersOff && !suspended && !awaitsTurn && yielding.has(running.get(job)?.leader ?? 0);
  return nodes.filter((node) => open.has(node) || pool.tenantsOn(node).some(opens));
}

/** The job's selection as it would be with some others preempted. */
function without(controller: Controller, selection: Selection, jobs: readonly RunningJob[]): Selection {
  const pool = poolWithout(
    controller.pool,
    evictionsOf(controller, jobs),
    (id) => controller.running.get(id)?.allocation,
  );
  return { ...selection, decisions: [], pool, overlay: { ...selection.overlay, isForeseen: true } };
}

const nodesIn = (controller: Controller, job: RunningJob, has: (node: NodeIndex) => boolean): number =>
  sumBy(componentsOf(controller, job), ({ allocation }) =>
    sumBy(allocation.nodes, ({ node }) => Number(has(node.index))),
  );

const canBeHad = (controller: Controller, { nodes }: Selection, job: RunningJob): boolean =>
  nodesIn(controller, job, (node) => nodes.has(node)) > 0;

/** Under `preempt/qos`: the job goes in its partition's extra row, over as many of the candidates as it takes. */
function overSuspended(
  controller: Controller,
  selection: Selection,
  candidates: readonly RunningJob[],
): Allocation | null {
  const order = candidates.filter((job) => isSuspendable(controller, job) && canBeHad(controller, selection, job));
  const fitsOver = (count: number): boolean =>
    chooseNodes(without(controller, selection, order.slice(0, count))) !== null;
  if (order.length === 0 || !fitsOver(order.length)) return null;
  const victims = order.slice(0, order.findIndex((_, place) => fitsOver(place + 1)) + 1);
  const allocations = victims.map(({ allocation }) => allocation);
  const open = (): void => controller.pool.openExtraRow(selection.shape.partition, allocations);
  const opened = { ...selection, overlay: { ...selection.overlay, isForeseen: false, extraRow: { open } } };
  // A job that does not oversubscribe never tries the last row, but by the scheduler's next pass that has become the first.
  return selectNow(opened) ?? (selection.shape.tenancy === 'shared' ? null : selectNow(opened));
}

function victimsFor(
  controller: Controller,
  contender: Contender,
  selection: Selection,
  candidates: readonly RunningJob[],
): RunningJob[] {
  const { policy, cluster } = controller;
  const isLinear = cluster.settings.select.plugin === 'linear';
  const lacking = [...contender.admitted.request.licences]
    .map(([name, asked]) => ({ name, count: asked - policy.licencesFree(name) }))
    .filter(({ count }) => count > 0);
  const licencesOf = (job: RunningJob, name: string): number =>
    sumBy(componentsOf(controller, job), ({ admitted }) => admitted.request.licences.get(name) ?? 0);
  const holdsLicences = (job: RunningJob): boolean => lacking.some(({ name }) => licencesOf(job, name) > 0);
  const trial: Trial = {
    order: candidates.filter(
      (job) =>
        (isLinear || !isSuspendable(controller, job)) && (canBeHad(controller, selection, job) || holdsLicences(job)),
    ),
    candidates: candidates.length,
    fitWithout(jobs) {
      const isShort = lacking.some(({ name, count }) => sumBy(jobs, (job) => licencesOf(job, name)) < count);
      return isShort ? null : chooseNodes(without(controller, selection, jobs));
    },
    nodesHeld: (job, chosen) => nodesIn(controller, job, (node) => chosen.has(node)),
    usableNodes: (job) => nodesIn(controller, job, (node) => selection.nodes.has(node)),
    holdsLicences,
  };
  return chooseVictims(cluster.settings, trial);
}

/**
 * `testJob`, for a job that may preempt. It is placed if suspending others will do. If others have to be cancelled or
 * requeued it names them, and goes on waiting until they are gone. Under `preempt/qos` the mode of the first candidate
 * decides which of the two is tried.
 */
export function testPreempting(controller: Controller, contender: Contender, test: JobTest): Verdict {
  const { cluster, policy } = controller;
  const { plugin, gang, reclaimsLicences } = cluster.settings.scheduling.preempt;
  if (plugin === 'none' && !gang) return testJob(test);
  const lacksLicences = policy.lacksLicences(contender.admitted) !== null;
  const isLinear = cluster.settings.select.plugin === 'linear';
  if (lacksLicences && (!reclaimsLicences || isLinear)) return testJob(test);
  let found: readonly RunningJob[] | undefined;
  function candidates(): readonly RunningJob[] {
    found ??= preemptable(controller, contender);
    return found;
  }
  const suspends = (): boolean =>
    plugin === 'qos' &&
    !isLinear &&
    candidates()
      .slice(0, 1)
      .some((job) => isSuspendable(controller, job));
  const overlay = overlayFor(controller, null);
  const seen = (selection: Selection): Selection =>
    mayTakeBusyCores(selection.shape)
      ? { ...selection, overlay, nodes: openNodes(controller, selection, candidates) }
      : selection;
  function select(plain: Selection): Allocation | null {
    const selection = seen(plain);
    return (
      selectNow(selection) ?? (!lacksLicences && suspends() ? overSuspended(controller, selection, candidates()) : null)
    );
  }
  const verdict = testJob({ ...test, select });
  const needsRoom = verdict.outcome === 'busy' || (verdict.outcome === 'placed' && lacksLicences);
  if (!needsRoom || suspends()) return verdict;

  const choice = at(test.choices, test.choices.length - 1);
  const selection = seen(selectionOf(test, choice, availableNodes(choice.nodes, test), []));
  const chosen = victimsFor(controller, contender, selection, candidates());
  if (chosen.length === 0) return verdict;
  const victims = chosen.filter((job) => !gang || !isSuspendable(controller, job));
  const preempts = { kind: 'preempts', jobs: (victims.length > 0 ? victims : chosen).map(({ id }) => id) } as const;
  if (victims.length > 0) {
    const decisions = [...(verdict.outcome === 'busy' ? verdict.decisions : []), preempts];
    return { outcome: 'busy', reason: 'Resources', reasonDetail: null, victims, decisions };
  }
  const over = testJob({
    ...test,
    choices: [choice],
    select: (own) => selectNow({ ...without(controller, seen(own), chosen), decisions: own.decisions }),
  });
  return over.outcome === 'placed' ? { ...over, decisions: [...over.decisions, preempts] } : verdict;
}
