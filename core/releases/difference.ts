import type { Release } from './release';

/** A site's file, or the key that opens a line of slurm.conf. */
export type SettingPlace = 'slurm.conf' | 'NodeName' | 'PartitionName' | 'gres.conf' | 'cgroup.conf' | 'topology.conf';

/** One thing that Slurm does in some releases and not in others. */
export interface Difference {
  /** The first release with the rule, unless the oldest has it. */
  readonly since?: Release;
  /** The first release that has it no more. */
  readonly until?: Release;
  /** What it is about, in a few words. Like the next two, it is for admins, with `backticks` round what is typed. */
  readonly title: string;
  /** What Slurm does where the rule holds, in whole sentences. */
  readonly with: string;
  /** What it does in the other releases. */
  readonly without: string;
  /** The keys (`HashPlugin`) and values (`DebugFlags=TLS`) that Slurm has only where the rule holds. */
  readonly settings?: Readonly<Partial<Record<SettingPlace, readonly string[]>>>;
  /** The id of a case in `e2e/cases/releases-*.jsonl` that is exact, and that is not if this rule alone is turned over. */
  readonly recording: string;
}

export type Differences = Readonly<Record<string, Difference>>;
