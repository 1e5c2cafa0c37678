import { defined } from '../base/data';
import { baseName } from '../base/paths';
import { words } from '../base/spelling';
import type { ClusterSource, Files, GpuFacts, HardwareFacts, ListedHardware } from '../plan/plan';
import { slurmOf } from '../releases/rules';
import { usesSlurmdbd } from '../site/load/accounting';
import { CONFIG_FILES, fileText, settingsOf, statementsOf, type ConfigFile } from '../site/load/config-files';
import { Findings } from '../site/load/findings';
import { readSiteDefaults, SITE_DEFAULTS_FILE } from '../site/load/site-defaults';
import { findPair, subjectOf, type Pair, type Statement } from '../syntax/config/statements';
import { splitWords } from '../syntax/shell/words';
import { shareOptions } from './command-words';
import { shareDatabase } from './database';
import { alone, WITHHELD } from './options';
import type { NameKind, Pseudonyms } from './pseudonyms';
import { optionsIn } from '../site/load/option-status';
import { shellWord } from './shell-text';
import { shareTopologies } from './topology';

/** What goes of a key's value; null where the key does not go. */
type ValueRule = (value: string, names: Pseudonyms) => string | null;

type Keys = ReadonlyMap<string, ValueRule>;

const asWritten: ValueRule = (value) => value;

/** Of a list of options, those of Slurm's own go that the planner follows or names, if their values are numbers. */
const options =
  (key: string): ValueRule =>
  (value) =>
    (optionsIn({ key, name: key.toLowerCase(), value }) ?? [])
      .filter(({ name, rules }) => rules.some(({ names }) => names.some((listed) => listed.toLowerCase() === name)))
      .filter(({ rules }) => rules.some(({ status, isNamed }) => status === 'modelled' || isNamed))
      .filter(({ text }) => /^\w+(=([\d-]+|min|avg|max))?$/i.test(text))
      .map(({ text }) => text)
      .join(',') || null;

/** For a setting that is not modelled: only that it is in force goes. */
const inForce =
  (standIn = WITHHELD): ValueRule =>
  (value) =>
    /^((\w+\/)?none|all|no|off|0|)$/i.test(value) ? value : standIn;

const renamed =
  (kind: NameKind): ValueRule =>
  (value, names) =>
    /^all$/i.test(value) ? value : names.list(kind, value);

const hosts: ValueRule = (value, names) => names.hosts(value);

const topology: ValueRule = (value, names) => names.topology(value);

const tres: ValueRule = (value, names) => names.tres(value);

/** Slurm goes by the number that ends a device file's name. */
const deviceFiles = (value: string): string =>
  value.replace(/(?:[^,[]|\[[^\]]*\])+/g, (path) => (path.startsWith('/dev/') ? path : `/dev/${baseName(path)}`));

const keys = (plain: string, others: Readonly<Record<string, ValueRule>> = {}): Keys =>
  new Map(
    [...words(plain).map((key) => [key, asWritten] as const), ...Object.entries(others)].map(([key, rule]) => [
      key.toLowerCase(),
      rule,
    ]),
  );

const MEMORY = 'DefCpuPerGPU DefMemPerCPU DefMemPerGPU DefMemPerNode MaxMemPerCPU MaxMemPerNode';

const LISTS = words(
  'DependencyParameters LaunchParameters MpiParams PreemptParameters SchedulerParameters SlurmctldParameters SlurmdParameters TopologyParam',
);

