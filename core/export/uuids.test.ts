import { describe, expect, it } from 'vitest';
import { tasksOf } from '../explain/task-rows';
import type { Plan } from '../plan/plan';
import { createExportService } from '../service/export-service';
import { prologEnvironment } from '../slurm/task/gres-environment';
import { play, sharePlan } from './share-plan';

const uuids = (kind: string, place: number) => ({ n1: `${kind}-5ec7e7a${place}`, n2: `${kind}-5ec7e7b${place}` });
const mig = [1, 2].map((place) => ({ profile: '3g.40gb', uuids: uuids('MIG', place) }));

const planWith = (body: string, known = true): Plan => ({
  title: 'MIG',
  slurm: '26.05',
  cluster: {
    files: {
      'slurm.conf': `GresTypes=gpu\nDefMemPerCPU=1\nTaskPlugin=task/cgroup,task/affinity
NodeName=n[1-2] CoresPerSocket=4 RealMemory=64 Gres=gpu:a100:1,gpu:3g.40gb:2\nPartitionName=p Nodes=ALL Default=YES\n`,
      'gres.conf': 'AutoDetect=nvml\n',
      'cgroup.conf': 'ConstrainDevices=yes\n',
    },
    hardware: known
      ? [
          {
            gpus: [
              { file: '/dev/nvidia1', uuids: uuids('GPU', 0) },
              { file: '/dev/nvidia0', mig },
            ],
          },
        ]
      : [],
  },
  commands: [
    {
      kind: 'run',
      id: 'a',
      text: 'sbatch job.sh',
      script: `#!/bin/bash\n#SBATCH -N2 --exclusive --gres=gpu:3\n${body}\n`,
    },
  ],
});

const tasksIn = (plan: Plan) =>
  [...play(plan).world.records.values()].filter(({ kind }) => kind === 'step').flatMap((step) => tasksOf(step));

const PICK = `srun -N1 -n3 bash -c 'IFS=, read -ra all <<< "$CUDA_VISIBLE_DEVICES"; CUDA_VISIBLE_DEVICES=\${all[$SLURM_LOCALID]} ./app'`;
const naming = (list: string) => `srun -N1 -n1 env CUDA_VISIBLE_DEVICES=${list} ./app`;

describe('a task on a node with MIG instances', () => {
  const EACH = 'srun -n2 --ntasks-per-node=1 --gres=gpu:3g.40gb:1 ./app';

  it('is told its own node’s UUID, or a stand-in', () => {
    const told = (plan: Plan) => tasksIn(plan).map(({ visibleDevices }) => visibleDevices);
    expect(told(planWith(EACH))).toEqual(['MIG-5ec7e7a1', 'MIG-5ec7e7b1']);
    expect(told(planWith(EACH, false))).toEqual(['MIG-unknown-1', 'MIG-unknown-1']);
  });

  it.each([true, false])('gets the GPU that its wrapper picks from that list (UUIDs known: %s)', (known) => {
    expect(tasksIn(planWith(PICK, known)).map(({ gpus, unknown }) => [gpus, unknown])).toEqual([
      [[0], {}],
      [[1], {}],
      [[2], {}],
    ]);
  });

  it('gets no GPU by another node’s UUID, and an unknown one where the plan has no UUIDs', () => {
    expect(tasksIn(planWith(naming('GPU-5ec')))[0].gpus).toEqual([0]);
    expect(tasksIn(planWith(naming('MIG-5ec7e7b2')))[0].gpus).toEqual([]);
    expect(tasksIn(planWith(naming('MIG-5ec7e7a2'), false))[0].unknown.gpus).toBe('MIG-5ec7e7a2');
  });
});

// As a prolog printed under Slurm 26.05.5.
it('a prolog is told UUIDs under AutoDetect, where a task is told indexes', () => {
  const { cluster, ...rest } = planWith('srun -n1 ./app');
  const files = { ...cluster.files, 'slurm.conf': cluster.files['slurm.conf'].replace(/Gres=\S+/, 'Gres=gpu:3') };
  const gpus = [0, 1, 2].map((place) => ({ uuids: uuids('GPU', place) }));
  const plan = { ...rest, cluster: { files, hardware: [{ gpus }] } };
  const { world } = play(plan);
  const [first] = world.records.get('j:a').allocation.nodes;
  expect(prologEnvironment(first, world.cluster.settings)).toEqual({
    CUDA_VISIBLE_DEVICES: 'GPU-5ec7e7a0,GPU-5ec7e7a1,GPU-5ec7e7a2',
    SLURM_JOB_GPUS: '0,1,2',
  });
  expect(tasksIn(plan)[0].visibleDevices).toBe('0,1,2');
});

it.each([
  'srun -n6 --gpus-per-task=1 ./app',
  PICK,
  naming('MIG-5ec7e7a2'),
  'export CUDA_VISIBLE_DEVICES=MIG-5ec7e7a2\n./app',
])('no UUID goes to other people, and the page plays alike: %s', (body) => {
  const plan = planWith(body);
  const service = createExportService();
  const shared = sharePlan(plan);
  const all = [shared, service.simulateShared({ plan }), service.exportScript({ plan, forOthers: true })];
  expect(
    JSON.stringify(all, (_, value) => (typeof value === 'bigint' ? '' : value instanceof Map ? [...value] : value)),
  ).not.toContain('5ec7e7');
  expect(shared.playsAlike).toBe(true);
  expect(tasksIn(shared.plan).map(({ gpus }) => gpus)).toEqual(tasksIn(plan).map(({ gpus }) => gpus));
});
