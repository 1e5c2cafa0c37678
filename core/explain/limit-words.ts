import { formatDuration, UNLIMITED_MINUTES } from '../base/quantities';
import { counted } from '../base/units';
import type { AccessRule, LimitDecision, LimitHolder, LimitMeasure, LimitReached } from '../model/decision/limit';
import { amountOf, listed } from './phrases';

type Decision<Kind> = Extract<LimitDecision, { kind: Kind }>;

const RESOURCES: ReadonlyMap<string, string> = new Map([
  ['cpu', 'cpus'],
  ['mem', 'memory'],
  ['node', 'nodes'],
]);

/** "2 a100 GPUs", "16 GiB of memory", "3 matlab licences". */
function tresAmount(tres: string, count: number): string {
  const [kind, name = '', type] = tres.split(/[/:]/);
  if (kind === 'billing') return counted(count, 'billing unit');
  if (kind === 'license') return counted(count, `${name} licence`);
  if (name === 'gpu' && type) return counted(count, `${type} GPU`);
  return amountOf(RESOURCES.get(tres) ?? tres.replace(/^gres\//, ''), count);
}

const time = (minutes: number): string =>
  minutes < UNLIMITED_MINUTES ? formatDuration(minutes * 60, true) : 'unlimited time';

const tresMinutes = (count: number, tres: string): string =>
  count < UNLIMITED_MINUTES ? counted(count, `${tres} minute`) : `unlimited ${tres} minutes`;

const AMOUNTS: Readonly<Record<LimitMeasure, (count: number, tres: string) => string>> = {
  submitted: (count) => counted(count, 'job'),
  running: (count) => counted(count, 'job'),
  minutes: time,
  'minutes-spent': time,
  tres: (count, tres) => tresAmount(tres, count),
  'tres-per-node': (count, tres) => `${tresAmount(tres, count)} on a node`,
  'least-tres': (count, tres) => tresAmount(tres, count),
  'tres-minutes': tresMinutes,
  'tres-minutes-spent': tresMinutes,
};

const IN_USE: Readonly<Partial<Record<LimitMeasure, string>>> = {
  submitted: 'waiting or running',
  running: 'running',
  'minutes-spent': 'spent',
  'tres-minutes': 'promised to running jobs',
  'tres-minutes-spent': 'spent or promised',
};

function holderName(holder: LimitHolder): string {
  if (holder.kind === 'qos')
    return holder.partition === null ? `QOS ${holder.name}` : `Partition ${holder.partition}’s QOS ${holder.name}`;
  if (holder.user === null) return `Account ${holder.account}`;
  const tied = holder.partition === null ? '' : ` and partition ${holder.partition}`;
  return `The association of ${holder.user} with account ${holder.account}${tied}`;
}

function limitReached({ limit, measure, holder, scope, whose, tres, allowed, used, asked }: LimitReached): string {
  const amount = (count: number): string => AMOUNTS[measure](count, tres ?? '');
  if (measure === 'least-tres')
    return `${holderName(holder)} is for jobs of at least ${amount(allowed)} (${limit}), and this one has ${amount(asked)}.`;
  const forWhom = { job: 'for a job', group: 'in all', user: 'for each user', account: 'for each account' }[scope];
  const rule = `${holderName(holder)} allows ${amount(allowed)} ${forWhom} (${limit}).`;
  if (used === 0) return `${rule} This asks for ${amount(asked)}.`;
  const who = whose === null ? 'It' : `${scope === 'user' ? 'User' : 'Account'} ${whose}`;
  const more = measure === 'running' || asked === 0 ? '' : `, and this would add ${amount(asked)}`;
  return `${rule} ${who} has ${amount(used)} ${IN_USE[measure] ?? 'in use'}${more}.`;
}

function partitionAccess({ partition, rule, name, listed: names, byNameAlone }: Decision<'partition-access'>): string {
  const below = byNameAlone ? ' With no sacctmgr listing, it is taken not to be a sub-account of one.' : '';
  const says: Readonly<Record<AccessRule, string>> = {
    AllowAccounts: `is for ${names.length > 1 ? 'accounts' : 'account'} ${listed(names)} (AllowAccounts), and the job’s is ${name}.${below}`,
    DenyAccounts: `is closed to account ${name} (DenyAccounts).`,
    AllowQos: `takes QOS ${listed(names)} (AllowQos), and the job ${name === null ? 'has none' : `has ${name}`}.`,
    DenyQos: `is closed to QOS ${name} (DenyQos).`,
    RootOnly: `takes jobs from root alone (RootOnly), and this is ${name === null ? 'taken to be another user' : name}’s.`,
    ReqResv: 'takes only jobs that name a --reservation (ReqResv).',
  };
  return `Partition ${partition} ${says[rule]}`;
}

function noAssociation({ user, account, partition, accounts }: Decision<'no-association'>): string {
  if (accounts.length === 0) return `User ${user} has no account in the accounting database.`;
  if (account === null) return `User ${user} has no default account, so the job has to name one with --account.`;
  return accounts.includes(account)
    ? `User ${user} may use account ${account} only in partitions other than ${partition}.`
    : `User ${user} is not in account ${account}, only in ${listed(accounts)}.`;
}

function qosRefused({ qos, isDefault, why, granted }: Decision<'qos-refused'>): string {
  const fault = {
    unknown: `There is no QOS ${qos}.${granted.length > 0 ? ` Its association may use ${listed(granted)}.` : ''}`,
    'not-granted': `The job’s association may not use QOS ${qos}${granted.length > 0 ? `, only ${listed(granted)}` : ''}.`,
    'needs-reservation': `QOS ${qos} is only for jobs that name a --reservation (RequiresReservation).`,
    relative: `QOS ${qos} is a partition’s and has the Relative flag, so no job may name it.`,
    repeated: `A list in --qos has to name more than ${qos}.`,
  }[why];
  return isDefault ? `It has no --qos, and so gets ${qos}. ${fault}` : fault;
}

export function limitWords(decision: LimitDecision): string {
  switch (decision.kind) {
    case 'limit-reached':
      return limitReached(decision);
    case 'licences-in-use': {
      const { name, asked, free } = decision;
      return `It needs ${counted(asked, `${name} licence`)}, and ${free > 0 ? `only ${free}` : 'none'} ${free > 1 ? 'are' : 'is'} free.`;
    }
    case 'licences-planned':
      return `Before it would end, backfill has planned the ${listed(decision.names)} licences that it needs for a job ahead of it.`;
    case 'licences-lacking':
      return decision.total === null
        ? `Licenses in slurm.conf lists no ${decision.name}.`
        : `It asks for ${counted(decision.asked, `${decision.name} licence`)}, and the cluster has ${decision.total}.`;
    case 'partition-access':
      return partitionAccess(decision);
    case 'no-association':
      return noAssociation(decision);
    case 'association-by-partition':
      return `User ${decision.user} has an association that is tied to a partition, so the job may not name others beside it.`;
    case 'qos-refused':
      return qosRefused(decision);
  }
}
