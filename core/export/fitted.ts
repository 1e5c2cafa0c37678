import { defined } from '../base/data';
import { unique } from '../base/lists';
import { follows, following } from '../fit/following';
import type { Assumption, ClusterSource } from '../plan/plan';
import type { Playback } from '../simulate/playback';
import { NO_PARTITION } from '../simulate/stand-ins';
import { OPTIONS } from '../syntax/command/option-table';

/** Accounts and the text of placeholders are the user's own. The other kinds tell of nodes, or of options that go. */
function shareAssumption({ kind, key, label, value, choices, text }: Assumption): Assumption[] {
  if (kind === 'access') {
    const all = 'The job’s account, QOS and the like are taken to exist, and to set no limit on it.';
    return [{ kind, key: null, label, value: '', text: all }];
  }
  if (kind !== 'placeholder') return [defined({ kind, key, label, value, choices: choices && [...choices], text })];
  const option = OPTIONS.find(({ name, status }) => status === 'modelled' && label.startsWith(`--${name}=`));
  if (!option) return [];
  const said = `--${option.name} was a placeholder, and is ${value ? `read as ${value}` : 'left out'}.`;
  return [{ kind, key: null, label: `--${option.name}`, value, text: said }];
}

/** What a shared script takes for granted and no longer shows, since its unknown conditions and lists stay behind. */
export function assumedLines(original: Playback, shared: Playback): Assumption[] {
  const linesOf = ({ world }: Playback, id: string): number[] =>
    (world.reports.get(id)?.gaps ?? []).flatMap(({ line, placesNothing }) => (placesNothing ? [] : line));
  return original.plan.commands.flatMap(({ id }, place): Assumption[] => {
    const marked = linesOf(shared, id);
    const lines = unique(linesOf(original, id).filter((line) => !marked.includes(line))).sort((a, b) => a - b);
    if (lines.length === 0) return [];
    const where = `${lines.length > 1 ? 'lines' : 'line'} ${lines.slice(0, 20).join(', ')}`;
    const text = `In the original of command ${place + 1}, ${where} of the script rested on what only running it could tell. What was assumed is written out.`;
    return [{ kind: 'placeholder', key: null, label: 'Script', value: where, text }];
  });
}

/** `shared`, with what the original cluster assumes, and its stand-ins for the options in `kept`. */
export function withAssumptions(
  shared: ClusterSource,
  original: ClusterSource,
  kept: ReadonlySet<string>,
): ClusterSource {
  const { standIns, fit } = original;
  const values = Object.entries(standIns?.values ?? {}).filter(([key]) => key === NO_PARTITION || kept.has(key));
  const assumptions = original.assumptions?.flatMap(shareAssumption);
  const cluster = defined({
    ...shared,
    standIns: standIns && { values: Object.fromEntries(values), gpuTypes: { ...standIns.gpuTypes } },
    assumptions,
  });
  if (!fit || !follows(original)) return cluster;
  const chosen = Object.entries(fit.chosen ?? {}).filter(([name]) => assumptions?.some(({ key }) => key === name));
  return following(cluster, { preset: fit.preset, chosen: chosen.length > 0 ? Object.fromEntries(chosen) : undefined });
}
