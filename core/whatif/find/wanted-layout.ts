import * as Bits from '../../base/bitmap';
import { coreIndex } from '../../base/indexes';
import { at, groupBy, unique, upTo } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import { counted } from '../../base/units';
import { coresNearGpu, coresOfTask, isLocal } from '../../explain/locality';
import { coreCount, gpusOf, type NodeType } from '../../model/cluster';
import type { Task } from '../../model/task';
import { usableCores } from '../measure/occupancy';

/** One rank of a node, by Slurm's core numbers and node-wide GPU numbers. */
export interface RankBinding {
  readonly cores: readonly number[];
  readonly gpus: readonly number[];
}

export interface DescribedLayout {
  readonly kind: 'described';
  readonly nodes: number;
  readonly ranksPerNode: number;
  readonly threadsPerRank: number;
  /** Whether a core's hardware threads each take one of them; otherwise each has a core to itself. */
  readonly smt: boolean;
  readonly gpusPerRank: number;
  /** Above 1, that many ranks share each GPU. */
  readonly ranksPerGpu: number;
  readonly nearGpu: boolean;
}

/** Every node is laid out alike. */
export interface PlacedLayout {
  readonly kind: 'placed';
  readonly nodes: number;
  readonly ranks: readonly RankBinding[];
}

export type WantedLayout = DescribedLayout | PlacedLayout;

export const bindingOfTask = (type: NodeType, task: Task): RankBinding => ({
  cores: Bits.members(coresOfTask(type, task)),
  gpus: task.gpus.map(({ node }) => node),
});

const sameSet = (a: readonly number[], b: readonly number[]): boolean => Bits.of(a) === Bits.of(b);

function fitsDescription(wanted: DescribedLayout, type: NodeType, tasks: readonly Task[]): boolean {
  const owned = tasks.map((task): number[] =>
    wanted.smt ? Bits.members(task.effectiveCpus) : Bits.members(coresOfTask(type, task)),
  );
  const users = groupBy(
    tasks.flatMap(({ gpus }) => gpus),
    ({ node }) => node,
  );
  return (
    tasks.length === wanted.ranksPerNode &&
    owned.every((own) => own.length === wanted.threadsPerRank) &&
    unique(owned.flat()).length === tasks.length * wanted.threadsPerRank &&
    tasks.every(
      (task) =>
        task.gpus.length === wanted.gpusPerRank &&
        (!wanted.nearGpu || wanted.gpusPerRank === 0 || isLocal(type, task) === true),
    ) &&
    [...users.values()].every((same) => same.length === wanted.ranksPerGpu)
  );
}

/** Whether one node's tasks are exactly what was wanted. */
export function grants(wanted: WantedLayout, type: NodeType, tasks: readonly Task[]): boolean {
  if (wanted.kind === 'described') return fitsDescription(wanted, type, tasks);
  return (
    tasks.length === wanted.ranks.length &&
    wanted.ranks.every(({ cores, gpus }, rank) => {
      const binding = bindingOfTask(type, at(tasks, rank));
      return sameSet(binding.cores, cores) && sameSet(binding.gpus, gpus);
    })
  );
}

/** A rank’s binding with the hardware threads that it uses, as core × threads per core + thread. */
export interface Layout extends RankBinding {
  readonly threads: readonly number[];
}

const threadsOf = ({ threadsPerCore }: NodeType, core: number): number[] =>
  upTo(threadsPerCore).map((thread) => core * threadsPerCore + thread);

function checkBindings({ ranks }: PlacedLayout, type: NodeType): Result<Layout[], string> {
  if (ranks.length === 0) return fail('Place at least one rank.');
  const outside =
    (count: number) =>
    (index: number): boolean =>
      !Number.isInteger(index) || index < 0 || index >= count;
  for (const [rank, { cores, gpus }] of ranks.entries()) {
    if (cores.length === 0) return fail(`Rank ${rank} has no core.`);
    if (cores.some(outside(coreCount(type))))
      return fail(`Rank ${rank} is on a core that does not exist: the node has cores 0-${coreCount(type) - 1}.`);
    if (gpus.some(outside(gpusOf(type).length)))
      return fail(`Rank ${rank} is on a GPU that does not exist: the node has ${counted(gpusOf(type).length, 'GPU')}.`);
    const reserved = cores.find((core) => Bits.has(type.reservedCores, coreIndex(core)));
    if (reserved !== undefined) return fail(`Rank ${rank} is on core ${reserved}, which is reserved for the system.`);
  }
  if (unique(ranks.map(({ gpus }) => gpus.length > 0)).length > 1)
    return fail('One srun gives GPUs to every rank or to none.');
  return succeed(
    ranks.map((binding) => ({ ...binding, threads: binding.cores.flatMap((core) => threadsOf(type, core)) })),
  );
}

