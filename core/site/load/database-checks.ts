import { unique } from '../../base/lists';
import type { Accounting, AccountingDatabase, Association, Qos } from '../../model/accounting';
import type { Tres } from '../../model/tres';
import { findPair, type Pair, type Statement } from '../../syntax/config/statements';
import { settingsOf } from './config-files';
import { DATABASE_FILE } from './database/read-database';
import { startOf, type Findings } from './findings';
import { recordsOf } from './records';

const PASTE = 'Import the output of sacctmgr dump and sacctmgr -P show qos.';

function tresLimitsOf(holder: Qos | Association): Tres[] {
  const { grpTres, grpTresMins, grpTresRunMins, maxTresPerJob, maxTresPerNode, maxTresMinsPerJob } = holder;
  const shared = [grpTres, grpTresMins, grpTresRunMins, maxTresPerJob, maxTresPerNode, maxTresMinsPerJob];
  if (!('perUser' in holder)) return shared;
  const { perUser, perAccount, minTresPerJob } = holder;
  return [...shared, minTresPerJob, perUser.tres, perUser.tresRunMins, perAccount.tres, perAccount.tresRunMins];
}

function hasLimits(holder: Qos | Association): boolean {
  const per =
    'perUser' in holder
      ? [holder.perUser, holder.perAccount].flatMap(({ jobs, submitJobs }) => [jobs, submitJobs])
      : [holder.maxJobs, holder.maxSubmitJobs];
  const counts = [holder.grpJobs, holder.grpSubmitJobs, holder.grpWall, holder.maxWall, ...per];
  return counts.some((count) => count !== null) || tresLimitsOf(holder).some(({ size }) => size > 0);
}

function checkLimits({ enforces, trackedTres }: Accounting, database: AccountingDatabase, findings: Findings): void {
  const holders = [...database.qos.values(), ...database.associations].filter(hasLimits);
  const start = startOf(DATABASE_FILE);
  if (holders.length > 0 && !enforces.limits) {
    const message = `${DATABASE_FILE} sets limits, and Slurm applies none without AccountingStorageEnforce=limits.`;
    findings.warn('limits-not-enforced', start, message);
    return;
  }
  const limited = unique(holders.flatMap((holder) => tresLimitsOf(holder).flatMap((tres) => [...tres.keys()])));
  const untracked = limited.filter((name) => !trackedTres.includes(name));
  if (untracked.length > 0) {
    const message = `AccountingStorageTRES does not list ${untracked.slice(0, 5).join(', ')}, so a limit on that is taken to have no effect.`;
    findings.warn('tres-not-tracked', start, message);
  }
  if (holders.some(({ grpTresMins, grpWall }) => grpTresMins.size > 0 || grpWall !== null)) {
    const message = 'Earlier usage is not known: only the plan’s own jobs count towards GrpTRESMins and GrpWall.';
    findings.add('not-modelled', 'usage-unknown', start, message);
  }
}

function checkPartitionQos(pairs: readonly Pair[], { qos }: AccountingDatabase, findings: Findings): void {
  for (const pair of pairs) {
    const lacking = pair.value
      .toLowerCase()
      .split(',')
      .filter((name) => name !== 'all' && name !== '' && !qos.has(name));
    const message = `${DATABASE_FILE} has no QOS ${lacking.join(', ')}. slurmctld does not start unless the database has, and its limits are not known here.`;
    if (lacking.length > 0) findings.warn('qos-unknown', pair, message);
  }
}

/** Where slurm.conf rests on more of the database than the plan holds, or does not let its limits take effect. */
export function checkDatabase(accounting: Accounting, statements: readonly Statement[], findings: Findings): void {
  const { hasDaemon, database, enforces } = accounting;
  if (!hasDaemon) return;
  const settings = settingsOf(statements);
  const enforce = enforces.associations ? findPair(settings, 'accountingstorageenforce') : undefined;
  const partitions = recordsOf(statements, 'partitionname');
  const pairsOf = (...keys: string[]): Pair[] =>
    unique(partitions.flatMap(({ pairs }) => keys.flatMap((key) => findPair(pairs, key) ?? [])));
  if (!database) {
    const preempts = findPair(settings, 'preempttype');
    const cause = enforce ?? pairsOf('qos')[0] ?? (preempts?.value.endsWith('qos') ? preempts : undefined);
    const message = `${cause?.key} is set, and the plan has no listing of sacctmgr: any account and QOS is taken to exist, to set no limit and to preempt no job. ${PASTE}`;
    if (cause) findings.add('not-modelled', 'database-unknown', cause, message);
    return;
  }
  if (enforce && !database.listsUsers) {
    const message = `${DATABASE_FILE} lists no users, so any user and account is let in, with no limits but those of QOS. Import the output of sacctmgr dump.`;
    findings.add('not-modelled', 'database-unknown', enforce, message);
  }
  checkPartitionQos(pairsOf('qos', 'allowqos', 'denyqos'), database, findings);
  checkLimits(accounting, database, findings);
}
