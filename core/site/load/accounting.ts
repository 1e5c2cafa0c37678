import { unique } from '../../base/lists';
import { commaList } from '../../base/spelling';
import type { Accounting } from '../../model/accounting';
import { findPair, type Pair } from '../../syntax/config/statements';

/** Slurm keeps count of these with or without a database, in this order. */
export const BUILT_IN_TRES: readonly string[] = ['cpu', 'mem', 'energy', 'node', 'billing', 'fs/disk', 'vmem', 'pages'];

/** A misspelt or retired storage plugin has its own finding. */
export function usesSlurmdbd(settings: readonly Pair[]): boolean {
  const storage = findPair(settings, 'accountingstoragetype') ?? findPair(settings, 'defaultstoragetype');
  return storage !== undefined && !/none/i.test(storage.value);
}

export function readAccounting(settings: readonly Pair[]): Accounting {
  const list = (name: string): string[] => commaList(findPair(settings, name)?.value.toLowerCase());
  const hasDaemon = usesSlurmdbd(settings);
  const enforced = hasDaemon ? list('accountingstorageenforce') : [];
  const anyOf = (...words: string[]): boolean => enforced.some((word) => word === 'all' || words.includes(word));
  return {
    hasDaemon,
    database: null,
    enforces: {
      associations: anyOf('associations', '1', 'limits', '2', 'safe', 'qos', 'wckeys'),
      limits: anyOf('limits', '2', 'safe'),
      qos: anyOf('qos'),
      safe: anyOf('safe'),
    },
    trackedTres: unique([...BUILT_IN_TRES, ...list('accountingstoragetres')]),
  };
}