function checkDescription(wanted: DescribedLayout, type: NodeType): string | null {
  const { ranksPerNode, threadsPerRank, gpusPerRank, ranksPerGpu, smt } = wanted;
  if (
    ![ranksPerNode, threadsPerRank, ranksPerGpu, gpusPerRank + 1].every((count) => Number.isInteger(count) && count > 0)
  )
    return 'Ranks and threads are whole numbers from 1, and GPUs from 0.';
  const [needed, offered] = [ranksPerNode * threadsPerRank, usableCores(type) * (smt ? type.threadsPerCore : 1)];
  if (needed > offered)
    return `That takes ${counted(needed, smt ? 'hardware thread' : 'core')} on each node, and a node has ${offered} to give.`;
  if (ranksPerGpu > 1 && (gpusPerRank !== 1 || ranksPerNode % ranksPerGpu !== 0))
    return 'Ranks that share a GPU have one each, and must divide evenly among the GPUs.';
  const gpus = (ranksPerNode * gpusPerRank) / ranksPerGpu;
  if (gpus > gpusOf(type).length)
    return `That takes ${counted(gpus, 'GPU')} on each node, and a node has ${gpusOf(type).length}.`;
  const unknown = wanted.nearGpu && gpus > 0 && gpusOf(type).some(({ index }) => coresNearGpu(type, index) === null);
  return unknown ? 'Neither gres.conf nor the drawing says where the GPUs sit, so nearness cannot be told.' : null;
}

/** Puts the ranks on these GPUs in turn, each on the first free threads that will do. */
function layOutOn(wanted: DescribedLayout, type: NodeType, order: readonly number[]): Layout[] | null {
  const free = new Set(
    upTo(coreCount(type)).flatMap((core) =>
      Bits.has(type.reservedCores, coreIndex(core)) ? [] : threadsOf(type, core).slice(0, wanted.smt ? undefined : 1),
    ),
  );
  const coreOf = (thread: number): number => Math.floor(thread / type.threadsPerCore);
  const layouts = upTo(wanted.ranksPerNode).map((rank) => {
    const first = Math.floor(rank / wanted.ranksPerGpu) * wanted.gpusPerRank;
    const gpus = order.slice(first, first + wanted.gpusPerRank);
    const near =
      wanted.nearGpu && gpus.length > 0
        ? Bits.unionAll(gpus.flatMap((gpu) => coresNearGpu(type, at(gpusOf(type), gpu).index) ?? []))
        : null;
    const threads = [...free]
      .filter((thread) => near === null || Bits.has(near, coreIndex(coreOf(thread))))
      .slice(0, wanted.threadsPerRank);
    for (const thread of threads) free.delete(thread);
    return { gpus, threads, cores: unique(threads.map(coreOf)) };
  });
  return layouts.every(({ threads }) => threads.length === wanted.threadsPerRank) ? layouts : null;
}

/** One way to lay the ranks out on a node, for maps and masks to spell out; or why there is none. */
export function layOut(wanted: WantedLayout, type: NodeType): Result<Layout[], string> {
  if (wanted.kind === 'placed') return checkBindings(wanted, type);
  const problem = checkDescription(wanted, type);
  if (problem !== null) return fail(problem);
  const neighbours = [...groupBy(gpusOf(type), ({ index }) => coresNearGpu(type, index)).values()];
  const spread = neighbours
    .flatMap((same) => same.map(({ index }, turn) => ({ index, turn })))
    .sort((a, b) => a.turn - b.turn);
  const layouts =
    layOutOn(wanted, type, upTo(gpusOf(type).length)) ??
    layOutOn(
      wanted,
      type,
      spread.map(({ index }) => index),
    );
  return layouts ? succeed(layouts) : fail('There are not enough cores beside the GPUs for that many threads.');
}
