import { words } from '../../base/spelling';
import type { ReleaseRules, RuleName } from '../../releases/rules';
import { parseConfigMinutes } from '../../syntax/config/numbers';
import {
  BOOLEAN,
  FRACTION,
  listOf,
  matching,
  MEBIBYTES,
  oneOf,
  plugin,
  TIME,
  tolerated,
  wholeNumber,
  type Form,
} from './value-forms';

/** By the key in lower case. Most keys have no bearing on placement, but a daemon stops at a bad value of any. */
export type KeyForms = ReadonlyMap<string, Form>;

const table = (...rows: (readonly [keys: string, form: Form])[]): KeyForms =>
  new Map(rows.flatMap(([keys, form]) => words(keys.toLowerCase()).map((key) => [key, form])));

const [SHORT, LONG] = [0xffff, 0xffff_ffff];

export const MOST_SLURM_NODES = 65_536;

/** Slurm reads the digits that the value starts with, and takes none for 0. */
const SUSPEND_TIME: Form = {
  takes: 'a number of seconds, or INFINITE',
  accepts(value) {
    const seconds = parseInt(value, 10) || 0;
    return value === '-1' || (seconds >= 0 && seconds <= LONG);
  },
};

const PORTS: Form = {
  takes: 'a port, or a rising range such as 6820-6825',
  accepts(value) {
    const [, first, last] = /^\+?(\d+)(?:-(\d+).*)?$/.exec(value) ?? [];
    return Number(first) > 0 && (last === undefined || Number(last) > Number(first));
  },
};

const CALCULATION_PERIOD: Form = {
  takes: 'a time of one minute or more',
  accepts: (value) => ![null, 0, Infinity].includes(parseConfigMinutes(value)),
};

const LIMIT_NAMES = 'AS CORE CPU DATA FSIZE MEMLOCK NOFILE NPROC RSS STACK';
const RESOURCE_LIMITS = matching(
  `ALL, NONE or any of ${words(LIMIT_NAMES).join(', ')}, in capitals`,
  new RegExp(`^(ALL|NONE|[, ]*((RLIMIT_)?(${words(LIMIT_NAMES).join('|')})([, ]+|$))*)$`),
);

