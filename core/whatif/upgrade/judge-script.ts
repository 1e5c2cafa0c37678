import { at, groupBy, unique } from '../../base/lists';
import { assumptionsOf } from '../../fit/assumptions';
import type { Diagnostic } from '../../model/diagnostic';
import type { Plan } from '../../plan/plan';
import { sitePath } from '../../site/config-diff';
import type { LoadedCluster } from '../../site/load/load-cluster';
import { ASSUMED } from '../../syntax/command/other-options';
import { refusesCommand } from '../../syntax/command/release-options';
import { changesBetween } from './causes';
import { commandError, fateWords } from './changes';
import { findKeepingFix, missesIn } from './keep';
import type { ScriptUpgrade, WorkChange } from './report';
import { runOn, type Run } from './run';
import type { UpgradedSite } from './site';

const NOTHING = { problem: null, assumptions: [], changes: [], causes: [], fix: null, noFix: null } as const;

export const unreadScript = (name: string, problem: string): ScriptUpgrade => ({
  name,
  status: 'unread',
  ...NOTHING,
  problem,
});

function whyUnplayable(plan: Plan, { playable, findings }: LoadedCluster, release: string): string | null {
  const error = playable ? undefined : findings.find(({ severity }) => severity === 'error');
  if (!error) return null;
  return `The configuration has errors under Slurm ${release}, the first at ${sitePath(plan.cluster, error.file)}:${error.line}.`;
}

/** A refused option is no doubt: its work counts as refused. */
const isDoubt = (diagnostic: Diagnostic): boolean =>
  diagnostic.severity === 'not-modelled' || (diagnostic.message.endsWith(ASSUMED) && !refusesCommand(diagnostic));

/** What the play takes for granted or leaves out. */
function doubtsIn({ world }: Run): string[] {
  return [
    ...[...world.reports.values()].flatMap(({ diagnostics, scriptDiagnostics, gaps }) => [
      ...gaps.filter(({ placesNothing }) => !placesNothing),
      ...[...diagnostics, ...scriptDiagnostics].filter(isDoubt),
    ]),
    ...(world.cutShort ? [{ message: 'It is too long to be played to its end.' }] : []),
  ].map(({ message }) => message);
}

/** Why some of the plan does not run. */
function obstacleIn({ plan, world, conducts }: Run): string | null {
  const stopped = [...conducts.values()].find(({ fate }) => fate !== 'starts');
  if (!stopped || world.cutShort) return plan.commands.flatMap(({ id }) => commandError(world, id) ?? [])[0] ?? null;
  const { kind, origin } = stopped.record;
  return `${kind === 'job' ? 'The job' : 'A step'}${origin.line === null ? '' : ` on line ${origin.line}`} ${fateWords(stopped)}`;
}

const folded = (changes: readonly WorkChange[]): ScriptUpgrade['changes'] =>
  [
    ...groupBy(changes, ({ command, line, kind, aspects, causes }) =>
      [command, line, kind, aspects, causes].join(),
    ).values(),
  ].map((same) => ({ ...at(same, 0), count: same.length }));

/** Plays a script or a plan under both releases. */
export function judgeScript(site: UpgradedSite, name: string, plan: Plan, seeksFix: boolean): ScriptUpgrade {
  const { from, to } = site.upgrade;
  const unplayable = whyUnplayable(plan, site.before.loaded, from) ?? whyUnplayable(plan, site.after.loaded, to);
  if (unplayable !== null) return unreadScript(name, unplayable);
  if (plan.commands.length === 0) return unreadScript(name, 'It has no commands.');
  const [before, after] = [site.playBefore(plan), runOn(plan, site.after.loaded)];
  const ofCluster = assumptionsOf(plan.cluster).filter(({ chosen }) => !chosen);
  const assumptions = unique([
    ...site.assumptions,
    ...ofCluster.map(({ text }) => text),
    ...doubtsIn(before),
    ...doubtsIn(after),
  ]);
  const changes = changesBetween(site, plan, before, after);
  if (changes.length === 0) {
    const problem = obstacleIn(after);
    const status = problem === null ? (assumptions.length > 0 ? 'assumed' : 'unchanged') : 'refused';
    return { name, status, ...NOTHING, problem, assumptions };
  }
  const misses = missesIn(before.conducts, after.conducts);
  const fix = seeksFix && misses.length > 0 ? findKeepingFix(site, plan, before, misses) : null;
  const lack = seeksFix ? 'none-found' : 'not-sought';
  return {
    name,
    status: 'changed',
    problem: null,
    assumptions,
    changes: folded(changes),
    causes: unique(changes.flatMap(({ causes }) => causes)),
    fix,
    noFix: fix ? null : misses.length === 0 ? 'not-needed' : lack,
  };
}
