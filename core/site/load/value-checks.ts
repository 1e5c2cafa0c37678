import { quoted } from '../../base/spelling';
import type { ConfigFix } from '../../model/diagnostic';
import type { Files } from '../../plan/plan';
import type { SettingPlace } from '../../releases/difference';
import type { ReleaseRules } from '../../releases/rules';
import { findPair, subjectOf, type Pair, type Statement } from '../../syntax/config/statements';
import { replaceValue } from '../../syntax/config/text-edits';
import { TOPOLOGY_YAML } from '../../syntax/config/topology-written';
import { fileText, settingsOf, type ConfigFile } from './config-files';
import { fixWith } from './findings';
import { CGROUP_FORMS, NODE_FORMS, partitionForms, POWER_ACTION_FORMS, settingForms, type KeyForms } from './key-forms';
import { dropPair, replaceWord } from './line-fixes';
import type { Reading } from './reading';
import { recordsOf } from './records';
import { historyOf, isOwnTo, isTooNew, placeOfLine } from './release-settings';
import type { Form } from './value-forms';

/** By the key that opens a line. */
const recordForms = (rules: ReleaseRules): ReadonlyMap<string, KeyForms> =>
  new Map<string, KeyForms>([
    ['nodename', NODE_FORMS],
    ['partitionname', partitionForms(rules)],
    ['poweraction', POWER_ACTION_FORMS],
    ['nodeset', new Map()],
    ['downnodes', new Map()],
  ]);

/** Slurm reads the first of two such keys only where the second is absent. */
const GIVES_WAY_TO: Readonly<Record<string, string>> = {
  acctgatherinfinibandtype: 'acctgatherinterconnecttype',
  cryptotype: 'credtype',
  jobcontainertype: 'namespacetype',
  propagateresourcelimits: 'propagateresourcelimitsexcept',
  shared: 'oversubscribe',
};

/** A partition does not take these from a DEFAULT line. */
const NOT_INHERITED = ['selecttypeparameters', 'suspendtime'];

/** The last pair of each key, unless another key overrules it. */
function lastPairs(pairs: readonly Pair[]): Pair[] {
  const last = new Map(pairs.map((pair) => [pair.name, pair]));
  for (const [key, other] of Object.entries(GIVES_WAY_TO)) if (last.has(other)) last.delete(key);
  if (last.get('prioritytype')?.value === 'priority/basic') last.delete('prioritysitefactorplugin');
  return [...last.values()];
}

function pairsThatCount(statements: readonly Statement[], subjects: readonly string[]): Set<Pair> {
  const records = subjects.flatMap((subject) =>
    recordsOf(statements, subject).flatMap(({ statement, pairs }) =>
      lastPairs(pairs).filter(
        (pair) => subject !== 'partitionname' || !NOT_INHERITED.includes(pair.name) || statement.pairs.includes(pair),
      ),
    ),
  );
  return new Set([...lastPairs(settingsOf(statements)), ...records]);
}

/** A pair, and where it stands. */
interface Subject {
  readonly place: SettingPlace;
  readonly statement: Statement;
  readonly pair: Pair;
}

const wordsOf = (form: Form | undefined, value: string): string[] =>
  form && !form.isList ? [value] : value.split(',').filter(Boolean);

const turnsOff = (form: Form | undefined, value: string): boolean => form?.takesNone === true && /none/i.test(value);

function fixFor({ statement, pair }: Subject, files: Files, isList: boolean, word: string, meant?: string): ConfigFix {
  if (!isList)
    return meant === undefined
      ? fixWith(`Remove ${pair.key}`, dropPair(files, statement, pair))
      : fixWith(`Change to ${meant}`, replaceValue(pair, meant));
  return meant === undefined
    ? fixWith(`Remove ${word.trim()}`, replaceWord(files, statement, pair, word.trim()))
    : fixWith(`Change to ${meant}`, replaceWord(files, statement, pair, word.trim(), meant));
}

