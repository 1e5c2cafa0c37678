import type { NodeIndex } from '../../../base/indexes';
import { cached } from '../../../base/lists';
import type { Controller } from '../../controller/controller';
import type { Requirements } from '../../controller/job-in-partition';
import { byEnd, type JobEnd } from '../../controller/running-jobs';
import { afterEvictions, ChangedPool, NO_EVICTIONS, type Evictions } from '../../select/changed-pool';
import type { NodeAnswers } from '../../select/node-answers';
import type { NodeLoad, Tenant } from '../../select/node-load';
import type { ConfiguredNodes, PoolState } from '../../select/node-pool';
import { rowCount } from '../../select/partition-rows';
import { OfferReadiness, type Readiness } from './readiness';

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

/**
 * The nodes as they will be if every running job lasts to its time limit and no other starts. Nothing is played or
 * copied: each node has its own timeline, which holds until a job comes or goes there.
 */
export class Futures {
  private timelines: (Timeline | undefined)[] = [];
  private readiness = new WeakMap<NodeAnswers, OfferReadiness>();
  private revision = -1;
  private lingering?: readonly JobEnd[];
  /** By how many of those have ended. */
  private readonly later = new Map<number, Futures>();
  private configured: ConfiguredNodes | null = null;

  /** The `evictions` have happened in all of them. */
  constructor(
    private readonly controller: Controller,
    readonly evictions: Evictions = NO_EVICTIONS,
  ) {}

  /** A job that preemption would not remove is never waited for, but for a start after its end it counts as gone. */
  forStartAt(time: number): Futures {
    const { controller, evictions } = this;
    if (evictions.size === 0) return this;
    this.lingering ??= controller.running.inOrder.filter(({ id }) => (evictions.get(id) ?? 'gone') !== 'gone');
    const over = this.lingering.filter(({ end }) => end <= time);
    if (over.length === 0) return this;
    const gone = over.map(({ id }) => [id, 'gone'] as const);
    return cached(this.later, over.length, () => new Futures(controller, new Map([...evictions, ...gone])));
  }

  /** Once that job has ended, and all before it. */
  poolAfter(last: JobEnd, { shape }: Requirements): PoolState {
    if (rowCount(shape.partition, shape.settings) > 1) return this.repackedAfter(last);
    this.forgetIfStale();
    const goneFrom = ({ ends }: Timeline): number => {
      let gone = 0;
      for (const { end, id } of ends) if (end < last.end || (end === last.end && id <= last.id)) gone++;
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

  /** Where cores are shared or nodes given whole, it cannot tell, and every node counts as ready. */
  readinessFor({ shape, answers, constrained, preferred }: Requirements): Readiness {
    const { pool, cluster, partitions } = this.controller;
    const { select, scheduling } = cluster.settings;
    const countsFeatures = Boolean(constrained[0]?.featureCounts.length || preferred[0]?.featureCounts.length);
    const isUntold =
      select.plugin === 'linear' || shape.tenancy === 'shared' || scheduling.preempt.gang || countsFeatures;
    if (isUntold || !pool.hasRunJobs(shape.partition)) return { after: () => partitions.allNodes.packed };
    this.forgetIfStale();
    const readiness = this.readiness.get(answers) ?? cached(this.readiness, answers, () => this.newReadiness(answers));
    readiness.catchUp(partitions.nodesOf(shape.partition));
    return readiness;
  }

  private newReadiness(answers: NodeAnswers): OfferReadiness {
    const { pool, cluster, running } = this.controller;
    const offerOf = answers.offers({ whenIdle: false, avoids: null, partitionUsed: true });
    const loadNow = (node: NodeIndex): NodeLoad =>
      this.evictions.size === 0 ? pool.loadOn(node) : this.loadAfter(node, this.timelineOf(node), 0);
    return new OfferReadiness(
      cluster.nodes.length,
      running,
      (node) => offerOf(loadNow(node)).ok,
      (node) => {
        const timeline = this.timelineOf(node);
        return timeline.ends.find((_, place) => offerOf(this.loadAfter(node, timeline, place + 1)).ok)?.id ?? null;
      },
    );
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
      if (eviction ? eviction !== 'stays' : byEnd(job, last) <= 0) pool.release(job.id, job.allocation);
      if (eviction === 'suspended') pool.hold(job.id, job.allocation, true);
    }
    return pool;
  }
}
