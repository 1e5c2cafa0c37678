import * as Bits from '../../../../base/bitmap';
import { coreCount, cpusPerCore, type NodeType } from '../../../../model/cluster';
import type { GresOffer, Offer } from '../offer/offer';
import { usableThreads, type JobDemand, type Shape } from '../../shape';
import { CoreBudget } from './core-budget';
import { fitGres, type Fitting } from './fit-gres';

export interface Fit {
  readonly offer: Offer;
  /** Zero where the node is of no use. */
  readonly cpus: number;
}

export interface FitConditions {
  readonly firstPass: boolean;
  readonly nodesLeft: number;
  /** How much of each demand the nodes taken so far supply. */
  readonly taken: ReadonlyMap<JobDemand, number>;
}

/** The fewest and the most tasks that the job's options allow on one node. */
function taskRange(shape: Shape, type: NodeType): readonly [number, number] {
  const { tasksPerNode, tasks, minNodes, maxNodes, request, settings } = shape;
  const perCore = shape.tasksPerCore || (settings.select.oneTaskPerCore ? 1 : 0);
  const perGpu = request.gres.tasksPerGpu;
  if (tasksPerNode) return [tasksPerNode, tasksPerNode];
  if (request.tasksPerSocket) return [request.tasksPerSocket, request.tasksPerSocket * type.sockets];
  if (perCore) return [perCore, perCore * (coreCount(type) - Bits.count(type.reservedCores))];
  if (perGpu)
    return minNodes === maxNodes ? [Math.floor(tasks / minNodes), Math.floor(tasks / minNodes)] : [perGpu, tasks];
  if (maxNodes === 1 && tasks) return [tasks, tasks];
  return [1, tasks === 1 || (tasks === minNodes && tasks === maxNodes) ? 1 : Infinity];
}

/** GRES with a topology come first, and among those the ones asked by the socket. */
const urgency = ({ gres, demand }: GresOffer): number => (gres.groups.length > 0 ? 0 : 2) + (demand.perSocket ? 0 : 1);

/** Narrows a node's offer to whole tasks, and to the cores that go with its GRES. */
export function fitNode(shape: Shape, offer: Offer, { firstPass, nodesLeft, taken }: FitConditions): Fit {
  const { type } = offer.load;
  const [minTasks, allowed] = taskRange(shape, type);
  const byCpus = shape.request.overcommit ? Infinity : Math.floor(offer.cpus / shape.cpusPerTask);
  const maxTasks = byCpus < minTasks ? 0 : Math.min(allowed, byCpus, shape.tasks || Infinity);
  if (maxTasks === 0 || offer.gres.length === 0) return { offer, cpus: maxTasks === 0 ? 0 : offer.cpus };

  const budget = new CoreBudget(
    offer,
    offer.cpus,
    Math.min(cpusPerCore(type), shape.request.threadsPerCore ?? Infinity),
  );
  const fitting: Fitting = {
    shape,
    offer,
    budget,
    firstPass,
    nodesLeft: Math.max(1, nodesLeft),
    usedSockets: new Set(),
    minTasks,
    maxTasks,
    minCores: Infinity,
    cpusByGres: false,
  };
  const gres = offer.gres
    .toSorted((a, b) => urgency(a) - urgency(b))
    .map((stock) => (fitting.maxTasks > 0 ? fitGres(stock, fitting, taken.get(stock.demand) ?? 0) : stock));
  const fits = fitting.maxTasks > 0;
  const minCores = fits && fitting.minCores < Infinity ? fitting.minCores : 0;
  const countsTasks = !fitting.cpusByGres && (shape.cpusPerTask > 1 || !shape.settings.select.oneTaskPerCore);
  const cpus = Math.min(
    budget.cpus,
    countsTasks ? Math.max(fitting.maxTasks * shape.cpusPerTask, minCores * budget.threads) : Infinity,
  );
  return {
    cpus: fits ? cpus : 0,
    offer: {
      ...offer,
      gres,
      cores: budget.cores,
      limits: fits ? budget.limits : offer.limits,
      gresMinCpus: minCores * usableThreads(shape, type),
      gresMaxTasks: fitting.maxTasks,
    },
  };
}
