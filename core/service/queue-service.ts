import type { Plan, RunCommand } from '../plan/plan';
import { Cursor } from '../simulate/cursor';
import { playCommand, runClock } from '../simulate/play';
import { PlaybackCache } from './playback-cache';
import { NodeShares } from './views/node-shares';
import { queueView, type QueueView } from './views/queue-view';

export interface QueueRequest {
  readonly plan: Plan;
  readonly position: number;
  /** In seconds, where the clock has gone on since that event. It is to be before the next. */
  readonly time?: number;
  /** A command to try there first. */
  readonly command?: RunCommand;
}

export interface QueueService {
  /** What runs, what waits and what backfill plans, after `position` events. A later position goes on from the last. */
  queue(request: QueueRequest): QueueView;
}

interface Followed {
  readonly plan: Plan;
  readonly cursor: Cursor;
  readonly shares: NodeShares;
}

export function createQueueService(): QueueService {
  const cache = new PlaybackCache();
  let last: Followed | null = null;

  // A host keeps the plan that it was last sent, so the same plan is the same object.
  function startFor(plan: Plan, position: number): Followed {
    if (last?.plan === plan && last.cursor.position <= position) return last;
    const loaded = cache.cluster(plan.cluster);
    return { plan, cursor: new Cursor(plan.commands, loaded), shares: new NodeShares(loaded.cluster) };
  }

  return {
    queue({ plan, position, time = 0, command }) {
      last = startFor(plan, position);
      const { cursor, shares } = last;
      cursor.advanceTo(position);
      shares.follow(cursor.world);
      const world = cursor.world.clone();
      if (time > world.now) {
        runClock(world, time);
        world.now = time;
      }
      if (command) playCommand(world, command);
      return queueView(world, shares.after(world));
    },
  };
}
