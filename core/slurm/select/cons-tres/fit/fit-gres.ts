import { at, sumBy, upTo } from '../../../../base/lists';
import type { Shape } from '../../shape';
import { stockWith, type GresOffer, type Offer } from '../offer/offer';
import { socketsNeeded, socketSupply, withoutDevicesOn } from './gres-sockets';
import { countsAgree, cpusPerDevice, deviceQuota, threadsCounted, threadsOfTasks, type FitTerms } from './gres-terms';
import { devicesFor, tasksServed, type TaskRange } from './task-counts';
import { countOf, keepingLastRestricted, onlyOn, trimmedTo, withoutHighest, type UsableCores } from './usable-cores';

/** What is left of a node once some of the job's demands have had their say. */
export interface NodeRoom {
  readonly usable: UsableCores;
  readonly cpus: number;
  readonly tasks: TaskRange;
  /** The sockets whose devices the job uses, ascending. */
  readonly gresSockets: readonly number[];
  /**
   * How many cores may yet be given up for lying beside no device. Cores lost in other ways do not lower it,
   * so a second GRES can strip a socket that the first left with its last cores.
   */
  readonly spareCores: number;
}

export interface GresFit {
  /** No tasks are left in it where the node cannot meet the demand. */
  readonly room: NodeRoom;
  readonly stock: GresOffer;
  /** The cores that the demand's tasks and devices need; null where that was not settled. */
  readonly cores: number | null;
}

/** One demand on one node. */
interface Match {
  readonly shape: Shape;
  readonly offer: Offer;
  readonly stock: GresOffer;
  readonly threads: number;
  readonly taskThreads: number;
  readonly cpusEach: number;
  /** Only cores on the sockets of the job's devices will do. */
  readonly bound: boolean;
}

/** The devices within the job's reach, and the sockets that they lie on. */
interface Reach {
  readonly room: NodeRoom;
  readonly stock: GresOffer;
  readonly devices: number;
  readonly sockets: number;
  /** Whether the job is held to the restricted cores of its own GPUs. */
  readonly limitsRestricted: boolean;
}

/** So many tasks, with the devices that they use and the cores that are open to them. */
interface TaskLoad {
  readonly tasks: number;
  readonly devices: number;
  readonly usable: UsableCores;
}

/** The room with other cores, CPUs and a new most of tasks. */
function narrowed(
  { tasks, gresSockets, spareCores }: NodeRoom,
  usable: UsableCores,
  cpus: number,
  most: number,
): NodeRoom {
  return { usable, cpus, tasks: { least: tasks.least, most }, gresSockets, spareCores };
}

const refusal = (room: NodeRoom, stock: GresOffer, usable = room.usable): GresFit => ({
  room: narrowed(room, usable, room.cpus, 0),
  stock,
  cores: null,
});

const devicesUsed = ({ shape, stock }: Match, inReach: number, tasks: number): number =>
  shape.settings.rules.fitsGresToNeed ? Math.min(inReach, devicesFor(stock.demand, tasks)) : inReach;

const devicesServed = ({ cpusEach }: Match, cpus: number): number =>
  cpusEach ? Math.floor(cpus / cpusEach) : Infinity;

/** The CPUs go down with the cores, but are not checked against cores that stay as they were. */
const cpusAfter = (cpus: number, before: UsableCores, after: UsableCores, threads: number): number =>
  countOf(after) < countOf(before) ? Math.min(cpus, countOf(after) * threads) : cpus;

/**
 * Devices are counted socket by socket. The first pass gives up the cores of sockets that lack them, as long as the
 * node's fewest tasks keep enough, and a bound job cannot use the devices of a socket where it has no core.
 */
function reachOf(match: Match, room: NodeRoom, quota: number, firstPass: boolean): Reach {
  const { shape, stock, threads, cpusEach, bound } = match;
  const { perNode, perSocket } = stock.demand;
  const supply = socketSupply(stock, room.usable, threads, bound ? cpusEach : 0);
  const usable = firstPass ? withoutHighest(room.usable, supply.lacking, room.spareCores) : room.usable;
  const givenUp = countOf(room.usable) - countOf(usable);
  const spareCores = room.spareCores - givenUp;
  const cpus = Math.min(
    room.cpus,
    givenUp > 0 ? (leastCores(shape, room.tasks, threads) + spareCores) * threads : Infinity,
  );

  const open = supply.order.filter((socket) => !bound || at(usable.limits, socket) > 0);
  const goal = Math.min(quota, perNode || Infinity);
  const needed = socketsNeeded(stock, supply, open, goal);
  const gresSockets = upTo(supply.order.length).filter(
    (socket) => room.gresSockets.includes(socket) || needed.includes(socket),
  );
  const inReach = stock.anywhere + sumBy(open, (socket) => at(supply.devices, socket));
  const emptiesSocket =
    firstPass && room.spareCores > 0 && supply.lacking.slice(0, 1).some((socket) => at(usable.limits, socket) === 0);
  const most = shape.settings.rules.fitsGresToNeed ? goal : cpusEach ? quota : Infinity;
  return {
    room: { usable, cpus, tasks: room.tasks, gresSockets, spareCores },
    stock: withoutDevicesOn(stock, perSocket || shape.enforceBinding ? supply.lacking : []),
    devices: Math.min(inReach, most, devicesServed(match, cpus)),
    sockets: needed.length,
    limitsRestricted: !emptiesSocket || shape.settings.rules.alwaysLimitsRestrictedCores,
  };
}

