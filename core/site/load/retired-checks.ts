import { groupBy } from '../../base/lists';
import { commaList } from '../../base/spelling';
import type { ConfigFix, TextEdit } from '../../model/diagnostic';
import type { Files } from '../../plan/plan';
import type { Slurm } from '../../releases/rules';
import { findPair, subjectOf, type Pair, type Statement } from '../../syntax/config/statements';
import { dropLine, insertAfter, replaceText, replaceValue, writeLine } from '../../syntax/config/text-edits';
import { settingsOf, type ConfigFile } from './config-files';
import { fixWith, modernising } from './findings';
import { appendTo, replaceWord } from './line-fixes';
import type { Reading } from './reading';
import { recordsOf } from './records';
import { historyOf, isOwnTo } from './release-settings';
import { RETIRED_KEYS, RETIRED_WORDS, type Heir, type RetiredKey } from './retired';

/** Every heir is a key of slurm.conf. */
export interface SlurmConf extends Reading {
  readonly statements: readonly Statement[];
}

/** A setting as it must become. `pair` is where it stands, if it is there already. */
interface Bequest {
  readonly key: string;
  readonly value: string;
  readonly pair: Pair | undefined;
}

/** `task/affinity` is `affinity`, and `keepalivetime=5` is the option `keepalivetime`. */
const optionOf = (word: string): string => word.toLowerCase().replace(/^.*\/|=.*$/g, '');

function bequestOf(heir: Heir, old: Pair, settings: readonly Pair[]): Bequest[] {
  const get = (key: string): Pair | undefined => findPair(settings, key.toLowerCase());
  const filled = (text: string): string => text.split('$').join(old.value);
  if ('set' in heir) {
    const plugin = heir.beside === undefined ? null : (get(heir.beside) ?? get('DefaultStorageType'));
    const isIdle = plugin === undefined || /none|slurmdbd/i.test(plugin?.value ?? '');
    return get(heir.set) || isIdle ? [] : [{ key: heir.set, value: filled(heir.value), pair: undefined }];
  }
  const pair = get(heir.addTo);
  const list = commaList(pair?.value).filter((word) => optionOf(word) !== 'none');
  if (list.some((word) => optionOf(word) === optionOf(heir.word))) return [];
  return [{ key: heir.addTo, value: [...list, filled(heir.word)].join(','), pair }];
}

function editsFor(row: RetiredKey, statement: Statement, bequests: readonly Bequest[], files: Files): TextEdit[] {
  const changes = bequests.flatMap(({ pair, value }) => (pair ? replaceValue(pair, value) : []));
  const lines = bequests.flatMap(({ pair, key, value }) => (pair ? [] : writeLine({ [key]: value })));
  const [old] = statement.pairs;
  const [only, another] = lines;
  if (!old || only === undefined) return [dropLine(files, statement), ...changes];
  if (row.file !== 'slurm.conf')
    return [dropLine(files, statement), ...changes, appendTo(files, 'slurm.conf', lines.join(''))];
  const more = another === undefined ? [] : [insertAfter(statement, lines.slice(1).join(''))];
  return [replaceText(old, only.trimEnd()), ...more, ...changes];
}

/** With FastSchedule=0, a NodeName line could leave out what the node would report. */
const describesEveryNode = (statements: readonly Statement[]): boolean =>
  recordsOf(statements, 'nodename').every(
    ({ pairs }) => findPair(pairs, 'realmemory') && findPair(pairs, 'cpus', 'procs', 'corespersocket'),
  );

