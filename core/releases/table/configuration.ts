import type { Differences } from '../difference';
import { SETTINGS } from './configuration-settings';
import { TOPOLOGY_CHECKS } from './configuration-topology';

/** What the daemons hold against slurm.conf and gres.conf. */
const CHECKS = {
  gresCoresMustBeSockets: {
    since: '24.11',
    title: '`Cores=` of a GPU that is not a whole socket',
    with: 'A node is invalid unless the cores of each GPU, from `Cores=` or from `AutoDetect`, are whole sockets.',
    without: 'A GPU may have any of its node’s cores, and `Cores=` that goes past the last core is ignored.',
    recording: '24.05/config/half-socket',
  },
  gresCoresLieInOneSocket: {
    since: '25.11',
    title: '`Cores=` of a GPU that covers several sockets',
    with: 'A node is invalid if the cores of a GPU cover several of its sockets, but not all.',
    without: 'The cores of a GPU may cover any of its node’s sockets.',
    recording: '25.05/config/two-sockets',
  },
  gpuFlagsKeepDefaultVariables: {
    since: '26.05',
    title: 'The variables of a GPU with `Flags=`',
    with: 'A GPU whose `Flags=` has no `_env` flag sets the default variables, such as `CUDA_VISIBLE_DEVICES`.',
    without:
      'A GPU whose `Flags=` has no `_env` flag sets no variable such as `CUDA_VISIBLE_DEVICES`, and a node’s lines for one GRES cannot have unlike flags.',
    recording: '25.11/config/gpu-flags',
  },
  cpuSpecListNeedsThreadsAsCpus: {
    until: '24.05',
    title: '`CpuSpecList` where `CPUs=` counts cores',
    with: 'A node with several threads a core is invalid if it has `CpuSpecList` and its `CPUs=` counts cores.',
    without: 'A node may have `CpuSpecList` whether its `CPUs=` counts threads or cores.',
    recording: '23.11/config/spec-list',
  },
  classicFairShareNeedsDatabase: {
    until: '25.11',
    title: '`NO_FAIR_TREE` and `DEPTH_OBLIVIOUS` without a database',
    with: 'Without an accounting database, slurmctld crashes if `PriorityFlags` has `NO_FAIR_TREE` or `DEPTH_OBLIVIOUS`.',
    without: 'Without an accounting database, `NO_FAIR_TREE` and `DEPTH_OBLIVIOUS` have no effect.',
    recording: '25.05/config/no-fair-tree',
  },
  tresListMayHaveSpaces: {
    since: '25.05',
    title: 'Spaces in `AccountingStorageTRES`',
    with: 'Slurm passes over a space after a comma in `AccountingStorageTRES`.',
    without: 'Slurm stops at a space in `AccountingStorageTRES`.',
    recording: '24.11/config/tres-spaces',
  },
  ignoresBadListOfNodeSet: {
    since: '25.11',
    title: 'A `NodeSet` whose list cannot be read',
    with: 'A `NodeSet` whose `Nodes=` is not a host list has no nodes.',
    without: 'slurmctld crashes at a partition that names a `NodeSet` whose `Nodes=` is not a host list.',
    recording: '25.05/config/bad-node-set',
  },
  runsSeveralPrologs: {
    since: '24.05',
    title: 'Several prologs and epilogs',
    with: 'Each `Prolog`, `Epilog`, `PrologSlurmctld` or `EpilogSlurmctld` line adds a script.',
    without: 'Of several `Prolog`, `Epilog`, `PrologSlurmctld` or `EpilogSlurmctld` lines, only the last counts.',
    recording: '23.11/config/two-prologs',
  },
  limitsMaxNodeCount: {
    since: '24.11',
    title: 'The highest `MaxNodeCount`',
    with: 'Slurm stops at a `MaxNodeCount` above 65536.',
    without: 'Slurm starts with a `MaxNodeCount` above 65536.',
    recording: '24.05/config/max-node-count',
  },
  nodeSetsNeedNamesOfTheirOwn: {
    since: '24.11',
    title: 'A `NodeSet` with the name of a node',
    with: 'Slurm stops at a `NodeSet` that has the name of a node.',
    without: 'A `NodeSet` may have the name of a node.',
    recording: '24.05/config/node-set-name',
  },
  nodeListsInFilesCallFunctions: {
    since: '24.11',
    title: '`feature{}`, `block{}` and `switch{}` in the files’ lists of nodes',
    with: 'A partition’s `Nodes=` may hold `feature{}`, `block{}` and `switch{}`, and that of a switch or a block may hold `feature{}`.',
    without: 'In `Nodes=`, Slurm takes `feature{}`, `block{}` and `switch{}` for the names of nodes that do not exist.',
    recording: '24.05/config/feature-list',
  },
  ignoresBadPreemptModeOfPartition: {
    since: '24.11',
    title: 'A partition’s `PreemptMode` that Slurm does not know',
    with: 'Slurm starts with a partition whose `PreemptMode` it does not know.',
    without: 'Slurm stops at a partition whose `PreemptMode` it does not know.',
    recording: '24.05/config/partition-preempt-mode',
  },
  licensesSettingKnowsBars: {
    since: '25.05',
    title: 'Bars in `Licenses`',
    with: 'In `Licenses`, a bar stands between two licences, and cannot be mixed with commas.',
    without: 'In `Licenses`, a bar is a character like any other.',
    recording: '24.11/config/licence-bars',
  },
  partitionQosNeedsDatabase: {
    since: '25.11',
    title: 'A partition that names a QOS, without a database',
    with: 'Without an accounting database, Slurm stops at a partition’s `QOS`, `AllowQos` or `DenyQos`.',
    without: 'Without an accounting database, Slurm starts although a partition has `QOS`, `AllowQos` or `DenyQos`.',
    recording: '25.05/config/partition-qos',
  },
  checksRateLimits: {
    since: '25.11',
    title: 'Faulty numbers in the limits on RPCs',
    with: 'With `rl_enable`, Slurm stops unless the sizes and the refill options are numbers above 0.',
    without: 'With `rl_enable`, Slurm starts whatever the sizes and the refill options are.',
    recording: '25.05/config/rate-limit',
  },
  healthCheckAtStartStandsAlone: {
    since: '26.05',
    title: '`HealthCheckNodeState=START_ONLY` beside other states',
    with: 'Slurm stops if `HealthCheckNodeState` has `START_ONLY` beside another state.',
    without: 'Slurm starts although `HealthCheckNodeState` has `START_ONLY` beside another state.',
    recording: '25.11/config/health-check',
  },
} as const satisfies Differences;

/** The keys and values of a site's files, their defaults, and the checks that the daemons make. */
export const CONFIGURATION = { ...SETTINGS, ...CHECKS, ...TOPOLOGY_CHECKS } as const satisfies Differences;
