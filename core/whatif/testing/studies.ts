import { firstExample, presets } from '../../plan/catalogue';
import type { ClusterSource, Plan } from '../../plan/plan';
import type { Study } from '../advise/advisor';
import type { FlagQuestion } from '../find/find-flags';
import type { DescribedLayout, WantedLayout } from '../find/wanted-layout';
import { PLAIN_MACHINES } from './plain-machines';

export function presetPlan(id: string): Plan {
  const plan = id === 'example' ? firstExample() : presets().find((preset) => preset.id === id)?.plan;
  if (!plan) throw new RangeError(`No preset ${id}`);
  const cluster = PLAIN_MACHINES[id] ?? plan.cluster;
  // Under ConstrainDevices every task calls its first GPU 0, and a recording could not tell which one it has.
  const files = { ...cluster.files, 'cgroup.conf': 'ConstrainCores=yes\nConstrainDevices=no\n' };
  return { ...plan, cluster: { ...cluster, files }, commands: [] };
}

/** Two sockets of two NUMA domains, a GPU on each domain, and a configuration that says none of it. */
export const UNTUNED: ClusterSource = {
  files: {
    'slurm.conf': `SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
TaskPlugin=task/cgroup,task/affinity
GresTypes=gpu
NodeName=n[1-2] Sockets=2 CoresPerSocket=8 ThreadsPerCore=1 RealMemory=128000 Gres=gpu:4
PartitionName=main Nodes=ALL Default=YES
`,
    'gres.conf': 'Name=gpu File=/dev/nvidia[0-3]\n',
    'cgroup.conf': 'ConstrainDevices=no\n',
  },
  hardware: [{ sockets: 2, numaPerSocket: 2, gpuCores: ['4-7', '0-3', '12-15', '8-11'] }],
};

/** No time passes in these studies' recordings, so no pass of backfill could be seen. */
const firstInFirstOut = ({ files, ...cluster }: ClusterSource): ClusterSource => ({
  ...cluster,
  files: {
    ...files,
    'slurm.conf': `${files['slurm.conf'].replace(/^SchedulerType=.*\n/m, '')}SchedulerType=sched/builtin\n`,
  },
});

export const STUDIES: Readonly<Record<'untuned' | 'notebooks', Study>> = {
  untuned: {
    cluster: firstInFirstOut(UNTUNED),
    workload: {
      seed: 1,
      jobs: 30,
      arrivalSeconds: 300,
      kinds: [
        { flags: '-n1 -c2 --gpus=1', weight: 5, minutes: 40 },
        { flags: '-n1 -c3 --gpus=1', weight: 2, minutes: 60 },
        { flags: '-N1 -n4', weight: 3, minutes: 30 },
      ],
    },
  },
  notebooks: {
    cluster: firstInFirstOut(presetPlan('example').cluster),
    workload: {
      seed: 2,
      jobs: 30,
      arrivalSeconds: 180,
      kinds: [
        { flags: '-n1 -c2 --gres=mps:25 --mem=8G', weight: 5, minutes: 45 },
        { flags: '-N1 -n2 -c4 --gpus-per-task=1 --mem=32G', weight: 2, minutes: 40 },
        { flags: '-N1 -n8 --mem=16G', weight: 2, minutes: 30 },
      ],
    },
  },
};

export const described = (
  nodes: number,
  ranksPerNode: number,
  threadsPerRank: number,
  more: Partial<DescribedLayout> = {},
): WantedLayout => ({
  kind: 'described',
  nodes,
  ranksPerNode,
  threadsPerRank,
  smt: false,
  gpusPerRank: 1,
  ranksPerGpu: 1,
  nearGpu: true,
  ...more,
});

const placed = (nodes: number, ...ranks: [cores: number[], gpus: number[]][]): WantedLayout => ({
  kind: 'placed',
  nodes,
  ranks: ranks.map(([cores, gpus]) => ({ cores, gpus })),
});

function ask(plan: Plan, wanted: WantedLayout, job?: string): FlagQuestion {
  return job === undefined
    ? { plan, wanted }
    : { plan: { ...plan, commands: [{ kind: 'run', id: 'job', text: job }] }, wanted, in: 'job' };
}

/** What the flag finder is asked in the recordings. */
export function flagQuestions(): FlagQuestion[] {
  const onPreset = (id: string, gpus: number, layouts: readonly WantedLayout[]): FlagQuestion[] =>
    layouts.map((wanted, turn) =>
      ask(
        presetPlan(id),
        wanted,
        turn % 2 === 1
          ? `salloc -N${wanted.nodes} --exclusive --mem=0${gpus > 0 ? ` --gres=gpu:${gpus}` : ''}`
          : undefined,
      ),
    );
  return [
    ...onPreset('example', 4, [
      described(1, 4, 4),
      described(2, 4, 2),
      described(1, 2, 8, { gpusPerRank: 2 }),
      described(1, 8, 2, { ranksPerGpu: 2 }),
      described(2, 4, 8, { smt: true }),
      placed(1, [[8, 9], [3]], [[0, 1], [0]]),
      placed(2, [[15], [0]], [[3], [2]]),
    ]),
    ...onPreset('frontier', 8, [
      described(2, 8, 7),
      described(1, 8, 1),
      described(1, 16, 3, { ranksPerGpu: 2 }),
      described(2, 4, 7),
      placed(1, [[9, 10], [3]], [[41], [0]]),
      placed(1, [[1], [4]], [[9], [5]], [[17], [2]]),
    ]),
    ...onPreset('dgx-a100', 8, [
      described(1, 8, 8),
      described(2, 8, 4),
      described(1, 4, 16, { gpusPerRank: 2 }),
      described(1, 8, 16, { nearGpu: false }),
    ]),
    ...onPreset('perlmutter-gpu', 4, [
      described(2, 4, 16),
      described(1, 4, 32, { smt: true }),
      described(1, 16, 4, { ranksPerGpu: 4 }),
      described(1, 1, 64, { gpusPerRank: 4 }),
    ]),
    ...onPreset('dgx-h100', 8, [described(1, 8, 14), described(2, 2, 8, { gpusPerRank: 4 })]),
    ...onPreset('juwels-booster', 4, [described(2, 4, 6), described(1, 4, 3)]),
    ...onPreset('two-socket-cpu', 0, [
      described(2, 8, 4, { gpusPerRank: 0 }),
      described(1, 4, 2, { gpusPerRank: 0 }),
      placed(1, [[5], []], [[2], []], [[7], []]),
    ]),
    ask({ ...presetPlan('example'), cluster: UNTUNED }, described(1, 4, 4)),
    ask({ ...presetPlan('example'), cluster: UNTUNED }, described(2, 4, 2), 'salloc -N2 --exclusive --gres=gpu:4'),
  ];
}
