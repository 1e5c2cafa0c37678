import { at, groupBy } from '../../base/lists';
import { listed } from '../../explain/phrases';
import type { CommandId, Plan } from '../../plan/plan';
import { nearestRelease, RELEASES, type Release } from '../../releases/release';
import type { WorkKey } from '../../simulate/records';
import { causeOf, changesBetween } from './causes';
import type { Cause, ChangedFact } from './report';
import { runOn, type Run } from './run';
import type { UpgradedSite } from './site';

/** How a job or a step would fare in some other releases, which all treat it alike. */
export interface ReleaseNote {
  readonly key: WorkKey;
  readonly command: CommandId;
  readonly releases: readonly Release[];
  /** Of those, the one that is nearest to the plan's. The facts' and the causes' `after` is of this one. */
  readonly nearest: Release;
  /** "In 23.11 to 25.05, its task gets other GPUs." */
  readonly text: string;
  readonly facts: readonly ChangedFact[];
  readonly causes: readonly Cause[];
}

function namesOf(releases: readonly Release[]): string {
  const [first, last] = [at(releases, 0), at(releases, releases.length - 1)];
  const isRun = RELEASES.indexOf(last) - RELEASES.indexOf(first) === releases.length - 1;
  return isRun && releases.length > 2 ? `${first} to ${last}` : listed(releases, Infinity);
}

/** Plays a plan in every other release that would start with its files. The notes on the nearest releases come first. */
export function releaseNotes(plan: Plan, siteIn: (release: Release) => UpgradedSite): ReleaseNote[] {
  const own = nearestRelease(plan.slurm);
  let played: Run | undefined;
  const changes = RELEASES.filter((release) => release !== own).flatMap((release) => {
    const site = siteIn(release);
    if (!site.before.loaded.playable || !site.after.loaded.playable) return [];
    played ??= runOn(plan, site.before.loaded);
    return changesBetween(site, plan, played, runOn(plan, site.after.loaded)).map((change) => ({ ...change, release }));
  });
  const distance = (release: Release): number => Math.abs(RELEASES.indexOf(release) - RELEASES.indexOf(own));
  const notes = [...groupBy(changes, ({ key, summary }) => `${key} ${summary}`).values()].map((same): ReleaseNote => {
    const byDistance = same.toSorted((a, b) => distance(a.release) - distance(b.release));
    const { key, command, summary, facts, causes, release } = at(byDistance, 0);
    const releases = same.map((change) => change.release);
    return {
      key,
      command,
      releases,
      nearest: release,
      text: `In ${namesOf(releases)}, ${summary}.`,
      facts,
      causes: causes.map((id) => causeOf(id, { from: own, to: release })),
    };
  });
  return notes.sort((a, b) => distance(a.nearest) - distance(b.nearest));
}
