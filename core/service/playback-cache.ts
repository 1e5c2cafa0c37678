import { cached } from '../base/lists';
import { Recent } from '../base/recent';
import { Queues, type QueueAt } from '../explain/queue/queue-at';
import type { ClusterSource, Plan } from '../plan/plan';
import { playPlan, type Playback } from '../simulate/playback';
import type { World } from '../simulate/world';
import type { LoadedCluster } from '../site/load/load-cluster';
import { loadForPlay } from '../site/modernise';

/**
 * Keeps the last few answers, as each keystroke and each selection asks about the same plan again. Plans arrive as
 * copies from another thread, so they are recognised by content.
 */
export class PlaybackCache {
  private readonly clusters = new Recent<string, LoadedCluster>(3);
  private readonly playbacks = new Recent<string, Playback>(2);
  private readonly queues = new WeakMap<Playback, Queues>();

  cluster(source: ClusterSource): LoadedCluster {
    return cached(this.clusters, JSON.stringify(source), () => loadForPlay(source));
  }

  playback(plan: Plan): Playback {
    return cached(this.playbacks, JSON.stringify([plan.cluster, plan.commands]), () =>
      playPlan(plan, this.cluster(plan.cluster)),
    );
  }

  queue(plan: Plan, position: number): QueueAt {
    return this.queuesOf(this.playback(plan)).at(position);
  }

  /** Clone it before trying anything on it. */
  world(plan: Plan, position: number): World {
    const playback = this.playback(plan);
    if (
      position >= playback.world.events.length &&
      !playback.world.cutShort &&
      playback.world.now === (playback.world.events.at(-1)?.time ?? 0) &&
      playback.restPosition === playback.world.events.length
    )
      return playback.world;
    return this.queuesOf(playback).at(position).world;
  }

  private queuesOf(playback: Playback): Queues {
    return cached(this.queues, playback, () => new Queues(playback));
  }
}
