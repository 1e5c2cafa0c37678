import { carryVariants, sameData, type Plan } from '../../core/app';
import { service } from './service';
import { getApp, setApp } from './store';

/** A plan that is opened stays as it was saved: only a change has its cluster fitted again. */
const changed = new WeakSet<Plan>();
const successors = new WeakMap<Plan, Plan>();

export function noteChange(plan: Plan): void {
  if (plan.cluster.fit) changed.add(plan);
}

/** The plan that has taken this one's place by being fitted, or else itself. */
export const asFitted = (plan: Plan): Plan => successors.get(plan) ?? plan;

/** The plan in the window, once its cluster has followed its commands. That is part of the change, and undoes with it. */
export async function fittedPlan(): Promise<Plan> {
  const { plan } = getApp();
  if (!changed.has(plan)) return plan;
  const { cluster } = await service.fitPlan({ plan });
  changed.delete(plan);
  if (sameData(cluster, plan.cluster)) return plan;
  const fitted = carryVariants(plan, { ...plan, cluster });
  successors.set(plan, fitted);
  setApp((state) => ({
    plan: asFitted(state.plan),
    past: state.past.map(asFitted),
    future: state.future.map(asFitted),
  }));
  return fitted;
}
