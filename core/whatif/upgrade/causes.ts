import { cached } from '../../base/lists';
import type { Plan } from '../../plan/plan';
import { nearestRelease } from '../../releases/release';
import { behaviourIn, DIFFERENCES } from '../../releases/rules';
import type { WorkKey } from '../../simulate/records';
import { describeChange, differingKeys, followsItsJob } from './changes';
import type { Cause, CauseId, Upgrade, WorkChange } from './report';
import { runOn, type Run } from './run';
import type { UpgradedSite } from './site';

export function causeOf(id: CauseId, { from, to }: Upgrade): Cause {
  if (id === 'configuration')
    return {
      id,
      title: 'The cluster’s configuration',
      before: 'The cluster runs with its present settings.',
      after: 'Some of its settings have to change, and they bear on where work lands.',
    };
  const [before, after] = [behaviourIn(id, nearestRelease(from)), behaviourIn(id, nearestRelease(to))];
  return { id, title: DIFFERENCES[id].title, before, after };
}

/** A part of `candidates` that is enough and has nothing to spare, found by halving. Earlier ones are preferred. */
function leastOf<Item>(candidates: readonly Item[], isEnough: (some: readonly Item[]) => boolean): Item[] {
  function beside(taken: readonly Item[], open: readonly Item[]): Item[] {
    if (open.length === 0 || isEnough(taken)) return [];
    if (open.length === 1) return [...open];
    const [first, second] = [open.slice(0, open.length >> 1), open.slice(open.length >> 1)];
    const ofSecond = beside([...taken, ...first], second);
    return [...beside([...taken, ...ofSecond], first), ...ofSecond];
  }
  return beside([], candidates);
}

/** Each job and step that differs, with what causes that: the fewest rules to turn over for the old release to do as the new. */
export function changesBetween(site: UpgradedSite, plan: Plan, before: Run, after: Run): WorkChange[] {
  const keys = differingKeys(before.conducts, after.conducts);
  if (keys.length === 0) return [];
  const tried = new Map<string, ReadonlySet<WorkKey>>([['', new Set(keys)]]);
  /** The work that is not yet as it is after the upgrade. */
  const leftWith = (causes: readonly CauseId[]): ReadonlySet<WorkKey> =>
    cached(
      tried,
      causes.toSorted().join(),
      () => new Set(differingKeys(runOn(plan, site.with(causes)).conducts, after.conducts)),
    );
  const isEnough = (causes: readonly CauseId[]): boolean => leftWith(causes).size === 0;
  const asked = site.causes.filter((cause) => after.asked.has(cause));
  const needed = leastOf(isEnough(asked) ? asked : site.causes, isEnough);
  function causesOf(key: WorkKey): CauseId[] {
    if (needed.length < 2) return needed;
    const essential = needed.filter((cause) => leftWith(needed.filter((other) => other !== cause)).has(key));
    // None is essential where each of several would do it alone.
    const sufficient = essential.length > 0 ? essential : needed.filter((cause) => !leftWith([cause]).has(key));
    return sufficient.length > 0 ? sufficient : needed;
  }
  return keys
    .filter((key) => !followsItsJob(key, before.conducts, after.conducts))
    .map((key) => ({ ...describeChange(key, before, after), causes: causesOf(key) }));
}
