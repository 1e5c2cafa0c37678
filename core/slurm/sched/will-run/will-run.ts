import type { NodeIndex } from '../../../base/indexes';
import { at, maxBy } from '../../../base/lists';
import { intersection, isMember, setMember, sizeOf, type PackedSet } from '../../../base/packed-set';
import type { Controller } from '../../controller/controller';
import type { FeatureChoice, JobInPartition } from '../../controller/job-in-partition';
import { overlayFor } from '../../controller/make-room';
import { byEnd, type JobEnd, type RunningJob } from '../../controller/running-jobs';
import { selectionOf } from '../../controller/test-job';
import { roundDown, YEAR } from '../../controller/times';
import type { NodeSet } from '../../select/node-set';
import { chooseNodes } from '../../select/select-nodes';
import type { Selection } from '../../select/selection';
import type { Futures, Readiness } from './futures';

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

/** The window doubles, or grows by `bf_window_linear`, until it has the length that is `needed`. */
function widened(window: number, needed: number, step: number | null): number {
  if (step) return window + step * Math.max(1, Math.ceil((needed - window) / step));
  let wider = window;
  do wider *= wider > YEAR ? 1 : 2;
  while (wider < needed && wider <= YEAR);
  return wider;
}

/** The last end among the jobs that have left the chosen nodes. */
function lastEndOn(
  { pool, running }: Controller,
  { futures }: WillRunTest,
  nodes: readonly NodeIndex[],
  last: JobEnd,
): number {
  const endOf = ({ job }: { readonly job: number }): number => {
    const tenant = futures.evictions.has(job) ? undefined : running.get(job);
    return tenant && byEnd(tenant, last) <= 0 ? tenant.end : -Infinity;
  };
  return maxBy(nodes, (node) => maxBy(pool.tenantsOn(node), endOf, -Infinity), -Infinity);
}

/** One test on its way down the running jobs, the soonest to end first. */
class Wait {
  /** The next job to end. */
  place = 0;
  /** The test's nodes that may be of use by now. */
  private readonly ready: PackedSet;
  private count: number;
  private readonly readiness: Readiness;

  constructor(
    private readonly controller: Controller,
    private readonly test: WillRunTest,
  ) {
    this.readiness = test.futures.readinessFor(test.job);
    this.ready = intersection(test.nodes.packed, this.readiness.now);
    this.count = sizeOf(this.ready);
  }

  get mayFit(): boolean {
    return this.count >= this.test.choice.counts.min;
  }

  /** Lets jobs end up to the first that is on the test's nodes, and gives that. Null where none is before that place. */
  endNext(bound: number): RunningJob | null {
    const { readiness, ready } = this;
    const { nodes, futures } = this.test;
    const { packed } = nodes;
    const jobs = this.controller.running.inOrder;
    const hasEvictions = futures.evictions.size > 0;
    while (this.place < bound) {
      const job = jobs[this.place++];
      if (!job || (hasEvictions && futures.evictions.has(job.id))) continue;
      let isAwaited = false;
      for (const node of job.nodes) {
        if (!isMember(packed, node)) continue;
        isAwaited = true;
        if (!readiness.isFreedBy(node, job.id)) continue;
        setMember(ready, node, true);
        this.count++;
      }
      if (isAwaited) return job;
    }
    return null;
  }

  /** When the next job ends, on whatever nodes; Infinity for none. */
  get nextEnd(): number {
    const jobs = this.controller.running.inOrder;
    let { place } = this;
    while (place < jobs.length && this.test.futures.evictions.has(at(jobs, place).id)) place++;
    return jobs[place]?.end ?? Infinity;
  }

  /** Null for `last` stands for the nodes as they are. */
  attempt(last: JobEnd | null, isBusy?: Selection['isBusy']): Omit<WillRun, 'start'> | null {
    if (!this.mayFit) return null;
    const { job, choice, futures, nodes } = this.test;
    const pool = last ? futures.poolAfter(last, job) : this.controller.pool;
    const overlay = overlayFor(this.controller, last && futures.evictions);
    const selection = selectionOf({ job, pool, overlay }, choice, nodes.only(this.ready.slice()), [], isBusy);
    const chosen = chooseNodes(selection);
    return chosen && { nodes: chosen, selection };
  }
}

/**
 * Only jobs on the test's nodes are waited for, and they go in batches. A batch ends with the first of them that is
 * followed, among all running jobs, by one that ends outside the window. The window opens at the half minute after the
 * first end. It starts at 30 seconds, and after each batch grows until it holds that follower.
 */
function afterBatches(controller: Controller, test: WillRunTest, wait: Wait): WillRun | null {
  const { now, pool, cluster, running } = controller;
  const { busyNodes, windowStep } = cluster.settings.scheduling.backfill;
  const isOneByOne = cluster.settings.select.plugin === 'linear';
  const bound = running.countEndedBy(test.until);
  let last = wait.endNext(bound);
  if (!last || last.end > test.horizon) return null;
  const opening = roundDown(last.end, FIRST_WINDOW) + FIRST_WINDOW;
  for (let window = FIRST_WINDOW; last;) {
    const { nextEnd, mayFit } = wait;
    if (nextEnd > test.horizon && !mayFit) return null;
    const next: RunningJob | null = nextEnd > opening + window || isOneByOne ? null : wait.endNext(bound);
    if (next) {
      last = next;
      continue;
    }
    const found = wait.attempt(last, busyNodes ? (node) => !pool.loadOn(node).idle : undefined);
    if (found) {
      const freed = lastEndOn(controller, test, found.nodes, last);
      const start = Math.max(now + 1, freed > test.from ? freed : last.end);
      return { start, nodes: found.nodes, selection: found.selection };
    }
    if (nextEnd === Infinity) return null;
    window = widened(window, nextEnd - opening, windowStep);
    last = wait.endNext(bound);
  }
  return null;
}

/**
 * The job is tested as things are, then with the jobs that it may preempt gone, and then again after each batch of ends.
 * So it may be given nodes that come free later than others would have.
 */
export function willRun(controller: Controller, test: WillRunTest): WillRun | null {
  const { now, running } = controller;
  const { from, futures } = test;
  const wait = new Wait(controller, test);
  const asThingsAre = from <= now ? wait.attempt(null) : null;
  const gone = running.countEndedBy(from);
  while (wait.place < gone) wait.endNext(gone);
  // Backfill also tests on a copy from which no job has gone, and under GANG that can answer otherwise.
  const isCopied = from >= now && controller.cluster.settings.scheduling.preempt.gang;
  const isOtherwise = from > now || gone > 0 || futures.evictions.size > 0 || isCopied;
  const atOnce = asThingsAre ?? (isOtherwise ? wait.attempt({ end: from, id: Infinity }) : null);
  if (!atOnce) return afterBatches(controller, test, wait);
  return { start: Math.max(now, from), nodes: atOnce.nodes, selection: atOnce.selection };
}

/** Under `[a|b]`, the feature with which the job starts soonest. */
export function soonest(runs: readonly (WillRun | null)[]): WillRun | null {
  return runs.reduce((best, run) => (run && run.start < (best?.start ?? Infinity) ? run : best), null);
}
