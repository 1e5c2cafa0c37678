import { quickselect } from 'd3-array';
import type { NodeIndex } from '../../../base/indexes';
import { at, maxBy } from '../../../base/lists';
import { lowestBit } from '../../../base/packed-set';
import type { Controller } from '../../controller/controller';
import type { FeatureChoice, JobInPartition } from '../../controller/job-in-partition';
import { byEnd, type JobEnd, type RunningJob } from '../../controller/running-jobs';
import { selectionOf } from '../../controller/test-job';
import { roundDown, YEAR } from '../../controller/times';
import type { NodeSet } from '../../select/node-set';
import { chooseNodes } from '../../select/select-nodes';
import type { Selection } from '../../select/selection';
import type { Futures, ReadyTime } from './futures';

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
}

export interface WillRun {
  readonly start: number;
  readonly nodes: readonly NodeIndex[];
  /** That under which the nodes were found. */
  readonly selection: Selection;
}

const FIRST_WINDOW = 30;

const isOn = ({ allocation }: RunningJob, nodes: NodeSet): boolean =>
  allocation.nodes.some(({ node }) => nodes.has(node.index));

/** The nodes that may be of use by `until`, and the time from which there are enough of them. */
function usefulNodes(
  { nodes, choice, until }: WillRunTest,
  readyTime: ReadyTime,
): { useful: NodeIndex[]; enoughFrom: number } {
  const useful: NodeIndex[] = [];
  const times: number[] = [];
  const { packed } = nodes;
  for (let word = 0; word < packed.length; word++)
    for (let bits = packed[word] ?? 0; bits !== 0; bits &= bits - 1) {
      const node = (word * 32 + lowestBit(bits)) as NodeIndex;
      const time = readyTime(node);
      if (time > until || time === Infinity) continue;
      useful.push(node);
      times.push(time);
    }
  const last = choice.counts.min - 1;
  return { useful, enoughFrom: last < times.length ? at(quickselect(times, last), last) : Infinity };
}

/**
 * The jobs after whose end the test is repeated. Only jobs on the test's nodes are waited for, and they go in batches. A
 * batch ends with the first of them that is followed, among all running jobs, by one that ends outside the window. The
 * window opens at the half minute after the first end. It starts at 30 seconds, and doubles until it holds that follower.
 */
function* batchEnds({ running, cluster }: Controller, test: WillRunTest): Generator<RunningJob> {
  const { evictions } = test.futures;
  const jobs = running.inOrder;
  const { windowStep } = cluster.settings.scheduling.backfill;
  const bound = running.countEndedBy(test.until);
  const stays = (place: number): boolean => !evictions.has(at(jobs, place).id);
  const isAwaited = (place: number): boolean => stays(place) && isOn(at(jobs, place), test.nodes);
  let first = running.countEndedBy(test.from);
  while (first < bound && !isAwaited(first)) first++;
  if (first >= bound) return;
  const opening = roundDown(at(jobs, first).end, FIRST_WINDOW) + FIRST_WINDOW;
  let window = FIRST_WINDOW;
  while (first < bound) {
    let last = cluster.settings.select.plugin === 'linear' ? first : running.countEndedBy(opening + window) - 1;
    while (last > first && !stays(last)) last--;
    last = Math.max(first, last);
    while (last < bound && !isAwaited(last)) last++;
    if (last >= bound) {
      last = bound - 1;
      while (last >= first && !isAwaited(last)) last--;
      if (last >= first) yield at(jobs, last);
      return;
    }
    yield at(jobs, last);
    first = last + 1;
    while (first < jobs.length && !stays(first)) first++;
    const follower = jobs[first]?.end ?? 0;
    if (windowStep) window += windowStep * Math.max(1, Math.ceil((follower - opening - window) / windowStep));
    else if (window <= YEAR)
      do window *= 2;
      while (window <= YEAR && follower > opening + window);
  }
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

/**
 * The job is tested as things are, then with the jobs that it may preempt gone, and then again after each batch of ends.
 * So it may be given nodes that come free later than others would have.
 */
export function willRun(controller: Controller, test: WillRunTest): WillRun | null {
  const { now, pool, cluster } = controller;
  const { job, choice, futures, from } = test;
  const readyTime = futures.readyTimes(job);
  const { useful, enoughFrom } = usefulNodes({ ...test, until: Math.max(from, test.until) }, readyTime);
  if (enoughFrom === Infinity) return null;
  function attempt(last: JobEnd | null, isBusy?: Selection['isBusy']): Omit<WillRun, 'start'> | null {
    const time = last?.end ?? -Infinity;
    if (time < enoughFrom) return null;
    const ready = test.nodes.only(useful.filter((node) => readyTime(node) <= time));
    const state = last ? futures.poolAfter(last, job) : pool;
    const selection = selectionOf({ job, pool: state }, choice, ready, [], isBusy);
    const nodes = chooseNodes(selection);
    return nodes && { nodes, selection };
  }
  const atOnce = (from <= now ? attempt(null) : null) ?? attempt({ end: from, id: Infinity });
  if (atOnce) return { start: Math.max(now, from), nodes: atOnce.nodes, selection: atOnce.selection };
  const { busyNodes } = cluster.settings.scheduling.backfill;
  for (const last of batchEnds(controller, test)) {
    const found = attempt(last, busyNodes ? (node) => !pool.loadOn(node).idle : undefined);
    if (!found) continue;
    const freed = lastEndOn(controller, test, found.nodes, last);
    const start = Math.max(now + 1, freed > from ? freed : last.end);
    return { start, nodes: found.nodes, selection: found.selection };
  }
  return null;
}

/** Under `[a|b]`, the feature with which the job starts soonest. */
export function soonest(runs: readonly (WillRun | null)[]): WillRun | null {
  return runs.reduce((best, run) => (run && run.start < (best?.start ?? Infinity) ? run : best), null);
}
