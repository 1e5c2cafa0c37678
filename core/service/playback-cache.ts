import type { ClusterSource, Plan } from '../plan/plan';
import { playPlan, worldAt, type Playback } from '../simulate/playback';
import type { World } from '../simulate/world';
import { loadCluster, type LoadedCluster } from '../site/load/load-cluster';

/** Plans arrive as copies from another thread, so they are recognised by content. */
class Recent<Value> {
  private readonly values = new Map<string, Value>();

  constructor(private readonly size: number) {}

  get(input: unknown, compute: () => Value): Value {
    const key = JSON.stringify(input);
    const value = this.values.get(key) ?? compute();
    this.values.delete(key);
    this.values.set(key, value);
    for (const oldest of this.values.keys()) if (this.values.size > this.size) this.values.delete(oldest);
    return value;
  }
}

/** Keeps the last few answers, as each keystroke and each selection asks about the same plan again. */
export class PlaybackCache {
  private readonly clusters = new Recent<LoadedCluster>(4);
  private readonly playbacks = new Recent<Playback>(3);
  private paused: { readonly playback: Playback; readonly position: number; readonly world: World } | null = null;

  cluster(source: ClusterSource): LoadedCluster {
    return this.clusters.get(source, () => loadCluster(source));
  }

  playback(plan: Plan): Playback {
    return this.playbacks.get([plan.cluster, plan.commands], () => playPlan(plan, this.cluster(plan.cluster)));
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
    if (this.paused?.playback !== playback || this.paused.position !== position)
      this.paused = { playback, position, world: worldAt(playback, position) };
    return this.paused.world;
  }
}
