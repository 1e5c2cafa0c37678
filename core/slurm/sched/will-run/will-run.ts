import type { NodeIndex } from '../../../base/indexes';
import { at, maxBy } from '../../../base/lists';
import { hasAny, haveInCommon, intersection, pack } from '../../../base/packed-set';
import type { Cluster } from '../../../model/cluster';
import type { Controller } from '../../controller/controller';
import type { FeatureChoice, JobInPartition } from '../../controller/job-in-partition';
import { overlayFor } from '../../controller/make-room';
import { byEnd, type JobEnd, type RunningJob } from '../../controller/running-jobs';
import { selectionOf } from '../../controller/test-job';
import { roundDown, YEAR } from '../../controller/times';
import { mayTakeBusyCores } from '../../select/cons-tres/busy-cores';
import type { NodeSet } from '../../select/node-set';
import { chooseNodes } from '../../select/select-nodes';
import type { Selection } from '../../select/selection';
import type { Futures } from './futures';

/** When could this job start on these nodes, if every running job lasted to its time limit? */
export interface WillRunTest {
  readonly job: JobInPartition;
  readonly choice: FeatureChoice;
  readonly nodes: NodeSet;
  /** Without the jobs that it may preempt. */
  readonly futures: Futures;
  /** Jobs that end by then count as gone from the first. */
  readonly from: number;
  /** Jobs that end later are not waited for. */
  readonly until: number;
  /** A start after this time is of no interest. */
  readonly horizon: number;
}

export interface WillRun {
  readonly start: number;
  readonly nodes: readonly NodeIndex[];
  /** That under which the nodes were found. */
  readonly selection: Selection;
}

const FIRST_WINDOW = 30;

/** Jobs that end by this time count as gone for a start at `from`. */
const goneBy = ({ settings }: Cluster, from: number): number =>
  settings.rules.backfillFreesJobsEndingThen ? from : from - 1;

/** The window doubles, or grows by `bf_window_linear`, until it has the length that is `needed`. */
function widened(window: number, needed: number, step: number | null): number {
  if (step) return window + step * Math.max(1, Math.ceil((needed - window) / step));
  let wider = window;
  do wider *= wider > YEAR ? 1 : 2;
  while (wider < needed && wider <= YEAR);
  return wider;
}

/** The last end among the jobs that have left the chosen nodes, or kept others out of their blocks. */
function lastEndOn(
  { pool, running }: Controller,
  { futures }: WillRunTest,
  nodes: readonly NodeIndex[],
  last: JobEnd,
): number {
  const endOf = (job: number): number => {
    const tenant = futures.evictions.has(job) ? undefined : running.get(job);
    return tenant && byEnd(tenant, last) <= 0 ? tenant.end : -Infinity;
  };
  const onNodes = maxBy(nodes, (node) => maxBy(pool.tenantsOn(node), ({ job }) => endOf(job), -Infinity), -Infinity);
  if (pool.wholeTopoJobs.size === 0) return onNodes;
  const chosen = pack(nodes, pool.cluster.nodes.length);
  return maxBy([...pool.wholeTopoJobs], ([job, reach]) => (hasAny(chosen, reach) ? endOf(job) : -Infinity), onNodes);
}

/**
 * After how many of the running jobs' ends the test is repeated. Only jobs on its nodes are waited for, and they go in
 * batches. A batch ends with the first of them that is followed, among all running jobs, by one that ends outside the
 * window. The window opens at the half minute after the first end. It starts at 30 seconds, and after each batch grows
 * until it holds that follower. Under select/linear they go one by one.
 */
