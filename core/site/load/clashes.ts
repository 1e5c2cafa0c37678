import type { ReleaseRules, RuleName } from '../../releases/rules';
import { isUnlimited, parseConfigMinutes, parseConfigNumber } from '../../syntax/config/numbers';
import { findPair, type Pair } from '../../syntax/config/statements';
import type { Findings } from './findings';

/** A setting's value in lower case; empty where it is absent. */
type Lookup = (key: string) => string;

/** A value that Slurm refuses with another, or without one. The finding stands at `key`. */
interface Clash {
  readonly key: string;
  readonly when: (value: string, get: Lookup) => boolean;
  readonly says: string;
  /** It rests on a setting being absent. */
  readonly lacking?: boolean;
  /** Slurm refuses it only where this rule holds. */
  readonly under?: RuleName;
}

const countOf = (value: string, word: RegExp): number => value.split(',').filter((own) => word.test(own)).length;
const numberOf = (value: string): number => (isUnlimited(value) ? Infinity : (parseConfigNumber(value) ?? NaN));
const optionOf = (value: string, name: string): number => parseInt(value.split(`${name}=`)[1] ?? '', 10);

const PREEMPTS = /^(cancel|requeue|suspend|on)$/;
/** Each of these turns Contain on. */
const CONTAINS = /contain|x11|runinjob/;
const [USUAL_LAST_JOB_ID, HIGHEST_JOB_ID] = [0x03ff_0000, 0x03ff_ffff];

const excludes = (key: string, one: string, other: string): Clash => ({
  key,
  when: (value) => value.includes(one.toLowerCase()) && value.includes(other.toLowerCase()),
  says: `${one} and ${other} exclude each other.`,
});

const needs = (key: string, when: RegExp, other: string, met: RegExp, says: string): Clash => ({
  key,
  when: (value, get) => when.test(value) && !met.test(get(other)),
  says,
  lacking: true,
});

const notWith = (key: string, when: RegExp, other: string, bad: RegExp, says: string): Clash => ({
  key,
  when: (value, get) => when.test(value) && bad.test(get(other)),
  says,
});