/** Licences stand between commas and semicolons, or else between bars. */
const LICENSES: Form = {
  takes: 'names with counts, such as matlab:10,ansys:2',
  accepts: (value) =>
    !(value.includes('|') && /[,;(]/.test(value)) &&
    value.split(/[,;|]/).every((item) => /^[^\s:=]*([:=]\+?\d*)?$/.test(item)),
};

const ABSOLUTE_PATH = matching('an absolute path', /^\//);
const CPU_BIND = tolerated(listOf('none socket ldom core thread off', undefined, /^(socket|ldom|core|thread)s$/i));
const PREEMPT_MODE = listOf('OFF CANCEL REQUEUE SUSPEND GANG WITHIN PRIORITY', undefined, /^(cluster|on)$/i);
const GOVERNORS = 'Conservative OnDemand Performance PowerSave SchedUtil UserSpace';

const SETTING_FORMS = table(
  [
    `AccountingStoragePort AcctGatherNodeFreq BatchStartTimeout CompleteWait EioTimeout EpilogTimeout
    FairShareDampeningFactor GroupUpdateForce GroupUpdateTime HealthCheckInterval HealthCheckTimeout InactiveLimit
    JobFileAppend JobRequeue KillOnBadExit KillWait MaxTasksPerNode MessageTimeout OverTimeLimit PrologEpilogTimeout
    PrologTimeout ResumeRate ResumeTimeout ResvOverRun ReturnToService SchedulerTimeSlice SlurmctldTimeout SlurmdTimeout
    SlurmSchedLogLevel SuspendRate SuspendTimeout TCPTimeout TreeWidth UnkillableStepTimeout VSizeFactor WaitTime`,
    wholeNumber(SHORT),
  ],
  [
    `EpilogMsgTime JobCompPort KeepAliveTime MaxArraySize MaxBatchRequeue MaxJobId MinJobAge PriorityWeightAge
    PriorityWeightAssoc PriorityWeightFairshare PriorityWeightJobSize PriorityWeightPartition PriorityWeightQOS SlurmdPort`,
    wholeNumber(LONG),
  ],
  ['FirstJobId MaxJobCount MaxStepCount', wholeNumber(LONG, 1)],
  ['MaxDBDMsgs', wholeNumber(LONG, 10_000)],
  ['MaxNodeCount', wholeNumber(LONG, 0, MOST_SLURM_NODES)],
  ['PropagatePrioProcess', wholeNumber(SHORT, 0, 2)],
  ['DefCpuPerGPU', wholeNumber(Infinity)],
  ['DefMemPerCPU DefMemPerGPU DefMemPerNode MaxMemPerCPU MaxMemPerNode', MEBIBYTES],
  ['AllowSpecResourcesUsage DisableRootJobs PriorityFavorSmall TrackWCKey UsePAM', BOOLEAN],
  ['PreemptExemptTime PriorityDecayHalfLife PriorityMaxAge', TIME],
  ['PriorityCalcPeriod', CALCULATION_PERIOD],
  ['SuspendTime', SUSPEND_TIME],
  ['SlurmctldPort', PORTS],
  ['Licenses', LICENSES],
  ['PropagateResourceLimits PropagateResourceLimitsExcept', RESOURCE_LIMITS],
  ['ClusterName', matching('a name', /./)],
  [
    'SlurmctldHost',
    {
      ...matching('a host, or a host and its address as in ctl(10.0.0.1)', /^[^()]*(\([^)]*\))?$/),
      checkedAsRead: true,
    },
  ],
  ['EpilogSlurmctld PrologSlurmctld', { ...ABSOLUTE_PATH, checkedAsRead: true }],
  ['BcastExclude', matching('none, or absolute paths', /^(none|,*(\/[^,]*(,+|$))*)$/i)],
  ['EnforcePartLimits', oneOf('ALL ANY NO', 'ALL, ANY or NO', /^(yes|up|down|true|false|1|0)$/i)],
  ['PriorityUsageResetPeriod', oneOf('NONE NOW DAILY WEEKLY MONTHLY QUARTERLY YEARLY')],
  [
    'SlurmctldDebug SlurmdDebug SlurmctldSyslogDebug SlurmdSyslogDebug',
    oneOf('quiet fatal error info verbose debug debug2 debug3 debug4 debug5', 'a level such as info or debug2', /^\d/),
  ],
  ['AccountingStorageEnforce', listOf('all associations limits nojobs nosteps qos safe wckeys', undefined, /^[12]$/)],
  ['PreemptMode', PREEMPT_MODE],
  ['PrologFlags', listOf('Alloc Contain DeferBatch ForceRequeueOnFail NoHold RunInJob Serial X11')],
  [
    'SelectTypeParameters',
    listOf(
      `CR_CPU CR_CPU_Memory CR_Core CR_Core_Memory CR_Socket CR_Socket_Memory CR_Memory CR_CORE_DEFAULT_DIST_BLOCK CR_LLN
      CR_NO_DIST_TOPO_BLOCK CR_ONE_TASK_PER_CORE CR_Pack_Nodes ENFORCE_BINDING_GRES LL_SHARED_GRES
      MULTIPLE_SHARING_GRES_PJ ONE_TASK_PER_SHARING_GRES`,
      'a unit such as CR_Core_Memory, and options such as CR_LLN',
    ),
  ],
  [
    'TaskPluginParam',
    listOf(
      'None Sockets Cores Threads Verbose OOMKillStep SlurmdOffSpec SlurmdSpecOverride Autobind=Cores',
      undefined,
      /^autobind=(none|sockets|threads)$/i,
    ),
  ],
  [
    'DebugFlags',
    listOf(
      `Accrue Agent AuditRPCs AuditTLS Backfill BackfillMap BurstBuffer Cgroup ConMgr CPU_Bind CpuFrequency Data DB_Archive
      DB_Assoc DB_Event DB_Job DB_QOS DB_Query DB_Reservation DB_Resource DB_Step DB_TRES DB_Usage DB_WCKey DBD_Agent
      Dependency Elasticsearch Energy Federation Gang GLOB_SILENCE Gres Hetjob Interconnect JAG JobAccountGather JobComp
      JobContainer License Metrics MPI Namespace Net NetRaw Network NetworkRaw NO_CONF_HASH NodeFeatures Power PowerSave
      Priority Profile Protocol Reservation Route Sack Script SelectType Steps Switch Task Thread Threads TLS TraceJobs
      Trigger Triggers Workq Workqueue`,
      'flags such as Gres or Steps',
    ),
  ],

  ['AccountingStoreFlags', tolerated(listOf('job_comment job_env job_extra job_script no_stdio'))],
  ['CpuFreqGovernors', tolerated(listOf(GOVERNORS))],
  ['HealthCheckNodeState', tolerated(listOf('ALLOC ANY CYCLE IDLE MIXED NONDRAINED_IDLE REBOOT_ONLY START_ONLY'))],
  ['ReconfigFlags', tolerated(listOf('KeepPartInfo KeepPartState KeepPowerSaveSettings'))],
  [
    'PriorityFlags',
    tolerated(
      listOf(
        `ACCRUE_ALWAYS CALCULATE_RUNNING DEPTH_OBLIVIOUS INCR_ONLY MAX_TRES MAX_TRES_GRES NO_FAIR_TREE NO_NORMAL_ALL
        NO_NORMAL_ASSOC NO_NORMAL_PART NO_NORMAL_QOS NO_NORMAL_TRES SMALL_RELATIVE_TO_TIME`,
        'flags such as MAX_TRES',
        // Fair Tree was once an option, and is now the default.
        /^fair_tree$/i,
      ),
    ),
  ],

  ['AccountingStorageType', plugin('accounting_storage', 'slurmdbd', { takesNone: true })],
  [
    'AcctGatherEnergyType',
    plugin('acct_gather_energy', 'gpu ibmaem ipmi pm_counters rapl xcc', {
      takesNone: true,
      isList: true,
      bare: true,
      also: /^(acct_gather_energy\/)?rsmi$/,
    }),
  ],
  ['AcctGatherFilesystemType', plugin('acct_gather_filesystem', 'lustre', { takesNone: true })],
  [
    'AcctGatherInterconnectType AcctGatherInfinibandType',
    plugin('acct_gather_interconnect', 'ofed sysfs', {
      takesNone: true,
      isList: true,
      bare: true,
      also: /^acct_gather_infiniband\/(ofed|sysfs)$/,
    }),
  ],
  ['AcctGatherProfileType', plugin('acct_gather_profile', 'hdf5 influxdb', { takesNone: true })],
  ['AuthType', plugin('auth', 'jwt munge none slurm', { bare: true })],
  ['AuthAltTypes', plugin('auth', 'jwt munge none slurm', { bare: true, isList: true })],
  ['BurstBufferType', plugin('burst_buffer', 'datawarp lua', { bare: true, isList: true })],
  ['CertgenType', plugin('certgen', 'script')],
  ['CertmgrType', plugin('certmgr', 'script')],
  ['CredType', plugin('cred', 'munge none slurm', { bare: true, also: /^auth\/(munge|slurm)$/ })],
  ['CryptoType', plugin('crypto', 'munge none', { bare: true, also: /^cred\/(munge|none)$/ })],
  ['HashPlugin', plugin('hash', 'k12 sha3', { bare: true })],
  ['JobAcctGatherType', plugin('jobacct_gather', 'cgroup linux', { takesNone: true })],
  [
    'JobCompType',
    plugin('jobcomp', 'elasticsearch filetxt kafka lua mysql script', { takesNone: true, plugin: 'open' }),
  ],
  [
    'JobSubmitPlugins',
    plugin('job_submit', 'all_partitions defaults logging lua partition pbs require_timelimit throttle', {
      bare: true,
      isList: true,
      plugin: 'open',
    }),
  ],
  ['MCSPlugin', plugin('mcs', 'account group label user', { takesNone: true })],
  ['MetricsType', plugin('metrics', 'openmetrics')],
  [
    'NamespaceType JobContainerType',
    plugin('namespace', 'linux tmpfs', { takesNone: true, isList: true, bare: true, also: /^job_container\/tmpfs$/ }),
  ],
  ['NodeFeaturesPlugins', plugin('node_features', 'helpers', { bare: true, isList: true, plugin: 'open' })],
  ['PreemptType', plugin('preempt', 'none partition_prio qos')],
  ['PrEpPlugins', plugin('prep', 'script', { bare: true, isList: true, plugin: 'open' })],
  ['PrioritySiteFactorPlugin', plugin('site_factor', 'example', { takesNone: true, plugin: 'open' })],
  ['PriorityType', plugin('priority', 'basic multifactor')],
  ['ProctrackType', plugin('proctrack', 'cgroup linuxproc pgid')],
  ['SchedulerType', plugin('sched', 'backfill builtin')],
  ['SelectType', plugin('select', 'cons_tres linear')],
  ['SwitchType', plugin('switch', 'hpe_slingshot nvidia_imex', { takesNone: true })],
  ['TaskPlugin', plugin('task', 'affinity cgroup', { takesNone: true, isList: true, bare: true })],
  ['TLSType', plugin('tls', 'none s2n')],
  ['TopologyPlugin', plugin('topology', 'block flat ring torus3d tree', { also: /^(topology\/)?(none|default)$/i })],
);

/** The forms that take the place of those above where a rule holds, or where it does not. */
const RELEASE_FORMS: readonly (readonly [rule: RuleName, holds: boolean, forms: KeyForms])[] = [
  ['limitsMaxNodeCount', false, table(['MaxNodeCount', wholeNumber(LONG, 0, LONG - 1)])],
  ['runsSeveralPrologs', false, table(['EpilogSlurmctld PrologSlurmctld', ABSOLUTE_PATH])],
  [
    'licensesSettingKnowsBars',
    false,
    table(['Licenses', matching(LICENSES.takes, /^([^\s:=,;]*([:=]\+?\d*)?([,;]|$))*$/)]),
  ],
  [
    'supportsCrayXc',
    true,
    table(
      ['CoreSpecPlugin', plugin('core_spec', 'cray_aries', { takesNone: true })],
      ['PowerPlugin', plugin('power', 'cray_aries', { takesNone: true })],
    ),
  ],
  [
    'namespacesReplaceJobContainers',
    false,
    table(['JobContainerType', plugin('job_container', 'tmpfs', { takesNone: true, isList: true, bare: true })]),
  ],
  [
    'readsTopologyYaml',
    false,
    table([
      'TopologyPlugin',
      plugin('topology', 'block default tree', { takesNone: true, also: /^topology\/(flat|ring|torus3d)$/ }),
    ]),
  ],
];

export const settingForms = (rules: ReleaseRules): KeyForms =>
  new Map([
    ...SETTING_FORMS,
    ...RELEASE_FORMS.flatMap(([rule, holds, forms]) => (rules[rule] === holds ? [...forms] : [])),
  ]);

export const NODE_FORMS = table(
  [
    'Boards CoreSpecCount CoresPerSocket CPUs Procs RestrictedCoresPerGPU Sockets SocketsPerBoard ThreadsPerCore',
    wholeNumber(SHORT),
  ],
  ['TmpDisk', { ...MEBIBYTES, accepts: wholeNumber(LONG).accepts }],
  ['Weight', wholeNumber(LONG)],
  ['MemSpecLimit RealMemory', MEBIBYTES],
  ['CpuBind', CPU_BIND],
  ['SuspendTime', SUSPEND_TIME],
  [
    'State',
    oneOf(
      'UNKNOWN IDLE DOWN DRAIN FAIL FUTURE CLOUD EXTERNAL',
      undefined,
      /^(allocated$|mixed$|cloud|drain|fail|external)/i,
    ),
  ],
);

const PARTITION_FORMS = table(
  ['Priority PriorityJobFactor PriorityTier ResumeTimeout SuspendTimeout', wholeNumber(SHORT)],
  ['GraceTime MaxCPUsPerNode MaxCPUsPerSocket MaxNodes MinNodes', wholeNumber(LONG)],
  ['DefCpuPerGPU', wholeNumber(Infinity)],
  ['DefMemPerCPU DefMemPerGPU DefMemPerNode MaxMemPerCPU MaxMemPerNode', MEBIBYTES],
  ['Default DisableRootJobs ExclusiveTopo ExclusiveUser Hidden LLN PowerDownOnIdle ReqResv RootOnly', BOOLEAN],
  ['DefaultTime MaxTime', TIME],
  ['CpuBind', CPU_BIND],
  ['PreemptMode', tolerated(PREEMPT_MODE)],
  ['SuspendTime', SUSPEND_TIME],
  ['Exclusive', oneOf('NO NODE USER TOPO', undefined, /^none$/i)],
  ['OverSubscribe Shared', oneOf('NO YES FORCE EXCLUSIVE', undefined, /^(yes|force):/i)],
  ['State', oneOf('UP DOWN DRAIN INACTIVE', undefined, /^(up|down|drain|inactive)/i)],
  ['SelectTypeParameters', oneOf('CR_Core CR_Core_Memory CR_Socket CR_Socket_Memory', undefined, /^cr_(core|socket)/i)],
);

const ONE_PREEMPT_MODE: Form = {
  takes: 'one of OFF, CANCEL, REQUEUE and SUSPEND',
  accepts(value) {
    const modes = value.split(',').filter(Boolean);
    const isGangWithin = /gang/i.test(value) && /within/i.test(value);
    const chosen = modes.filter((mode) => !/^(gang|within)$/i.test(mode));
    return modes.every(PREEMPT_MODE.accepts) && chosen.length < 2 && !isGangWithin;
  },
};

export const partitionForms = (rules: ReleaseRules): KeyForms =>
  rules.ignoresBadPreemptModeOfPartition
    ? PARTITION_FORMS
    : new Map([...PARTITION_FORMS, ['preemptmode', ONE_PREEMPT_MODE]]);

export const POWER_ACTION_FORMS = table(['Location', oneOf('slurmctld slurmd')], ['Program', matching('a path', /./)]);

export const CGROUP_FORMS = table(
  [
    `CgroupJobIdPaths ConstrainCores ConstrainDevices ConstrainRAMSpace ConstrainSwapSpace EnableControllers
    IgnoreSystemd IgnoreSystemdOnFailure MemoryLimitEnforcement SignalChildrenProcesses`,
    BOOLEAN,
  ],
  ['AllowedRAMSpace AllowedSwapSpace MaxRAMPercent MaxSwapPercent MemoryLimitThreshold', FRACTION],
  ['MemorySwappiness SystemdTimeout', wholeNumber(Infinity)],
  ['MinRAMSpace', MEBIBYTES],
  ['CgroupPlugin', plugin('cgroup', 'v1 v2', { also: /^(autodetect|disabled)$/ })],
);
