import { maxBy, sumBy } from '../../base/lists';
import type { Allocation } from '../../model/allocation';
import { cpusPerCore, type Cluster } from '../../model/cluster';
import type { JobRecord, StepRecord } from '../../simulate/records';
import { findCommand, type FlagChanges } from '../../syntax/command/edit-flags';
import type { OptionSpec } from '../../syntax/command/option-table';
import { readDirectives } from '../../syntax/shell/directives';
import type { HazardKind } from '../hazards';
import { gpuCount } from '../locality';
import { causeOf } from '../step-causes';

const size = (mebibytes: number): string =>
  mebibytes >= 4096 ? `${Math.floor(mebibytes / 1024)}G` : `${Math.max(1, Math.floor(mebibytes))}M`;

const least = ({ nodes }: Allocation, amount: (node: Allocation['nodes'][number]) => number): number =>
  -maxBy(nodes, (node) => -amount(node), -Infinity);

const gpusOn = ({ gres }: Allocation['nodes'][number]): number =>
  sumBy(gres, ({ name, count }) => (name === 'gpu' ? count : 0));

/** Ways for some steps to fit in one job, by the resource that each saves. At most one of a group is used at a time. */
export function waysToShare(job: Allocation, step: StepRecord, steps: readonly StepRecord[]): FlagChanges[][] {
  const sharers = steps.length;
  // A count of GPUs that the user wrote is what their program needs.
  const takesGpusUnasked = steps.some((other) => causeOf(other, 'gpu')?.unwritten);
  const perNode = Math.ceil(sharers / job.nodes.length);
  const shares = [...new Set([sharers, perNode])];
  const [memory, gpus, cpus] = [
    least(job, (node) => node.memory),
    least(job, gpusOn),
    least(job, (node) => node.usableCpus),
  ];
  const sized = (name: 'ntasks' | 'nodes'): boolean => step.intent?.options[name]?.origin.from === 'flag';
  const tasks = Math.max(1, Math.floor((step.request?.tasks ?? 1) / sharers));
  const each = Math.floor((cpus * (step.request?.minNodes ?? 1)) / sharers / (step.request?.tasks ?? 1));
  return [
    [{ exact: true }, ...(each >= 1 && each < (step.request?.cpusPerTask ?? 0) ? [{ 'cpus-per-task': each }] : [])],
    memory > 0 ? shares.map((count) => ({ mem: size(memory / count) })) : [],
    gpus > 0 && takesGpusUnasked
      ? [
          ...shares.filter((count) => gpus >= count).map((count) => ({ 'gpus-per-node': Math.floor(gpus / count) })),
          { 'gpus-per-task': 1 },
          { gpus: Math.max(1, Math.floor(sumBy(job.nodes, gpusOn) / sharers)) },
        ]
      : [],
    sized('nodes') || job.nodes.length === 1 ? [] : [{ nodes: Math.max(1, Math.floor(job.nodes.length / sharers)) }],
    sized('ntasks') ? [] : [{ ntasks: tasks }],
  ];
}

/** A job large enough for `sharers` steps like this one. */
export function waysToGrow({ nodes, request, memory }: Allocation, step: StepRecord, sharers: number): FlagChanges[] {
  const type = nodes[0]?.node.type;
  const asked = step.request?.memory;
  const gpus = type ? gpuCount(type) : 0;
  return [
    ...(asked?.per === 'node' && memory && asked.mebibytes * sharers <= (type?.memory ?? 0)
      ? [{ mem: size(asked.mebibytes * sharers) }]
      : []),
    { mem: 0 },
    ...(gpus > 0 ? [{ gres: `gpu:${gpus}` }] : []),
    ...(request.tasks === null ? [] : [{ ntasks: request.tasks * sharers }]),
    { exclusive: true },
    { nodes: nodes.length + 1 },
  ];
}

/** The options on a command's line, and for a batch job those of its script. */
function writtenFlags({ kind, origin }: JobRecord | StepRecord): OptionSpec[] {
  const script = kind === 'job' && origin.line === null ? origin.command.script : undefined;
  const [directives = []] = readDirectives(script ?? '').components;
  return [...directives, ...(findCommand(origin.text)?.flags ?? [])].map(({ spec }) => spec);
}

/** Each written option taken away in turn. */
export const waysToDrop = (record: JobRecord | StepRecord): FlagChanges[] =>
  writtenFlags(record).flatMap(({ target, name }) => (target && name !== 'job-name' ? [{ [name]: null }] : []));

