import { unique } from '../../base/lists';
import { commaList, nearestWord, quoted, words } from '../../base/spelling';
import { isUnlimited, parseConfigNumber } from '../../syntax/config/numbers';
import { findPair, subjectOf, type Pair, type Statement } from '../../syntax/config/statements';
import { removePair, replaceValue } from '../../syntax/config/text-edits';
import { fixWith, type Findings } from './findings';

/** What some keys take. Most have no bearing on placement, but a daemon stops at a bad value of any. */
interface Form {
  readonly keys: string;
  readonly takes: string;
  readonly accepts: (value: string) => boolean;
  /** Its words, to suggest the nearest. */
  readonly choices?: readonly string[];
}

function wholeNumber(keys: string, most: number, least = 0): Form {
  const accepts = (value: string): boolean => {
    // Only the wider numbers take a k.
    const number = most <= 0xffff && /k$/i.test(value) ? null : parseConfigNumber(value);
    return isUnlimited(value) || (number !== null && number >= least && number <= most);
  };
  return { keys, accepts, takes: `a whole number from ${least} to ${most}` };
}

function anyOf(keys: string, listed: string, takes?: string, also?: RegExp): Form {
  const choices = words(listed);
  const known = new Set(words(listed.toLowerCase()));
  return {
    keys,
    choices,
    takes: takes ?? `one of ${choices.join(', ')}`,
    accepts: (value) => commaList(value.toLowerCase()).every((word) => known.has(word) || also?.test(word)),
  };
}

function plugin(key: string, family: string, listed: string): Form {
  const choices = words(listed).map((name) => `${family}/${name}`);
  return { keys: key, choices, takes: `one of ${choices.join(', ')}`, accepts: (value) => choices.includes(value) };
}

const FORMS: readonly Form[] = [
  wholeNumber(
    `AccountingStoragePort AcctGatherNodeFreq BatchStartTimeout CompleteWait EioTimeout EpilogTimeout FairShareDampeningFactor
    GroupUpdateForce GroupUpdateTime HealthCheckInterval HealthCheckTimeout InactiveLimit JobFileAppend JobRequeue KillOnBadExit
    KillWait MaxTasksPerNode MessageTimeout OverTimeLimit Priority PriorityJobFactor PriorityTier PrologEpilogTimeout PrologTimeout
    ResumeRate ResumeTimeout ResvOverRun ReturnToService SchedulerTimeSlice SlurmctldTimeout SlurmdTimeout SuspendRate SuspendTimeout
    TCPTimeout TreeWidth UnkillableStepTimeout VSizeFactor WaitTime`,
    0xffff,
  ),
  wholeNumber(
    `EpilogMsgTime GraceTime JobCompPort MaxBatchRequeue MaxJobId MinJobAge PriorityWeightAge PriorityWeightAssoc PriorityWeightFairshare
    PriorityWeightJobSize PriorityWeightPartition PriorityWeightQOS SlurmdPort`,
    0xffff_ffff,
  ),
  wholeNumber('FirstJobId MaxJobCount MaxStepCount', 0xffff_ffff, 1),
  anyOf(
    `ConstrainRAMSpace ConstrainSwapSpace DisableRootJobs EnableControllers ExclusiveTopo ExclusiveUser Hidden IgnoreSystemd
    IgnoreSystemdOnFailure PowerDownOnIdle PriorityFavorSmall ReqResv RootOnly SignalChildrenProcesses TrackWCKey UsePAM`,
    'yes no up down true false 1 0',
    'YES or NO',
  ),
  anyOf('EnforcePartLimits', 'all any yes no up down true false 1 0', 'ALL, ANY or NO'),
  anyOf(
    'SlurmctldDebug SlurmdDebug SlurmctldSyslogDebug SlurmdSyslogDebug',
    'quiet fatal error info verbose debug debug2 debug3 debug4 debug5',
    'a level such as info or debug2',
    /^\d/,
  ),
  anyOf('PreemptMode', 'OFF CLUSTER CANCEL REQUEUE SUSPEND ON GANG WITHIN PRIORITY'),
  anyOf('PrologFlags', 'Alloc Contain DeferBatch ForceRequeueOnFail NoHold RunInJob Serial X11'),
  anyOf(
    'DebugFlags',
    `Accrue Agent AuditRPCs AuditTLS Backfill BackfillMap BurstBuffer Cgroup ConMgr CPU_Bind CpuFrequency Data DB_Archive DB_Assoc
    DB_Event DB_Job DB_QOS DB_Query DB_Reservation DB_Resource DB_Step DB_TRES DB_Usage DB_WCKey DBD_Agent Dependency Elasticsearch
    Energy Federation Gang GLOB_SILENCE Gres Hetjob Interconnect JAG JobAccountGather JobComp JobContainer License Metrics MPI
    Namespace Net NetRaw Network NetworkRaw NO_CONF_HASH NodeFeatures Power PowerSave Priority Profile Protocol Reservation Route Sack
    Script SelectType Steps Switch Task Thread Threads TLS TraceJobs Trigger Triggers Workq Workqueue`,
    'flags such as Gres or Steps',
  ),
  anyOf('AuthType', 'auth/jwt auth/munge auth/none auth/slurm', undefined, /^(jwt|munge|none|slurm)$/),
  anyOf(
    'SwitchType',
    'switch/hpe_slingshot switch/none switch/nvidia_imex',
    undefined,
    /^(hpe_slingshot|none|nvidia_imex)$/,
  ),
  plugin('JobAcctGatherType', 'jobacct_gather', 'cgroup linux none'),
  plugin('PreemptType', 'preempt', 'none partition_prio qos'),
  plugin('PriorityType', 'priority', 'basic multifactor'),
  plugin('ProctrackType', 'proctrack', 'cgroup linuxproc pgid'),
  plugin('SchedulerType', 'sched', 'backfill builtin'),
  plugin('TopologyPlugin', 'topology', 'block default flat none ring torus3d tree'),
];

