import { bisector } from 'd3-array';
import { cached, maxBy, sumBy } from '../../base/lists';
import type { Allocation } from '../../model/allocation';
import type { Partition } from '../../model/cluster';
import type { AdmittedJob } from '../controller/admit-job';
import type { FeatureChoice, JobInPartition } from '../controller/job-in-partition';
import { totalCpus } from '../controller/partition-limits';
import type { Controller } from '../controller/submission';
import { availableNodes, testJob } from '../controller/test-job';
import type { NodePool } from '../select/node-pool';
import type { NodeSet } from '../select/node-set';

/** A running or suspended job. */
export interface Holder {
  readonly id: number;
  readonly allocation: Allocation;
  /** When its time limit strikes, in seconds; Infinity where it has none. */
  readonly end: number;
  readonly started: number;
}

export interface ExpectedStart {
  readonly start: number;
  readonly allocation: Allocation;
}

const YEAR = 365 * 24 * 3600;
const FIRST_WINDOW = 30;
/** Slurm's number for "no limit", which it multiplies like any other. */
const UNLIMITED_MINUTES = 0xffffffff;

const byEnd = bisector(({ end }: Holder) => end);

const isOn = ({ allocation }: Holder, has: NodeSet['has']): boolean =>
  allocation.nodes.some(({ node }) => has(node.index));

/** Asked when it would start, a job that names no nodes takes as many as it may: one for each task. See will-run/5. */
const onMostNodes = (choice: FeatureChoice): FeatureChoice => ({
  ...choice,
  counts: { ...choice.counts, preferred: choice.counts.max },
  feasibility: new WeakMap(),
});

/**
 * The times up to which jobs are taken to have ended, for one test after another. Slurm lets jobs go together in
 * windows that start at the half minute after the first end, and that double until they reach another job.
 */
function* horizons(holders: readonly Holder[]): Generator<number> {
  const base = (Math.floor((holders[0]?.end ?? 0) / FIRST_WINDOW) + 1) * FIRST_WINDOW;
  let [window, reached] = [FIRST_WINDOW / 2, -Infinity];
  for (const { end } of holders) {
    if (end <= reached) continue;
    do window *= 2;
    while (base + window < end);
    reached = base + window;
    yield reached;
  }
}

/** Pending jobs put a start off by the time that they would fill the whole partition, in whole minutes. */
export function queueDelay(ahead: readonly AdmittedJob[], partition: Partition): number {
  const { nodes, maxTime } = partition;
  const cpus = totalCpus(partition);
  const cpusPerNode = Math.max(1, Math.floor(cpus / nodes.length));
  const cpuMinutes = sumBy(ahead, ({ request: { minCpus, minNodes, timeLimit } }) => {
    const minutes = Math.min(timeLimit ?? maxTime ?? Infinity, UNLIMITED_MINUTES);
    return Math.imul(Math.max(minCpus, (minNodes ?? 1) * cpusPerNode), minutes) >>> 0;
  });
  return Math.floor(cpuMinutes / cpus) * 60;
}

/**
 * When a job could start if every running job ran to its time limit and no other started. Nothing is played: a
 * future is the pool without some of its jobs, and all the jobs that are asked about share those futures.
 */
export class WillRun {
  /** The soonest to end first. A job with no limit ends a year after its start. */
  private readonly holders: readonly Holder[];
  /** By how many of the holders have left. */
  private readonly futures: Map<number, NodePool>;

  constructor(
    private readonly controller: Controller,
    holders: readonly Holder[],
    private readonly now: number,
  ) {
    this.holders = holders
      .map((holder) => (holder.end === Infinity ? { ...holder, end: holder.started + YEAR } : holder))
      .sort((a, b) => a.end - b.end);
    this.futures = new Map([[0, controller.pool]]);
  }

  /** In the first of its partitions that could ever run it, even if another would be sooner. */
  test(admitted: AdmittedJob): ExpectedStart | null {
    for (const job of this.controller.partitions.jobInEach(admitted)) {
      const expected = this.testIn(job);
      if (expected) return expected;
    }
    return null;
  }

  private testIn(job: JobInPartition): ExpectedStart | null {
    const { partitions, pool } = this.controller;
    const nodes = availableNodes(partitions.nodesOf(job.shape.partition), { pool, promised: [] });
    const isEligible: NodeSet['has'] = (node) => nodes.has(node) && job.constrained.some((own) => own.nodes.has(node));
    const inTheWay = this.holders.filter((holder) => isOn(holder, isEligible));
    const spreads = job.shape.maxNodes > 0 && job.required.length === 0;
    const choices = spreads ? job.constrained.map(onMostNodes) : job.constrained;
    for (const horizon of [-Infinity, ...horizons(inTheWay)]) {
      const verdict = testJob({ job, choices, pool: this.poolAt(horizon), promised: [] });
      if (verdict.outcome === 'never') return null;
      if (verdict.outcome !== 'placed') continue;
      const chosen = new Set(verdict.allocation.nodes.map(({ node }) => node.index));
      const gone = inTheWay.filter((holder) => holder.end <= horizon && isOn(holder, (node) => chosen.has(node)));
      return { start: maxBy(gone, ({ end }) => end, this.now), allocation: verdict.allocation };
    }
    return null;
  }

  private poolAt(horizon: number): NodePool {
    const left = byEnd.right(this.holders, horizon);
    return cached(this.futures, left, () => {
      const before = Math.max(...[...this.futures.keys()].filter((count) => count < left));
      const pool = (this.futures.get(before) ?? this.controller.pool).clone();
      for (const { id, allocation } of this.holders.slice(before, left)) pool.release(id, allocation);
      return pool;
    });
  }
}
