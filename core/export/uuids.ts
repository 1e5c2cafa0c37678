import type { Cluster } from '../model/cluster';
import { standInUuid } from '../model/gpu-uuids';
import type { Plan } from '../plan/plan';
import { mapUuids } from '../site/edit/gpu-facts';

/** Drivers before R470 add two numbers to a MIG instance's. */
export const UUIDS = /(GPU|MIG)-[\w-]+(?:\/\d+\/\d+)?/g;

/** The plan as if no UUID were known: where its text names a GPU by one, it has that GPU's stand-in. */
export function withoutUuids(plan: Plan, { nodeTypes }: Cluster): Plan {
  const standIns = new Map(
    nodeTypes.flatMap(({ hardware }) =>
      hardware.gpuUuids.flatMap(({ kind, byNode }, gpu) =>
        [...byNode.values()].map((uuid) => [uuid, standInUuid(kind, gpu)] as const),
      ),
    ),
  );
  if (standIns.size === 0) return plan;
  const hardware = plan.cluster.hardware.map((facts) => mapUuids(facts, () => ({})));
  const text = JSON.stringify({ ...plan, cluster: { ...plan.cluster, hardware } });
  return JSON.parse(text.replace(UUIDS, (uuid) => standIns.get(uuid) ?? uuid)) as Plan;
}
