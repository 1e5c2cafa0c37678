import { at } from '../../../core/base/lists';
import type { RecordedJob } from '../../../core/service/replay/case-format';
import { joined, type Choices, type Dice } from '../dice';
import { numbersIn } from '../slurm-text';
import { GPU_TYPES, NETWORKS, type NodeKind } from './node-kinds';
import type { Site } from './site';

/** What there is to ask for: a kind's nodes for a job, or a job's allocation for a step. */
interface Room {
  readonly nodes: number;
  /** On each node, as are the GPUs. */
  readonly cpus: number;
  readonly gpus: number;
  readonly kind: NodeKind;
}

/** Most numbers are chosen to fit, since a refusal is easy to predict. The options still clash freely. */
const fitting = (dice: Dice, most: number, ...numbers: number[]): number =>
  dice.oneOf(...(dice.chance(0.9) ? numbers.filter((number) => number <= Math.max(1, most)) : numbers));

/** The options that jobs and steps both take. */
function sizeChoices(dice: Dice, room: Room): Choices {
  const nodes = fitting(dice, room.nodes, 1, 1, 2, 2, 3);
  const each = fitting(dice, room.cpus, 1, 2, 2, 3, 4, 4, 6, 8);
  const cpus = fitting(dice, room.cpus / each, 1, 2, 3, 4, 6, 7, 8, 12, 16);
  const gpus = fitting(dice, room.gpus, 1, 1, 2, 2, 3, 4, 8);
  const tasks = nodes * each;
  const type = room.kind.gpus.length > 0 ? dice.oneOf(...room.kind.gpus) : dice.oneOf(...GPU_TYPES);
  const [hasGpus, gpuEach] = [room.gpus > 0, each <= room.gpus || dice.chance(0.25)];
  const gpuRequest = dice.maybe(
    hasGpus ? 0.8 : 0.08,
    `--gpus=${dice.oneOf(gpus, nodes * gpus, nodes * gpus, nodes * gpus + 1)}`,
    `--gpus=${dice.maybe(0.4, `${type}:`)}${nodes * gpus}`,
    `--gpus-per-node=${dice.maybe(0.2, `${type}:`)}${gpus}`,
    `--gres=gpu:${gpus}`,
    `--gres=gpu:${type}:${gpus}`,
    `--gres=gpu:${gpus}${dice.maybe(room.kind.nics > 0 ? 1 : 0.1, ',nic:1')}`,
    `--gpus=${nodes * gpus} --ntasks-per-gpu=${dice.oneOf(1, 2, 2)}`,
    ...(gpuEach
      ? [
          `--gpus-per-task=${dice.oneOf('1', '1', '1', '2', `${type}:1`)}`,
          `--gpus=${dice.oneOf(tasks, tasks, gpus)} --gpus-per-task=1`,
          `--tres-per-task=gres/gpu${dice.oneOf(':', '=')}1`,
        ]
      : []),
  );
  const ifGpus = (share: number): number => (gpuRequest ? share : share / 10);
  const countsTasks = gpuRequest.includes('--ntasks-per-gpu') ? 0.3 : 0.85;
  return [
    [0.7, `-N${nodes}`, `-N${nodes}`, `-N${nodes}`, `-N${nodes}`, `-N${dice.between(1, nodes)}-${nodes + 1}`],
    [
      countsTasks,
      `-n${tasks}`,
      `-n${tasks}`,
      `-n${tasks + dice.oneOf(1, 1, each)}`,
      `--ntasks-per-node=${each}`,
      `--ntasks-per-node=${each}`,
      `-n${tasks} --ntasks-per-node=${each}`,
      `-n${tasks} --ntasks-per-socket=${Math.ceil(each / dice.oneOf(1, 2))}`,
    ],
    [1, gpuRequest],
    [0.62, ...Array<string>(5).fill(`-c${cpus}`), gpuRequest ? `--cpus-per-gpu=${dice.oneOf(2, 4, 7)}` : ''],
    [
      0.5,
      '--mem=0',
      `--mem=${dice.oneOf('4000', '16G')}`,
      `--mem=${dice.oneOf('16G', '64G')}`,
      '--mem-per-cpu=500',
      `--mem-per-cpu=${dice.oneOf('3G', '3G', '5000')}`,
      gpuRequest && `--mem-per-gpu=${dice.oneOf('4000', '20G')}`,
    ],
    [
      0.26,
      ...['nomultithread', 'multithread', dice.oneOf('compute_bound', 'compute_bound', 'memory_bound')].map(
        (hint) => `--hint=${hint}`,
      ),
      '--threads-per-core=1',
      `--threads-per-core=${fitting(dice, room.kind.threads, 1, 2, 2, 2)}`,
      '--ntasks-per-core=1',
      '--ntasks-per-core=2',
    ],
    [0.22, ...DISTRIBUTIONS.map((distribution) => `-m ${distribution}`)],
    [ifGpus(0.15), ...GPU_BINDINGS.map((binding) => `--gpu-bind=${binding}`)],
    [0.03, '--overcommit'],
  ];
}