export const leastCores = ({ cpusPerTask }: Shape, { least }: TaskRange, threads: number): number =>
  Math.ceil((Math.max(1, least) * cpusPerTask) / threads);

/** What some releases take for `--ntasks-per-gpu` where it is not given, so that no count of tasks is endless. */
const MOST_TASKS_PER_DEVICE = 0xfffe;

/**
 * The most tasks that the devices in reach allow, by their own count and by the CPUs that come with them. Where those
 * CPUs would not even serve the node's fewest tasks, it runs just those, and the CPUs for each device are ignored.
 */
function tasksByDevices(match: Match, { room, devices }: Reach): number {
  const { shape, offer, stock, cpusEach } = match;
  const { perNode, perTask, tasksEach } = stock.demand;
  const { least, most } = room.tasks;
  const cpus = cpusEach * devices;
  const { fitsGresToNeed, gresHeedsMinCpus } = shape.settings.rules;
  const cpusFallShort =
    cpus > 0 && cpus < Math.max(least * shape.cpusPerTask, gresHeedsMinCpus ? shape.minCpusPerNode : 0);
  if (!cpusFallShort && devices < Math.max(1, perNode, perTask)) return 0;
  const byCpus = cpusFallShort ? least : Math.min(most, cpus > 0 ? Math.floor(cpus / shape.cpusPerTask) : Infinity);
  const served = Math.min(byCpus, tasksServed(shape, offer, stock, devices));
  if (fitsGresToNeed) return roundedDown(served, tasksEach || 1);
  return cpusFallShort ? least : Math.min(served, devices * MOST_TASKS_PER_DEVICE);
}

const roundedDown = (count: number, step: number): number => Math.floor(count / step) * step;

/** A job keeps only as many restricted cores as go with its GPUs, and gives up those of other sockets first. */
function coresOpenTo(
  { offer, stock, bound }: Match,
  { room: { gresSockets }, limitsRestricted }: Reach,
  usable: UsableCores,
  devices: number,
): UsableCores {
  if (stock.restricted === null || !limitsRestricted) return usable;
  const others = bound ? [] : upTo(usable.limits.length).filter((socket) => !gresSockets.includes(socket));
  const keep = devices * offer.load.type.restrictedCoresPerGpu;
  return keepingLastRestricted(usable, stock.restricted, keep, [...others, ...gresSockets]);
}

/** The CPUs that a task occupies: whole cores, where it shares none. */
function cpusOfTask({ shape: { tasksPerCore, cpusPerTask, settings }, taskThreads }: Match): number {
  const sharesNoCore = (tasksPerCore || Number(settings.select.oneTaskPerCore)) === 1;
  return sharesNoCore ? Math.ceil(cpusPerTask / taskThreads) * taskThreads : cpusPerTask;
}

/**
 * The most tasks whose cores fit. Fewer tasks need fewer devices, and so may lose restricted cores as well. Where even
 * the node's fewest tasks do not fit, Slurm goes on with one task less than those.
 */
function largestLoad(match: Match, reach: Reach, room: NodeRoom, inReach: number): TaskLoad {
  const full = { tasks: room.tasks.most, devices: inReach, usable: room.usable };
  const loadOf = (tasks: number): TaskLoad => {
    const devices = devicesUsed(match, inReach, tasks);
    return { tasks, devices, usable: coresOpenTo(match, reach, room.usable, devices) };
  };
  const tasksOn = (usable: UsableCores): number =>
    Math.floor((countOf(usable) * match.taskThreads) / cpusOfTask(match));
  const fits = ({ tasks, usable }: TaskLoad): boolean => tasks <= tasksOn(usable);
  if (fits(full)) return full;
  const { least } = room.tasks;
  for (let tasks = tasksOn(room.usable); tasks >= least; tasks--) {
    const load = loadOf(tasks);
    if (fits(load)) return load;
  }
  return loadOf(least - 1);
}