const CLASHES: readonly Clash[] = [
  {
    key: 'preemptmode',
    when: (value) => countOf(value, PREEMPTS) + countOf(value, /^(off|cluster)$/) > 1,
    says: 'PreemptMode takes only one of OFF, CANCEL, REQUEUE and SUSPEND.',
  },
  notWith('preemptmode', /gang/, 'preemptmode', /within|priority/, 'GANG excludes WITHIN and PRIORITY.'),
  { key: 'preemptmode', when: (value) => /^(suspend|on),*$/.test(value), says: 'PreemptMode=SUSPEND needs GANG too.' },
  needs(
    'preemptmode',
    /\b(cancel|requeue|suspend|on|within|priority)\b/,
    'preempttype',
    /^(?!preempt\/none$)./,
    'This PreemptMode needs a PreemptType.',
  ),
  {
    key: 'preempttype',
    when: (value, get) => /qos|partition_prio/.test(value) && countOf(get('preemptmode'), PREEMPTS) === 0,
    says: 'This PreemptType needs a PreemptMode such as REQUEUE.',
    lacking: true,
  },

  notWith('prologflags', /nohold/, 'prologflags', CONTAINS, 'NoHold excludes Contain, RunInJob and X11.'),
  notWith('prologflags', /x11/, 'proctracktype', /linuxproc/, 'X11 does not work with proctrack/linuxproc.'),
  needs('namespacetype', /^(?!.*none)./, 'prologflags', CONTAINS, 'A namespace plugin needs PrologFlags=Contain.'),
  {
    key: 'jobcontainertype',
    when: (value, get) => !/none|cncu/.test(value) && !get('namespacetype') && !CONTAINS.test(get('prologflags')),
    says: 'A job container needs PrologFlags=Contain.',
    lacking: true,
  },
  needs('slurmctldparameters', /enable_stepmgr/, 'prologflags', CONTAINS, 'enable_stepmgr needs PrologFlags=Contain.'),

  needs(
    'taskpluginparam',
    /oomkillstep|slurmdspecoverride/,
    'taskplugin',
    /^(?!.*none).*cgroup/,
    'This TaskPluginParam needs task/cgroup.',
  ),
  notWith(
    'taskpluginparam',
    /slurmdspecoverride/,
    'selecttype',
    /linear/,
    'SlurmdSpecOverride needs select/cons_tres.',
  ),
  excludes('taskpluginparam', 'SlurmdOffSpec', 'SlurmdSpecOverride'),
  {
    key: 'taskpluginparam',
    when: (value) => countOf(value, /^(none|sockets|cores|threads)$/) > 1 || countOf(value, /^autobind=/) > 1,
    says: 'TaskPluginParam takes one level of binding, and one Autobind.',
  },

  {
    ...notWith('topologyplugin', /tree/, 'selecttype', /linear/, 'select/linear does not work with topology/tree.'),
    under: 'linearRefusesTree',
  },
  notWith('maxnodecount', /./, 'selecttype', /linear/, 'MaxNodeCount needs select/cons_tres.'),
  notWith('grestypes', /(^|,)(mps|shard)(,|$)/, 'selecttype', /linear/, 'MPS and shards need select/cons_tres.'),
  {
    key: 'grestypes',
    when: (value) => countOf(value, /^(mps|shard)$/) > 0 && countOf(value, /^gpu$/) === 0,
    says: 'MPS and shards need gpu in GresTypes too.',
  },

  excludes('jobacctgatherparams', 'UsePss', 'NoShared'),
  excludes('launchparameters', 'enable_nss_slurm', 'disable_send_gids'),
  {
    key: 'jobacctgatherparams',
    when: (value, get) =>
      countOf(value, /^overmemorykill$/) > 0 &&
      get('taskplugin').includes('cgroup') &&
      get('cgroupplugin') !== 'disabled' &&
      [get('constrainramspace'), get('constrainswapspace')].some((flag) => /^(yes|up|true|1)$/.test(flag)),
    says: 'OverMemoryKill and the memory limits of task/cgroup exclude each other.',
  },
  {
    key: 'communicationparameters',
    when: (value) => value.includes('disableipv4') && !value.includes('enableipv6'),
    says: 'DisableIPv4 needs EnableIPv6.',
  },
  {
    key: 'healthchecknodestate',
    when: (value) =>
      countOf(value, /^(start|reboot)_only$/) > 0 &&
      countOf(value, /^((start|reboot)_only|alloc|any|cycle|(nondrained_)?idle|mixed)$/) > 1,
    says: 'START_ONLY and REBOOT_ONLY must each stand alone.',
    under: 'healthCheckAtStartStandsAlone',
  },
  {
    key: 'schedulerparameters',
    when: (value) => optionOf(value, 'max_script_size') > 2 ** 29 || optionOf(value, 'max_submit_line_size') > 2 ** 21,
    says: `max_script_size can be at most ${2 ** 29}, and max_submit_line_size ${2 ** 21}.`,
  },

  {
    key: 'slurmctldparameters',
    when: (value) =>
      value.includes('rl_enable') && /rl_(table_size|bucket_size|refill_\w+)=(?!0*[1-9]\d*k?(,|$))/.test(value),
    says: 'With rl_enable, the sizes and the refill options each take a number above 0.',
    under: 'checksRateLimits',
  },
  ...['slurmctldparameters', 'slurmdparameters'].map((key) => ({
    key,
    when: (value: string) => /conmgr_max_connections=(?!0*[1-9])/.test(value),
    says: 'conmgr_max_connections takes a number above 0.',
  })),
  {
    key: 'firstjobid',
    when: (value, get) =>
      numberOf(value) > (get('maxjobid') ? Math.min(numberOf(get('maxjobid')), HIGHEST_JOB_ID) : USUAL_LAST_JOB_ID),
    says: `FirstJobId is above MaxJobId, which is ${USUAL_LAST_JOB_ID} unless it is set.`,
  },
  { key: 'maxjobid', when: (value) => numberOf(value) === 0, says: 'MaxJobId is below FirstJobId.' },
  needs('mcsparameters', /./, 'mcsplugin', /./, 'MCSParameters needs an MCSPlugin.'),
  needs('mcsplugin', /^mcs\/group$/, 'mcsparameters', /./, 'mcs/group needs MCSParameters.'),
  needs('jobcomptype', /^jobcomp\/script$/, 'jobcomploc', /./, 'jobcomp/script needs its script in JobCompLoc.'),
  needs('slurmschedloglevel', /[1-9]/, 'slurmschedlogfile', /./, 'SlurmSchedLogLevel needs a SlurmSchedLogFile.'),
  {
    key: 'prioritydecayhalflife',
    when: (value, get) => parseConfigMinutes(value) === 0 && !get('priorityusageresetperiod'),
    says: 'PriorityDecayHalfLife=0 needs a PriorityUsageResetPeriod.',
    lacking: true,
  },
  {
    key: 'priorityflags',
    when: (value, get) =>
      /no_fair_tree|depth_oblivious/.test(value) &&
      get('prioritytype') !== 'priority/basic' &&
      !get('accountingstoragetype').includes('slurmdbd'),
    says: 'Without an accounting database, slurmctld crashes at NO_FAIR_TREE and DEPTH_OBLIVIOUS.',
    lacking: true,
    under: 'classicFairShareNeedsDatabase',
  },
  {
    key: 'backupaddr',
    when: (_, get) => !get('slurmctldhost') && !get('backupcontroller'),
    says: 'BackupAddr needs a BackupController.',
    lacking: true,
  },
  {
    key: 'controlmachine',
    when: (value, get) => value.includes(',') && !get('slurmctldhost') && !get('controladdr'),
    says: 'Several hosts in ControlMachine need a ControlAddr.',
    lacking: true,
  },
];