/** Each of a refused job's written amounts cut down to the most that there is. */
export function waysToFit(job: JobRecord, { nodes, nodeTypes }: Cluster): FlagChanges[] {
  const gpus = maxBy(nodeTypes, gpuCount);
  const most = new Map<string, string | number>([
    ['nodes', nodes.length],
    ['mem', size(maxBy(nodeTypes, ({ memory, reservedMemory }) => memory - reservedMemory))],
    ['gpus-per-node', gpus],
    ['gres', gpus > 0 ? `gpu:${gpus}` : 0],
    ['cpus-per-task', maxBy(nodeTypes, ({ cpus }) => cpus)],
  ]);
  return writtenFlags(job).flatMap(({ name }) => (most.get(name) ? [{ [name]: most.get(name) ?? null }] : []));
}

/** A step cut down to what its job has. */
export function waysToShrink(job: Allocation, { request }: StepRecord): FlagChanges[] {
  const cpus = sumBy(job.nodes, ({ usableCpus }) => usableCpus);
  const [tasks, each] = [request?.tasks ?? 1, request?.cpusPerTask ?? 1];
  return [
    { 'cpus-per-task': Math.max(1, Math.floor(cpus / tasks)) },
    { ntasks: Math.max(1, Math.floor(cpus / each)) },
    { nodes: job.nodes.length },
    { mem: size(least(job, ({ memory }) => memory)) },
    { 'gpus-per-node': least(job, gpusOn) },
    { overcommit: true },
  ];
}

export function waysToBind(kind: HazardKind, job: Allocation, { placement, environment }: StepRecord): FlagChanges[] {
  const [first] = placement?.nodes ?? [];
  if (!first) return [];
  const threads = cpusPerCore(first.node.type);
  const fair = Math.max(
    threads,
    Math.floor(
      least(job, ({ usableCpus }) => usableCpus) / maxBy(placement?.nodes ?? [], ({ ranks }) => ranks.length) / threads,
    ) * threads,
  );
  const pinned: FlagChanges[] = [
    { 'cpu-bind': 'cores' },
    { hint: 'nomultithread' },
    { 'cpus-per-task': fair },
    { distribution: 'block:block' },
    { 'cpu-bind': 'cores', distribution: 'block:block' },
    { 'cpus-per-task': fair, distribution: 'block:block' },
  ];
  if (kind === 'isolated-gpus') return [{ 'gres-flags': 'allow-task-sharing' }, { 'gpu-bind': 'none' }];
  if (kind === 'too-many-threads') return [{ 'cpus-per-task': parseInt(environment.OMP_NUM_THREADS ?? '1', 10) }];
  if (kind !== 'far-gpu') return pinned;
  const near: FlagChanges[] = [{ 'gpu-bind': 'closest' }, { 'gpu-bind': 'single:1' }];
  return [
    ...near,
    ...pinned,
    { distribution: 'block:cyclic' },
    ...near.flatMap((binding) => pinned.map((pin) => ({ ...pin, ...binding }))),
  ];
}

/** A waiting step made small enough for what is left. */
export function waysToSqueezeIn({ request }: StepRecord): FlagChanges[] {
  const [tasks, each] = [request?.tasks ?? 1, request?.cpusPerTask ?? 1];
  return [
    ...(each > 1 ? [{ 'cpus-per-task': Math.floor(each / 2) }] : []),
    ...(tasks > 1 ? [{ ntasks: Math.floor(tasks / 2) }] : []),
  ];
}

/** A job that asks for less, or one in its way that does. */
export function waysToAskLess({ allocation, submission }: JobRecord, { nodeTypes }: Cluster): FlagChanges[] {
  const type = allocation?.nodes[0]?.node.type ?? nodeTypes[0];
  const { minNodes, memory, tasks, cpusPerTask } = submission?.sent ?? {};
  if (!type) return [];
  return [
    memory?.mebibytes
      ? { [memory.per === 'cpu' ? 'mem-per-cpu' : 'mem']: size(memory.mebibytes / 2) }
      : { 'mem-per-cpu': size(type.memory / type.cpus) },
    ...(minNodes && minNodes > 1 ? [{ nodes: minNodes - 1 }] : []),
    ...(cpusPerTask && cpusPerTask > 1 ? [{ 'cpus-per-task': Math.floor(cpusPerTask / 2) }] : []),
    ...(tasks && tasks > 1 ? [{ ntasks: Math.floor(tasks / 2) }] : []),
  ];
}

/** A job that leaves cores and memory for the GPUs that it does not take. */
export function waysToSpare(job: Allocation): FlagChanges[] {
  const [first] = job.nodes;
  if (!first) return [];
  const { type } = first.node;
  const share = Math.max(1, gpusOn(first)) / Math.max(1, gpuCount(type));
  const memory = { mem: size(type.memory * share) };
  const each = Math.floor((type.cpus * share * job.nodes.length) / (job.request.tasks ?? job.nodes.length));
  const cpus = each >= 1 ? [{ 'cpus-per-task': each }, { 'cpus-per-task': each, ...memory }] : [];
  return [memory, { exclusive: null }, ...cpus];
}
