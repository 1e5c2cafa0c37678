import { at, rotate, sumBy } from '../../base/lists';
import type { GresDemand } from '../gres/demand';
import { signed, type Attempt } from './attempt';
import { gresCount } from './gres-room';

export interface Turn {
  readonly nodes: readonly number[];
  readonly cursor: number;
}

const startingAt = (nodes: readonly number[], isPast: (index: number) => boolean): number[] =>
  rotate(nodes, Math.max(0, nodes.findIndex(isPast)));

/** Beyond this many CPUs a node, Slurm stops weighing nodes and takes them as they come. */
const MOST_CPUS_WEIGHED = 1024;

/** Takes `count` nodes with `cpus` between them, going round from the cursor and preferring those with a full share. */
export function takeInTurn(
  among: readonly number[],
  count: number,
  cpus: number,
  usableCpus: readonly number[],
  cursor: number,
  jobNodes: number,
): Turn | null {
  const order = startingAt(among, (index) => index >= cursor);
  const turn = (nodes: readonly number[]): Turn => ({ nodes, cursor: ((nodes.at(-1) ?? 0) + 1) % jobNodes });
  const share = Math.ceil(cpus / count);
  if (cpus <= count || share > MOST_CPUS_WEIGHED) return turn(order.slice(0, count));

  const usable = (index: number): number => at(usableCpus, index);
  const ample = order.filter((index) => usable(index) >= share).slice(0, count);
  const scant = order.filter((index) => usable(index) > 0 && usable(index) < share);
  const largest = new Set(scant.toSorted((a, b) => usable(b) - usable(a)).slice(0, count - ample.length));
  const nodes = [...ample, ...scant.filter((index) => largest.has(index))];
  return nodes.length === count && sumBy(nodes, (index) => signed(usable(index))) >= cpus ? turn(nodes) : null;
}

/** For GRES asked for the whole step: the first nodes that have enough between them, the best stocked first. */
export function narrowByGres(
  { job, usage, request }: Attempt,
  demand: GresDemand,
  available: readonly number[],
): readonly number[] {
  const minNodes = request.minNodes ?? 1;
  // Slurm reads the cursor, a place in the job, as a place in the cluster here.
  const order = startingAt(available, (index) => at(job.nodes, index).node.index >= usage.cursor);
  const free = new Map(
    order.map((index) => [index, gresCount(demand, at(job.nodes, index), at(usage.nodes, index)) ?? -1]),
  );
  const picked = new Set<number>();
  let missing = demand.overall;
  for (let least = Math.ceil(demand.overall / minNodes); least >= 0;) {
    let nextBest = -1;
    for (const [index, count] of free) {
      if (picked.has(index)) continue;
      if (count < least) nextBest = Math.max(nextBest, count);
      else {
        picked.add(index);
        missing -= count;
      }
      if (missing <= 0 && picked.size >= minNodes) return available.filter((node) => picked.has(node));
    }
    least = nextBest;
  }
  return available;
}
