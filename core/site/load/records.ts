import { expandHostlist } from '../../base/hostlist';
import { LIMITS } from '../../base/limits';
import { at } from '../../base/lists';
import { quoted } from '../../base/spelling';
import type { Severity } from '../../model/diagnostic';
import { subjectOf, type Pair, type Statement } from '../../syntax/config/statements';
import type { Findings } from './findings';

/** A NodeName or PartitionName line, after the DEFAULT lines above it. */
export interface ConfigRecord {
  readonly statement: Statement;
  readonly head: Pair;
  /** The defaults come first, so that the line's own pairs win. */
  readonly pairs: readonly Pair[];
}

export function recordsOf(statements: readonly Statement[], subject: string): ConfigRecord[] {
  const defaults = new Map<string, Pair>();
  return statements.flatMap((statement) => {
    if (subjectOf(statement) !== subject) return [];
    const head = at(statement.pairs, 0);
    const own = statement.pairs.slice(1);
    if (head.value.toUpperCase() !== 'DEFAULT') return [{ statement, head, pairs: [...defaults.values(), ...own] }];
    for (const pair of own) defaults.set(pair.name, pair);
    return [];
  });
}

/** `malformed` is how grave a list is that Slurm cannot read: in some places it only passes over the line. */
export function readHostlist(
  pair: Pair,
  findings: Findings,
  limit: number = LIMITS.nodes,
  malformed: Severity = 'error',
): string[] {
  if (!findings.countNames(pair, 0)) return [];
  const names = expandHostlist(pair.value, limit);
  if (names.ok) return findings.countNames(pair, names.value.length) ? names.value : [];
  if (names.problem === 'malformed')
    findings.add(malformed, 'bad-list', pair, `${quoted(pair.value)} is not a list such as n[01-04],m7.`);
  else {
    const message = `${quoted(pair.value)} names more than the ${limit} that Stepscope’s limit leaves room for.`;
    findings.error('list-too-long', pair, message);
  }
  return [];
}

/** Each node's NodeName line. */
export type NodeRecords = ReadonlyMap<string, ConfigRecord>;
