import { words } from '../../base/spelling';
import type { RuleName } from '../../releases/rules';
import type { ConfigFile } from './config-files';

/** What carries an old setting's meaning now. `$` in a value stands for the old value. */
export type Heir =
  /** A word in another key's list. */
  | { readonly addTo: string; readonly word: string }
  /** Another key, unless that is set already. With `beside`, only where that plugin is in use. */
  | { readonly set: string; readonly value: string; readonly beside?: string };

/** A key that Slurm once had. It goes, and its heirs take its place, unless the release's own rules list it. */
export interface RetiredKey {
  readonly file: ConfigFile;
  readonly keys: readonly string[];
  /** The values that the row is about; the first row that fits counts. */
  readonly when?: RegExp;
  /** The row counts only where this rule holds. */
  readonly under?: RuleName;
  /** What Slurm does on meeting it. */
  readonly slurm: 'stops' | 'ignores' | 'complains';
  readonly says?: string;
  readonly heirs?: readonly Heir[];
  readonly assumes?: string;
  /** Nothing today means the same, so Modernise leaves it to the admin. */
  readonly undecided?: boolean;
}

/** A word that a key once took. */
export interface RetiredWord {
  readonly key: string;
  readonly word: RegExp;
  /** What replaces the part that `word` matches; without it, the word goes. */
  readonly use?: string;
  readonly says: string;
  readonly undecided?: boolean;
}

type Row = Omit<RetiredKey, 'file' | 'keys'>;

const inSlurmConf = (keys: string, row: Row): RetiredKey => ({ file: 'slurm.conf', keys: words(keys), ...row });
const inCgroupConf = (keys: string, row: Row): RetiredKey => ({ file: 'cgroup.conf', keys: words(keys), ...row });

const YES = /^(yes|up|true|1)$/i;
const NO_EFFECT = 'Nothing replaces it.';

const storageDefault = (part: string, ...heirs: Heir[]): RetiredKey =>
  inSlurmConf(`DefaultStorage${part}`, {
    slurm: 'stops',
    says: 'It was the default of the AccountingStorage and JobComp keys.',
    heirs: [...heirs, { set: `JobComp${part}`, value: '$', beside: 'JobCompType' }],
  });

export const RETIRED_KEYS: readonly RetiredKey[] = [
  inSlurmConf(
    `AccountingStorageLoc CacheGroups CheckpointType ChosLoc DynAllocPort JobCheckpointDir Layouts MsgAggregationParams
    SchedulerAuth SchedulerPort SchedulerRootFilter SlurmctldPlugstack SlurmdPlugstack`,
    { slurm: 'stops', says: NO_EFFECT },
  ),
  inSlurmConf(
    `AccountingStorageUser CoreSpecPlugin ExtSensorsFreq ExtSensorsType GetEnvTimeout JobCredentialPrivateKey
    JobCredentialPublicCertificate PowerParameters PowerPlugin`,
    { slurm: 'ignores' },
  ),
  inSlurmConf('FrontendName', {
    slurm: 'stops',
    says: 'There are no front-end nodes any more.',
    assumes: 'each node runs its own slurmd',
  }),
  inSlurmConf('AccountingStoreJobComment', {
    when: YES,
    slurm: 'stops',
    heirs: [{ addTo: 'AccountingStoreFlags', word: 'job_comment' }],
  }),
  inSlurmConf('MemLimitEnforce', {
    when: YES,
    slurm: 'stops',
    heirs: [{ addTo: 'JobAcctGatherParams', word: 'OverMemoryKill' }],
  }),
  inSlurmConf('AccountingStoreJobComment MemLimitEnforce', { slurm: 'stops', says: 'NO is what Slurm does anyway.' }),
  inSlurmConf('FastSchedule', { when: /^1$/, slurm: 'ignores' }),
  inSlurmConf('FastSchedule', {
    when: /^2$/,
    slurm: 'stops',
    heirs: [{ addTo: 'SlurmdParameters', word: 'config_overrides' }],
  }),
  inSlurmConf('FastSchedule', {
    slurm: 'stops',
    says: 'Slurm no longer schedules by what a node reports.',
    assumes: 'the NodeName lines give each node’s real CPUs and memory',
  }),
  inSlurmConf('SallocDefaultCommand', {
    when: /\bsrun\b.*--pty/,
    slurm: 'stops',
    heirs: [{ addTo: 'LaunchParameters', word: 'use_interactive_step' }],
    assumes: 'the command only opened a shell on a node; other options of its srun belong in InteractiveStepOptions',
  }),
  inSlurmConf('SallocDefaultCommand', { slurm: 'stops', says: NO_EFFECT, undecided: true }),
  inSlurmConf('DefaultStorageType', {
    when: /^slurmdbd$/,
    slurm: 'stops',
    heirs: [{ set: 'AccountingStorageType', value: 'accounting_storage/$' }],
  }),
  inSlurmConf('DefaultStorageType', {
    slurm: 'stops',
    heirs: [
      { set: 'AccountingStorageType', value: 'accounting_storage/$' },
      { set: 'JobCompType', value: 'jobcomp/$' },
    ],
  }),
  ...['Host', 'Pass', 'Port'].map((part) => storageDefault(part, { set: `AccountingStorage${part}`, value: '$' })),
  ...['Loc', 'User'].map((part) => storageDefault(part)),
  inSlurmConf('SbcastParameters', { slurm: 'complains', heirs: [{ set: 'BcastParameters', value: '$' }] }),
  inSlurmConf('JobContainerType', {
    when: /none/i,
    under: 'namespacesReplaceJobContainers',
    slurm: 'complains',
    says: 'None is the default.',
  }),
  inSlurmConf('JobContainerType', {
    when: /^job_container\/tmpfs$/,
    under: 'namespacesReplaceJobContainers',
    slurm: 'complains',
    heirs: [{ set: 'NamespaceType', value: 'namespace/tmpfs' }],
  }),
  inSlurmConf('KeepAliveTime', {
    when: /^[1-9]\d{0,8}$/,
    slurm: 'complains',
    heirs: [{ addTo: 'CommunicationParameters', word: 'keepalivetime=$' }],
  }),

  inCgroupConf('AllowedDevicesFile CgroupAutomount', { slurm: 'ignores' }),
  inCgroupConf('CgroupReleaseAgentDir CgroupSubsystems', { slurm: 'stops', says: NO_EFFECT }),
  inCgroupConf('AllowedKmemSpace ConstrainKmemSpace MaxKmemPercent MinKmemSpace', {
    slurm: 'stops',
    says: 'Kernel memory has no limit of its own any more.',
  }),
  inCgroupConf('TaskAffinity', { when: YES, slurm: 'stops', heirs: [{ addTo: 'TaskPlugin', word: 'task/affinity' }] }),
  inCgroupConf('TaskAffinity', { slurm: 'stops', says: 'task/cgroup no longer binds tasks.' }),
];

