import * as Bits from '../../../../base/bitmap';
import { at, maxBy, sumBy, upTo } from '../../../../base/lists';
import { isSharedGres } from '../../../../model/gres';
import { takenTheOtherWay, usedShares } from '../offer/free-gres';
import type { GresOffer, Offer } from '../offer/offer';
import type { JobDemand, Shape } from '../../shape';
import type { CoreBudget } from './core-budget';

/** A node's tasks and cores, as one GRES demand after another narrows them. */
export interface Fitting {
  readonly shape: Shape;
  readonly offer: Offer;
  readonly budget: CoreBudget;
  /** The first search insists on cores beside the GRES; the second takes any, unless binding is enforced. */
  readonly firstPass: boolean;
  readonly nodesLeft: number;
  readonly usedSockets: Set<number>;
  readonly minTasks: number;
  maxTasks: number;
  minCores: number;
  /** Some demand has its own count of CPUs for each device. */
  cpusByGres: boolean;
}

/** Slurm has no plugin for any other GRES, and fits no cores to one even if it has device files. */
const KNOWN_DEVICES = ['gpu', 'mps', 'shard', 'nic'];

type Draft = { -readonly [Field in keyof GresOffer]: GresOffer[Field] } & { bySocket: number[] | null };

/** The most of a GRES worth taking here, leaving one for each node still to come; null if its least tasks cannot have theirs. */
function mostWanted({ demand, most }: GresOffer, fitting: Fitting, taken: number): number | null {
  const { overall, perNode, perSocket, perTask } = demand;
  const spare = overall - taken - (fitting.nodesLeft - 1);
  let wanted = 0;
  if (taken < overall) wanted = spare < 0 ? Infinity : spare;
  else if (overall) wanted = perNode || Math.max(1, perTask, perSocket * (fitting.shape.request.socketsPerNode ?? 1));
  if (perTask && fitting.maxTasks < Infinity) {
    if (perTask * fitting.minTasks > wanted) return null;
    wanted = Math.min(wanted, perTask * fitting.maxTasks);
  }
  return most && Math.min(wanted || most, most);
}

/** Without a count of CPUs for each device, the first search guesses one where tasks and devices divide evenly. */
function cpusPerDevice(demand: JobDemand, { shape: { tasks, cpusPerTask }, firstPass }: Fitting): number {
  const stated = demand.cpusEach || demand.tasksEach * cpusPerTask || demand.cpusOrDefault;
  const { overall } = demand;
  if (stated || !firstPass || isSharedGres(demand.name) || !tasks || !overall) return stated;
  if (tasks % overall === 0) return (tasks / overall) * cpusPerTask;
  return overall % tasks === 0 && cpusPerTask % (overall / tasks) === 0 ? cpusPerTask / (overall / tasks) : 0;
}

/** Goes through the sockets, those with the most cores first, and marks the ones whose devices are needed. */
function chooseSockets(
  stock: Draft,
  fitting: Fitting,
  wanted: number,
  cpusEach: number,
): { count: number; sockets: number } {
  const { budget, firstPass, shape, usedSockets } = fitting;
  const { perSocket, perNode } = stock.demand;
  const strict = firstPass || shape.enforceBinding;
  const leastCores = Math.ceil((Math.max(1, fitting.minTasks) * shape.cpusPerTask) / budget.threads);
  let [count, sockets, enough] = [stock.anywhere, 0, false];
  for (const socket of upTo(budget.limits.length).sort((a, b) => budget.limitOf(b) - budget.limitOf(a))) {
    const own = stock.bySocket?.[socket] ?? 0;
    const served =
      strict && cpusEach ? Math.min(own, Math.floor((budget.limitOf(socket) * budget.threads) / cpusEach)) : own;
    const inReach = stock.anywhere + served;
    if (inReach < Math.max(1, perSocket)) {
      if (stock.bySocket && (perSocket > inReach || shape.enforceBinding))
        [stock.total, stock.bySocket[socket]] = [stock.total - own, 0];
      if (firstPass) budget.dropCores(socket, Math.max(0, Math.min(budget.limitOf(socket), budget.total - leastCores)));
    }
    if (strict && budget.limitOf(socket) === 0) continue;
    count += served;
    if ((!enough && served > 0) || stock.anywhere > 0) {
      usedSockets.add(socket);
      sockets++;
    }
    enough ||= (wanted > 0 && count >= wanted) || (perNode > 0 && count >= perNode);
  }
  return { count, sockets };
}

