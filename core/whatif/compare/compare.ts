import type { Plan } from '../../plan/plan';
import { clusterDiff } from '../../site/config-diff';
import { QUEUE_NOTE } from '../measure/metric-table';
import { measure, type Metrics } from '../measure/metrics';
import { sampleWorld, type Sample, type Stop } from '../measure/samples';
import { findDifferences, type Difference } from './differences';
import { mergeStops, samplesFor, thinStops } from './stops';
import { VariantRuns } from './variant-runs';
import { caveatsOf, variantsOf } from './variants';

export interface VariantOutcome {
  readonly name: string;
  /** Why it cannot be played; it then has no metrics. */
  readonly problem: string | null;
  readonly metrics: Metrics | null;
  readonly samples: readonly Sample[];
  readonly caveats: readonly string[];
  /** From the plan's configuration to its own. */
  readonly configDiff: string;
}

export interface Comparison {
  /** The plan itself, then its variants. */
  readonly variants: readonly VariantOutcome[];
  /** The places of the shared playhead. */
  readonly stops: readonly Stop[];
  /** The first few of `differenceCount`. */
  readonly differences: readonly Difference[];
  readonly differenceCount: number;
  readonly note: string;
}

/** How much of a long run to give. Metrics always cover all of it. */
export interface ComparisonDetail {
  readonly mostStops?: number;
  readonly mostDifferences?: number;
}

export function compareVariants(
  plan: Plan,
  runs = new VariantRuns().all(plan),
  { mostStops = Infinity, mostDifferences = 200 }: ComparisonDetail = {},
): Comparison {
  const variants = variantsOf(plan).map(({ name, cluster }, place): VariantOutcome => {
    const run = runs[place];
    const common = { name, configDiff: cluster ? clusterDiff(plan.cluster, cluster, plan.siteFiles) : '' };
    if (!run?.ok) return { ...common, problem: run?.problem ?? null, metrics: null, samples: [], caveats: [] };
    const samples = sampleWorld(run.value.world);
    return {
      ...common,
      problem: null,
      metrics: measure(run.value.world, samples),
      samples,
      caveats: caveatsOf(run.value),
    };
  });
  const stops = thinStops(mergeStops(variants.flatMap(({ samples }) => samples)), mostStops);
  const differences = findDifferences(runs.map((run) => (run.ok ? run.value.world : null)));
  return {
    variants: variants.map((variant) => ({ ...variant, samples: samplesFor(variant.samples, stops) })),
    stops,
    differences: differences.slice(0, mostDifferences),
    differenceCount: differences.length,
    note: QUEUE_NOTE,
  };
}
