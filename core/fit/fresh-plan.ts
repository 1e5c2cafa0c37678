import { sameData } from '../base/data';
import { firstExample, newPlan } from '../plan/catalogue';
import { withOtherCommands } from '../plan/command-edits';
import { inRelease } from '../plan/in-release';
import type { Plan } from '../plan/plan';
import { following } from './following';

/** A plan with no commands, whose cluster is inferred from those that it is given. */
export function inferredPlan(): Plan {
  const blank = newPlan();
  return { ...blank, cluster: following(blank.cluster) };
}

/**
 * What a script of this name is added to. The example and a blank plan hold nothing of the user's, and say nothing of the
 * script's cluster, so they give way to an inferred one. Any other plan stays.
 */
export function homeForScript(plan: Plan, name: string): Plan {
  const contents = ({ cluster, commands, siteFiles, variants = [], workload }: Plan): unknown => [
    cluster,
    commands,
    siteFiles,
    variants,
    workload,
  ];
  const start = [newPlan(), firstExample()].find((fresh) =>
    sameData(contents(inRelease(fresh, plan.slurm)), contents(plan)),
  );
  if (!start) return plan;
  const { nextId } = withOtherCommands(plan, []);
  const { title, description } = plan;
  return {
    ...inRelease(inferredPlan(), plan.slurm),
    title: title === start.title ? name : title,
    ...(description !== start.description && { description }),
    nextId,
  };
}