function* batchEnds({ running, pool, cluster }: Controller, test: WillRunTest): Generator<number> {
  const { select, scheduling } = cluster.settings;
  const { evictions } = test.futures;
  const { packed } = test.nodes;
  const jobs = running.inOrder;
  const bound = running.countEndedBy(test.until);
  const stays = (place: number): boolean => evictions.size === 0 || !evictions.has(at(jobs, place).id);
  const reach = ({ id, nodes }: RunningJob): readonly NodeIndex[] => pool.wholeTopoJobs.get(id) ?? nodes;
  const isAwaited = (place: number): boolean => hasAny(packed, reach(at(jobs, place))) && stays(place);
  let first = running.countEndedBy(goneBy(cluster, test.from));
  while (first < bound && !isAwaited(first)) first++;
  if (first >= bound || at(jobs, first).end > test.horizon) return;
  const opening = roundDown(at(jobs, first).end, FIRST_WINDOW) + FIRST_WINDOW;
  for (let window = FIRST_WINDOW; first < bound;) {
    let last = select.plugin === 'linear' ? first : Math.max(first, running.countEndedBy(opening + window) - 1);
    while (last > first && !stays(last)) last--;
    while (last < bound && !isAwaited(last)) last++;
    const isFinal = last >= bound;
    if (isFinal) for (last = bound - 1; last >= first && !isAwaited(last);) last--;
    if (last >= first) yield last + 1;
    if (isFinal) return;
    for (first = last + 1; first < jobs.length && !stays(first);) first++;
    window = widened(window, (jobs[first]?.end ?? 0) - opening, scheduling.backfill.windowStep);
  }
}

/**
 * The job is tested as things are, then with the jobs that it may preempt gone, and then again after each batch of ends.
 * So it may be given nodes that come free later than others would have.
 */
export function willRun(controller: Controller, test: WillRunTest): WillRun | null {
  const { now, pool: present, running, cluster } = controller;
  const { job, choice, nodes: wanted, futures, from } = test;
  const readiness = futures.readinessFor(job);
  const asked = mayTakeBusyCores(job.shape) ? new Map<NodeIndex, number>() : undefined;
  /** Null for `last` stands for the nodes as they are. */
  function attempt(gone: number, last: JobEnd | null, isBusy?: Selection['isBusy']): WillRun | null {
    const ready = readiness.after(gone);
    if (!haveInCommon(wanted.packed, ready, choice.counts.min)) return null;
    const candidates = intersection(wanted.packed, ready);
    if (!asked && job.topology.areScattered?.(candidates, { shape: job.shape, counts: choice.counts })) return null;
    const pool = last ? futures.poolAfter(last, job) : present;
    const overlay = overlayFor(controller, last && futures.evictions, asked);
    const useful = wanted.only(candidates);
    const plain = selectionOf({ job, pool, overlay }, choice, useful, [], isBusy);
    const selection = cluster.settings.select.plugin === 'linear' ? { ...plain, takesAnyCrowding: true } : plain;
    const nodes = chooseNodes(selection);
    // Backfill has the nodes weighed afresh for its tests on a copy.
    if (!nodes && !last && from >= now) asked?.clear();
    return (
      nodes && {
        start: Math.max(now, from),
        nodes,
        selection: asked?.size ? { ...selection, nodes: wanted.only(nodes) } : selection,
      }
    );
  }
  const end = goneBy(cluster, from);
  const overdue = running.countEndedBy(end);
  // Backfill also tests on a copy from which no job has gone, and under GANG that can answer otherwise.
  const isCopied = from >= now && cluster.settings.scheduling.preempt.gang;
  const isOtherwise = from > now || overdue > 0 || futures.evictions.size > 0 || isCopied;
  const atOnce =
    (from <= now ? attempt(0, null) : null) ?? (isOtherwise ? attempt(overdue, { end, id: Infinity }) : null);
  if (atOnce) return atOnce;
  const prefersBusy = cluster.settings.scheduling.backfill.busyNodes;
  for (const gone of batchEnds(controller, test)) {
    const last = at(running.inOrder, gone - 1);
    const found = attempt(gone, last, prefersBusy ? (node) => !present.loadOn(node).idle : undefined);
    if (!found) continue;
    const { expectedStartGoesByOwnNodes } = cluster.settings.rules;
    const freed = expectedStartGoesByOwnNodes ? lastEndOn(controller, test, found.nodes, last) : last.end;
    const start = Math.max(now + 1, freed > from ? freed : last.end);
    return { start, nodes: found.nodes, selection: found.selection };
  }
  return null;
}

/** Under `[a|b]`, the feature with which the job starts soonest. */
export function soonest(runs: readonly (WillRun | null)[]): WillRun | null {
  return runs.reduce((best, run) => (run && run.start < (best?.start ?? Infinity) ? run : best), null);
}
