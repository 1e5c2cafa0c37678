import { expect, test } from 'vitest';
import { createSimulationService } from '../simulation-service';

const files = {
  'slurm.conf': `SelectType=select/cons_tres
SelectTypeParameters=CR_Core
TaskPlugin=task/affinity
GresTypes=gpu,mps,shard
NodeName=m1 Sockets=1 CoresPerSocket=8 Gres=gpu:4,mps:800
NodeName=s1 Sockets=1 CoresPerSocket=8 Gres=gpu:4,shard:16
PartitionName=main Nodes=ALL Default=YES
`,
  'gres.conf': `NodeName=m1 Name=gpu File=/dev/nvidia[0-3]
NodeName=m1 Name=mps Count=800
NodeName=s1 Name=gpu File=/dev/nvidia[0-3] Flags=amd_gpu_env
NodeName=s1 Name=shard Count=16
`,
  'cgroup.conf': 'ConstrainDevices=yes',
};

// What a Prolog script saw in Slurm 26.05.5, for these jobs submitted in turn.
const RECORDED = [
  [
    '-w m1 --gpus=1',
    'CUDA_VISIBLE_DEVICES=0 GPU_DEVICE_ORDINAL=0 ROCR_VISIBLE_DEVICES=0 SLURM_JOB_GPUS=0 ZE_AFFINITY_MASK=0',
  ],
  [
    '-w m1 --gpus=2',
    'CUDA_VISIBLE_DEVICES=1,2 GPU_DEVICE_ORDINAL=1,2 ROCR_VISIBLE_DEVICES=1,2 SLURM_JOB_GPUS=1,2 ZE_AFFINITY_MASK=1,2',
  ],
  ['-w m1 --gres=mps:50', 'CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=25 CUDA_VISIBLE_DEVICES=3 SLURM_JOB_GPUS=3'],
  ['-w s1 --gpus=2', 'ROCR_VISIBLE_DEVICES=0,1 SLURM_JOB_GPUS=0,1'],
  ['-w s1 --gres=shard:3', 'ROCR_VISIBLE_DEVICES=2 SLURM_JOB_GPUS=2'],
  ['-w s1', ''],
];

const commands = RECORDED.map(([flags], place) => ({
  kind: 'run',
  id: `c${place}`,
  text: `salloc --no-shell ${flags}`,
}));
const plan = { title: '', slurm: '26.05', cluster: { files, hardware: [] }, commands };
const service = createSimulationService();

test.each(RECORDED.map((row, place) => [...row, place]))('the prolog of salloc %s', (_, variables, place) => {
  const { prolog } = service.inspect({ plan, key: `j:c${place}`, position: commands.length });
  expect(
    Object.entries(prolog)
      .map((pair) => pair.join('='))
      .sort()
      .join(' '),
  ).toBe(variables);
});