/** The CPUs that come with the node's devices, which are counted by the first of the demand's counts that is given. */
function cpusOfDevices(
  { stock: { demand }, cpusEach }: Match,
  { sockets }: Reach,
  { tasks, devices }: TaskLoad,
): number {
  const byTasks = demand.perTask ? demand.perTask * tasks : Math.max(1, devices);
  return cpusEach * (demand.perNode || demand.perSocket * sockets || byTasks);
}

/**
 * The cores for the tasks, or for the devices if those need more; with enforced binding, one on each socket at least.
 * Tasks that are fewer than the node's least are charged a core for each CPU.
 */
function coresNeeded(match: Match, reach: Reach, load: TaskLoad): number {
  const { shape, threads, taskThreads } = match;
  const perCore = load.tasks < reach.room.tasks.least ? 1 : taskThreads;
  return Math.max(
    Math.ceil((load.tasks * cpusOfTask(match)) / perCore),
    Math.ceil(cpusOfDevices(match, reach, load) / threads),
    shape.enforceBinding ? reach.sockets : 0,
  );
}

/** The node keeps just the cores that its load needs, and no more devices than those cores can serve. */
function settled(match: Match, reach: Reach, room: NodeRoom, load: TaskLoad): GresFit {
  const { shape, threads, taskThreads, cpusEach } = match;
  const { stock } = reach;
  const cores = coresNeeded(match, reach, load);
  const enough = cores <= countOf(load.usable) && (!shape.enforceBinding || cores * taskThreads <= room.cpus);
  if (!enough) return refusal(room, stock, load.usable);

  const usable = shape.unit === 'socket' ? load.usable : trimmedTo(load.usable, cores, room.gresSockets);
  const cpus = cpusAfter(room.cpus, load.usable, usable, threads);
  const served = Math.min(stock.total, devicesServed(match, cpus));
  const keepsCounts = served >= Math.max(stock.demand.perNode, stock.demand.perTask);
  const mostByCpus = keepsCounts ? cpusOfDevices(match, reach, load) : 0;
  return {
    room: narrowed(room, usable, cpus, Math.min(load.tasks, cpusEach ? mostByCpus : Infinity)),
    stock: stockWith(stock, { total: shape.settings.rules.fitsGresToNeed ? Math.min(served, load.devices) : served }),
    cores,
  };
}

/**
 * The room that the devices leave: a bound job keeps only the cores of their sockets. Under `RestrictedCoresPerGPU` the
 * CPUs then rise to all that the open cores have, whatever held them lower before.
 */
function roomBeside(match: Match, reach: Reach, devices: number, tasks: number): NodeRoom {
  const { room } = reach;
  const { stock, threads, bound } = match;
  const near = bound ? onlyOn(room.usable, room.gresSockets) : room.usable;
  const usable = coresOpenTo(match, reach, near, devices);
  const raised = stock.restricted !== null ? countOf(usable) * threads : 0;
  return narrowed(room, usable, Math.max(raised, cpusAfter(room.cpus, room.usable, near, threads)), tasks);
}

/** Narrows a node to the tasks that one demand allows there, and to the cores that go with its devices. */
export function fitGres(shape: Shape, offer: Offer, stock: GresOffer, given: NodeRoom, terms: FitTerms): GresFit {
  const { firstPass, shares } = terms;
  const share = at(shares, shape.demands.indexOf(stock.demand));
  if (!countsAgree(shape, stock, share, given.tasks)) return refusal(given, stock);
  const threads = threadsCounted(shape, offer);
  const cpusEach = cpusPerDevice(shape, stock.demand, firstPass);
  const taskThreads = threadsOfTasks(shape, offer);
  const match = { shape, offer, stock, threads, taskThreads, cpusEach, bound: firstPass || shape.enforceBinding };

  const reach = reachOf(match, given, deviceQuota(shape, stock, share, given.tasks), firstPass);
  const allowed = tasksByDevices(match, reach);
  if (allowed === 0 || allowed < given.tasks.least) return refusal(reach.room, reach.stock);
  const devices = devicesUsed(match, reach.devices, allowed);
  const room = roomBeside(match, reach, devices, roundedDown(allowed, given.tasks.least));
  if (allowed < Infinity) return settled(match, reach, room, largestLoad(match, reach, room, devices));
  // An overcommitted job with no count of tasks keeps every core.
  const total = Math.min(reach.stock.total, devicesServed(match, room.cpus));
  return { room, stock: stockWith(reach.stock, { total }), cores: null };
}
