import { sum } from '../../../../base/lists';
import { cpusPerCore, type NodeType } from '../../../../model/cluster';
import type { SocketCores } from '../offer/offer';
import type { Shape } from '../../shape';
import type { TaskShare } from './share-tasks';

export interface SocketTasks {
  /** As many as each socket's cores could hold, which may be more than the node gets. */
  readonly bySocket: number[];
  total: number;
}

function onNode(shape: Shape, type: NodeType, cores: SocketCores, share: TaskShare): SocketTasks {
  const { request, settings } = shape;
  const cpusPerTask = share.tasks > 0 ? Math.max(1, Math.floor(share.cpus / share.tasks)) : shape.cpusPerTask;
  const limit = share.tasks > 0 ? shape.tasksPerNode || share.tasks : Math.floor(share.cpus / cpusPerTask);
  const threads = Math.min(cpusPerCore(type), request.threadsPerCore ?? Infinity);
  const perCore = shape.tasksPerCore || (settings.select.oneTaskPerCore ? 1 : Math.floor(threads / cpusPerTask));
  const coresPerTask = Math.max(1, Math.floor(cpusPerTask / cpusPerCore(type)));
  const bySocket = cores.map(({ length }) =>
    Math.min(perCore > 0 ? length * perCore : Math.ceil(length / coresPerTask), request.tasksPerSocket ?? Infinity),
  );
  return { bySocket, total: Math.min(sum(bySocket), limit) };
}

/** Where a job's tasks would sit, for GRES asked by the task; null if they do not all find a place. */
export function tasksBySocket(
  shape: Shape,
  nodes: readonly { type: NodeType; cores: SocketCores; share: TaskShare }[],
): SocketTasks[] | null {
  const all = nodes.map(({ type, cores, share }) => onNode(shape, type, cores, share));
  let left = shape.tasks - sum(all.map(({ total }) => total));
  while (left > 0 && shape.request.overcommit) {
    for (const tasks of all) {
      // Slurm looks at the first node's cores here, whichever node it is filling.
      for (const [socket, { length }] of (nodes[0]?.cores ?? []).entries()) {
        if (length === 0 || left === 0) continue;
        tasks.bySocket[socket] = (tasks.bySocket[socket] ?? 0) + 1;
        tasks.total++;
        left--;
      }
    }
  }
  return left > 0 ? null : all;
}