function checkKey(
  row: RetiredKey,
  statement: Statement,
  pair: Pair,
  counts: boolean,
  { files, statements, slurm, findings }: SlurmConf,
): void {
  const heirs = counts ? (row.heirs ?? []) : [];
  const bequests = heirs.length > 0 ? heirs.flatMap((heir) => bequestOf(heir, pair, settingsOf(statements))) : [];
  const written = bequests.map(({ key, value }) => `${key}=${value}`).join(' and ');
  const fix = fixWith(
    bequests.length > 0 ? `Use ${written}` : `Remove ${pair.key}`,
    ...editsFor(row, statement, bequests, files),
  );
  const lacksHardware =
    counts && pair.name === 'fastschedule' && row.assumes !== undefined && !describesEveryNode(statements);
  const undecided =
    row.undecided ||
    lacksHardware ||
    // A file that was not read may hold the heir, which a new line would overrule.
    (findings.partial && bequests.some((bequest) => !bequest.pair)) ||
    // Another setting on the line must first get a line of its own.
    (statement.pairs.length > 1 && pair.name !== 'frontendname');
  const heirNames = (row.heirs ?? []).map((heir) =>
    'set' in heir ? heir.set : `${heir.addTo}=${optionOf(heir.word)}`,
  );
  const history = historyOf(row.file, pair.name);
  const message = [
    row.slurm === 'stops' && `Slurm ${slurm.release} no longer has ${pair.key}.${history}`,
    row.slurm === 'ignores' && `Slurm ${slurm.release} ignores ${pair.key}.${history}`,
    row.slurm === 'complains' && `${pair.key} is deprecated.`,
    row.says ?? (heirNames.length > 0 && `${heirNames.join(' with ')} replaces it.`),
    lacksHardware && 'First give every NodeName line the CPUs and RealMemory that slurmd -C prints.',
  ]
    .filter(Boolean)
    .join(' ');
  const alone = statement.pairs.length === 1 || !undecided;
  const offered = undecided ? fix : modernising(fix, row.assumes);
  if (row.slurm === 'stops') findings.error('key-removed', pair, message, alone ? offered : undefined);
  else findings.warn('key-obsolete', pair, message, alone ? offered : undefined);
}

function checkWords(statement: Statement, pair: Pair, settings: readonly Pair[], reading: Reading): void {
  const { files, slurm, findings } = reading;
  // Only the backfill scheduler reads its options.
  if (pair.name === 'schedulerparameters' && findPair(settings, 'schedulertype')?.value === 'sched/builtin') return;
  for (const row of RETIRED_WORDS.filter(({ key }) => key === pair.name)) {
    const word = commaList(pair.value).find(
      (own) => row.word.test(own) && !isOwnTo(slurm, 'slurm.conf', pair.name, own),
    );
    if (word === undefined) continue;
    const heir = row.use === undefined ? [] : [word.replace(row.word, row.use)];
    const label = heir.length > 0 ? `Use ${heir.join()}` : `Remove ${word}`;
    const fix: ConfigFix = fixWith(label, replaceWord(files, statement, pair, word, ...heir));
    const history = historyOf('slurm.conf', pair.name, word);
    const message = `Slurm ${slurm.release} no longer has ${word} in ${pair.key}.${history} ${row.says}`;
    findings.error('value-removed', pair, message, row.undecided ? fix : modernising(fix));
  }
}

const ROWS_OF_KEY = groupBy(
  RETIRED_KEYS.flatMap((row) => row.keys.map((key) => ({ name: key.toLowerCase(), row }))),
  ({ name }) => name,
);

/** The row of the table for the key that a line opens with. */
export const retiredKeyOf = (root: ConfigFile, statement: Statement, slurm: Slurm): RetiredKey | undefined =>
  ROWS_OF_KEY.get(subjectOf(statement) ?? '')?.find(
    ({ name, row }) =>
      row.file === root &&
      (row.under === undefined ? !isOwnTo(slurm, root, name) : slurm.rules[row.under]) &&
      (row.when?.test(statement.pairs[0]?.value ?? '') ?? true),
  )?.row;

/** Finds what older releases took and this one does not. Each fix comes from the table, never from a spelling. */
export function checkRetired(root: ConfigFile, statements: readonly Statement[], slurmConf: SlurmConf): void {
  const last = new Map(settingsOf(statements).map((pair) => [pair.name, pair]));
  const settings = [...last.values()];
  for (const statement of statements) {
    const [pair] = statement.pairs;
    if (!pair) continue;
    const [row, counts] = [retiredKeyOf(root, statement, slurmConf.slurm), last.get(pair.name) === pair];
    if (row) checkKey(row, statement, pair, counts, slurmConf);
    else if (root === 'slurm.conf' && counts) checkWords(statement, pair, settings, slurmConf);
  }
}
