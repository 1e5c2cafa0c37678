import * as Bits from '../../../../base/bitmap';
import { maxBy, sumBy } from '../../../../base/lists';
import { coreCount, type NodeType } from '../../../../model/cluster';
import { isSharedGres } from '../../../../model/gres';
import type { JobDemand, Shape } from '../../shape';
import { takenTheOtherWay, usedShares } from '../offer/free-gres';
import type { GresOffer, Offer } from '../offer/offer';

/** A node runs a multiple of `least` tasks, up to `most`. */
export interface TaskRange {
  readonly least: number;
  readonly most: number;
}

/** `--ntasks-per-node`, `-socket` and `-core` each give a count for some part of a node. The largest part decides. */
function rangeByPart({ tasksPerNode, tasksPerCore, request, settings }: Shape, type: NodeType): TaskRange | null {
  const perCore = tasksPerCore || Number(settings.select.oneTaskPerCore);
  const part = [
    { tasks: tasksPerNode, times: 1 },
    { tasks: request.tasksPerSocket ?? 0, times: type.sockets },
    { tasks: perCore, times: perCore && coreCount(type) - Bits.count(type.reservedCores) },
  ].find(({ tasks }) => tasks > 0);
  return part ? { least: part.tasks, most: part.tasks * part.times } : null;
}

/**
 * Otherwise a node has an equal share of the tasks where that is known beforehand: on a fixed count of nodes with
 * `--ntasks-per-gpu`, on a single node, and with one task for each node.
 */
function rangeByJob({ tasks, minNodes, maxNodes, request }: Shape): TaskRange {
  const perGpu = request.gres.tasksPerGpu;
  if (tasks === 1 && !perGpu) return { least: 1, most: 1 };
  const known = minNodes === maxNodes && tasks > 0 && (perGpu || maxNodes === 1 || tasks === maxNodes);
  const share = Math.floor(tasks / minNodes);
  return known ? { least: share, most: share } : { least: perGpu || 1, most: perGpu ? tasks : Infinity };
}

/** The tasks that a node could run by the job's options and its free CPUs. `most` is zero where it cannot run enough. */
export function taskRange(shape: Shape, { load, cpus }: Offer): TaskRange {
  const { least, most } = rangeByPart(shape, load.type) ?? rangeByJob(shape);
  const byCpus = shape.request.overcommit ? Infinity : Math.floor(cpus / shape.cpusPerTask);
  const byJob = (shape.settings.rules.fitsNodeToJobsTasks && shape.tasks) || Infinity;
  return { least, most: byCpus < least ? 0 : Math.min(most, byCpus, byJob) };
}

/** Whether the count of devices on a node follows from its tasks. A count for the node goes before one for a task. */
export const followsTasks = ({ perNode, perTask, tasksEach }: JobDemand): boolean =>
  !perNode && (perTask > 0 || tasksEach > 0);

/** The devices that so many tasks keep busy; no limit where the count does not follow the tasks. */
export function devicesFor(demand: JobDemand, tasks: number): number {
  if (!followsTasks(demand)) return Infinity;
  return demand.perTask ? tasks * demand.perTask : Math.floor(tasks / demand.tasksEach);
}

/**
 * A task's shards or MPS share must lie on one GPU, which no job holds whole. All the job's tasks on a node use the
 * same GPU, unless `MULTIPLE_SHARING_GRES_PJ` is set.
 */
function tasksOnShares({ settings, request }: Shape, { load }: Offer, { demand, gres }: GresOffer): number {
  const { countsTasksOnOpenGpus } = settings.rules;
  const heldWhole = countsTasksOnOpenGpus ? takenTheOtherWay(load, gres.name) : Bits.EMPTY;
  const mostEach = countsTasksOnOpenGpus && request.gresFlags.includes('one-task-per-sharing') ? 1 : Infinity;
  const open = gres.devices.filter(({ type, index }) => (demand.type ?? type) === type && !Bits.has(heldWhole, index));
  return (settings.select.multipleSharingGres ? sumBy : maxBy)(open, ({ count, index }) =>
    Math.min(mostEach, Math.floor((count - usedShares(load, gres.name, index)) / demand.perTask)),
  );
}

/** The tasks that `devices` of a GRES can serve; no limit where tasks have no devices of their own. */
export function tasksServed(shape: Shape, offer: Offer, stock: GresOffer, devices: number): number {
  const { name, perTask, tasksEach } = stock.demand;
  if (!perTask) return tasksEach ? devices * tasksEach : Infinity;
  return isSharedGres(name) ? tasksOnShares(shape, offer, stock) : Math.floor(devices / perTask);
}