const DISTRIBUTIONS = [
  'cyclic',
  'block:block',
  'block:cyclic',
  'block:fcyclic',
  'cyclic:cyclic',
  'cyclic:block',
  '*:block',
  'block,Pack',
  'block,NoPack',
  'plane=2',
  'plane=3',
];
const GPU_BINDINGS = ['closest', 'closest', 'single:1', 'single:2', 'per_task:1', 'none', 'map_gpu:1,0'];
const CPU_BINDINGS = ['none', 'threads', 'cores', 'sockets', 'ldoms', 'rank_ldom', 'map_ldom:1,0'];

function constraintOf(dice: Dice, { kinds }: Site, aim: NodeKind): string {
  const [model, network] = [at(aim.features, 0), at(aim.features, 1)];
  const other = at(dice.oneOf(...kinds).features, 0);
  const networks = dice.chance(0.8) ? kinds.map(({ features }) => at(features, 1)) : NETWORKS;
  const either = `${network}|${networks.find((name) => name !== network) ?? other}`;
  return dice.oneOf(
    model,
    dice.oneOf(...networks),
    `'${model}&${dice.oneOf(...networks)}'`,
    `'${model}|${dice.oneOf(other, other, ...GPU_TYPES)}'`,
    `'[${either}]'`,
    `'${model}*1'`,
    `'[${model}*1&${other}*1]'`,
    `'(${model}&${network})|${other}'`,
  );
}

/** The options of a new job, sized for one of the site's kinds of node. */
export function jobOptions(dice: Dice, site: Site): string {
  const kind = dice.oneOf(at(site.kinds, 0), ...site.kinds);
  const { names, sockets, coresPerSocket, threads, gpus } = kind;
  const everyNode = site.kinds.flatMap((other) => other.names);
  const nodes = dice.oneOf(names, everyNode).length;
  const sized = dice.roll(
    sizeChoices(dice, { nodes, cpus: sockets * coresPerSocket * threads, gpus: gpus.length, kind }),
  );
  const asksGpus = sized.some((option) => option.includes('gpu'));
  const [some, others] = [dice.oneOf(...site.partitions.slice(1)), dice.shuffled(site.partitions).slice(0, 2)];
  const rest = dice.roll([
    [asksGpus ? 0 : 0.25, `--gpus-per-socket=1 --sockets-per-node=${fitting(dice, sockets, 1, 2, 2, 2)}`],
    [
      asksGpus ? 0.1 : 0,
      '--gres-flags=enforce-binding',
      '--gres-flags=enforce-binding',
      '--gres-flags=disable-binding',
    ],
    [0.005, '--gres-flags=allow-task-sharing'],
    [0.32, `-p ${some}`, `-p ${some}`, `-p ${others.join()}`],
    [0.13, `-C ${constraintOf(dice, site, kind)}`],
    [0.05, `--prefer=${dice.oneOf(...dice.oneOf(...site.kinds).features, ...NETWORKS)}`],
    [0.05, `-w ${dice.oneOf(...names)}`, `-x ${dice.oneOf(...everyNode)}`],
    [0.08, '--exclusive', '--exclusive', '--oversubscribe'],
    [0.08, '--contiguous', '--spread-job', '--use-min-nodes'],
    [0.05, '-S1', '-S2', '--thread-spec=2'],
    [0.07, '--mincpus=12', '--cores-per-socket=4', '-B 2:2'],
    [0.04, '-t30', '-t120'],
  ]);
  return joined(' ', ...sized, ...rest);
}

/** The options of a step, sized for what its job has on one of its nodes. Steps name fewer options than jobs do. */
export function stepOptions(dice: Dice, site: Site, job: RecordedJob): string {
  const held = Object.entries(job.nodes ?? {});
  const [name, { gres }] = dice.oneOf(...held);
  const kind = at(
    site.kinds.filter(({ names }) => names.includes(name)),
    0,
  );
  const gpus = typeof gres?.gpu === 'string' ? numbersIn(gres.gpu).length : 0;
  const room = { nodes: held.length, cpus: (job.cpus ?? 1) / held.length, gpus, kind };
  const wordiness = dice.oneOf(0.3, 0.6, 0.6, 0.9);
  const sized = dice.roll(sizeChoices(dice, room)).filter(() => dice.chance(wordiness));
  const asksGres = sized.some((option) => /--(gpus|gres|tres)/.test(option));
  const rest = dice.roll([
    [0.36, '--exact', '--exact', '--exact', '--overlap', '--overlap', '--overlap --exact', '--whole', '--exclusive'],
    [0.2, ...CPU_BINDINGS.map((binding) => `--cpu-bind=${binding}`)],
    [asksGres ? 0 : 0.06, '--gres=none'],
    [asksGres ? 0.12 : 0, '--gres-flags=enforce-binding', '--gres-flags=allow-task-sharing'],
    [held.length > 1 ? 0.08 : 0, `-w ${name}`, `-x ${name}`, '-r1'],
    [0.02, '--overcommit'],
  ]);
  return joined(' ', ...sized, ...rest);
}
