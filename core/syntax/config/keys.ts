import { words } from '../../base/spelling';

/** Keys by their lower-case form, each with its usual spelling. */
export type KeySet = ReadonlyMap<string, string>;

const keySet = (text: string): KeySet => new Map(words(text).map((key) => [key.toLowerCase(), key]));

const READ = `AllowSpecResourcesUsage ClusterName DefCpuPerGPU DefMemPerCPU DefMemPerGPU DefMemPerNode
  DependencyParameters DownNodes EnforcePartLimits FirstJobId GresTypes InteractiveStepOptions JobRequeue LaunchParameters MaxArraySize MaxMemPerCPU
  MaxMemPerNode MaxStepCount MaxTasksPerNode MpiParams NodeName NodeSet OverTimeLimit PartitionName PrologFlags ReturnToService
  SchedulerParameters SchedulerType SelectType SelectTypeParameters SlurmctldParameters SlurmdParameters TaskPlugin
  TaskPluginParam TopologyParam TopologyPlugin`;

/** The keys of slurm.conf that placement depends on. */
export const PLACEMENT_KEYS = keySet(READ);

/** Every key that the current release reads past in slurm.conf, obsolete ones included. The table of releases lists how others differ. */
export const SLURM_KEYS = keySet(`${READ}
  AccountingStorageBackupHost AccountingStorageEnforce AccountingStorageExternalHost AccountingStorageHost
  AccountingStorageParameters AccountingStoragePass AccountingStoragePort AccountingStorageTRES AccountingStorageType
  AccountingStorageUser AccountingStoreFlags AccountingStoreJobComment AcctGatherEnergyType AcctGatherFilesystemType
  AcctGatherInfinibandType AcctGatherInterconnectType AcctGatherNodeFreq AcctGatherProfileType AuthAltParameters
  AuthAltTypes AuthInfo AuthType BackupAddr BackupController BatchStartTimeout BcastExclude BcastParameters
  BurstBufferParameters BurstBufferType CertgenParameters CertgenType CertmgrParameters CertmgrType
  CliFilterParameters CliFilterPlugins CommunicationParameters CompleteWait ControlAddr ControlMachine CoreSpecPlugin
  CpuFreqDef CpuFreqGovernors CredType CryptoType DataParserParameters DebugFlags DisableRootJobs
  EioTimeout Epilog EpilogMsgTime EpilogSlurmctld EpilogTimeout ExtSensorsFreq ExtSensorsType FairShareDampeningFactor
  FastSchedule FederationParameters GetEnvTimeout GpuFreqDef GroupUpdateForce GroupUpdateTime HashPlugin
  HealthCheckInterval HealthCheckNodeState HealthCheckProgram HealthCheckTimeout HttpParserType InactiveLimit
  JobAcctGatherFrequency JobAcctGatherParams JobAcctGatherType JobCompHost JobCompLoc JobCompParams JobCompPass
  JobCompPassScript JobCompPort JobCompType JobCompUser JobContainerType JobCredentialPrivateKey
  JobCredentialPublicCertificate JobFileAppend JobSubmitPlugins KeepAliveTime KillOnBadExit KillWait LaunchType
  LicenseParameters Licenses LogTimeFormat MailDomain MailProg MaxBatchRequeue MaxDBDMsgs MaxJobCount MaxJobId
  MaxNodeCount MCSParameters MCSPlugin MessageTimeout MetricsAuthUsers MetricsParameters MetricsType MinJobAge
  MpiDefault NamespaceType NodeFeaturesPlugins PluginDir PlugStackConfig PowerAction PowerParameters PowerPlugin
  PreemptExemptTime PreemptMode PreemptParameters PreemptType PrEpParameters PrEpPlugins PriorityCalcPeriod
  PriorityDecayHalfLife PriorityFavorSmall PriorityFlags PriorityMaxAge PriorityParameters
  PrioritySiteFactorParameters PrioritySiteFactorPlugin PriorityType PriorityUsageResetPeriod PriorityWeightAge
  PriorityWeightAssoc PriorityWeightFairshare PriorityWeightJobSize PriorityWeightPartition PriorityWeightQOS
  PriorityWeightTRES PrivateData ProctrackType Prolog PrologEpilogTimeout PrologSlurmctld PrologTimeout
  PropagatePrioProcess PropagateResourceLimits PropagateResourceLimitsExcept RebootProgram ReconfigFlags RequeueExit
  RequeueExitHold ResumeFailProgram ResumeProgram ResumeRate ResumeTimeout ResvEpilog ResvOverRun ResvProlog
  RoutePlugin SallocDefaultCommand SbcastParameters SchedulerTimeSlice ScronParameters SlurmctldAddr
  SlurmctldDebug SlurmctldHost SlurmctldHttpAuthParameters SlurmctldLogFile SlurmctldPidFile SlurmctldPort
  SlurmctldPrimaryOffProg SlurmctldPrimaryOnProg SlurmctldSyslogDebug SlurmctldTimeout SlurmdDebug
  SlurmdHttpAuthParameters SlurmdLogFile SlurmdPidFile SlurmdPort SlurmdSpoolDir SlurmdSyslogDebug SlurmdTimeout
  SlurmdUser SlurmSchedLogFile SlurmSchedLogLevel SlurmUser SrunEpilog SrunPortRange SrunProlog StateSaveLocation
  SuspendExcNodes SuspendExcParts SuspendExcStates SuspendProgram SuspendRate SuspendTime SuspendTimeout
  SwitchParameters SwitchType TaskEpilog TaskProlog TCPTimeout TLSParameters TLSType TmpFS
  TrackWCKey TreeWidth UnkillableStepProgram UnkillableStepTimeout UrlParserType UsePAM VSizeFactor
  WaitTime X11Parameters`);

