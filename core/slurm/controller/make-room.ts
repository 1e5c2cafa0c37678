import * as Bits from '../../base/bitmap';
import { at } from '../../base/lists';
import type { Allocation } from '../../model/allocation';
import type { JobDecision } from '../../model/decision/job';
import type { Evictions } from '../select/changed-pool';
import { mayTakeBusyCores } from '../select/cons-tres/busy-cores';
import type { Tenant } from '../select/node-load';
import type { NodeSet } from '../select/node-set';
import { selectNow } from '../select/select-nodes';
import type { Overlay, Selection } from '../select/selection';
import type { Controller } from './controller';
import { exemptUntil, preemptable, preemptModeOf, type Contender } from './preemption';
import type { RunningJob } from './running-jobs';
import { availableNodes, selectionOf, testJob, type JobTest, type Verdict } from './test-job';
import { chooseSuspended, chooseVictims, selectionWithout, type Search } from './victims';

/**
 * Under `GANG`, and only if the cluster has a `PreemptExemptTime` of its own, no job is laid over one that it protects
 * from suspension. Slurm lists those once a second, so it misses a job that has only just started.
 */
function exemptCoresOf(controller: Controller): Overlay['exemptCores'] {
  const { cluster, pool, running, now } = controller;
  const { gang, exemptTime } = cluster.settings.scheduling.preempt;
  if (!gang || exemptTime === 0 || !cluster.settings.rules.exemptTimeHoldsUnderGang) return undefined;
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
export function overlayFor(
  controller: Controller,
  evictions: Evictions | null,
  asked?: Overlay['asked'],
): Overlay | undefined {
  const { plugin, gang } = controller.cluster.settings.scheduling.preempt;
  if (plugin === 'none' && !gang) return undefined;
  const suspendsByQos = plugin === 'qos' && [...(evictions?.values() ?? [])].includes('suspended');
  return {
    exemptCores: exemptCoresOf(controller),
    isForeseen: evictions !== null,
    asked,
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

/** Under `preempt/qos`: the job goes in its partition's extra row, over as many of the candidates as it takes. */
function overSuspended(search: Search, candidates: readonly RunningJob[]): Allocation | null {
  const { controller, selection } = search;
  if (!controller.cluster.settings.rules.qosSuspendsOnlyItsVictims)
    return selectNow({ ...selection, overlay: { ...selection.overlay, isForeseen: false, extraRow: {} } });
  const victims = chooseSuspended(search, candidates).map(({ allocation }) => allocation);
  if (victims.length === 0) return null;
  const open = (): void => controller.pool.openExtraRow(selection.shape.partition, victims);
  const opened = { ...selection, overlay: { ...selection.overlay, isForeseen: false, extraRow: { open } } };
  // A job that does not oversubscribe never tries the last row, but by the scheduler's next pass that has become the first.
  return selectNow(opened) ?? (selection.shape.tenancy === 'shared' ? null : selectNow(opened));
}

/** One test of a job that may preempt. */
class Preemptor {
  readonly lacking: Search['lacking'];
  private found?: readonly RunningJob[];

  constructor(
    private readonly controller: Controller,
    private readonly contender: Contender,
  ) {
    const short = [...contender.admitted.request.licences].map(
      ([name, asked]) => [name, asked - controller.policy.licencesFree(name)] as const,
    );
    this.lacking = new Map(short.filter(([, count]) => count > 0));
  }

  get candidates(): readonly RunningJob[] {
    this.found ??= preemptable(this.controller, this.contender);
    return this.found;
  }

  /** Under `preempt/qos` the mode of the first candidate decides whether it suspends jobs or ends them. */
  get suspendsByQos(): boolean {
    const { scheduling, select } = this.controller.cluster.settings;
    const first = scheduling.preempt.plugin === 'qos' && select.plugin !== 'linear' ? this.candidates[0] : undefined;
    return first !== undefined && isSuspendable(this.controller, first);
  }

  searchFor(plain: Selection): Search {
    const { controller, lacking } = this;
    if (!mayTakeBusyCores(plain.shape)) return { controller, lacking, selection: plain };
    const nodes = openNodes(controller, plain, () => this.candidates);
    return { controller, lacking, selection: { ...plain, nodes, overlay: overlayFor(controller, null) } };
  }

  /** What it can have now, with no job ended. */
  select(plain: Selection): Allocation | null {
    const search = this.searchFor(plain);
    const allocation = selectNow(search.selection);
    return (
      allocation ?? (this.lacking.size === 0 && this.suspendsByQos ? overSuspended(search, this.candidates) : null)
    );
  }
}

const preempts = (jobs: readonly RunningJob[]): JobDecision => ({ kind: 'preempts', jobs: jobs.map(({ id }) => id) });

/**
 * `testJob`, for a job that may preempt. It is placed if suspending others will do. If others have to be cancelled or
 * requeued it names them, and goes on waiting until they are gone. That is tried only with its last choice of features.
 */
export function testPreempting(controller: Controller, contender: Contender, test: JobTest): Verdict {
  const { select, scheduling } = controller.cluster.settings;
  const { plugin, gang, reclaimsLicences } = scheduling.preempt;
  if (plugin === 'none' && !gang) return testJob(test);
  const preemptor = new Preemptor(controller, contender);
  const lacksLicences = preemptor.lacking.size > 0;
  const verdict = testJob({ ...test, select: (selection) => preemptor.select(selection) });
  const isWaiting = verdict.outcome === 'busy' || (verdict.outcome === 'placed' && lacksLicences);
  const mayPreempt = !lacksLicences || (reclaimsLicences && select.plugin !== 'linear');
  if (!isWaiting || !mayPreempt || preemptor.suspendsByQos) return verdict;

  const choice = at(test.choices, test.choices.length - 1);
  const search = preemptor.searchFor(selectionOf(test, choice, availableNodes(choice.nodes, test), []));
  const chosen = chooseVictims(search, preemptor.candidates);
  if (chosen.length === 0) {
    // The topology's complaint is that of the last test, in which all the candidates have gone.
    const hasComplaint = verdict.outcome === 'busy' && verdict.reasonDetail !== null && preemptor.candidates.length > 0;
    return hasComplaint && selectNow(selectionWithout(search, preemptor.candidates))
      ? { ...verdict, reasonDetail: null }
      : verdict;
  }
  const victims = chosen.filter((job) => !gang || !isSuspendable(controller, job));
  if (victims.length > 0) {
    const decisions = [...(verdict.outcome === 'busy' ? verdict.decisions : []), preempts(victims)];
    return { outcome: 'busy', reason: 'Resources', reasonDetail: null, victims, decisions };
  }
  const over = testJob({
    ...test,
    choices: [choice],
    select: ({ decisions }) => selectNow({ ...selectionWithout(search, chosen), decisions }),
  });
  return over.outcome === 'placed' ? { ...over, decisions: [...over.decisions, preempts(chosen)] } : verdict;
}
