import { describe, expect, it } from 'vitest';
import type { Plan } from '../plan/plan';
import { reportPlan } from '../service/report/report';
import { planOf, scripted, site, typed } from './testing/play';

const SELECT = 'SelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\nTaskPlugin=task/cgroup,task/affinity';

/** Two nodes of two sockets, each with four cores of two threads and two GPUs. */
const threaded = (gres = 'gpu:a100:4') => ({
  files: {
    'slurm.conf': `${SELECT}\nDefMemPerCPU=1000\nGresTypes=gpu
NodeName=n[1-2] Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=32000 Gres=${gres} Features=ib
PartitionName=main Nodes=ALL Default=YES MaxTime=60\n`,
    'gres.conf':
      'Name=gpu Type=a100 File=/dev/nvidia[0-1] Cores=0-3\nName=gpu Type=a100 File=/dev/nvidia[2-3] Cores=4-7\n',
    'cgroup.conf': 'ConstrainCores=yes\nConstrainDevices=yes\n',
  },
});

const flat = site({ nodes: 2, conf: 'DefMemPerCPU=1000', cgroup: 'ConstrainCores=yes\nConstrainDevices=yes' });

const planFor = (cluster: typeof flat, flags: string, ...lines: string[]): Plan =>
  planOf(cluster, scripted(['#!/bin/bash', `#SBATCH ${flags}`, ...lines, ''].join('\n')));

const play = (...given: Parameters<typeof planFor>) => reportPlan({ plan: planFor(...given) });

const loop = (srun: string, turns = 4): string[] => [`for i in $(seq ${turns}); do`, `${srun} &`, 'done', 'wait'];

const grave = (plan: Plan) =>
  reportPlan({ plan, fixes: false }).diagnoses.filter(({ severity }) => severity !== 'note');

