import { expect, it } from 'vitest';
import { createService } from '../../service/service';

const service = createService();

const FILES = {
  'slurm.conf': `SelectType=select/cons_tres\nSelectTypeParameters=CR_Core\nTaskPlugin=task/cgroup,task/affinity\nGresTypes=gpu
NodeName=n1 Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 Gres=gpu:2\nPartitionName=main Nodes=ALL Default=YES\n`,
  'gres.conf': 'Name=gpu File=/dev/nvidia0 Cores=0-1\nName=gpu File=/dev/nvidia1 Cores=2-3\n',
};

function notesOn(step: string, slurm: string) {
  const commands = [
    { kind: 'run', id: 'c1', text: 'salloc -N1 --exclusive --gres=gpu:2' },
    { kind: 'run', id: 'c2', text: step, in: 'c1' },
  ] as const;
  return service.releaseNotes({ plan: { title: '', slurm, cluster: { files: FILES, hardware: [] }, commands } });
}

// Recorded: such a task sees both GPUs up to 25.05, and then one.
it.each([
  ['26.05', '23.11 to 25.05', '25.05'],
  ['24.05', '25.11 and 26.05', '25.11'],
  ['22.05', '25.11 and 26.05', '25.11'],
])('in %s, one note names the releases that bind a lone task otherwise', (slurm, others, nearest) => {
  expect(notesOn('srun --ntasks-per-node=1 -c4 --gpu-bind=single:1', slurm)).toMatchObject([
    { key: 's:c2', nearest, text: `In ${others}, its task gets other GPUs.`, causes: [{ id: 'bindsGresOfLoneTask' }] },
  ]);
});

it('says nothing of a step that every release treats alike', () => {
  expect(notesOn('srun -n2 -c2 --gpus-per-task=1', '26.05')).toEqual([]);
});
