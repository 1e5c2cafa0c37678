import { at, bump, groupBy, sum, upTo } from '../../base/lists';
import type { Distribution } from '../../model/request';
import type { Settings } from '../../model/settings';

export interface LayoutRequest {
  readonly tasks: number;
  readonly tasksPerNode: number | null;
  readonly distribution: Distribution;
  /** Under the arbitrary distribution, the node of each rank. */
  readonly requiredNodes: readonly string[];
}

export interface NodeRoom {
  readonly name: string;
  readonly cpus: number;
  readonly cpusPerTask: number;
}

/** Deals tasks round the nodes, one a turn to each that `accepts` it. Gives each node's ranks. */
function deal(
  tasks: number,
  slots: readonly number[],
  accepts: (turn: number, slots: number, full: boolean) => boolean,
): number[][] {
  const ranks = slots.map((): number[] => []);
  const turns = slots.reduce((most, room) => Math.max(most, room), 0);
  for (let turn = 0, rank = 0; rank < tasks; turn++) {
    for (let node = 0; node < slots.length && rank < tasks; node++) {
      if (accepts(turn, at(slots, node), turn >= turns)) at(ranks, node).push(rank++);
    }
  }
  return ranks;
}

function cyclic(tasks: number, slots: readonly number[]): number[][] {
  const extraEach = Math.max(0, Math.ceil((tasks - sum(slots)) / slots.length));
  return deal(tasks, slots, (turn, room) => turn < room + extraEach);
}

const evenCounts = (tasks: number, slots: readonly number[]): number[] =>
  deal(tasks, slots, (turn, room, full) => turn < room || full).map((ranks) => ranks.length);

/** One task on every node, then each node filled in turn; what is left goes round evenly. */
function packedCounts(tasks: number, slots: readonly number[]): number[] {
  let left = Math.max(0, tasks - slots.length);
  const counts = slots.map((room, node) => {
    const more = Math.min(room - 1, left);
    left -= more;
    return node < tasks ? 1 + more : 0;
  });
  return counts.map((count, node) => count + Math.floor(left / slots.length) + (node < left % slots.length ? 1 : 0));
}

function planeCounts(tasks: number, slots: readonly number[], size: number): number[] {
  const counts: number[] = slots.map((_, node) => (node < tasks ? 1 : 0));
  let left = tasks - sum(counts);
  for (let turn = 0, crowded = false; left > 0; turn++) {
    let roomLeft = false;
    for (const [node, room] of slots.entries()) {
      for (
        let place = turn === 0 ? 1 : 0;
        place < size && left > 0 && (crowded || counts[node] !== room);
        place++, left--
      ) {
        bump(counts, node);
        roomLeft ||= at(counts, node) < room;
      }
    }
    crowded ||= !roomLeft;
  }
  return counts;
}

/** Numbers the tasks in runs of `size` a node. */
function numberInRuns(counts: readonly number[], size: number): number[][] {
  const ranks = counts.map((): number[] => []);
  const tasks = sum(counts);
  for (let rank = 0; rank < tasks;) {
    ranks.forEach((own, node) => {
      for (let run = Math.min(size, at(counts, node) - own.length); run > 0; run--) own.push(rank++);
    });
  }
  return ranks;
}

/** The ranks of each node. */
export function layTasks(
  { tasks, tasksPerNode, distribution, requiredNodes }: LayoutRequest,
  nodes: readonly NodeRoom[],
  settings: Settings,
): number[][] {
  const slots = nodes.map(({ cpus, cpusPerTask }) => {
    const each = Math.max(1, cpusPerTask);
    // Slurm compares a count of tasks with one of CPUs here, so the limit binds late under -c.
    return Math.min(Math.max(1, Math.floor(cpus / each)), (tasksPerNode ?? Infinity) * each);
  });
  if (nodes.length === 0) return [];
  switch (distribution.nodes) {
    case 'arbitrary': {
      const ranksOf = groupBy(upTo(Math.min(tasks, requiredNodes.length)), (rank) => at(requiredNodes, rank));
      return nodes.map(({ name }) => ranksOf.get(name) ?? []);
    }
    case 'cyclic':
      return cyclic(tasks, slots);
    case 'plane':
      return numberInRuns(planeCounts(tasks, slots, distribution.planeSize ?? 1), distribution.planeSize ?? 1);
    default:
      return numberInRuns(
        ((distribution.pack ?? settings.select.packNodes) ? packedCounts : evenCounts)(tasks, slots),
        Infinity,
      );
  }
}