describe('the first problem of a script', () => {
  it.each([
    [
      '-c1',
      ['srun ./app'],
      threaded(),
      'runs-repeatedly',
      /rounded up to a whole core of 2 CPUs. So app runs twice/,
      'Use -n1 on the job',
    ],
    [
      '-c4 --exclusive --gres=gpu:1',
      ['srun ./app'],
      flat,
      'runs-repeatedly',
      /whole nodes of 8 CPUs/,
      'Use -n1 on the job',
    ],
    [
      '-n6 --gres=gpu:1',
      ['srun ./app'],
      flat,
      'split-job',
      /Cores= in gres.conf .* 4 cores beside its GPU/,
      'Use -N1 on this job',
    ],
    [
      '-N1 --exclusive',
      ['srun -n1 ./app'],
      flat,
      'no-gpu',
      /--exclusive gives the job 4 GPUs/,
      'Use --gres=gpu:4 on the job',
    ],
    [
      '-n1 --gpus-per-task=l40s:1',
      ['srun -n1 -N1 ./app'],
      threaded(),
      'refused',
      /no GPU of type l40s: the nodes have a100/,
      'Use --gpus-per-task=a100:1 on this job',
    ],
    [
      '-p gpu',
      ['srun -n1 -N1 ./app'],
      flat,
      'refused',
      /The cluster has the partition main/,
      'Use --partition=main on this job',
    ],
    [
      '-C opa',
      ['srun -n1 -N1 ./app'],
      threaded(),
      'refused',
      /The cluster has the feature ib/,
      'Drop --constraint=opa on this job',
    ],
    [
      '-N1 -n8 --gres=gpu:8',
      ['srun -n1 -N1 ./app'],
      flat,
      'refused',
      /8 CPUs, 4 GPUs and 32 GiB/,
      'Use -N2 --gres=gpu:4 on this job',
    ],
    [
      '-t 2:00:00',
      ['srun -n1 -N1 ./app'],
      threaded(),
      'never-starts',
      /partition main allows 60/,
      'Use --time=01:00:00 on this job',
    ],
    ['-N1', ['srun -n1 --gpus-per-task=1 ./app'], flat, 'refused', /the job has none/, 'Use --gres=gpu:1 on the job'],
    [
      '-N1 -n1',
      loop('srun ./app'),
      flat,
      'takes-turns',
      /only CPU/,
      'Use -n4 on the job, and -n1 --exact on all 4 steps',
    ],
    [
      '-N1 -n1 --mem=4G --gres=gpu:1',
      loop('sleep $i; srun -n1 ./app'),
      flat,
      'takes-turns',
      /neither --exact nor -c/,
      'Use -n4 --mem=16G --gres=gpu:4 on the job, and --exact --mem=4G --gpus-per-node=1 on all 4 steps',
    ],
    [
      '-N1 -n4 -c2 --gpus-per-node=4',
      ['srun --gpus-per-task=1 --gpu-bind=closest ./app'],
      flat,
      'shared-gpu',
      /share GPUs 0,2 on n1, while GPUs 1,3 are idle/,
      'Drop --gpu-bind=closest on this step',
    ],
  ])(
    'with %s and %j is told with its cause, and goes with its best fix',
    (flags, lines, cluster, kind, cause, label) => {
      const plan = planFor(cluster, flags, ...lines);
      const [first] = reportPlan({ plan }).diagnoses;
      expect([first?.kind, first?.fixes[0]?.label]).toEqual([kind, label]);
      expect([first?.text, ...(first?.causes ?? [])].join(' ')).toMatch(cause);
      // One node has too few cores beside one GPU for a job that was split over two.
      const left = grave({ ...plan, commands: first?.fixes[0]?.commands ?? [] }).map((other) => other.kind);
      expect(left).toEqual(kind === 'split-job' ? ['far-gpu'] : []);
    },
  );

  it('is the gravest, wherever it stands', () => {
    const lines = ['srun -n4 -c2 --gpu-bind=map_gpu:1,0,3,2 ./a', ...loop('srun -n1 ./b'), 'srun -N2 ./c'];
    expect(grave(planFor(flat, '-N1 -n8 --gres=gpu:4', ...lines)).map(({ kind, where }) => [kind, where])).toEqual([
      ['refused', 'line 8'],
      ['takes-turns', 'line 5'],
      ['far-gpu', 'line 3'],
    ]);
  });

  it('is an error in its text, where nothing is submitted', () => {
    expect(play(flat, '--ntask-per-node=2').diagnoses).toMatchObject([
      { title: 'Nothing is submitted', where: 'line 2', work: [] },
    ]);
  });

  it('names no_consume, and what to use instead', () => {
    const [first] = play(threaded('gpu:a100:no_consume:4'), '-n1 --gres=gpu:1', 'srun ./app').diagnoses;
    expect(first).toMatchObject({ kind: 'no-gpu', text: expect.stringMatching(/no_consume.*shards.*MPS/) });
  });

  it('is none where the script is right, and the summary says what runs where', () => {
    const { diagnoses, summary } = play(
      flat,
      '-N2 --ntasks-per-node=4 -c2 --gres=gpu:4',
      'srun -n1 -N1 hostname',
      'srun ./app',
    );
    expect(diagnoses).toEqual([]);
    expect(summary).toMatch(
      /^app \(line 4\) runs as 8 tasks on n\[1-2\], each with 2 CPUs, sharing 4 GPUs on each node\./,
    );
  });

  it('is only a note where a queue of steps keeps its job full', () => {
    const { diagnoses, work } = play(flat, '-N1 -n8', ...loop('srun -n1 --exact ./app', 40));
    expect(diagnoses).toMatchObject([
      { severity: 'note', title: 'Steps take turns: 8 run at a time, and 32 have to wait' },
    ]);
    expect(work.filter(({ like }) => like === null)).toHaveLength(3);
  });

  it('does not rest on a layout that was only guessed', () => {
    const plan = planFor(flat, '-n6 --gres=gpu:1', 'srun ./app');
    expect(grave({ ...plan, cluster: { ...plan.cluster, fit: { digest: '' } } })).toEqual([]);
  });
});

describe('a fix', () => {
  it('shows what it takes away, and each line that it changes', () => {
    const [first] = play(
      flat,
      '-N1 --exclusive --gpus-per-node=4',
      ...loop('srun -n1 -c2 --gpus-per-task=1 ./app'),
    ).diagnoses;
    expect(first?.fixes.find(({ label }) => label.endsWith('on the job'))).toMatchObject({
      label: 'Use --gres=gpu:4 in place of --gpus-per-node=4 on the job',
      edits: [
        { line: 2, before: '#SBATCH -N1 --exclusive --gpus-per-node=4', after: '#SBATCH -N1 --exclusive --gres=gpu:4' },
      ],
    });
  });

  it('never starts a job by taking its GPU away, and points to shards', () => {
    const [first] = play(flat, '--array=1-9 --gres=gpu:1', 'srun ./app').diagnoses;
    expect(first).toMatchObject({ kind: 'waits', fixes: [], causes: [expect.stringMatching(/shards.*MPS/)] });
  });

  it('says so where it can only cut tasks', () => {
    const [first] = play(flat, '-N2 --ntasks-per-node=12').diagnoses;
    expect(first?.fixes[0]?.outcome).toMatch(/but with 16 tasks in place of 24$/);
  });
});

