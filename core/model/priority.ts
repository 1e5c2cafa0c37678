import type { Association } from './accounting';
import type { PrioritySettings } from './scheduling';

export type FactorName = keyof PrioritySettings['weights'];

/** A factor is from 0 to 1, unless a `NO_NORMAL_` flag leaves it as it was given. */
export interface PriorityTerm {
  readonly factor: number;
  readonly weight: number;
  /** The factor times the weight, not rounded. */
  readonly points: number;
}

/**
 * What a priority rests on that the plan does not say, or leaves out though slurm.conf asks for it.
 * - `no-slurmdbd`: age or fair-share has a weight, which Slurm ignores without slurmdbd.
 * - `equal-shares`: with no database in the plan, each user and account has one share.
 * - `no-past-usage`: only the plan's own jobs count as usage.
 * - `no-database`: with no database in the plan, each QOS and association has a priority of 0.
 * - `no-association`: the database has none for the job, so it gets no fair-share.
 * - `no-sshare`: under `DEPTH_OBLIVIOUS` a factor changes once `sshare -a` has made Slurm look at idle users.
 * - `several-qos`: one QOS stands for a list in `--qos`.
 * - `size-as-asked`: sched/builtin's guesses at a job's CPUs, which change its size, are not modelled.
 */
export type PriorityAssumption =
  | 'no-slurmdbd'
  | 'equal-shares'
  | 'no-past-usage'
  | 'no-database'
  | 'no-association'
  | 'no-sshare'
  | 'several-qos'
  | 'size-as-asked';

/** How a job's priority in one partition adds up, as `sprio` prints it. */
export interface PriorityFactors {
  /** `given` is by `--priority`. Only under `multifactor` does any term have a weight. */
  readonly source: 'basic' | 'multifactor' | 'given';
  readonly priority: number;
  readonly terms: Readonly<Record<FactorName, PriorityTerm>>;
  /** By the names in `PriorityWeightTRES`, in Slurm's order of TRES. */
  readonly tres: ReadonlyMap<string, PriorityTerm>;
  /** Taken off the sum. */
  readonly nice: number;
  readonly assumed: readonly PriorityAssumption[];
}

/** An account, or a user in an account, as far as fair-share goes. */
export interface Shareholder extends Pick<Association, 'account' | 'user' | 'partition' | 'shares'> {
  readonly parent: Shareholder | null;
}

/** A line of `sshare -l`, under its own headings. Null stands where it prints nothing. */
export interface ShareRow {
  readonly holder: Shareholder;
  readonly normShares: number;
  /** Billing times seconds, after decay. `sshare` cuts off the fraction. */
  readonly rawUsage: number;
  readonly normUsage: number | null;
  readonly effectvUsage: number;
  readonly fairShare: number | null;
  /** Infinity for one that has used nothing. */
  readonly levelFs: number | null;
}
