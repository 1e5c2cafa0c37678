import { at, groupBy } from '../../base/lists';
import { counted } from '../../base/units';
import type { CauseGroup, CauseId, ConfigurationNote, ScriptStatus, ScriptUpgrade, UpgradeReport } from './report';

/** Headings for the scripts of each status. */
export const STATUS_WORDS: Readonly<Record<ScriptStatus, string>> = {
  changed: 'Changed',
  unchanged: 'Unchanged',
  assumed: 'No change seen, but that rests on assumptions',
  refused: 'Refused or never started under both releases, in whole or in part',
  unread: 'Not read or not played',
};

export const HOW_PLAYED =
  'Each script was simulated by itself on an idle cluster, and none was run. Waits behind other people’s jobs are not compared.';

export function headlineOf({ counts, scripts, changes }: UpgradeReport): string {
  const { changed, unread } = counts;
  if (changed > 0) return `${changed} of ${counted(scripts.length, 'script')} ${changed === 1 ? 'changes' : 'change'}.`;
  const ofConfiguration = changes ? 'The configuration has to change.' : '';
  if (scripts.length === 0) return ofConfiguration || 'The upgrade asks for no change to the configuration.';
  const compared = scripts.length - unread;
  const ofScripts =
    compared > 0 ? `No change is seen in ${counted(compared, 'script')}.` : 'No script could be compared.';
  return `${ofConfiguration} ${ofScripts}`.trim();
}

/** The statuses that some script has, in the order in which they matter. */
export const countLines = ({ counts }: UpgradeReport): { status: ScriptStatus; count: number; words: string }[] =>
  (['changed', 'unread', 'refused', 'assumed', 'unchanged'] as const)
    .map((status) => ({ status, count: counts[status], words: STATUS_WORDS[status] }))
    .filter(({ count }) => count > 0);

export const noteWords = ({ isNew, message, fix }: ConfigurationNote): string =>
  `${isNew ? '' : '(So today too.) '}${message}${fix === null ? '' : ` Fix: ${fix}.`}`;

const NO_FIX = {
  'none-found': 'No change of flags was found that keeps today’s behaviour.',
  'not-needed': 'No fix is needed: all that ran before runs as it did.',
  'not-sought': 'No fix was sought.',
} as const;

/** What to do about a script that changes. `advice` is in words that fit any script that needs the same. */
export function fixWords({ fix, noFix }: ScriptUpgrade, form: 'label' | 'advice' = 'label'): string {
  if (!fix) return NO_FIX[noFix ?? 'not-sought'];
  return `${fix[form]}. ${fix.isSafeBefore ? 'This can be done now.' : 'Do this at the upgrade, and not before.'}`;
}

export const changesFor = ({ changes }: ScriptUpgrade, cause: CauseId): ScriptUpgrade['changes'] =>
  changes.filter(({ causes }) => causes.includes(cause));

/** A group's scripts under what each should do, the commonest advice first. */
export function byAdvice(report: UpgradeReport, group: CauseGroup): { advice: string; scripts: ScriptUpgrade[] }[] {
  const members = group.scripts.map((place) => at(report.scripts, place));
  return [...groupBy(members, (script) => fixWords(script, 'advice'))]
    .map(([advice, scripts]) => ({ advice, scripts }))
    .sort((a, b) => b.scripts.length - a.scripts.length);
}
