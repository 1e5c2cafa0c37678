import { at, cached } from '../../base/lists';
import type { Result } from '../../base/result';
import type { Plan } from '../../plan/plan';
import { worldAt, type Playback } from '../../simulate/playback';
import type { World } from '../../simulate/world';
import { runVariant, variantsOf } from './variants';

/** All that decides how each variant plays. Plans arrive as copies from another thread, so this is by content. */
function inputsOf(plan: Plan): string[] {
  return variantsOf(plan).map(({ cluster, edits }) =>
    JSON.stringify([plan.cluster, plan.workload ?? plan.commands, cluster, edits]),
  );
}

/** The runs of the last plan asked about, so that editing one variant does not play the others again. */
export class VariantRuns {
  private readonly playbacks = new Map<string, Result<Playback, string>>();
  private readonly resting = new WeakMap<Playback, World>();

  /** The plan itself is in column 0. */
  one(plan: Plan, column: number): Result<Playback, string> {
    return at(this.players(plan), column)();
  }

  all(plan: Plan): Result<Playback, string>[] {
    return this.players(plan).map((play) => play());
  }

  /** A run's world just after the last command. Each keystroke in a job to try there asks for it again. */
  atRest(playback: Playback): World {
    return cached(this.resting, playback, () => worldAt(playback, playback.restPosition));
  }

  private players(plan: Plan): (() => Result<Playback, string>)[] {
    const inputs = inputsOf(plan);
    for (const known of this.playbacks.keys()) if (!inputs.includes(known)) this.playbacks.delete(known);
    return variantsOf(plan).map(
      (variant, column) => () => cached(this.playbacks, at(inputs, column), () => runVariant(plan, variant)),
    );
  }
}