/** Of two such keys, Slurm takes the second. */
const OVERRULED = [
  ['DefMemPerCPU', 'DefMemPerNode'],
  ['MaxMemPerCPU', 'MaxMemPerNode'],
  ['ControlMachine', 'SlurmctldHost'],
] as const;

function checkControllers(settings: readonly Pair[], findings: Findings): void {
  const hosts = new Set<string>();
  for (const pair of settings.filter(({ name }) => name === 'slurmctldhost')) {
    const host = pair.value.replace(/\(.*/, '');
    if (hosts.has(host)) findings.error('settings-clash', pair, `An earlier SlurmctldHost names ${host} too.`);
    hosts.add(host);
  }
}

/** `settings` are those of slurm.conf and cgroup.conf. */
export function checkClashes(settings: readonly Pair[], rules: ReleaseRules, findings: Findings): void {
  const last = new Map(settings.map((pair) => [pair.name, pair]));
  const get: Lookup = (key) => last.get(key)?.value.toLowerCase() ?? '';
  for (const { key, when, says, lacking, under } of CLASHES) {
    if (under !== undefined && !rules[under]) continue;
    const pair = last.get(key);
    if (!pair || findings.hasErrorAt(pair) || !when(get(key), get)) continue;
    if (lacking) findings.lacking('settings-clash', pair, says);
    else findings.error('settings-clash', pair, says);
  }
  for (const [key, other] of OVERRULED) {
    const pair = findPair(settings, key.toLowerCase());
    if (pair && get(other.toLowerCase()))
      findings.warn('value-ignored', pair, `Slurm ignores ${key}, since ${other} is set.`);
  }
  checkControllers(settings, findings);
}