const SETTINGS = keys(
  `${MEMORY} AllowSpecResourcesUsage ClusterName EnforcePartLimits FirstJobId GresTypes JobRequeue MaxArraySize MaxJobId
  CompleteWait MaxJobCount MinJobAge WaitTime MaxNodeCount MaxStepCount MaxTasksPerNode OverTimeLimit PrologFlags
  ReturnToService SchedulerTimeSlice SchedulerType SelectType SelectTypeParameters TaskPlugin TaskPluginParam
  AccountingStorageEnforce AccountingStorageType PreemptExemptTime PreemptMode PreemptType KillWait MessageTimeout
  FairShareDampeningFactor PriorityCalcPeriod PriorityDecayHalfLife PriorityFavorSmall PriorityFlags PriorityMaxAge
  PriorityType PriorityUsageResetPeriod PriorityWeightAge PriorityWeightAssoc PriorityWeightFairshare
  PriorityWeightJobSize PriorityWeightPartition PriorityWeightQOS ResvOverRun SchedulerTimeSlice TopologyPlugin`,
  {
    ...Object.fromEntries(LISTS.map((key) => [key, options(key)])),
    BurstBufferType: inForce('burst_buffer/lua'),
    CliFilterPlugins: inForce('lua'),
    JobSubmitPlugins: inForce('lua'),
    AccountingStorageTRES: tres,
    Licenses: renamed('licence'),
    PriorityWeightTRES: tres,
    MCSPlugin: inForce('mcs/label'),
    NodeFeaturesPlugins: inForce('node_features/helpers'),
    SuspendProgram: inForce(),
    TaskProlog: inForce(),
  },
);

/** By the key that opens the line. */
const RECORDS = new Map<string, Keys>([
  [
    'nodename',
    keys(
      `NodeName Boards CoreSpecCount CoresPerSocket CpuBind CPUs CPUSpecList Feature Features Gres MemSpecLimit Procs
      RealMemory RestrictedCoresPerGPU Sockets SocketsPerBoard State ThreadsPerCore TmpDisk Weight`,
      {
        Parameters: options('Parameters'),
        GresConf: inForce(`name=${WITHHELD}`),
        Topology: topology,
      },
    ),
  ],
  [
    'partitionname',
    keys(
      `PartitionName ${MEMORY} Alternate CpuBind Default DefaultTime Exclusive ExclusiveTopo ExclusiveUser GraceTime LLN
      MaxCPUsPerNode MaxCPUsPerSocket MaxNodes MaxTime MinNodes OverSubscribe OverTimeLimit PreemptMode Priority
      PriorityJobFactor PriorityTier ReqResv RootOnly SelectTypeParameters Shared State`,
      {
        Nodes: hosts,
        AllowAccounts: renamed('account'),
        DenyAccounts: renamed('account'),
        AllowQos: renamed('qos'),
        DenyQos: renamed('qos'),
        QOS: renamed('qos'),
        TRESBillingWeights: tres,
        AllowGroups: inForce(),
        Topology: topology,
      },
    ),
  ],
  ['nodeset', keys('NodeSet Feature', { Nodes: hosts })],
  ['downnodes', keys('State', { DownNodes: hosts })],
  ['poweraction', new Map()],
  ['frontendname', new Map()],
]);

const GRES = keys('AutoDetect Cores Count CPUs Flags Link Links Name NodeName Type', {
  File: deviceFiles,
  Files: deviceFiles,
  MultipleFiles: deviceFiles,
});

const CGROUP = keys('ConstrainCores ConstrainDevices');

