import type { Release, ReleaseRules } from '../../model/release';

/** The release that plans are played under. */
export const CURRENT_RELEASE = '26.05';

/** The first release with each rule. No other code compares versions. `e2e/cases/releases.jsonl` shows each one's absence. */
const SINCE: Readonly<Record<keyof ReleaseRules, Release>> = {
  stepsResumeInPickingOrder: '26.05',
  bindsGresOfLoneTask: '25.11',
};

export function rulesOf(release: Release): ReleaseRules {
  // A release is named for its year and month, so the names sort as text.
  const has = (rule: keyof ReleaseRules): boolean => release >= SINCE[rule];
  return {
    stepsResumeInPickingOrder: has('stepsResumeInPickingOrder'),
    bindsGresOfLoneTask: has('bindsGresOfLoneTask'),
  };
}
