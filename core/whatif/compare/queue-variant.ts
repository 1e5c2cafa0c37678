import { at } from '../../base/lists';
import { succeed, type Result } from '../../base/result';
import { counted } from '../../base/units';
import type { Plan, Variant } from '../../plan/plan';
import { variantOf } from '../../plan/variant';
import { likelyGpuLimits, queueChanges } from '../advise/queue-choices';
import { loadAccepted } from './variants';

/** Without `gpus`, the limit is half of the GPUs that it bears on. */
export type QueueFork = { readonly kind: 'preemptible' } | { readonly kind: 'gpu-limit'; readonly gpus?: number };

export interface QueueVariant {
  readonly variant: Variant;
  /** Any limit that was chosen for it, and what else the change would take on a real cluster. */
  readonly cautions: readonly string[];
}

/** The plan with a preemptible partition for its workload's marked kinds, or with a limit on each user's GPUs. */
export function queueVariant(plan: Plan, fork: QueueFork): Result<QueueVariant, string> {
  const loaded = loadAccepted(plan.cluster);
  if (!loaded.ok) return loaded;
  const gpusPerUser =
    fork.kind === 'gpu-limit' ? (fork.gpus ?? at(likelyGpuLimits(loaded.value.cluster, plan.workload), 0)) : null;
  const changes = queueChanges(
    plan.cluster,
    plan.workload,
    gpusPerUser === null ? { preemptible: true } : { gpusPerUser },
  );
  if (!changes.ok) return changes;
  const { source, cautions } = at(changes.value, 0);
  const name =
    fork.kind === 'preemptible' ? 'Preemptible' : fork.gpus ? `${counted(fork.gpus, 'GPU')} a user` : 'GPU limit';
  const chosen =
    fork.kind === 'gpu-limit' && fork.gpus === undefined
      ? [`Each user may hold ${counted(gpusPerUser ?? 0, 'GPU')}.`]
      : [];
  return succeed({
    variant: variantOf(plan, { name }, { ...plan, cluster: source }),
    cautions: [...chosen, ...cautions],
  });
}