/** To a release, a word that came later is like any other that it does not know: fatal in some keys, and not in others. */
function checkAge(subject: Subject, form: Form | undefined, { files, slurm, findings }: Reading): void {
  const { place, pair } = subject;
  const word = wordsOf(form, pair.value).find((own) => isTooNew(slurm, place, pair.name, own));
  if (word === undefined || turnsOff(form, pair.value)) return;
  const stops = form !== undefined && !form.tolerated;
  const verb = stops ? 'does not have' : 'ignores';
  const message = `Slurm ${slurm.release} ${verb} ${word} in ${pair.key}.${historyOf(place, pair.name, word)}`;
  const fix = fixFor(subject, files, !form || form.isList === true, word);
  findings.add(stops ? 'error' : 'warning', 'value-too-new', pair, message, fix);
}

function checkValue(subject: Subject, form: Form, mayBeOwn: boolean, { files, slurm, findings }: Reading): void {
  const { place, pair } = subject;
  // A plugin's name is that of its file, in lower case.
  const isListed = (own: string): boolean =>
    isOwnTo(slurm, place, pair.name, own) && (!form.plugin || own === own.toLowerCase());
  const word = wordsOf(form, pair.value).find((own) => !form.accepts(own) && !isListed(own));
  const code = form.plugin ? 'unknown-plugin' : form.tolerated ? 'value-ignored' : 'bad-value';
  if (word === undefined || turnsOff(form, pair.value) || findings.hasEnough(code)) return;
  const near = form.suggest?.(word) ?? undefined;
  const meant = near !== undefined && isTooNew(slurm, place, pair.name, near) ? undefined : near;
  const fix = fixFor(subject, files, form.isList === true, word, meant);
  const isTaken = (choice: string): boolean => !isTooNew(slurm, place, pair.name, choice);
  const takes = form.takes.replace(/(?<=^(?:one|any) of ).*/, (list) => list.split(', ').filter(isTaken).join(', '));
  const message = `${pair.key} takes ${takes}, not ${quoted(word)}.${historyOf(place, pair.name, word)}`;
  if (form.tolerated) findings.warn(code, pair, `${message} Slurm ignores it.`, fix);
  else if (form.plugin !== 'open') findings.error(code, pair, message, fix);
  else {
    const severity = mayBeOwn ? 'warning' : 'error';
    findings.add(severity, code, pair, `${message} Slurm stops unless you have installed a plugin of that name.`, fix);
  }
}

/** In a whole folder, a plugin that Slurm does not come with is an error unless PluginDir points to others. */
export function checkValues(root: ConfigFile, statements: readonly Statement[], reading: Reading): void {
  const { files, slurm, isFolder, findings } = reading;
  const records = recordForms(slurm.rules);
  const counting = pairsThatCount(statements, [...records.keys()]);
  // With a topology.yaml, Slurm never loads the plugin that this names.
  if (slurm.rules.readsTopologyYaml && fileText(files, TOPOLOGY_YAML) !== undefined)
    for (const pair of counting) if (pair.name === 'topologyplugin') counting.delete(pair);
  const mayBeOwn = !isFolder || findPair(settingsOf(statements), 'plugindir') !== undefined;
  const settings = root === 'slurm.conf' ? settingForms(slurm.rules) : CGROUP_FORMS;
  for (const statement of statements) {
    const place = placeOfLine(root, statement);
    const forms = root === 'gres.conf' ? undefined : (records.get(subjectOf(statement) ?? '') ?? settings);
    for (const pair of statement.pairs.filter((own) => !findings.hasErrorAt(own))) {
      const [subject, form] = [{ place, statement, pair }, forms?.get(pair.name)];
      if (pair.valueSpan.start === pair.valueSpan.end) {
        const fix = fixWith(`Remove ${pair.key}`, dropPair(files, statement, pair));
        findings.error('bad-value', pair, `${pair.key} has no value.`, fix);
        continue;
      }
      if (root === 'gres.conf' || counting.has(pair)) checkAge(subject, form, reading);
      if (form && (form.checkedAsRead || counting.has(pair))) checkValue(subject, form, mayBeOwn, reading);
    }
  }
}
