import { upTo } from '../../core/base/lists';
import type { RecordedCase } from '../../core/service/replay/case-format';
import { joined, type Dice } from './dice';

export interface Site extends Pick<RecordedCase, 'files' | 'hardware'> {
  readonly nodes: number;
  readonly cores: number;
  readonly threads: number;
  readonly gpus: number;
  readonly nics: number;
  readonly linear: boolean;
}

const LEVELS = ['none', 'socket', 'ldom', 'core', 'thread'];

function gresLines(dice: Dice, name: string, count: number, perSocket: number): string[] {
  const [tied, first] = [dice.chance(0.7), dice.between(0, 1)];
  const flags =
    name === 'gpu'
      ? dice.maybe(
          0.5,
          'nvidia_gpu_env',
          'amd_gpu_env',
          'intel_gpu_env',
          'opencl_env',
          'no_gpu_env',
          'amd_gpu_env,opencl_env',
        )
      : '';
  return upTo(count).map((device) => {
    const start = ((Math.floor((device * 2) / count) + first) % 2) * perSocket;
    const cores = tied ? `Cores=${start}-${start + perSocket - 1}` : '';
    return joined(' ', `Name=${name} File=/dev/${name}${device}`, cores, flags && `Flags=${flags}`);
  });
}

/** A few two-socket nodes, under settings that sites differ in. */
export function generateSite(dice: Dice, withDevices: boolean): Site {
  const [nodes, perSocket, threads] = [dice.between(1, 3), dice.oneOf(2, 4, 4), dice.oneOf(1, 2)];
  const [gpus, nics] = withDevices ? [dice.oneOf(2, 4), dice.oneOf(0, 2)] : [0, 0];
  const linear = !withDevices && dice.chance(0.2);
  const resource = dice.oneOf('CR_Core', 'CR_Core', 'CR_CPU', 'CR_Socket');
  const unit = linear
    ? dice.maybe(0.5, 'CR_Memory', 'CR_ONE_TASK_PER_CORE')
    : joined(
        ',',
        resource + dice.maybe(0.5, '_Memory'),
        dice.maybe(
          0.3,
          resource === 'CR_CPU' ? '' : 'CR_ONE_TASK_PER_CORE',
          'CR_CORE_DEFAULT_DIST_BLOCK',
          'CR_Pack_Nodes',
        ),
      );
  const node = joined(
    ' ',
    `NodeName=n[1-${nodes}] Sockets=2 CoresPerSocket=${perSocket} ThreadsPerCore=${threads} RealMemory=16000`,
    gpus > 0 ? joined(',', `Gres=gpu:${gpus}`, nics > 0 ? `nic:${nics}` : '') : '',
    dice.maybe(0.2, ...LEVELS.map((level) => `CpuBind=${level}`)),
    linear
      ? ''
      : dice.maybe(
          0.25,
          'CoreSpecCount=1',
          resource === 'CR_Socket' ? '' : 'CoreSpecCount=2',
          `CpuSpecList=0-${threads - 1}`,
        ),
  );
  const slurm = joined(
    '\n',
    `SelectType=select/${linear ? 'linear' : 'cons_tres'}`,
    unit && `SelectTypeParameters=${unit}`,
    `TaskPlugin=${dice.oneOf('task/affinity', 'task/affinity', 'task/affinity,task/cgroup', 'task/affinity,task/cgroup', 'task/cgroup', 'task/none')}`,
    dice.maybe(
      0.25,
      ...['None', 'Sockets', 'Cores', 'Threads', 'Autobind=Cores', 'Autobind=Threads'].map(
        (word) => `TaskPluginParam=${word}`,
      ),
    ),
    gpus > 0 ? 'GresTypes=gpu,nic' : '',
    'DefMemPerCPU=500',
    node,
    joined(
      ' ',
      'PartitionName=all Nodes=ALL Default=YES',
      dice.maybe(0.15, ...LEVELS.map((level) => `CpuBind=${level}`)),
    ),
  );
  const gres = [...gresLines(dice, 'gpu', gpus, perSocket), ...gresLines(dice, 'nic', nics, perSocket)].join('\n');
  return {
    files: {
      'slurm.conf': slurm,
      ...(withDevices && { 'gres.conf': gres, 'cgroup.conf': `ConstrainDevices=${dice.oneOf('yes', 'no')}` }),
    },
    hardware: { cpuNumbering: dice.oneOf('threads-last', 'threads-adjacent'), numaPerSocket: dice.oneOf(1, 2) },
    nodes,
    threads,
    gpus,
    nics,
    linear,
    cores: 2 * perSocket,
  };
}
