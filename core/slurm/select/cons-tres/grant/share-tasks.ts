import { at, maxBy, sum } from '../../../../base/lists';
import { cpusPerCore } from '../../../../model/cluster';
import type { Offer } from '../offer/offer';
import { gresCpusOver, oneTaskPerNode, type Shape } from '../../shape';

/** One node's part of a job's tasks. */
export interface TaskShare {
  tasks: number;
  cpus: number;
}

interface Slot extends TaskShare {
  readonly room: number;
  readonly threads: number;
  /** By `--ntasks-per-node` or a host list. */
  readonly mostTasks: number;
  /** By the node's GRES. */
  gresTasks: number;
}

function taskCount(shape: Shape, offers: readonly Offer[]): number {
  const { tasks, tasksPerNode, request, demands } = shape;
  const nodes = offers.length;
  if (tasksPerNode) return tasksPerNode * nodes;
  if (tasks && request.tasksGiven) return tasks;
  const sockets = request.socketsPerNode ?? 1;
  const byGpus = maxBy(demands, (demand) =>
    demand.name === 'gpu'
      ? demand.tasksEach * (demand.overall || demand.perNode * nodes || demand.perSocket * nodes * sockets)
      : 0,
  );
  const cpus =
    request.overcommit && tasks
      ? Math.min(tasks, sum(offers.map((offer) => offer.cpus)))
      : Math.max(byGpus, shape.minCpus, nodes * shape.minCpusPerNode, gresCpusOver(demands, nodes, sockets, tasks));
  return Math.max(1, Math.floor(cpus / shape.cpusPerTask));
}

function tasksByGres({ demands }: Shape, { gres, gresMaxTasks }: Offer): number {
  if (demands.some(({ perTask }) => perTask > 0))
    return Math.min(
      ...gres.map(({ demand, total }) => (demand.perTask ? Math.floor(total / demand.perTask) : Infinity)),
    );
  return demands.length > 0 ? gresMaxTasks : Infinity;
}

class Dealer {
  constructor(
    readonly shape: Shape,
    readonly slots: readonly Slot[],
    public left: number,
  ) {}

  give(slot: Slot): void {
    slot.tasks++;
    slot.cpus = Math.min(slot.room, slot.cpus + this.shape.cpusPerTask);
    this.left--;
  }

  /** Gives up to `count` whole tasks, and says whether the node had room for another after one of them. */
  fill(slot: Slot, count: number): boolean {
    const { cpusPerTask } = this.shape;
    const room = Math.floor((slot.room - slot.cpus) / cpusPerTask);
    const given = Math.min(count, this.left, room, Math.min(slot.gresTasks, slot.mostTasks) - slot.tasks);
    if (given <= 0) return false;
    slot.tasks += given;
    slot.cpus += given * cpusPerTask;
    this.left -= given;
    return room > 1;
  }

  /** A limit that only an estimate of the GRES set gives way, once. */
  liftGresLimits(): boolean {
    if (
      this.shape.demands.some(({ perTask }) => perTask > 0) ||
      this.slots.every(({ gresTasks }) => gresTasks === Infinity)
    )
      return false;
    for (const slot of this.slots) slot.gresTasks = Infinity;
    return true;
  }
}

/** One task on every node, then a core's worth at a time round them. */
function dealByCores(dealer: Dealer): boolean {
  const { slots, shape } = dealer;
  for (const slot of slots) if (dealer.left > 0 && slot.room > 0) dealer.give(slot);
  for (const slot of slots) dealer.fill(slot, Math.floor((slot.cpus % slot.threads) / shape.cpusPerTask));
  while (dealer.left > 0 && !oneTaskPerNode(shape)) {
    let roomLeft = false;
    for (const slot of slots)
      if (dealer.fill(slot, Math.max(1, Math.floor(slot.threads / shape.cpusPerTask)))) roomLeft = true;
    if (!roomLeft && dealer.left > 0 && !dealer.liftGresLimits()) return false;
  }
  return true;
}

function dealByPlanes(dealer: Dealer, size: number): boolean {
  for (let heedsGres = true; dealer.left > 0;) {
    for (const slot of dealer.slots) {
      const atLimit = (): boolean => heedsGres && slot.tasks >= slot.gresTasks;
      if (dealer.left > 0 && atLimit()) heedsGres = false;
      else
        for (let given = 0; given < size && dealer.left > 0 && slot.cpus < slot.room && !atLimit(); given++)
          dealer.give(slot);
    }
    if (dealer.left > 0 && dealer.slots.every(({ cpus, room }) => cpus >= room)) return false;
  }
  return true;
}

/** Shares out the tasks of a job on parts of nodes, and with them its CPUs; null if they do not fit. */
export function shareTasks(
  shape: Shape,
  offers: readonly Offer[],
  listedTasks: readonly number[] | null,
): TaskShare[] | null {
  const slots = offers.map((offer, place) => ({
    tasks: 0,
    cpus: 0,
    room: offer.cpus,
    threads: cpusPerCore(offer.load.type),
    mostTasks: Math.min(shape.tasksPerNode || Infinity, listedTasks?.[place] ?? Infinity),
    gresTasks: tasksByGres(shape, offer),
  }));
  const dealer = new Dealer(shape, slots, taskCount(shape, offers));
  const { planeSize } = shape.request.distribution;
  if (!(planeSize !== null && !oneTaskPerNode(shape) ? dealByPlanes(dealer, planeSize) : dealByCores(dealer)))
    return null;
  return slots.map(({ tasks, cpus, room }, place) => ({
    tasks,
    cpus: Math.max(cpus, Math.min(room, at(offers, place).gresMinCpus)),
  }));
}

/** A job on whole nodes keeps every CPU, and its tasks go round the nodes one at a time; null if they do not fit. */
export function countTasksOnWholeNodes(
  shape: Shape,
  offers: readonly Offer[],
  cpus: readonly number[],
): number[] | null {
  const slots = cpus.map((count) => Math.max(1, Math.floor(count / shape.cpusPerTask)));
  const tasks = slots.map(() => 1);
  let left = taskCount(shape, offers) - slots.length;
  if (left > sum(slots) - slots.length) return null;
  while (left > 0) {
    slots.forEach((room, place) => {
      const given = Math.min(
        Math.max(1, at(tasks, place) % (shape.request.distribution.planeSize ?? 1)),
        room - at(tasks, place),
        left,
      );
      tasks[place] = at(tasks, place) + given;
      left -= given;
    });
  }
  return tasks;
}