const FORM_OF_KEY = new Map(FORMS.flatMap((form) => words(form.keys.toLowerCase()).map((key) => [key, form])));

const NODE_STATE = anyOf(
  'State',
  'UNKNOWN IDLE DOWN DRAIN FAIL FUTURE CLOUD EXTERNAL',
  undefined,
  /^(alloc|mixed|error|cloud|drain|fail|external)/,
);

const PARTITION_UNIT = anyOf('SelectTypeParameters', 'CR_Core CR_Core_Memory CR_Socket CR_Socket_Memory');

function formOf(statement: Statement, { name }: Pair): Form | undefined {
  const subject = subjectOf(statement);
  if (subject === 'nodename' && name === 'state') return NODE_STATE;
  if (subject === 'partitionname' && name === 'selecttypeparameters') return PARTITION_UNIT;
  // Slurm only complains of a partition's PreemptMode.
  return subject === 'partitionname' && name === 'preemptmode' ? undefined : FORM_OF_KEY.get(name);
}

function checkValue(statement: Statement, pair: Pair, findings: Findings): void {
  const form = formOf(statement, pair);
  if (pair.valueSpan.start === pair.valueSpan.end)
    return findings.error(
      'bad-value',
      pair,
      `${pair.key} has no value.`,
      fixWith(`Remove ${pair.key}`, removePair(statement, pair)),
    );
  if (!form || findings.settled || form.accepts(pair.value)) return;
  const mended = unique(commaList(pair.value))
    .flatMap((word) => (form.accepts(word) ? word : (nearestWord(word, form.choices ?? []) ?? [])))
    .join(',');
  const fix =
    mended === ''
      ? fixWith(`Remove ${pair.key}`, removePair(statement, pair))
      : fixWith(`Change to ${mended}`, replaceValue(pair, mended));
  findings.error('bad-value', pair, `${pair.key} takes ${form.takes}, not ${quoted(pair.value)}.`, fix);
}

export function checkValues(statements: readonly Statement[], findings: Findings): void {
  for (const statement of statements) for (const pair of statement.pairs) checkValue(statement, pair, findings);
}

/** A value of one key that Slurm refuses together with, or without, a value of another. An absent key counts as empty. */
const CLASHES: readonly (readonly [key: string, when: RegExp, other: string, and: RegExp, says: string])[] = [
  ['preemptmode', /suspend/i, 'preemptmode', /^(?!.*gang)/i, 'PreemptMode=SUSPEND needs GANG too.'],
  ['preemptmode', /cancel|requeue|suspend/i, 'preempttype', /^$|none/, 'This PreemptMode needs a PreemptType.'],
  [
    'preempttype',
    /qos|partition_prio/,
    'preemptmode',
    /^(off|gang)?$/i,
    'This PreemptType needs a PreemptMode such as REQUEUE.',
  ],
  ['prologflags', /nohold/i, 'prologflags', /contain|x11/i, 'NoHold excludes Contain and X11.'],
  [
    'taskpluginparam',
    /oomkillstep|slurmdspecoverride/i,
    'taskplugin',
    /^(?!.*cgroup)/,
    'This TaskPluginParam needs task/cgroup.',
  ],
  [
    'taskpluginparam',
    /./,
    'taskpluginparam',
    /(^|,)(none|sockets|cores|threads|ldoms),(.*,)?(none|sockets|cores|threads|ldoms)(,|$)/i,
    'TaskPluginParam takes one level of binding.',
  ],
  ['topologyplugin', /tree/, 'selecttype', /linear/, 'select/linear does not work with topology/tree.'],
];

export function checkClashes(settings: readonly Pair[], findings: Findings): void {
  for (const [key, when, other, and, says] of CLASHES) {
    const pair = findPair(settings, key);
    if (pair && when.test(pair.value) && and.test(findPair(settings, other)?.value ?? ''))
      findings.error('settings-clash', pair, says);
  }
}
