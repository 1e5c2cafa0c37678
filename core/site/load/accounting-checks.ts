import { commaList, quoted } from '../../base/spelling';
import type { ReleaseRules } from '../../releases/rules';
import { findPair, type Pair, type Statement } from '../../syntax/config/statements';
import { removePair, replaceValue } from '../../syntax/config/text-edits';
import { BUILT_IN_TRES, usesSlurmdbd } from './accounting';
import { settingsOf } from './config-files';
import { fixWith, type Findings } from './findings';
import { recordsOf, type ConfigRecord } from './records';

const NAMED_TRES = /^(bb|fs|gres|ic|license)\//;
const KINDS = `${BUILT_IN_TRES.toSorted().join(', ')}, or a name after bb/, fs/, gres/, ic/ or license/`;
const DATABASE = 'AccountingStorageType=accounting_storage/slurmdbd';

/** A number, and then at most a unit's letter with anything after it. */
const WEIGHT = /^(?=.)\s*(?:[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)?(?:[kmgtp].*)?$/i;

interface Accounting {
  readonly hasDatabase: boolean;
  /** What AccountingStorageTRES adds, in lower case. */
  readonly tracked: readonly string[];
  readonly findings: Findings;
}

function checkTrackedTres(pair: Pair, { hasDatabase, findings }: Accounting): void {
  const added = commaList(pair.value).filter((name) => !BUILT_IN_TRES.includes(name.toLowerCase()));
  const unknown = added.find((name) => !NAMED_TRES.test(name.toLowerCase()));
  if (unknown !== undefined) {
    const prefixed = commaList(pair.value).map((name) => (name === unknown ? `gres/${name}` : name));
    const isGres = /^(gpu|mps|shard)\b/i.test(unknown);
    const fix = isGres ? fixWith(`Change to gres/${unknown}`, replaceValue(pair, prefixed.join(','))) : undefined;
    findings.error('bad-value', pair, `${quoted(unknown)} is no TRES. Slurm has ${KINDS}.`, fix);
  } else if (added[0] !== undefined && !hasDatabase)
    findings.lacking('needs-database', pair, `Slurm can track ${added[0]} only with ${DATABASE}.`);
}

function checkWeights(pair: Pair, { hasDatabase, tracked, findings }: Accounting): void {
  for (const item of pair.value.split(',').filter(Boolean)) {
    const [, written = '', weight = ''] = /^([^=]*)=(.*)$/.exec(item) ?? [];
    const name = written.toLowerCase();
    if (!WEIGHT.test(weight))
      findings.error('bad-value', pair, `${pair.key} takes weights such as CPU=1.0,Mem=0.25G, not ${quoted(item)}.`);
    else if (BUILT_IN_TRES.includes(name) || tracked.includes(name)) continue;
    else if (!NAMED_TRES.test(name))
      findings.error('bad-value', pair, `${quoted(written)} is no TRES. Slurm has ${KINDS}.`);
    else if (!hasDatabase) {
      const message = `A weight for ${written} needs it in AccountingStorageTRES, and ${DATABASE}.`;
      findings.lacking('tres-not-tracked', pair, message);
    } else if (!name.startsWith('bb/')) {
      const message = `AccountingStorageTRES does not list ${written}, so slurmctld stops unless the database knows it.`;
      findings.warn('tres-not-tracked', pair, message);
    }
  }
}

function checkQos(
  statements: readonly Statement[],
  partitions: readonly ConfigRecord[],
  rules: ReleaseRules,
  findings: Findings,
): void {
  const namesQos = ({ name, value }: Pair): boolean =>
    name === 'qos' || (value !== '' && !(name === 'allowqos' && /^all$/i.test(value)));
  const named = new Set(
    partitions.flatMap(({ pairs }) => ['qos', 'allowqos', 'denyqos'].flatMap((name) => findPair(pairs, name) ?? [])),
  );
  for (const statement of statements) {
    for (const pair of statement.pairs.filter((own) => named.has(own) && namesQos(own))) {
      const fix = fixWith(`Remove ${pair.key}`, removePair(statement, pair));
      const message = `There is no QOS without ${DATABASE}.`;
      if (rules.partitionQosNeedsDatabase) findings.lacking('needs-database', pair, message, fix);
      else findings.warn('needs-database', pair, message, fix);
    }
  }
}

/** TRES and QOS exist only as far as the accounting settings provide for them. */
export function checkAccounting(statements: readonly Statement[], rules: ReleaseRules, findings: Findings): void {
  const settings = settingsOf(statements);
  const tres = findPair(settings, 'accountingstoragetres');
  const tracked = commaList(tres?.value.toLowerCase());
  const accounting = {
    hasDatabase: usesSlurmdbd(settings),
    tracked: tracked.includes('gres/gpu') ? [...tracked, 'gres/gpumem', 'gres/gpuutil'] : tracked,
    findings,
  };
  const partitions = recordsOf(statements, 'partitionname');
  const isBasic = findPair(settings, 'prioritytype')?.value === 'priority/basic';
  const weights = [
    isBasic ? undefined : findPair(settings, 'priorityweighttres'),
    ...partitions.map(({ pairs }) => findPair(pairs, 'tresbillingweights')),
    ...recordsOf(statements, 'nodename').map(({ pairs }) => findPair(pairs, 'tresweights')),
  ];
  if (tres && /\s/.test(tres.value) && !rules.tresListMayHaveSpaces) findings.badValue(tres, 'a list without spaces');
  else if (tres) checkTrackedTres(tres, accounting);
  for (const pair of new Set(weights)) if (pair) checkWeights(pair, accounting);
  if (accounting.hasDatabase) return;
  checkQos(statements, partitions, rules, findings);
  const enforce = findPair(settings, 'accountingstorageenforce');
  if (enforce?.value && !findings.partial && !findings.hasErrorAt(enforce))
    findings.warn('value-ignored', enforce, `Slurm enforces nothing without ${DATABASE}.`);
}