export const NODE_KEYS = keySet(`
  BcastAddr Boards CoreSpecCount CoresPerSocket CpuBind CPUs CPUSpecList Feature Features Gres GresConf MemSpecLimit
  NodeAddr NodeHostname NodeName Parameters Port Procs RealMemory Reason RestrictedCoresPerGPU Sockets SocketsPerBoard
  State SuspendTime ThreadsPerCore TmpDisk Topology TRESWeights Weight`);

export const PARTITION_KEYS = keySet(`
  AllocNodes AllowAccounts AllowGroups AllowQos Alternate CpuBind Default DefaultTime DefCpuPerGPU DefMemPerCPU
  DefMemPerGPU DefMemPerNode DenyAccounts DenyQos DisableRootJobs Exclusive ExclusiveTopo ExclusiveUser GraceTime
  Hidden LLN MaxCPUsPerNode MaxCPUsPerSocket MaxMemPerCPU MaxMemPerNode MaxNodes MaxTime MinNodes Nodes OverSubscribe
  OverTimeLimit PartitionName PowerDownOnIdle PreemptMode Priority PriorityJobFactor PriorityTier QOS ReqResv
  ResumeTimeout RootOnly SelectTypeParameters Shared State SuspendTime SuspendTimeout Topology TRESBillingWeights`);

/** The keys of slurm.conf's other lines that describe one thing each, by the key that opens the line. */
export const OTHER_RECORD_KEYS: ReadonlyMap<string, KeySet> = new Map([
  ['nodeset', keySet('NodeSet Feature Nodes')],
  ['downnodes', keySet('DownNodes Reason State')],
  ['poweraction', keySet('PowerAction Location Program')],
]);

/** The lines of topology.conf, by the key that opens each. */
export const TOPOLOGY_KEYS: ReadonlyMap<string, KeySet> = new Map([
  ['switchname', keySet('SwitchName LinkSpeed Nodes Switches')],
  ['blockname', keySet('BlockName Nodes')],
  ['blocksizes', keySet('BlockSizes')],
  ['blocklevels', keySet('BlockLevels')],
  ['ringname', keySet('RingName Nodes')],
]);

export const GRES_KEYS = keySet(`
  AutoDetect Cores Count CPUs File Files Flags Link Links MultipleFiles Name NodeName Type`);

export const CGROUP_KEYS = keySet(`
  AllowedDevicesFile AllowedRAMSpace AllowedSwapSpace CgroupAutomount CgroupJobIdPaths CgroupMountpoint CgroupPlugin
  CgroupSlice ConstrainCores ConstrainDevices ConstrainRAMSpace ConstrainSwapSpace EnableControllers
  EnableExtraControllers IgnoreSystemd IgnoreSystemdOnFailure MaxRAMPercent MaxSwapPercent MemoryLimitEnforcement
  MemoryLimitThreshold MemorySwappiness MinRAMSpace SignalChildrenProcesses SystemdTimeout`);