it('names the node whose memory keeps a job waiting, the amount and the holder', () => {
  const cluster = site({ conf: 'DefMemPerCPU=1000\nDefCpuPerGPU=4' });
  const plan = planOf(cluster, typed('sbatch -G1 --mem=30768 --wrap "sleep 99"', 'sbatch -G1 --wrap "sleep 5"'));
  const [first] = reportPlan({ plan }).diagnoses;
  expect(first?.text).toMatch(/^On n1 it needs 4000 MiB of memory .* only 2000 MiB is free\. Job 1 is in its way/);
  expect(first?.causes[0]).toBe('Job 1 holds 30768 MiB of n1’s 32 GiB.');
  expect(first?.fixes.map(({ label }) => label)).toEqual(['Use --mem=2000M on this job', 'Use --mem=15G on job 1']);
});

it('says which option decided a mask, and what its neighbours give when they are run', () => {
  const options = [
    '--hint=nomultithread',
    '--cpu-bind=threads',
    '--cpu-bind=cores',
    '--threads-per-core=1',
    '--ntasks-per-core=1',
  ];
  const { work } = play(
    threaded(),
    '-N1 --exclusive',
    ...options.map((option, place) => `srun -n2 -c3 ${option} ./app${place}`),
  );
  const steps = work.filter(({ kind }) => kind === 'step');
  steps.forEach(({ masks }, place) => expect(masks[0]).toMatch(new RegExp(`^${options[place]} `)));
  const clauses = steps[0]?.masks[1]?.replace('the same', steps[0].tasks[0]?.cpus ?? '').split(/have |; /) ?? [];
  for (const [place, option] of [...options.entries()].slice(1))
    expect(clauses.find((clause) => clause.includes(option))?.split(' ')[0]).toBe(steps[place]?.tasks[0]?.cpus);
});

describe('what wrappers and inner sruns come to', () => {
  const FOUR = '-N1 --ntasks-per-node=4 -c2 --gres=gpu:4';
  const visible = (value: string): string => `srun -m block:block bash -c 'CUDA_VISIBLE_DEVICES=${value} ./app'`;

  it.each([
    [FOUR, visible('$((3 - SLURM_LOCALID))'), 'Far from its GPU', /Ranks 0-3 .* after bash -c/],
    [FOUR, visible('0'), 'Ranks share a GPU', /ranks 0-3 share GPU 0 on n1, while GPUs 1-3 are idle/],
    [
      '-N1 -n4 -c2 --gpus-per-task=1',
      visible('$SLURM_LOCALID'),
      'Names a GPU that it cannot see',
      /device 1 for rank 1/,
    ],
    ['-N1 -n1', 'srun taskset -c 7 ./app', 'A wrapper fails', /^Rank 0 does not start: taskset/],
    ['-N2', 'python train.py', 'May run on one node only', /n2 stays idle/],
  ])('with %s and %s is "%s"', (flags, line, title, cause) => {
    expect(grave(planFor(flat, flags, line))[0]).toMatchObject({ title, text: expect.stringMatching(cause) });
  });

  it('is nothing amiss where each rank picks the GPU beside it', () => {
    expect(play(flat, FOUR, visible('$SLURM_LOCALID')).diagnoses).toEqual([]);
  });

  it.each([
    [
      '-N1 -n4',
      "srun -n1 bash -c 'srun -n2 ./app'",
      /this srun runs inside it/,
      "srun -n1 --overlap bash -c 'srun -n2 ./app'",
    ],
    [
      '-N2 --exclusive',
      "srun -N1 -n1 -c2 --cpu-bind=cores bash -c 'srun -N2 -n4 -c2 ./app'",
      /inherits SLURM_CPU_BIND/,
      "srun -N1 -n1 -c2 --cpu-bind=cores bash -c 'srun -N2 -n4 -c2 --cpu-bind=cores ./app'",
    ],
  ])('with %s and %s is mended in the right srun', (flags, line, cause, after) => {
    const [first] = play(threaded(), flags, line).diagnoses;
    expect([first?.text, ...(first?.causes ?? [])].join(' ')).toMatch(cause);
    expect(first?.fixes[0]?.edits).toMatchObject([{ line: 3, after }]);
  });
});

it('tells the refusals of a script in the order of their lines', () => {
  const { diagnoses } = play(flat, '-N2', 'srun -N1 -n1 -w n1,n2 ./a', 'srun -w "" ./b');
  expect(diagnoses.map(({ where }) => where)).toEqual(['line 3', 'line 4']);
});
