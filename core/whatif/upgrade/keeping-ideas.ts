import * as Bits from '../../base/bitmap';
import { at, maxBy, sumBy, unique } from '../../base/lists';
import { commaList } from '../../base/spelling';
import { waysToRespell } from '../../explain/fixes/step-ideas';
import { writtenFlags } from '../../explain/fixes/written';
import { gpusIn } from '../../explain/gpu-use';
import type { Allocation } from '../../model/allocation';
import { gpusOf } from '../../model/cluster';
import type { StepPlacement } from '../../model/step';
import type { AnyRecord, JobRecord, StepRecord } from '../../simulate/records';
import type { FlagChanges } from '../../syntax/command/edit-flags';
import { listOf } from '../find/lines';
import { usableCores } from '../measure/occupancy';
import type { RankConduct } from './conduct';
import type { Aspect } from './report';

/** Ways to say outright what the old release gave, and the differences that they can undo. */
type Ways = readonly [undoes: readonly Aspect[], ways: readonly FlagChanges[]];

const each = (name: string, ...values: readonly (string | number)[]): FlagChanges[] =>
  values.filter((value) => value !== 0).map((value) => ({ [name]: value }));

/** The one value that all parts have, as a list of one; otherwise an empty list. */
function common<Part, Value>(parts: readonly Part[], value: (part: Part) => Value): Value[] {
  const values = unique(parts.map(value));
  return values.length === 1 ? values : [];
}

const NO_GPUS: FlagChanges = { gres: null, gpus: null, 'gpus-per-node': null, 'gpus-per-task': null };

const amount = (mebibytes: number): string => (mebibytes % 1024 === 0 ? `${mebibytes / 1024}G` : `${mebibytes}M`);

/** Anything can come of a refusal or a wait, so every way is tried against those. */
const chosen = (all: readonly Ways[], aspects: readonly Aspect[]): FlagChanges[] =>
  all.flatMap(([undoes, ways]) =>
    aspects.some((aspect) => undoes.includes(aspect) || ['refusal', 'wait', 'ending'].includes(aspect)) ? ways : [],
  );

/** A job would be another without these, however alike it were placed. */
const KEPT = new Set(['account', 'array', 'dependency', 'export', 'job-name', 'partition', 'qos', 'time', 'wrap']);

/** Does without an option, one word of it, or its value. One that places nothing can only be the cause of a refusal. */
const waysToPrune = (record: AnyRecord, aspects: readonly Aspect[]): FlagChanges[] =>
  writtenFlags(record).flatMap(({ spec: { name, target, argument }, value }) => {
    if (KEPT.has(name) || !(target || aspects.includes('refusal'))) return [];
    const items = /^[a-z_]+(,[a-z_]+)+$/i.test(value) ? commaList(value) : [];
    return [
      ...each(name, ...items.map((item) => items.filter((other) => other !== item).join())),
      ...(argument === 'optional' && value !== '' ? [{ [name]: true as const }] : []),
      { [name]: null },
    ];
  });

const THREADS: readonly FlagChanges[] = [
  ...each('threads-per-core', 1, 2),
  ...each('hint', 'nomultithread', 'multithread'),
  ...each('ntasks-per-core', 1, 2),
];

const SPREADS = each('distribution', 'block', 'cyclic', 'block:block', 'block:cyclic', 'block:fcyclic');

/** No way names a node: that would be right only on an idle cluster. */
export function waysToKeepJob(job: JobRecord, aspects: readonly Aspect[]): FlagChanges[] {
  if (!job.allocation) return [];
  const { nodes, request, partition, cpus } = job.allocation;
  const tasks = request.tasks ?? (request.tasksPerNode ?? 1) * nodes.length;
  const perNode = tasks % nodes.length === 0 ? tasks / nodes.length : 0;
  const gpus = common(nodes, gpusIn).filter(Boolean);
  const ways: Ways[] = [
    [['partition'], each('partition', partition.name)],
    [
      ['nodes', 'tasks', 'cpus', 'gpus', 'memory', 'variables'],
      [
        ...each('nodes', nodes.length),
        ...each('ntasks', tasks),
        ...each('ntasks-per-node', perNode),
        ...each('cpus-per-task', ...unique([request.cpusPerTask ?? 1, Math.floor(cpus / tasks)])),
      ],
    ],
    [['memory'], each('mem', ...common(nodes, ({ memory }) => amount(memory)))],
    [
      ['gpus', 'cpus', 'nodes'],
      gpus.flatMap((count) => [
        ...each('gres-flags', 'enforce-binding', 'disable-binding'),
        { ...NO_GPUS, 'gpus-per-node': count },
        { ...NO_GPUS, gres: `gpu:${count}` },
      ]),
    ],
    [
      ['cpus', 'nodes'],
      [
        ...THREADS,
        ...SPREADS,
        ...each('mincpus', ...common(nodes, (node) => node.cpus)),
        ...each('sockets-per-node', 1, 2),
        { exclusive: true },
        { contiguous: true },
        { 'spread-job': true },
        { 'use-min-nodes': true },
        { switches: 1 },
      ],
    ],
  ];
  return [...chosen(ways, aspects), ...waysToPrune(job, aspects)];
}

