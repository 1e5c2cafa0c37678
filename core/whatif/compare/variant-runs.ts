import { at, cached } from '../../base/lists';
import type { Result } from '../../base/result';
import type { Plan } from '../../plan/plan';
import type { Run } from '../../simulate/run';
import { runVariant, variantsOf } from './variants';

/** All that decides how each variant plays. Plans arrive as copies from another thread, so this is by content. */
function inputsOf(plan: Plan): string[] {
  return variantsOf(plan).map(({ cluster, edits }) =>
    JSON.stringify([plan.cluster, plan.workload ?? plan.commands, cluster, edits]),
  );
}

/** The runs of the last plan asked about, so that editing one variant does not play the others again. */
export class VariantRuns {
  private readonly runs = new Map<string, Result<Run, string>>();

  /** The plan itself is in column 0. */
  one(plan: Plan, column: number): Result<Run, string> {
    return at(this.players(plan), column)();
  }

  all(plan: Plan): Result<Run, string>[] {
    return this.players(plan).map((play) => play());
  }

  private players(plan: Plan): (() => Result<Run, string>)[] {
    const inputs = inputsOf(plan);
    for (const known of this.runs.keys()) if (!inputs.includes(known)) this.runs.delete(known);
    return variantsOf(plan).map(
      (variant, column) => () => cached(this.runs, at(inputs, column), () => runVariant(plan, variant)),
    );
  }
}
