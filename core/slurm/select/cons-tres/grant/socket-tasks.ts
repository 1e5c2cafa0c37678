import { at, sum, sumBy } from '../../../../base/lists';
import { cpusPerCore } from '../../../../model/cluster';
import type { Shape } from '../../shape';
import { dealInRounds } from '../dealing';
import type { SettledNode } from './settle-nodes';

export interface SocketTasks {
  /** As many as each socket's cores could hold, which may be more than the node gets. */
  readonly bySocket: readonly number[];
  readonly total: number;
}

/** So many tasks on every so many cores, going by the CPUs that the node's tasks have on average. */
function taskDensity(shape: Shape, { offer, tasks, cpus }: SettledNode): { tasks: number; cores: number } {
  const threads = cpusPerCore(offer.load.type);
  const cpusPerTask = tasks > 0 ? Math.max(1, Math.floor(cpus / tasks)) : shape.cpusPerTask;
  const usable = Math.min(threads, shape.request.threadsPerCore ?? Infinity);
  const perCore = shape.tasksPerCore || (shape.settings.select.oneTaskPerCore ? 1 : Math.floor(usable / cpusPerTask));
  return perCore > 0 ? { tasks: perCore, cores: 1 } : { tasks: 1, cores: Math.floor(cpusPerTask / threads) || 1 };
}

/** Where `--ntasks-per-socket` ends in the middle of a core, Slurm takes the rest of that core off the total twice. */
function onNode(shape: Shape, node: SettledNode): SocketTasks {
  const density = taskDensity(shape, node);
  const perSocket = shape.request.tasksPerSocket ?? Infinity;
  const onCores = node.cores.map(
    ({ length }) => density.tasks * Math.min(Math.ceil(length / density.cores), Math.ceil(perSocket / density.tasks)),
  );
  const bySocket = onCores.map((tasks) => Math.min(tasks, perSocket));
  const limit = node.tasks > 0 ? shape.tasksPerNode || node.tasks : Math.floor(node.cpus / shape.cpusPerTask);
  return { bySocket, total: sum(bySocket) - Math.max(0, sum(onCores) - limit) };
}

/**
 * Where a job's tasks would sit, for GRES asked by the task; null if they do not all find a place. Overcommitted tasks
 * go round the nodes, and on each round the sockets that the job has on its first node.
 */
export function tasksBySocket(shape: Shape, nodes: readonly SettledNode[]): SocketTasks[] | null {
  const placed = nodes.map((node) => onNode(shape, node));
  const left = shape.tasks - sumBy(placed, ({ total }) => total);
  if (left <= 0) return placed;
  if (!shape.request.overcommit) return null;
  const turn = at(nodes, 0).cores.map(({ length }) => (length > 0 ? Infinity : 0));
  const dealt = dealInRounds(
    nodes.flatMap(() => turn),
    left,
  );
  return placed.map(({ bySocket, total }, place) => {
    const more = dealt.slice(place * turn.length, (place + 1) * turn.length);
    return { bySocket: bySocket.map((tasks, socket) => tasks + (more[socket] ?? 0)), total: total + sum(more) };
  });
}
