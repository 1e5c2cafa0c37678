import type { WorkKey } from '../simulate/records';
import type { Standing } from './queue/standing';

/** One decision in words, with what to point at on the map. */
export interface Reason {
  readonly stage: 'request' | 'nodes' | 'tasks' | 'gres' | 'cores' | 'binding';
  readonly text: string;
  /** Whether the nodes were turned down. */
  readonly against?: boolean;
  readonly nodes?: readonly number[];
  readonly cores?: readonly number[];
  readonly gres?: { readonly name: string; readonly devices: readonly number[] };
}

/** Why a job or a step is where it is. */
export interface Account {
  /** A few words, for a list or a preview. */
  readonly headline: string;
  /** A sentence or two. */
  readonly summary: string;
  /** The flags, variables and settings behind it. */
  readonly causes: readonly string[];
  /** The allocator's decisions, in order. */
  readonly reasons: readonly Reason[];
  /** Slurm's own words, for an error or a wait. */
  readonly slurmSays: string | null;
  /** Those who hold what it waits for. */
  readonly holders: readonly WorkKey[];
  /** It waits, and nothing that ends could let it start. */
  readonly never: boolean;
  /** For a pending job that can start: when it is expected, what is in its way, and its priority. */
  readonly standing: Standing | null;
}

export const plainAccount = (headline: string, summary: string, more: Partial<Account> = {}): Account => ({
  headline,
  summary,
  causes: [],
  reasons: [],
  slurmSays: null,
  holders: [],
  never: false,
  standing: null,
  ...more,
});
