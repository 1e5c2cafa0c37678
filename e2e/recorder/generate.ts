import { MEMORY_DOMAINS, type RecordedCase } from '../../core/service/replay/case-format';
import type { CaseEntry } from './cases';
import { joined, type Dice } from './dice';
import { generateSite, type Site } from './generate-site';

export const STEP_FAMILIES = ['sharing', 'binding', 'devices', 'inheritance'] as const;
type Family = (typeof STEP_FAMILIES)[number];

const OBSERVED: Readonly<Record<Family, string[]>> = {
  sharing: [],
  inheritance: [
    'SLURM_CPUS_PER_TASK',
    'SLURM_TRES_PER_TASK',
    'SLURM_NTASKS_PER_NODE',
    'SLURM_TRES_BIND',
    'SLURM_MEM_PER_NODE',
    'SLURM_MEM_PER_CPU',
  ],
  binding: [MEMORY_DOMAINS],
  devices: [
    'ROCR_VISIBLE_DEVICES',
    'ZE_AFFINITY_MASK',
    'GPU_DEVICE_ORDINAL',
    'SLURM_GPUS_ON_NODE',
    'OMPI_MCA_btl_openib_if_include',
  ],
};

function jobLine(dice: Dice, { nodes, cores, gpus, nics }: Site): string {
  const count = dice.between(1, nodes);
  const perNode = dice.between(1, cores / 2);
  return joined(
    ' ',
    dice.oneOf('salloc', 'sbatch'),
    `-N${count}`,
    dice.oneOf(
      '--exclusive',
      `--exclusive -n${count * perNode}`,
      `--ntasks-per-node=${perNode}`,
      `-n${count * perNode} -c${dice.between(1, 2)}`,
    ),
    gpus > 0 ? joined(',', `--gres=gpu:${dice.oneOf(gpus, gpus, gpus - 1)}`, nics > 0 ? `nic:${nics}` : '') : '',
    dice.maybe(0.3, '--mem=4000', '--mem-per-cpu=200'),
    dice.maybe(
      0.2,
      '--hint=nomultithread',
      '--threads-per-core=1',
      '-O',
      '-m cyclic',
      '-m block:block',
      '--ntasks-per-core=1',
    ),
  );
}

/** Sizes as users write them: any two of nodes, tasks and GPUs, with the rest implied. */
function impliedJobLine(dice: Dice, { nodes }: Site): string {
  const [count, each] = [dice.between(1, nodes), dice.between(1, 2)];
  const tasks = [`-n${count * each}`, `--ntasks-per-node=${each}`, `-n${count * each} --ntasks-per-node=${each}`];
  const gpus = [`--gpus=${count * each}`, `--gpus-per-node=${each}`, `--gres=gpu:${each}`];
  return joined(
    ' ',
    dice.oneOf('salloc', 'sbatch'),
    dice.maybe(0.7, `-N${count}`, `-N${count}`, `-N${count}`, `-N1-${nodes}`),
    dice.oneOf(
      `${dice.oneOf(...tasks)} ${dice.oneOf(...gpus, '--gpus-per-task=1', '--gpus-per-task=1')}`,
      `${dice.oneOf(...gpus)} --ntasks-per-gpu=${dice.between(1, 2)}`,
      dice.oneOf(...gpus),
    ),
    dice.maybe(0.5, '-c1', '-c2', '--cpus-per-gpu=2'),
    dice.maybe(0.4, '--mem=4000', '--mem=0', '--mem-per-cpu=200', '--mem-per-gpu=1000'),
    dice.maybe(
      0.4,
      '--exclusive',
      '--hint=nomultithread',
      '--gpu-bind=closest',
      '--gpu-bind=none',
      '-m cyclic',
      '--ntasks-per-socket=1',
    ),
  );
}

