import type { NodeIndex } from '../../base/indexes';
import { cached } from '../../base/lists';
import type { Partition } from '../../model/cluster';
import { Cursor } from '../../simulate/cursor';
import { nextBackfill, type Outlook } from '../../simulate/jobs/expected-starts';
import { hindrance } from '../../simulate/jobs/hindrance';
import type { Playback } from '../../simulate/playback';
import type { WorkKey } from '../../simulate/records';
import type { World } from '../../simulate/world';

/** Where a job first comes in the queue, from 1, and in which of its partitions. */
export interface Place {
  readonly place: number;
  readonly partition: Partition;
}

/** A job that has a node until its time limit, or is planned to. */
export interface Stay {
  readonly key: WorkKey;
  readonly end: number;
  readonly isPlanned: boolean;
}

/** The queue at one moment. What it takes a walk or a pass to know is found when first asked for, and serves every job. */
export class QueueAt {
  private pass: Outlook | null | undefined;
  private order: Map<WorkKey, Place> | undefined;
  private stays: Map<NodeIndex, Stay[]> | undefined;

  /** Nothing else may play on that world. */
  constructor(readonly world: World) {}

  get outlook(): Outlook | null {
    if (this.pass === undefined) this.pass = nextBackfill(this.world);
    return this.pass;
  }

  /** Of the jobs that may be tried at all. */
  get places(): ReadonlyMap<WorkKey, Place> {
    if (this.order) return this.order;
    const { world } = this;
    const isFree = (key: WorkKey): boolean => !hindrance(world, world.job(key));
    const order = new Map<WorkKey, Place>();
    const walk = world.scheduler.queue.walk(world, isFree);
    for (let turn = walk.next(); turn; turn = walk.next()) {
      const { key } = turn.ticket;
      if (!order.has(key) && isFree(key)) order.set(key, { place: order.size + 1, partition: turn.partition });
    }
    this.order = order;
    return order;
  }

  /** In backfill's plan. */
  staysOn(node: NodeIndex): readonly Stay[] {
    this.stays ??= this.indexStays();
    return this.stays.get(node) ?? [];
  }

  private indexStays(): Map<NodeIndex, Stay[]> {
    const stays = new Map<NodeIndex, Stay[]>();
    if (!this.outlook) return stays;
    const { world, forecast } = this.outlook;
    for (const { id, end, allocation } of world.running.inOrder) {
      const stay = { key: world.jobKeys.get(id) ?? '', end, isPlanned: false };
      for (const { node } of allocation.nodes) cached(stays, node.index, () => []).push(stay);
    }
    for (const [key, plans] of forecast.planned)
      for (const { end, nodes } of plans.filter(({ isReserved }) => isReserved))
        for (const node of nodes) cached(stays, node, () => []).push({ key, end, isPlanned: true });
    return stays;
  }
}

/** The queue at any position of a playback. A later position goes on from the last. */
export class Queues {
  private last: { readonly cursor: Cursor; readonly position: number; readonly queue: QueueAt } | null = null;

  constructor(private readonly playback: Pick<Playback, 'plan' | 'loaded'>) {}

  at(position: number): QueueAt {
    const { last, playback } = this;
    if (last?.position === position) return last.queue;
    const cursor = last && last.position < position ? last.cursor : new Cursor(playback.plan.commands, playback.loaded);
    cursor.advanceTo(position);
    this.last = { cursor, position, queue: new QueueAt(cursor.world.clone()) };
    return this.last.queue;
  }
}
