import { at, sum, sumBy } from '../../../../base/lists';
import { cpusPerCore } from '../../../../model/cluster';
import type { Shape } from '../../shape';
import { dealInRounds, fillInOrder } from '../dealing';
import { threadsCounted } from '../fit/gres-terms';
import type { SettledNode } from './settle-nodes';

export interface SocketTasks {
  /** As many as each socket's cores could hold, which may be more than the node gets. */
  readonly bySocket: readonly number[];
  readonly total: number;
}

/** So many tasks on every so many cores, going by the CPUs that the node's tasks have on average. */
function taskDensity(shape: Shape, { offer, tasks, cpus }: SettledNode): { tasks: number; cores: number } {
  const { seatsTasksByTheirCpus, seatsTasksOnAllThreads } = shape.settings.rules;
  const average = seatsTasksByTheirCpus ? Math.max(1, Math.floor(cpus / tasks)) : 1;
  const cpusPerTask = tasks > 0 ? average : shape.cpusPerTask;
  const usable = threadsCounted(shape, offer);
  const threads = seatsTasksOnAllThreads ? cpusPerCore(offer.load.type) : usable;
  const perCore = shape.tasksPerCore || (shape.settings.select.oneTaskPerCore ? 1 : Math.floor(usable / cpusPerTask));
  return perCore > 0 ? { tasks: perCore, cores: 1 } : { tasks: 1, cores: Math.floor(cpusPerTask / threads) || 1 };
}

/** The sockets fill in order up to the node's tasks. The one on which those run out is not held to `perSocket`. */
function onFirstSockets(onCores: readonly number[], limit: number, perSocket: number): SocketTasks {
  const seated = fillInOrder(onCores, limit);
  const last = sum(seated) === limit ? seated.findLastIndex((tasks) => tasks > 0) : -1;
  const bySocket = seated.map((tasks, socket) => (socket === last ? tasks : Math.min(tasks, perSocket)));
  return { bySocket, total: sum(bySocket) };
}

/** Where `--ntasks-per-socket` ends in the middle of a core, Slurm takes the rest of that core off the total twice. */
function onNode(shape: Shape, node: SettledNode): SocketTasks {
  const density = taskDensity(shape, node);
  const perSocket = shape.request.tasksPerSocket ?? Infinity;
  const onCores = node.cores.map(
    ({ length }) => density.tasks * Math.min(Math.ceil(length / density.cores), Math.ceil(perSocket / density.tasks)),
  );
  const limit = node.tasks > 0 ? shape.tasksPerNode || node.tasks : Math.floor(node.cpus / shape.cpusPerTask);
  if (!shape.settings.rules.seatsTasksOnEverySocket) return onFirstSockets(onCores, limit, perSocket);
  const bySocket = onCores.map((tasks) => Math.min(tasks, perSocket));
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
  if (!shape.request.overcommit) return shape.settings.rules.waitsForUnseatedTasks ? null : placed;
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
