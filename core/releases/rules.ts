import type { Difference } from './difference';
import { CURRENT_RELEASE, nearestRelease, RELEASES, type Release } from './release';
import { BINDING } from './table/binding';
import { CONFIGURATION } from './table/configuration';
import { JOB_GRES } from './table/job-gres';
import { JOBS } from './table/jobs';
import { OPTIONS } from './table/options';
import { QUEUE } from './table/queue';
import { STEPS } from './table/steps';
import { TOPOLOGY } from './table/topology';

/** The table, under the headings that the manual gives its parts. */
export const SECTIONS = {
  'Options and variables': OPTIONS,
  Jobs: JOBS,
  'GPUs of jobs': JOB_GRES,
  Steps: STEPS,
  Binding: BINDING,
  Topology: TOPOLOGY,
  'The queue': QUEUE,
  Configuration: CONFIGURATION,
} as const;

type NamesIn<Section> = Section extends unknown ? keyof Section : never;

export type RuleName = NamesIn<(typeof SECTIONS)[keyof typeof SECTIONS]>;

/** Whether each rule holds. Code asks for a rule by what it does, and never compares versions. */
export type ReleaseRules = Readonly<Record<RuleName, boolean>>;

/** Everything that differs between the releases that are modelled. */
export const DIFFERENCES = Object.fromEntries(
  Object.values(SECTIONS).flatMap((section) => Object.entries<Difference>(section)),
) as Readonly<Record<RuleName, Difference>>;

export const RULE_NAMES = Object.keys(DIFFERENCES) as readonly RuleName[];

export function holdsIn({ since, until }: Difference, release: Release): boolean {
  const place = RELEASES.indexOf(release);
  return (!since || place >= RELEASES.indexOf(since)) && (!until || place < RELEASES.indexOf(until));
}

export const rulesOf = (release: Release): ReleaseRules =>
  Object.fromEntries(RULE_NAMES.map((name) => [name, holdsIn(DIFFERENCES[name], release)])) as ReleaseRules;

/** The release in play. */
export interface Slurm {
  /** For messages alone. What it does is in `rules`. */
  readonly release: Release;
  readonly rules: ReleaseRules;
}

export function slurmOf(version: string = CURRENT_RELEASE, turned?: Partial<ReleaseRules>): Slurm {
  const release = nearestRelease(version);
  return { release, rules: { ...rulesOf(release), ...turned } };
}

/** The rules that hold in one of the two releases and not in the other. */
export const rulesBetween = (one: Release, other: Release): RuleName[] =>
  RULE_NAMES.filter((name) => holdsIn(DIFFERENCES[name], one) !== holdsIn(DIFFERENCES[name], other));

/** What a release does about a rule, in words. */
export function behaviourIn(name: RuleName, release: Release): string {
  const difference = DIFFERENCES[name];
  return holdsIn(difference, release) ? difference.with : difference.without;
}
