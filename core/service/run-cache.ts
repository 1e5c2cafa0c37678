import type { ClusterSource, Plan } from '../plan/plan';
import { runPlan, worldAt, type Run } from '../simulate/run';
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
export class RunCache {
  private readonly clusters = new Recent<LoadedCluster>(4);
  private readonly runs = new Recent<Run>(3);
  private paused: { readonly run: Run; readonly position: number; readonly world: World } | null = null;

  cluster(source: ClusterSource): LoadedCluster {
    return this.clusters.get(source, () => loadCluster(source));
  }

  run(plan: Plan): Run {
    return this.runs.get([plan.cluster, plan.commands], () => runPlan(plan, this.cluster(plan.cluster)));
  }

  /** Clone it before trying anything on it. */
  world(plan: Plan, position: number): World {
    const run = this.run(plan);
    if (
      position >= run.world.events.length &&
      !run.world.cutShort &&
      run.world.now === (run.world.events.at(-1)?.time ?? 0) &&
      run.restPosition === run.world.events.length
    )
      return run.world;
    if (this.paused?.run !== run || this.paused.position !== position)
      this.paused = { run, position, world: worldAt(run, position) };
    return this.paused.world;
  }
}