function sharePair({ key, name, value }: Pair, allowed: Keys, names: Pseudonyms): string[] {
  // Quotes that run to the end of the line make other keys a part of this one's value.
  const shared = allowed.get(name)?.(value.replace(/\s+\w+=.*/s, ''), names) ?? null;
  if (shared === null) return [];
  const escaped = shared.replace(/[\\#]/g, '\\$&');
  return [`${key}=${/^$|\s/.test(escaped) ? `"${escaped}"` : escaped}`];
}

function shareLines(root: ConfigFile, statement: Statement, names: Pseudonyms): string[] {
  const record = root === 'gres.conf' ? GRES : root === 'slurm.conf' ? RECORDS.get(subjectOf(statement) ?? '') : null;
  const pairs = statement.pairs.flatMap((pair) =>
    sharePair(pair, record ?? (root === 'slurm.conf' ? SETTINGS : CGROUP), names),
  );
  return record && pairs.length > 0 ? [pairs.join(' ')] : pairs;
}

/** Included files are written out in their places, since their names and folders are the site's own. */
function shareFile(files: Files, root: ConfigFile, names: Pseudonyms): string {
  const findings = new Findings();
  const lines = statementsOf(files, root, findings).flatMap((statement) => shareLines(root, statement, names));
  const missing = findings.partial ? [`Include ${WITHHELD}.conf`] : [];
  return [...lines, ...missing].map((line) => `${line}\n`).join('');
}

function shareSiteDefaults(files: Files, names: Pseudonyms): Files {
  const lines = readSiteDefaults(files, new Findings()).map(({ options, unless, with: only, notModelled }) => {
    const { words: kept } = shareOptions('salloc', splitWords(options), {
      source: '',
      environment: {},
      around: alone(names),
    });
    const pairs = [
      ['Options', kept.map(({ text }) => shellWord(text)).join(' ')],
      ['Unless', unless.join()],
      [
        'With',
        only
          .map((option) =>
            option.replace(
              /^(--account=|-A|--qos=|-q)(.+)/,
              (_, flag: string, name: string) => flag + names.of(/q/.test(flag) ? 'qos' : 'account', name),
            ),
          )
          .join(),
      ],
      ['NotModelled', notModelled === null ? '' : 'The site does more to jobs than is modelled.'],
    ];
    return `${pairs.flatMap(([key, value]) => (value ? `${key}="${value}"` : [])).join(' ')}\n`;
  });
  return lines.length > 0 ? { [SITE_DEFAULTS_FILE]: lines.join('') } : {};
}

const ranges = (text: string | null): string | null => (text !== null && /^[\d\s,-]*$/.test(text) ? text : null);

const shareListed = ({ shape, memory, gpus, gpuCores }: ListedHardware): ListedHardware =>
  defined({
    shape: shape && {
      sockets: shape.sockets,
      coresPerSocket: shape.coresPerSocket,
      threadsPerCore: shape.threadsPerCore,
    },
    memory,
    gpus: gpus?.map(({ cpus, numa, type, links }) => ({ cpus: ranges(cpus), numa, type, links })),
    gpuCores: gpuCores?.map(ranges),
  });

/** A UUID names one of the site's own cards, and stays. */
const shareGpu = ({ file, model, cores, links, mig }: GpuFacts): GpuFacts =>
  defined({
    file: file && deviceFiles(file),
    model,
    cores: ranges(cores ?? null) ?? undefined,
    links,
    mig: mig?.map(({ profile, files }) => defined({ profile, files: files?.map(deviceFiles) })),
  });

function shareHardware(facts: HardwareFacts): HardwareFacts {
  const { nodes, nodeType, cpuNumbering, osCpus, sockets, numaPerSocket, l3PerSocket, gpus, gpuCores, listed } = facts;
  return defined({
    nodes,
    nodeType,
    cpuNumbering,
    osCpus,
    sockets,
    numaPerSocket,
    l3PerSocket,
    gpus: gpus?.map(shareGpu),
    gpuCores: gpuCores?.map(ranges),
    listed: listed && shareListed(listed),
  });
}

/** The keys that bear on placement, and the hardware. A key that the loader comes to read needs its entry here. */
export function shareCluster(
  { files, hardware, nodeStates, release }: ClusterSource,
  names: Pseudonyms,
): ClusterSource {
  const settings = settingsOf(statementsOf(files, 'slurm.conf'));
  const database =
    usesSlurmdbd(settings) && shareDatabase(files, findPair(settings, 'clustername')?.value ?? '', names);
  // First, so that the stand-ins are numbered in the order of the file.
  const topologyFiles = shareTopologies(files, slurmOf(release), names);
  const roots = CONFIG_FILES.filter((root) => fileText(files, root) !== undefined);
  return defined({
    files: {
      ...Object.fromEntries(roots.map((root) => [root, shareFile(files, root, names)])),
      ...topologyFiles,
      ...shareSiteDefaults(files, names),
      ...database,
    },
    hardware: hardware.map(shareHardware),
    nodeStates: nodeStates && defined({ drained: nodeStates.drained, down: nodeStates.down }),
    release,
  });
}
