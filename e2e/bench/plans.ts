import { randomInt, randomLcg } from 'd3-random';
import { at, upTo } from '../../core/base/lists';
import type { ClusterSource, Plan, RunCommand } from '../../core/app';

/** Nodes of 128 cores and 8 GPUs. */
export function gpuCluster(nodes: number, scheduler: string): ClusterSource {
  const slurmConf = [
    `SchedulerType=sched/${scheduler}`,
    'SelectType=select/cons_tres',
    'SelectTypeParameters=CR_Core_Memory',
    'TaskPlugin=task/affinity',
    'DefMemPerCPU=2000',
    'GresTypes=gpu',
    `NodeName=n[1-${nodes}] Sockets=2 CoresPerSocket=64 ThreadsPerCore=1 RealMemory=1024000 Gres=gpu:h100:8`,
    'PartitionName=main Nodes=ALL Default=YES',
  ];
  const gresConf = [
    'Name=gpu Type=h100 File=/dev/nvidia[0-3] Cores=0-63',
    'Name=gpu Type=h100 File=/dev/nvidia[4-7] Cores=64-127',
  ];
  return { files: { 'slurm.conf': slurmConf.join('\n'), 'gres.conf': gresConf.join('\n') }, hardware: [] };
}

/** Mostly parts of one node, as on real GPU clusters, with a tail of jobs on up to 16. */
const SHAPES = [
  '-N1 -c8 --gres=gpu:1',
  '-N1 -c8 --gres=gpu:1',
  '-N1 -c16 --gres=gpu:1 --mem=64G',
  '-n1 -c4 --gpus=1',
  '-N1 -n2 -c8 --gpus-per-task=1',
  '-N1 -c24 --gres=gpu:2 --gres-flags=enforce-binding',
  '-N1 -n4 -c16 --gres=gpu:4',
  '-n4 -c8 --gpus-per-task=1',
  '-N1 --exclusive --gres=gpu:8',
  '-N2 --ntasks-per-node=4 -c8 --gpus-per-node=4',
  '-N4 --ntasks-per-node=8 -c16 --gpus-per-node=8',
  '-N16 --exclusive --ntasks-per-node=8 --gpus-per-node=8',
];

/** In minutes. Users ask for round figures, and for more than they need. */
const TIME_LIMITS = [30, 60, 120, 240];

/** The GPU-seconds of the average job. */
const AVERAGE_JOB = 16 * 7230;

export interface Traffic {
  readonly scheduler?: 'backfill' | 'builtin';
  /** Otherwise they run for up to four hours each. */
  readonly endless?: boolean;
  readonly withLimits?: boolean;
  /** They arrive evenly, and ask for this share of all the GPUs' time. Otherwise they all arrive at once. */
  readonly load?: number;
}

export function gpuJobs(nodes: number, jobs: number, traffic: Traffic = {}): Plan {
  const { scheduler = 'backfill', endless, withLimits, load = Infinity } = traffic;
  const random = randomInt.source(randomLcg(0.7));
  const [shape, seconds] = [random(SHAPES.length), random(60, 14_400)];
  const commands = upTo(jobs).map((place): RunCommand => {
    const [flags, duration] = [at(SHAPES, shape()), seconds()];
    const limit = withLimits ? ` -t${TIME_LIMITS.find((minutes) => minutes * 60 > duration)}` : '';
    const arrival = Math.floor((place * AVERAGE_JOB) / (8 * nodes * load));
    const text = `sbatch ${flags}${limit} train.sh`;
    return { kind: 'run', id: `c${place}`, text, ...(!endless && { duration }), ...(arrival > 0 && { at: arrival }) };
  });
  return { title: 'Benchmark', slurm: '26.05', cluster: gpuCluster(nodes, scheduler), commands };
}

const RACK = 18;

/** Lines that each name so many of `count` things. */
const linesOver = (count: number, each: number, line: (place: number, range: string) => string): string[] =>
  upTo(Math.ceil(count / each)).map((place) =>
    line(place + 1, `[${place * each + 1}-${Math.min(count, (place + 1) * each)}]`),
  );

function topologyConf(nodes: number, plugin: 'tree' | 'block'): string[] {
  if (plugin === 'block')
    return [
      ...linesOver(nodes, RACK, (rack, range) => `BlockName=rack${rack} Nodes=n${range}`),
      `BlockSizes=${RACK},${4 * RACK},${16 * RACK}`,
    ];
  const leaves = linesOver(nodes, RACK, (leaf, range) => `SwitchName=leaf${leaf} Nodes=n${range}`);
  const spines = linesOver(leaves.length, 24, (spine, range) => `SwitchName=spine${spine} Switches=leaf${range}`);
  return [...leaves, ...spines, `SwitchName=core Switches=spine[1-${spines.length}]`];
}

/** A plan of `gpuJobs` in racks of 18: as blocks, or as the leaves of a tree of three levels. */
export function inRacks(plan: Plan, nodes: number, plugin: 'tree' | 'block'): Plan {
  const files = {
    ...plan.cluster.files,
    'slurm.conf': `TopologyPlugin=topology/${plugin}\n${plan.cluster.files['slurm.conf']}`,
    'topology.conf': topologyConf(nodes, plugin).join('\n'),
  };
  return { ...plan, cluster: { ...plan.cluster, files } };
}

export const percentile95 = (values: readonly number[]): number =>
  at(
    values.toSorted((a, b) => a - b),
    Math.ceil(values.length * 0.95) - 1,
  );