function stepFlags(dice: Dice, family: Family, { nics }: Site): string[] {
  if (family === 'inheritance')
    return [
      dice.maybe(0.4, '-N1', '--ntasks-per-node=1', '-c1', '--exact'),
      dice.maybe(
        0.4,
        '--gpus=1',
        '--gpus-per-task=1',
        '--gpus-per-node=1',
        '--gres=gpu:1',
        '--gres=none',
        '--ntasks-per-gpu=1',
        '--cpus-per-gpu=1',
        '--mem-per-gpu=100',
      ),
    ];
  if (family === 'sharing')
    return [
      dice.maybe(0.7, '--exact', '--exact', '-c1', '-c2', '--overlap', '--whole', '--exclusive'),
      dice.maybe(0.3, '-N1', '-N1 -r1', '-w n1', '-x n1', '-m cyclic', '-m plane=2', '-O'),
      dice.maybe(0.4, '--mem=1000', '--mem-per-cpu=100', '--mem=0'),
    ];
  if (family === 'binding')
    return [
      dice.maybe(0.6, '--exact', '-c1', '-c2'),
      dice.maybe(
        0.5,
        ...['none', 'cores', 'threads', 'sockets', 'ldoms', 'verbose', 'rank_ldom', 'map_ldom:1,0'].map(
          (form) => `--cpu-bind=${form}`,
        ),
      ),
      dice.maybe(
        0.3,
        '-m block:block',
        '-m block:cyclic',
        '-m cyclic:fcyclic',
        '--threads-per-core=1',
        '--ntasks-per-core=1',
      ),
      dice.maybe(
        0.5,
        ...['local', 'rank', 'none', 'map_mem:1,0', 'mask_mem:0x3,0x2', 'prefer,local', 'map_mem:3'].map(
          (form) => `--mem-bind=${form}`,
        ),
      ),
    ];
  const forms = ['closest', 'single:1', 'single:2', 'per_task:1', 'none', 'map:1,0', 'mask:0x3,0x1'];
  const bind = (name: string): string => `gres/${name}:${dice.oneOf(...forms)}`;
  const ofNics = nics > 0 ? [`--tres-bind=${bind('nic')}`, `--tres-bind=${bind('gpu')}+${bind('nic')}`] : [];
  return [
    dice.maybe(0.5, '--exact', '-c1', '-c2'),
    dice.maybe(
      0.5,
      '--gres=gpu:1',
      '--gres=gpu:2',
      '--tres-per-task=gres/gpu=1',
      '--gpus-per-task=1',
      '--gres=none',
      ...(nics > 0 ? ['--tres-per-task=gres/nic=1', '--gres=nic:1'] : []),
    ),
    dice.maybe(0.7, `--tres-bind=${bind('gpu')}`, '--gpu-bind=closest', ...ofNics),
    dice.maybe(0.1, '--gres-flags=allow-task-sharing'),
  ];
}

/** One job and its steps, on small nodes. */
export function generateSteps(dice: Dice, family: Family): Omit<RecordedCase, 'id'> {
  const site = generateSite(dice, family === 'devices' || family === 'inheritance');
  // A task's copies of its job's variables are not modelled.
  const observe = family === 'inheritance' ? [] : OBSERVED[family];
  const commands: CaseEntry[] = [
    { run: (family === 'inheritance' ? impliedJobLine : jobLine)(dice, site), observe: OBSERVED[family] },
  ];
  const open: number[] = [];
  for (let left = dice.between(4, 6); left > 0; left--) {
    const outside = dice.chance(0.2);
    const flags = [
      dice.maybe(family === 'inheritance' ? 0.3 : 0.85, '-n1', '-n2', '-n2', '-n3', '-n4'),
      ...stepFlags(dice, family, site),
    ];
    open.push(commands.length);
    commands.push({
      run: joined(' ', 'srun', outside ? '--jobid=@0' : '', ...flags),
      ...(!outside && { in: 0 }),
      observe,
    });
    if (dice.chance(family === 'sharing' ? 0.4 : 1))
      commands.push(...open.splice(dice.between(0, open.length - 1), 1).map((end) => ({ end })));
  }
  return { files: site.files, hardware: site.hardware, commands };
}
