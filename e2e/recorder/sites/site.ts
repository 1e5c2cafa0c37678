import { at } from '../../../core/base/lists';
import type { RecordedCase } from '../../../core/service/replay/case-format';
import { joined, type Choices, type Dice } from '../dice';
import { detectedGres, writtenGres } from './devices';
import { nodeKinds, nodeLine, type NodeKind } from './node-kinds';

export interface Site extends Pick<RecordedCase, 'files' | 'hardware'> {
  readonly kinds: readonly NodeKind[];
  /** The default one, which has every node, comes first. */
  readonly partitions: readonly string[];
}

const SETTINGS: Choices = [
  [1, 'SelectType=select/cons_tres'],
  [1, 'GresTypes=gpu,nic'],
  [
    1,
    'TaskPlugin=task/cgroup,task/affinity',
    'TaskPlugin=task/cgroup,task/affinity',
    'TaskPlugin=task/affinity,task/cgroup',
    'TaskPlugin=task/affinity',
    'TaskPlugin=task/affinity',
    'TaskPlugin=task/cgroup',
  ],
  [0.12, ...['none', 'cores', 'threads', 'autobind=threads', 'autobind=cores'].map((to) => `TaskPluginParam=${to}`)],
  [0.75, 'DefMemPerCPU=500', 'DefMemPerCPU=1000', 'DefMemPerCPU=1900', 'DefMemPerNode=8000'],
  [0.17, 'MaxMemPerCPU=2000', 'MaxMemPerCPU=2000', 'MaxMemPerCPU=4000', 'MaxMemPerNode=90000'],
  [0.06, 'DefCpuPerGPU=2', 'DefMemPerGPU=10000'],
  [0.15, 'EnforcePartLimits=ALL', 'EnforcePartLimits=ANY'],
  [0.18, 'AllowSpecResourcesUsage=YES'],
  [0.1, 'SchedulerParameters=pack_serial_at_end'],
];

const PARTITION_SETTINGS: Choices = [
  [0.28, 'DefCpuPerGPU=4', 'DefCpuPerGPU=8'],
  [0.13, 'DefMemPerGPU=20000'],
  [0.13, 'DefMemPerCPU=2000', 'DefMemPerCPU=2000', 'DefMemPerNode=16000'],
  [0.08, 'MaxMemPerCPU=4000', 'MaxMemPerNode=100000'],
  [0.08, 'MaxCPUsPerNode=16', 'MaxCPUsPerSocket=8'],
  [0.05, 'MaxNodes=2', 'MaxNodes=2', 'MinNodes=2'],
  [0.11, 'OverSubscribe=EXCLUSIVE', 'OverSubscribe=YES:2', 'OverSubscribe=FORCE:2'],
  [0.04, 'LLN=YES'],
  [0.05, 'MaxTime=60'],
];

const UNITS = ['CR_Core_Memory', 'CR_CPU_Memory', 'CR_Core', 'CR_CPU', 'CR_Socket_Memory'];
const SELECT_FLAGS = [
  'CR_LLN',
  'CR_Pack_Nodes',
  'CR_CORE_DEFAULT_DIST_BLOCK',
  'CR_ONE_TASK_PER_CORE',
  'ENFORCE_BINDING_GRES',
];

function selectParameters(dice: Dice): string {
  const unit = dice.chance(0.5) ? 'CR_Core_Memory' : dice.oneOf(...UNITS, 'CR_CPU_Memory');
  // Slurm does not start with one task a core where it hands out CPUs.
  const allowed = SELECT_FLAGS.filter((flag) => flag !== 'CR_ONE_TASK_PER_CORE' || !unit.startsWith('CR_CPU'));
  return `SelectTypeParameters=${joined(',', unit, ...allowed.filter(() => dice.chance(0.07)))}`;
}

/** The nodes of each partition. `short` has one node of every kind, and so overlaps the others. */
function partitionsOf(dice: Dice, kinds: readonly NodeKind[]): Record<string, string> {
  return {
    all: 'ALL Default=YES',
    gpu: dice.oneOf(at(kinds, 0).hostlist, at(kinds, 0).names.join()),
    ...(dice.chance(0.35) && { short: kinds.map(({ names }) => dice.oneOf(...names)).join() }),
  };
}

/** Up to nine nodes of real sizes and up to three kinds, in overlapping partitions with limits and defaults. */
export function generateSite(dice: Dice): Site {
  const drawn = nodeKinds(dice);
  const detects = dice.chance(0.1);
  // slurmd takes the cores of fake_gpus.conf for CPU numbers, and a driver's for what they are. Only without threads do they agree.
  const kinds = detects ? [{ ...at(drawn, 0), nics: 0, threads: 1 }] : drawn;
  const threadsAdjacent = dice.chance(0.2);
  const detected = detects ? detectedGres(dice, at(kinds, 0)) : null;
  const partitions = partitionsOf(dice, kinds);
  const select = selectParameters(dice);
  const lines = [
    ...dice.roll(SETTINGS),
    select,
    ...dice.oneOf(kinds, kinds, dice.shuffled(kinds)).map((kind) => nodeLine(dice, kind, select.includes('CR_Socket'))),
    ...Object.entries(partitions).map(([name, nodes]) =>
      joined(' ', `PartitionName=${name} Nodes=${nodes}`, ...dice.roll(PARTITION_SETTINGS)),
    ),
  ];
  return {
    files: {
      'slurm.conf': lines.join('\n'),
      ...(detected?.files ?? { 'gres.conf': writtenGres(dice, kinds) }),
      'cgroup.conf': `ConstrainDevices=${dice.oneOf('yes', 'no')}`,
    },
    hardware: {
      cpuNumbering: threadsAdjacent ? 'threads-adjacent' : 'threads-last',
      numaPerSocket: dice.oneOf(1, 1, 2),
      ...(detected && { gpuCores: detected.gpuCores }),
    },
    kinds,
    partitions: Object.keys(partitions),
  };
}
