import type { Plan } from '../../plan/plan';
import { playPlan, type Playback } from '../../simulate/playback';
import type { LoadedCluster } from '../../site/load/load-cluster';
import { conductsIn, type Conducts } from './conduct';

export interface Run extends Playback {
  readonly conducts: Conducts;
  /** The rules that were asked for as it played. Those that only the loading of the cluster asks for are not among them. */
  readonly asked: ReadonlySet<string | symbol>;
}

export function runOn(plan: Plan, loaded: LoadedCluster): Run {
  const { cluster } = loaded;
  const asked = new Set<string | symbol>();
  const rules = new Proxy(cluster.settings.rules, {
    get(all, name): unknown {
      asked.add(name);
      return Reflect.get(all, name);
    },
  });
  const playback = playPlan(plan, { ...loaded, cluster: { ...cluster, settings: { ...cluster.settings, rules } } });
  return { ...playback, conducts: conductsIn(playback.world), asked };
}
