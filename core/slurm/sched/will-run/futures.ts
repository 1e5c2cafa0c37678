import type { NodeIndex } from '../../../base/indexes';
import { at, cached } from '../../../base/lists';
import type { Controller } from '../../controller/controller';
import type { Requirements } from '../../controller/job-in-partition';
import { byEnd, type JobEnd } from '../../controller/running-jobs';
import { afterEvictions, ChangedPool, NO_EVICTIONS, type Evictions } from '../../select/changed-pool';
import type { NodeAnswers, OfferSource } from '../../select/node-answers';
import type { NodeLoad, Tenant } from '../../select/node-load';
import type { ConfiguredNodes, PoolState } from '../../select/node-pool';

/** How one node empties. */
interface Timeline {
  /** Those that the pool had there when this was worked out. */
  readonly present: readonly Tenant[];
  /** The soonest to end first, with when each does. */
  readonly tenants: readonly Tenant[];
  readonly ends: readonly JobEnd[];
  /** By how many of them have left. */
  readonly loads: NodeLoad[];
}

/** For jobs of one shape: from when on each node has something to offer, and for which tenants that was found. */
interface Readiness {
  readonly times: Float64Array;
  readonly foundFor: (readonly Tenant[] | undefined)[];
}

/** From when on a node may be of use to a job: -Infinity for now, and Infinity for never. */
export type ReadyTime = (node: NodeIndex) => number;

const AT_ONCE: ReadyTime = () => -Infinity;

/**
 * The nodes as they will be if every running job lasts to its time limit and no other starts. Nothing is played or
 * copied: each node has its own timeline, which holds until a job comes or goes there.
 */
export class Futures {
  private timelines: (Timeline | undefined)[] = [];
  private readiness = new WeakMap<NodeAnswers, Readiness>();
  private revision = -1;
  private configured: ConfiguredNodes | null = null;

  /** The `evictions` have happened in all of them. */
  constructor(
    private readonly controller: Controller,
    readonly evictions: Evictions = NO_EVICTIONS,
  ) {}

  /** Once that job has ended, and all before it. */
  poolAfter(last: JobEnd, { shape }: Requirements): PoolState {
    if (shape.partition.oversubscribe.jobs > 1) return this.repackedAfter(last);
    this.forgetIfStale();
    const goneFrom = ({ ends }: Timeline): number => {
      let gone = 0;
      while (gone < ends.length && byEnd(at(ends, gone), last) <= 0) gone++;
      return gone;
    };
    return new ChangedPool(
      this.controller.pool,
      (node) => this.timelineOf(node).tenants.slice(goneFrom(this.timelineOf(node))),
      (node) => {
        const timeline = this.timelineOf(node);
        return this.loadAfter(node, timeline, goneFrom(timeline));
      },
    );
  }

  /** No test can place the job on a node before that time. Where cores are shared or nodes given whole, it cannot tell. */
  readyTimes({ shape, answers, constrained, preferred }: Requirements): ReadyTime {
    const { pool, cluster } = this.controller;
    const { select, scheduling } = cluster.settings;
    const countsFeatures = [constrained, preferred].some((choices) => choices[0]?.featureCounts.length);
    if (select.plugin === 'linear' || shape.tenancy === 'shared' || scheduling.preempt.gang || countsFeatures)
      return AT_ONCE;
    const partitionUsed = pool.hasRunJobs(shape.partition);
    if (!partitionUsed && shape.partition.maxCpusPerNode !== null) return AT_ONCE;
    this.forgetIfStale();
    const offerOf = answers.offers({ whenIdle: false, avoids: null, partitionUsed: true });
    const { times, foundFor } = cached(this.readiness, answers, () => ({
      times: new Float64Array(cluster.nodes.length),
      foundFor: new Array<readonly Tenant[] | undefined>(cluster.nodes.length).fill(undefined),
    }));
    return (node) => {
      const tenants = pool.tenantsOn(node);
      if (foundFor[node] !== tenants) {
        foundFor[node] = tenants;
        times[node] = this.firstOffer(node, offerOf);
      }
      return times[node] ?? Infinity;
    };
  }

  private firstOffer(node: NodeIndex, offerOf: OfferSource): number {
    const timeline = this.timelineOf(node);
    for (let gone = 0; gone <= timeline.ends.length; gone++)
      if (offerOf(this.loadAfter(node, timeline, gone)).ok) return timeline.ends[gone - 1]?.end ?? -Infinity;
    return Infinity;
  }

  private forgetIfStale(): void {
    const { pool, running } = this.controller;
    if (this.revision === running.revision && this.configured === pool.configured) return;
    this.revision = running.revision;
    this.configured = pool.configured;
    this.timelines = new Array<Timeline | undefined>(pool.cluster.nodes.length).fill(undefined);
    this.readiness = new WeakMap();
  }

  private timelineOf(node: NodeIndex): Timeline {
    const { pool, running } = this.controller;
    const present = pool.tenantsOn(node);
    const known = this.timelines[node];
    if (known?.present === present) return known;
    const endOf = ({ job }: Tenant): JobEnd =>
      (this.evictions.has(job) ? undefined : running.get(job)) ?? { end: Number.MAX_VALUE, id: job };
    const left = afterEvictions(present, this.evictions);
    const tenants = left.length > 1 ? left.toSorted((a, b) => byEnd(endOf(a), endOf(b))) : left;
    const timeline = { present, tenants, ends: tenants.map(endOf), loads: left === present ? [pool.loadOn(node)] : [] };
    this.timelines[node] = timeline;
    return timeline;
  }

  private loadAfter(node: NodeIndex, { tenants, loads }: Timeline, gone: number): NodeLoad {
    loads[gone] ??= this.controller.pool.loadWith(node, tenants.slice(gone));
    return loads[gone];
  }

  /** Jobs that oversubscribe are dealt out to their partition's rows afresh as others leave, and that takes a copy. */
  private repackedAfter(last: JobEnd): PoolState {
    const pool = this.controller.pool.clone();
    for (const job of this.controller.running.inOrder) {
      const eviction = this.evictions.get(job.id);
      if (eviction || byEnd(job, last) <= 0) pool.release(job.id, job.allocation);
      if (eviction === 'suspended') pool.hold(job.id, job.allocation, true);
    }
    return pool;
  }
}
