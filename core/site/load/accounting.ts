import { unique } from '../../base/lists';
import { commaList } from '../../base/spelling';
import type { Accounting } from '../../model/accounting';
import type { Files } from '../../plan/plan';
import { findPair, type Pair } from '../../syntax/config/statements';
import { fileText } from './config-files';
import { DATABASE_FILE, readRecords } from './database/read-database';
import { resolve } from './database/resolve';
import { startOf, type Findings } from './findings';

/** Slurm keeps count of these with or without a database, in this order. */
export const BUILT_IN_TRES: readonly string[] = ['cpu', 'mem', 'energy', 'node', 'billing', 'fs/disk', 'vmem', 'pages'];

/** A misspelt or retired storage plugin has its own finding. */
export function usesSlurmdbd(settings: readonly Pair[]): boolean {
  const storage = findPair(settings, 'accountingstoragetype') ?? findPair(settings, 'defaultstoragetype');
  return storage !== undefined && !/none/i.test(storage.value);
}

export function readAccounting(settings: readonly Pair[], files: Files, findings: Findings): Accounting {
  const list = (name: string): string[] => commaList(findPair(settings, name)?.value.toLowerCase());
  const hasDaemon = usesSlurmdbd(settings);
  const clusterName = findPair(settings, 'clustername')?.value ?? '';
  const records = readRecords(fileText(files, DATABASE_FILE) ?? '', clusterName, findings);
  if (records && !hasDaemon) {
    const message = `${DATABASE_FILE} is set aside, since slurm.conf lacks AccountingStorageType=accounting_storage/slurmdbd.`;
    findings.add('not-modelled', 'database-unused', startOf(DATABASE_FILE), message);
  }
  const enforced = hasDaemon ? list('accountingstorageenforce') : [];
  const anyOf = (...words: string[]): boolean => enforced.some((word) => word === 'all' || words.includes(word));
  return {
    hasDaemon,
    database: hasDaemon && records ? resolve(records) : null,
    enforces: {
      associations: anyOf('associations', '1', 'limits', '2', 'safe', 'qos', 'wckeys'),
      limits: anyOf('limits', '2', 'safe'),
      qos: anyOf('qos'),
      safe: anyOf('safe'),
    },
    trackedTres: unique([...BUILT_IN_TRES, ...list('accountingstoragetres')]),
  };
}