const bindingList = (unit: 'cpu' | 'gpu', sets: readonly (readonly number[])[]): string =>
  sets.every(({ length }) => length === 1)
    ? `map_${unit}:${listOf(sets.map(String))}`
    : `mask_${unit}:${listOf(sets.map((set) => Bits.toHex(Bits.of(set))))}`;

/** A step's nodes by their places in its job, which holds wherever the job lands. */
function waysToPickNodes({ origin }: StepRecord, { nodes }: StepPlacement, job: Allocation): FlagChanges[] {
  const places = job.nodes.flatMap(({ node }, place) => (nodes.some((part) => part.node === node) ? place + 1 : []));
  const [first = 1, last = 1] = [places[0], places.at(-1)];
  if (places.length === job.nodes.length || places.length <= last - first) return [];
  const stretch = `$(scontrol show hostnames | sed -n ${first},${last}p | paste -sd,)`;
  const isBatchNode = last === 1 && origin.command.script !== undefined;
  return [{ relative: first - 1 }, ...each('nodelist', ...(isBatchNode ? ['$SLURMD_NODENAME'] : []), stretch)];
}

/** Lists of CPUs and GPUs mean the same from one run to the next only where the job has all that its nodes have. */
function maps({ nodes }: Allocation, ranks: readonly RankConduct[]): Ways[] {
  const first = ranks.filter(({ node }) => node === ranks[0]?.node).map(({ process }) => process);
  const hasAllCores = nodes.every(({ node, cores }) => Bits.count(cores) >= usableCores(node.type));
  const hasAllGpus = nodes.every((part) => gpusIn(part) === gpusOf(part.node.type).length);
  const cpus = first.map(({ effectiveCpus }) => Bits.members(effectiveCpus));
  const devices = first.map(({ gpus }) => gpus.map(({ node }) => node));
  return [
    [['cpus'], hasAllCores ? each('cpu-bind', bindingList('cpu', cpus)) : []],
    [
      ['gpus'],
      hasAllGpus && devices.every(({ length }) => length > 0) ? each('gpu-bind', bindingList('gpu', devices)) : [],
    ],
  ];
}

function gpuWays({ nodes }: StepPlacement, ranks: readonly RankConduct[]): FlagChanges[] {
  const [onNode] = common(nodes, gpusIn);
  if (onNode === 0) return [{ ...NO_GPUS, gres: 'none' }];
  const perTask = common(ranks, ({ process }) => process.gpus.length).filter(Boolean);
  const sharers = Math.ceil(at(nodes, 0).ranks.length / (onNode ?? 1));
  return [
    ...each('gpu-bind', 'none', 'closest', `single:${sharers}`, ...perTask.map((count) => `per_task:${count}`)),
    ...perTask.map((count) => ({ ...NO_GPUS, 'gpus-per-task': count })),
    ...(onNode
      ? [
          { ...NO_GPUS, 'gpus-per-node': onNode },
          { ...NO_GPUS, gres: `gpu:${onNode}` },
        ]
      : []),
    { ...NO_GPUS, gpus: sumBy(nodes, gpusIn) },
    { 'gres-flags': 'allow-task-sharing' },
  ];
}

export function waysToKeepStep(
  step: StepRecord,
  ranks: readonly RankConduct[],
  job: Allocation,
  aspects: readonly Aspect[],
): FlagChanges[] {
  if (!step.placement) return [];
  const { nodes, request, cpus } = step.placement;
  const tasks = sumBy(nodes, (part) => part.ranks.length);
  const widest = maxBy(ranks, ({ process }) => Bits.count(process.effectiveCpus));
  const ways: Ways[] = [
    [['gpus', 'variables'], job.nodes.some(gpusIn) ? gpuWays(step.placement, ranks) : []],
    [
      ['tasks', 'nodes', 'cpus', 'gpus', 'memory'],
      [
        ...each('ntasks', tasks),
        ...each('nodes', nodes.length),
        ...each('ntasks-per-node', ...common(nodes, (part) => part.ranks.length)),
      ],
    ],
    [
      ['cpus', 'memory', 'variables'],
      [
        ...each('cpus-per-task', ...unique([request.launch.cpusPerTask, widest, Math.floor(cpus / tasks)])),
        { exact: true },
        { whole: true, exact: null },
      ],
    ],
    [['nodes'], waysToPickNodes(step, step.placement, job)],
    [
      ['nodes', 'cpus'],
      [...SPREADS, ...each('distribution', 'block,Pack', 'block,NoPack')],
    ],
    [
      ['cpus', 'gpus', 'memory-binding'],
      [...each('cpu-bind', 'cores', 'threads', 'sockets', 'ldoms', 'none'), ...THREADS],
    ],
    [['memory'], each('mem', ...common(nodes, ({ memory }) => amount(memory)))],
    [['memory-binding'], each('mem-bind', 'none', 'local')],
    [[], [...waysToRespell(step), { overlap: true }, { overcommit: true }]],
  ];
  return [...chosen(ways, aspects), ...waysToPrune(step, aspects), ...chosen(maps(job, ranks), aspects)];
}