function tasksOnShares({ demand, gres }: GresOffer, { offer: { load }, shape }: Fitting): number {
  const whole = takenTheOtherWay(load, gres.name);
  const oneEach = shape.request.gresFlags.includes('one-task-per-sharing');
  const usable = gres.devices.filter(
    ({ type, index }) => (demand.type === null || demand.type === type) && !Bits.has(whole, index),
  );
  const tasks = usable.map(({ count, index }) =>
    Math.min(oneEach ? 1 : Infinity, Math.floor((count - usedShares(load, gres.name, index)) / demand.perTask)),
  );
  return (shape.settings.select.multipleSharingGres ? sumBy : maxBy)(tasks, (count) => count);
}

/** Lowers the node's task count to what `available` devices can serve, and gives how many those tasks will use. */
function limitTasks(stock: GresOffer, fitting: Fitting, available: number, cpusEach: number): number {
  const { perNode, perTask, tasksEach, name } = stock.demand;
  const { shape, minTasks } = fitting;
  let count = available;
  if (count < Math.max(1, perNode, perTask)) fitting.maxTasks = 0;
  if (cpusEach && count) {
    const tooFew = cpusEach * count < Math.max(minTasks * shape.cpusPerTask, shape.minCpusPerNode);
    fitting.maxTasks = tooFew
      ? minTasks
      : Math.min(fitting.maxTasks, Math.floor((cpusEach * count) / shape.cpusPerTask));
  }
  if (perTask) {
    fitting.maxTasks = Math.min(
      fitting.maxTasks,
      isSharedGres(name) ? tasksOnShares(stock, fitting) : Math.floor(count / perTask),
    );
    if (!perNode) count = Math.min(count, fitting.maxTasks * perTask);
  }
  if (tasksEach) {
    const busy = Math.min(count, Math.floor(fitting.maxTasks / tasksEach));
    fitting.maxTasks = busy * tasksEach;
    if (!perNode) count = busy;
  }
  if (fitting.maxTasks < Infinity) fitting.maxTasks -= fitting.maxTasks % minTasks;
  return count;
}

const otherSockets = ({ budget, usedSockets }: Fitting): number[] =>
  upTo(budget.limits.length).filter((socket) => !usedSockets.has(socket));

function shedRestricted({ restricted }: GresOffer, fitting: Fitting, devices: number): void {
  const { budget, shape, firstPass, usedSockets, offer } = fitting;
  if (restricted === null || shape.unit === 'socket') return;
  const sockets = [
    ...(firstPass || shape.enforceBinding ? [] : otherSockets(fitting)),
    ...[...usedSockets].sort((a, b) => a - b),
  ];
  budget.shedLowest(restricted, devices * offer.load.type.restrictedCoresPerGpu, sockets);
}

/** Drops tasks until their cores fit; gives those cores, and the devices that are still of use. */
function coresForTasks(stock: GresOffer, fitting: Fitting, devices: number): { cores: number; count: number } {
  const { budget, shape } = fitting;
  const { perNode, perTask, tasksEach } = stock.demand;
  const ownCores = shape.tasksPerCore === 1 || (shape.tasksPerCore === 0 && shape.settings.select.oneTaskPerCore);
  const each = ownCores ? Math.ceil(shape.cpusPerTask / budget.threads) * budget.threads : shape.cpusPerTask;
  let count = devices;
  while (fitting.maxTasks >= fitting.minTasks) {
    const cores = Math.ceil((fitting.maxTasks * each) / budget.threads);
    if (cores <= budget.total) return { cores, count };
    fitting.maxTasks--;
    if (perNode || !(perTask || tasksEach)) continue;
    count = Math.min(count, perTask ? fitting.maxTasks * perTask : Math.floor(fitting.maxTasks / tasksEach));
    shedRestricted(stock, fitting, count);
  }
  // With too few tasks left, Slurm goes on with their CPUs where it means cores.
  return { cores: fitting.maxTasks * each, count };
}

