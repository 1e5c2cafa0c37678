import { groupBy } from '../../../base/lists';
import type { AccountingDatabase, Association, Limits, LimitsPer, Qos } from '../../../model/accounting';
import type { Tres } from '../../../model/tres';
import { preemptModeIn } from '../../../syntax/preempt-mode';
import { namesOf, SHARES_OF_PARENT, type Entry } from './entry';
import { ROOT, type Records } from './records';

/** An association inherits each `Max…` limit that it lacks, TRES by TRES. A `Grp…` limit stays where it is set. */
function limitsOf(entry: Entry, parent: Limits | null): Limits {
  const merged = (key: string, inherited: Tres | undefined): Tres =>
    inherited?.size ? new Map([...inherited, ...entry.tres(key)]) : entry.tres(key);
  return {
    grpJobs: entry.number('GrpJobs'),
    grpJobsAccrue: entry.number('GrpJobsAccrue'),
    grpSubmitJobs: entry.number('GrpSubmitJobs'),
    grpWall: entry.number('GrpWall'),
    grpTres: entry.tres('GrpTRES'),
    grpTresMins: entry.tres('GrpTRESMins'),
    grpTresRunMins: entry.tres('GrpTRESRunMins'),
    maxTresPerJob: merged('MaxTRESPerJob', parent?.maxTresPerJob),
    maxTresPerNode: merged('MaxTRESPerNode', parent?.maxTresPerNode),
    maxTresMinsPerJob: merged('MaxTRESMinsPerJob', parent?.maxTresMinsPerJob),
    maxWall: entry.number('MaxWallDurationPerJob') ?? parent?.maxWall ?? null,
    minPrioThreshold: entry.number('MinPrioThresh') ?? parent?.minPrioThreshold ?? null,
  };
}

const limitsPer = (entry: Entry, holder: 'User' | 'Account'): LimitsPer => ({
  jobs: entry.number(`MaxJobsPer${holder}`),
  jobsAccrue: entry.number(`MaxJobsAccruePer${holder}`),
  submitJobs: entry.number(`MaxSubmitJobsPer${holder}`),
  tres: entry.tres(`MaxTRESPer${holder}`),
  tresRunMins: entry.tres(`MaxTRESRunMinsPer${holder}`),
});

function qosOf(name: string, entry: Entry, records: Records): Qos {
  const modes = namesOf(entry.list('PreemptMode'));
  const mode = preemptModeIn(modes.join(','));
  const [preemptsWithin, preemptsByPriority] = [modes.includes('within'), modes.includes('priority')];
  return {
    name,
    ...limitsOf(entry, null),
    priority: entry.number('Priority') ?? 0,
    flags: namesOf(entry.list('Flags')),
    perUser: limitsPer(entry, 'User'),
    perAccount: limitsPer(entry, 'Account'),
    minTresPerJob: entry.tres('MinTRESPerJob'),
    preempts: namesOf(entry.list('Preempt')).filter((other) => records.qos.has(other)),
    // The database keeps `off` and `cluster` as one value. `within` or `priority` alone leaves the QOS with no mode.
    preemptMode: mode !== null && mode !== 'off' ? mode : preemptsWithin || preemptsByPriority ? 'off' : null,
    preemptsWithin,
    preemptsByPriority,
    preemptExemptTime: entry.number('PreemptExemptTime'),
    graceTime: entry.number('GraceTime') ?? 0,
    usageFactor: entry.number('UsageFactor') ?? 1,
    limitFactor: entry.number('LimitFactor'),
  };
}

type Identity = Pick<Association, 'account' | 'user' | 'partition' | 'parent'>;

function associationOf({ account, user, partition, parent }: Identity, entry: Entry, records: Records): Association {
  const shares = entry.number('Fairshare') ?? 1;
  const exists = (name: string): boolean => records.qos.has(name);
  return {
    account,
    user,
    partition,
    parent,
    ...limitsOf(entry, parent),
    shares: shares === SHARES_OF_PARENT ? 'parent' : shares,
    priority: entry.number('Priority') ?? parent?.priority ?? 0,
    maxJobs: entry.number('MaxJobs') ?? parent?.maxJobs ?? null,
    maxJobsAccrue: entry.number('MaxJobsAccrue') ?? parent?.maxJobsAccrue ?? null,
    maxSubmitJobs: entry.number('MaxSubmitJobs') ?? parent?.maxSubmitJobs ?? null,
    qos: namesOf(entry.list('QOS'), parent?.qos).filter(exists),
    defaultQos: namesOf(entry.list('DefaultQOS')).find(exists) ?? parent?.defaultQos ?? null,
  };
}

/** `made` is given each user's, by its entry. */
function associationsOf(records: Records, made: Map<Entry, Association>): Association[] {
  const children = groupBy(records.accounts, ([, { parent }]) => parent);
  const everyUser = [...records.users].flatMap(([user, own]) => own.map((stored) => ({ user, ...stored })));
  const members = groupBy(everyUser, ({ account }) => account);
  const root = { account: ROOT, user: null, partition: null, parent: null };
  const associations = [associationOf(root, records.account(ROOT, null).entry, records)];
  // The list grows as it is walked, so each account is reached after its parent.
  for (const parent of associations) {
    if (parent.user !== null) continue;
    for (const { user, account, partition, entry } of members.get(parent.account) ?? []) {
      const own = associationOf({ account, user, partition, parent }, entry, records);
      made.set(entry, own);
      associations.push(own);
    }
    for (const [account, { entry }] of children.get(parent.account) ?? [])
      associations.push(associationOf({ account, user: null, partition: null, parent }, entry, records));
  }
  return associations;
}

/** The database as slurmctld receives it, with all that is inherited filled in. */
export function resolve(records: Records): AccountingDatabase {
  const made = new Map<Entry, Association>();
  const associations = associationsOf(records, made);
  return {
    qos: new Map([...records.qos].map(([name, { entry }]) => [name, qosOf(name, entry, records)])),
    associations,
    associationsOf: new Map(
      [...records.users].map(([user, stored]) => [user, stored.flatMap(({ entry }) => made.get(entry) ?? [])]),
    ),
    defaultAccounts: records.defaultAccounts,
    listsUsers: records.listsUsers,
  };
}