export const RETIRED_WORDS: readonly RetiredWord[] = [
  { key: 'selecttype', word: /^select\/cons_res$/, use: 'select/cons_tres', says: 'select/cons_tres replaces it.' },
  {
    key: 'selecttype',
    word: /^select\/(serial|cray|cray_aries|alps|bluegene)$/,
    use: 'select/cons_tres',
    says: 'What is left is select/cons_tres and select/linear.',
    undecided: true,
  },
  {
    key: 'accountingstoragetype',
    word: /^accounting_storage\/(filetxt|mysql|pgsql)$/,
    use: 'accounting_storage/slurmdbd',
    says: 'slurmctld now keeps accounts only through a slurmdbd that you set up; JobCompType=jobcomp/filetxt still logs jobs to a file.',
    undecided: true,
  },
  {
    key: 'selecttypeparameters',
    word: /^(other_cons_t?res|nhc_(absolutely_no|no|no_steps))$/i,
    says: 'It was for select/cray.',
  },
  { key: 'selecttypeparameters', word: /^cr_allocate_full_socket$/i, says: NO_EFFECT, undecided: true },
  { key: 'taskpluginparam', word: /^sched$/i, says: 'task/affinity always binds that way.' },
  { key: 'taskpluginparam', word: /^cpusets$/i, says: 'Cpusets are now up to task/cgroup.', undecided: true },
  { key: 'switchtype', word: /^switch\/generic$/, use: 'switch/none', says: NO_EFFECT },
  {
    key: 'cryptotype',
    word: /^crypto\/openssl$/,
    use: 'crypto/munge',
    says: 'MUNGE signs credentials now.',
    undecided: true,
  },
  { key: 'burstbuffertype', word: /^burst_buffer\/cray$/, use: 'burst_buffer/datawarp', says: 'It has a new name.' },
  { key: 'debugflags', word: /^heterojobs$/i, use: 'Hetjob', says: 'Hetjob replaces it.' },
  { key: 'debugflags', word: /^infiniband$/i, use: 'Interconnect', says: 'Interconnect replaces it.' },
  {
    key: 'debugflags',
    word: /^(extsensors|filesystem|frontend|norealtime|sicp|threadid|timecray|tresnode|wiki)$/i,
    says: NO_EFFECT,
  },
  { key: 'schedulerparameters', word: /^max_job_bf=/i, use: 'bf_max_job_test=', says: 'bf_max_job_test replaces it.' },
];
