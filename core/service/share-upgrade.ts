import { at, unique } from '../base/lists';
import { shareDevices, WITHHELD } from '../export/options';
import { sharePlayed } from '../export/share-plan';
import { inRelease } from '../plan/in-release';
import type { Plan } from '../plan/plan';
import type { Cause, CauseGroup, ChangedFact, ScriptStatus, UpgradeReport } from '../whatif/upgrade/report';
import type { UpgradedSite } from '../whatif/upgrade/site';
import { byAdvice, changesFor, countLines, fixWords, headlineOf, HOW_PLAYED } from '../whatif/upgrade/words';
import { scenesOf, type UpgradeScene, type UpgradeScenes } from './views/upgrade-scenes';

export interface SharedScript {
  readonly name: string;
  /** The lines that change, and those that its fix edits. */
  readonly lines: readonly number[];
  readonly fixLines: readonly number[];
  readonly summary: string;
  readonly restsOnAssumptions: boolean;
}

export interface SharedGroup {
  readonly cause: Cause;
  readonly count: number;
  readonly example: {
    readonly name: string;
    readonly line: number | null;
    /** Only what bears on placement. */
    readonly text: string;
    readonly summary: string;
    readonly facts: readonly ChangedFact[];
    readonly fix: string;
    readonly scenes: UpgradeScenes;
  };
  readonly fixes: readonly { readonly advice: string; readonly scripts: readonly SharedScript[] }[];
}

/**
 * All of an upgrade report that may go to a site's users. It has no text of the configuration, and of a script only its
 * name, its line numbers and the options that bear on placement.
 */
export interface SharedUpgrade {
  readonly from: string;
  readonly to: string;
  readonly headline: string;
  readonly howPlayed: string;
  readonly statuses: readonly {
    readonly status: ScriptStatus;
    readonly words: string;
    readonly names: readonly string[];
  }[];
  readonly groups: readonly SharedGroup[];
  readonly otherCauses: readonly Cause[];
}

/** A GPU's variable can hold its UUID, or whatever a script put there. */
const shareVariables = (pairs: string): string =>
  pairs.replace(/=(.*?)(?= [A-Z_]+=|$)/gs, (whole, value: string) =>
    shareDevices(value) === value ? whole : `=${WITHHELD}`,
  );

const shareFact = ({ aspect, what, before, after }: ChangedFact): ChangedFact =>
  aspect === 'variables'
    ? { aspect, what, before: shareVariables(before), after: shareVariables(after) }
    : { aspect, what, before, after };

function shareScene(
  { simulation, position, selected, tasks }: UpgradeScene,
  textOf: (key: string) => string,
): UpgradeScene {
  const work = simulation.work.map((own) => ({ ...own, name: '', text: textOf(own.key) }));
  return { simulation: { ...simulation, work, findings: [], reports: new Map() }, position, selected, tasks };
}

function shareExample(
  report: UpgradeReport,
  { example }: CauseGroup,
  plan: Plan,
  site: UpgradedSite,
): SharedGroup['example'] {
  const script = at(report.scripts, example.script);
  const { line, summary, facts } = at(
    script.changes.filter(({ key }) => key === example.key),
    0,
  );
  const twins = [site.before, site.after].map(
    ({ source }, side) =>
      sharePlayed(inRelease({ ...plan, cluster: source }, side === 0 ? report.from : report.to), false).shared.world
        .records,
  );
  const textOf = (key: string): string => twins.flatMap((records) => records.get(key)?.origin.text ?? [])[0] ?? '';
  const { before, after, nodes } = scenesOf(site, plan, example.key);
  return {
    name: script.name,
    line,
    text: textOf(example.key),
    summary,
    facts: facts.map(shareFact),
    fix: fixWords(script, 'advice'),
    scenes: { before: shareScene(before, textOf), after: shareScene(after, textOf), nodes },
  };
}

export function shareUpgrade(
  report: UpgradeReport,
  examples: readonly Plan[],
  siteOf: (plan: Plan) => UpgradedSite,
): SharedUpgrade {
  const groups = report.groups.map((group, place): SharedGroup => {
    const plan = at(examples, place);
    const fixes = byAdvice(report, group).map(({ advice, scripts }) => ({
      advice,
      scripts: scripts.map((script) => {
        const changes = changesFor(script, group.cause.id);
        return {
          name: script.name,
          lines: unique(changes.flatMap(({ line }) => line ?? [])),
          fixLines: script.fix?.edits.flatMap(({ line }) => line ?? []) ?? [],
          summary: at(changes, 0).summary,
          restsOnAssumptions: script.assumptions.length > 0,
        };
      }),
    }));
    return {
      cause: group.cause,
      count: group.scripts.length,
      example: shareExample(report, group, plan, siteOf(plan)),
      fixes,
    };
  });
  const statuses = countLines(report).map(({ status, words }) => ({
    status,
    words,
    names: report.scripts.flatMap((script) => (script.status === status ? script.name : [])),
  }));
  const { from, to, otherCauses } = report;
  return { from, to, headline: headlineOf(report), howPlayed: HOW_PLAYED, statuses, groups, otherCauses };
}
