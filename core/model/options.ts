import type { Span } from './diagnostic';

/** Where an option's value came from. */
export type OptionOrigin =
  | { readonly from: 'flag'; readonly span: Span }
  | { readonly from: 'variable'; readonly variable: string }
  | { readonly from: 'implied'; readonly by: OptionName };

export interface Setting<Value> {
  readonly value: Value;
  /** The value as it was written; empty for a bare flag. */
  readonly text: string;
  readonly origin: OptionOrigin;
}

/** The options that the planner reads, by their long names. */
export interface OptionValues {
  readonly async: true;
  /** The components that `--het-group` names. */
  readonly 'het-group': readonly number[];
  readonly interactive: true;
  readonly jobid: { readonly job: number; readonly component: number | null };
  readonly 'test-only': true;
}

export type OptionName = keyof OptionValues;

/** One component of a salloc, sbatch or srun line, with its input variables applied. */
export type Options = { readonly [Name in OptionName]?: Setting<OptionValues[Name]> };
