import { commaList } from '../../base/spelling';
import type { Files } from '../../plan/plan';
import { findPair, subjectOf } from '../../syntax/config/statements';
import { applyEdits, dropLine, insertAt, setPairs, writeLine } from '../../syntax/config/text-edits';
import { settingsOf, statementsOf, type ConfigFile } from '../load/config-files';

/** Sets or removes a cluster-wide key where it is written, or adds it after the other settings. */
export function setSetting(files: Files, file: ConfigFile, key: string, value: string | null): Files {
  const statements = statementsOf(files, file);
  const pair = findPair(settingsOf(statements), key.toLowerCase());
  const written = statements.find(({ pairs }) => pair !== undefined && pairs.includes(pair));
  if (written?.pairs.length === 1 && value === null) return applyEdits(files, [dropLine(files, written)]);
  if (written) return applyEdits(files, setPairs(written, { [key]: value }));
  const own = statements.filter((statement) => statement.file === file);
  const firstRecord = own.findIndex((statement) => /^(nodename|partitionname)$/.test(subjectOf(statement) ?? ''));
  const after = firstRecord < 0 ? own.at(-1) : own[firstRecord - 1];
  return value === null
    ? files
    : applyEdits(files, [insertAt(file, after?.span.end ?? 0, writeLine({ [key]: value }))]);
}

export const settingText = (files: Files, file: ConfigFile, key: string): string | null =>
  findPair(settingsOf(statementsOf(files, file)), key.toLowerCase())?.value ?? null;

/** Changes the words of a list such as `SelectTypeParameters`. */
export function setWords(
  files: Files,
  key: string,
  remove: RegExp | null,
  add: readonly string[],
  fallback = '',
): Files {
  const written = commaList(settingText(files, 'slurm.conf', key) ?? fallback);
  const kept = written.filter((word) => !remove?.test(word));
  const words = [...kept, ...add.filter((word) => !kept.includes(word))];
  if (words.join() === written.join()) return files;
  return setSetting(files, 'slurm.conf', key, words.join(',') || null);
}
