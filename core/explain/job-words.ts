import { counted } from '../base/units';
import type { Cluster } from '../model/cluster';
import type { JobDecision } from '../model/decision/job';

export function describeJobDecision(decision: JobDecision, cluster: Cluster): string {
  return `It needs ${counted(decision.needed, 'node')}; ${decision.available} of ${cluster.nodes.length} are free.`;
}