/** Gives up the cores beyond `cores`: first on sockets without the job's devices, then from the fullest with them. */
function trimCores(fitting: Fitting, cores: number): void {
  const { budget, usedSockets } = fitting;
  for (const socket of otherSockets(fitting))
    budget.lowerLimit(socket, Math.min(budget.total - cores, budget.limitOf(socket)));
  const used = [...usedSockets].sort((a, b) => a - b);
  while (budget.total > cores && used.some((socket) => budget.limitOf(socket) > 0)) {
    budget.lowerLimit(
      at(
        used.toSorted((a, b) => budget.limitOf(b) - budget.limitOf(a)),
        0,
      ),
      1,
    );
  }
}

/** Fits the node's cores and tasks to one GRES, of which the job already has `taken`. No tasks left means no fit. */
export function fitGres(given: GresOffer, fitting: Fitting, taken: number): GresOffer {
  const { budget, shape, firstPass } = fitting;
  const stock: Draft = {
    ...given,
    bySocket: given.bySocket && [...given.bySocket],
    total: given.untrimmed || given.total,
    untrimmed: given.untrimmed || (firstPass ? given.total : 0),
  };
  const { demand } = stock;
  const { perNode, perSocket, perTask } = demand;
  const refuse = (): GresOffer => ((fitting.maxTasks = 0), stock);
  if (stock.gres.devices.length === 0 || !KNOWN_DEVICES.includes(demand.name)) return stock;

  const wanted = mostWanted(stock, fitting, taken);
  if (wanted === null || (wanted > 0 && Math.max(perNode, perSocket * (shape.request.socketsPerNode ?? 1)) > wanted))
    return refuse();
  if (perNode && perTask && (perNode / perTask > fitting.maxTasks || perNode / perTask < fitting.minTasks))
    return refuse();
  const cpusEach = cpusPerDevice(demand, fitting);
  fitting.cpusByGres ||= demand.cpusEach > 0 || (!demand.tasksEach && demand.cpusOrDefault > 0);
  const chosen = chooseSockets(stock, fitting, wanted, cpusEach);
  const available = Math.min(
    chosen.count,
    wanted || Infinity,
    perNode || Infinity,
    cpusEach ? Math.floor(budget.cpus / cpusEach) : Infinity,
  );
  const usable = limitTasks(stock, fitting, available, cpusEach);
  if (fitting.maxTasks === 0) return stock;
  if (firstPass || shape.enforceBinding) for (const socket of otherSockets(fitting)) budget.dropCores(socket, Infinity);
  shedRestricted(stock, fitting, usable);
  const servedByCpus = (): number => (cpusEach ? Math.floor(budget.cpus / cpusEach) : Infinity);
  if (fitting.maxTasks === Infinity) return { ...stock, total: Math.min(stock.total, servedByCpus()) };

  const { cores: forTasks, count } = coresForTasks(stock, fitting, usable);
  const forDevices =
    cpusEach * (perNode || perSocket * chosen.sockets || (perTask ? perTask * fitting.maxTasks : count || 1));
  if (cpusEach) fitting.maxTasks = Math.min(fitting.maxTasks, forDevices);
  const cores = Math.max(forTasks, Math.ceil(forDevices / budget.threads), shape.enforceBinding ? chosen.sockets : 0);
  if (cores > budget.total || (shape.enforceBinding && cores * budget.threads > budget.cpus)) return refuse();
  if (shape.unit !== 'socket') trimCores(fitting, cores);
  stock.total = Math.min(stock.total, servedByCpus());
  if (cpusEach && Math.max(perNode, perTask) > stock.total) fitting.maxTasks = 0;
  if (shape.enforceBinding || fitting.cpusByGres) fitting.minCores = Math.min(fitting.minCores, cores);
  return { ...stock, total: Math.min(stock.total, count) };
}
