import * as Bits from '../../base/bitmap';
import { at, maxBy, sumBy, unique } from '../../base/lists';
import { cpusPerCore, gpusOf, type NodeType } from '../../model/cluster';
import { usableCores } from '../measure/occupancy';
import type { Layout } from './wanted-layout';

export interface Target {
  readonly type: NodeType;
  readonly nodes: number;
  readonly layouts: readonly Layout[];
  readonly insideJob: boolean;
  /** Ways to reach this kind of node; the empty one where any node will do. */
  readonly steering: readonly string[];
  /** The flags that keep the nodes to blocks or switches, if any. */
  readonly grouping: string;
}

type Options = readonly string[];

/** One of each of `needed`, with up to `most` of the `optional`. */
function combine(needed: readonly Options[], optional: readonly Options[], most: number): string[] {
  let lines = [{ text: 'srun', extras: 0 }];
  for (const options of needed)
    lines = lines.flatMap(({ text }) =>
      unique(options).map((option) => ({ text: option ? `${text} ${option}` : text, extras: 0 })),
    );
  for (const options of optional)
    lines = lines.flatMap((line) => [
      line,
      ...(line.extras < most
        ? options.map((option) => ({ text: `${line.text} ${option}`, extras: line.extras + 1 }))
        : []),
    ]);
  return lines.map(({ text }) => text);
}

const shortestFirst = (lines: readonly string[]): string[] => unique(lines).sort((a, b) => a.length - b.length);
const when = (condition: boolean, ...options: string[]): string[] => (condition ? options : []);

/** A line that left the count of nodes to chance would be right only on an idle cluster. */
function taskCounts({ nodes, layouts }: Target): Options {
  return [
    `-N${nodes} -n${nodes * layouts.length}`,
    ...when(nodes > 1 && layouts.length > 1, `-N${nodes} --ntasks-per-node=${layouts.length}`),
  ];
}

function cpuCounts({ type, layouts }: Target): Options {
  const [cores, threads] = [maxBy(layouts, (rank) => rank.cores.length), maxBy(layouts, (rank) => rank.threads.length)];
  const plain = [threads, cores * cpusPerCore(type)].map((count) => `-c${count}`);
  const everyThread = when(threads > cores, `-c${threads} --threads-per-core=${type.threadsPerCore}`);
  return [
    ...when(cores === 1, ''),
    ...plain,
    ...when(type.threadsPerCore > 1, `-c${cores} --hint=nomultithread`),
    ...everyThread,
  ];
}

const gpusOnEachNode = ({ nodes }: Target, count: number): string =>
  nodes === 1 ? `-G${count}` : `--gres=gpu:${count}`;

function gpuRequests(target: Target): Options {
  const { layouts, type, insideJob } = target;
  const [used, each, all] = [
    unique(layouts.flatMap(({ gpus }) => gpus)).length,
    at(layouts, 0).gpus.length,
    gpusOf(type).length,
  ];
  if (used === 0) return ['', ...when(insideJob && all > 0, '--gres=none')];
  const sharers = (layouts.length * each) / used;
  const pools = [...when(insideJob, ''), gpusOnEachNode(target, used), gpusOnEachNode(target, all)];
  const bindings = [
    '',
    '--gpu-bind=closest',
    ...when(each === 1 && Number.isInteger(sharers), `--gpu-bind=single:${sharers}`),
  ];
  return [
    ...when(sharers === 1, `--gpus-per-task=${each}`),
    ...when(each === 1 && sharers > 1 && Number.isInteger(sharers), `--ntasks-per-gpu=${sharers}`),
    ...pools.flatMap((pool) => bindings.map((binding) => `${pool} ${binding}`.trim())),
  ];
}

const DISTRIBUTIONS = ['-m block:block', '-m block:cyclic', '-m block:fcyclic'];

/** Lines that say what is wanted and leave the placing to Slurm. */
export function plainLines(target: Target): string[] {
  const { type, layouts, insideJob } = target;
  const perSocket = layouts.length / type.sockets;
  const optional = [
    when(!insideJob, '--exclusive'),
    DISTRIBUTIONS,
    ['--cpu-bind=cores', ...when(type.threadsPerCore > 1, '--cpu-bind=threads')],
    when(!insideJob && at(layouts, 0).gpus.length > 0, '--gres-flags=enforce-binding'),
    when(!insideJob && type.sockets > 1 && Number.isInteger(perSocket), `--ntasks-per-socket=${perSocket}`),
  ];
  return shortestFirst(
    combine(
      [target.steering, taskCounts(target), [target.grouping], cpuCounts(target), gpuRequests(target)],
      optional,
      2,
    ),
  );
}

/** Slurm goes round a list again when it runs out, so a repeating one need be written only once. */
export function listOf(items: readonly string[]): string {
  const period = items.findIndex((_, last) => items.every((item, place) => item === items[place % (last + 1)])) + 1;
  return items.slice(0, period).join(',');
}

function cpuMaps({ type, layouts }: Target): Options {
  const cpus = layouts.map(({ threads }) => threads.map((thread) => at(type.hardware.osCpus, thread)));
  const firsts = layouts.map(({ cores }) => cores.map((core) => at(type.hardware.osCpus, core * type.threadsPerCore)));
  const masks = (sets: readonly (readonly number[])[]): string =>
    `--cpu-bind=mask_cpu:${listOf(sets.map((set) => Bits.toHex(Bits.of(set))))}`;
  return [
    masks(cpus),
    masks(firsts),
    ...when(
      firsts.every((set) => set.length === 1),
      `--cpu-bind=map_cpu:${listOf(firsts.map(String))}`,
    ),
  ];
}

function gpuMaps(target: Target): Options {
  const sets = target.layouts.map(({ gpus }) => gpus);
  if (sumBy(sets, (set) => set.length) === 0) return [];
  const map = sets.every((set) => set.length === 1)
    ? `--gpu-bind=map_gpu:${listOf(sets.map(String))}`
    : `--gpu-bind=mask_gpu:${listOf(sets.map((set) => Bits.toHex(Bits.of(set))))}`;
  return [...when(target.insideJob, map), `${gpusOnEachNode(target, gpusOf(target.type).length)} ${map}`];
}

/** Lines that name CPUs or GPUs outright. Those numbers hold only where the step has whole nodes. */
export function mappedLines(target: Target): string[] {
  const { type, layouts, insideJob } = target;
  const start = [
    target.steering,
    taskCounts(target),
    [target.grouping],
    insideJob ? [''] : ['--exclusive', '--exclusive --mem=0'],
  ];
  const everyCpu = ['', '--whole', `-c${Math.floor((usableCores(type) * cpusPerCore(type)) / layouts.length)}`];
  return shortestFirst([
    ...combine([...start, cpuCounts(target), gpuMaps(target)], [DISTRIBUTIONS, ['--cpu-bind=cores']], 2),
    ...combine([...start, everyCpu, cpuMaps(target), [...gpuRequests(target), ...gpuMaps(target)]], [], 0),
  ]);
}
