import { cpusPerCore } from '../../../../model/cluster';
import { isSharedGres } from '../../../../model/gres';
import type { JobDemand, Shape } from '../../shape';
import type { GresOffer, Offer } from '../offer/offer';
import type { TaskRange } from './task-counts';

/** How the search for nodes stands, as far as one node's cores and GRES depend on it. */
export interface FitTerms {
  /** The first pass insists on cores beside the GRES. Later ones take any, unless binding is enforced. */
  readonly firstPass: boolean;
  /** For each of the job's demands, what `jobShare` allows the next node. */
  readonly shares: readonly number[];
}

const leastBySockets = ({ request }: Shape, { perSocket }: JobDemand): number =>
  perSocket * (request.socketsPerNode ?? 1);

/**
 * The most that the next node may give of a count for the whole job, such as `--gpus`: all that is `missing`, but one
 * for each node that must follow. Once nothing is missing, a node gives the least that every node must have. Zero is
 * for a demand with no such count, and also comes out where the nodes to follow need all that is missing.
 */
export function jobShare(shape: Shape, demand: JobDemand, missing: number, nodesToFollow: number): number {
  if (!demand.overall) return 0;
  if (!shape.settings.rules.claimsGresNodeByNode) return Math.max(0, missing);
  if (missing <= 0) return demand.perNode || Math.max(1, demand.perTask, leastBySockets(shape, demand));
  return missing < nodesToFollow ? Infinity : missing - nodesToFollow;
}

/** The most devices worth taking on a node. A node with no limit of its own (a whole one) does not heed the share. */
export function deviceQuota({ settings }: Shape, { demand, most }: GresOffer, share: number, tasks: TaskRange): number {
  const forTasks = demand.perTask && settings.rules.fitsNodeToJobsTasks ? demand.perTask * tasks.most : Infinity;
  return most ? Math.min(most, share ? Math.min(share, forTasks) : Infinity) : Infinity;
}

/** Whether the demand's counts for the job, the node, the socket and the task can all be kept on this node. */
export function countsAgree(shape: Shape, stock: GresOffer, share: number, tasks: TaskRange): boolean {
  const { perNode, perTask } = stock.demand;
  const impliedTasks = perNode && perTask ? Math.floor(perNode / perTask) : tasks.least;
  return (
    (!shape.settings.rules.fitsNodeToJobsTasks || tasks.most === Infinity || perTask * tasks.least <= share) &&
    Math.max(perNode, leastBySockets(shape, stock.demand)) <= deviceQuota(shape, stock, share, tasks) &&
    (!(perNode && perTask) || (impliedTasks >= tasks.least && impliedTasks <= tasks.most))
  );
}

/** Whether `--cpus-per-gpu` or `DefCpuPerGPU` sets the CPUs of this demand. `--ntasks-per-gpu` displaces the default. */
export const setsCpus = ({ cpusEach, tasksEach, cpusOrDefault }: JobDemand): boolean =>
  cpusEach > 0 || (!tasksEach && cpusOrDefault > 0);

/**
 * The CPUs that go with each device; zero for no particular count. Where nothing states one, the first pass divides
 * the tasks' CPUs among the job's devices, if one count is a multiple of the other and the CPUs come out whole.
 */
export function cpusPerDevice({ tasks, cpusPerTask }: Shape, demand: JobDemand, firstPass: boolean): number {
  const { name, overall, cpusEach, tasksEach, cpusOrDefault } = demand;
  const stated = cpusEach || tasksEach * cpusPerTask || cpusOrDefault;
  const evenShare = (tasks * cpusPerTask) / overall;
  const divides = Math.max(tasks, overall) % Math.min(tasks, overall) === 0 && Number.isInteger(evenShare);
  return stated || (firstPass && divides && !isSharedGres(name) ? evenShare : 0);
}

/** The CPUs of a core that count for tasks while cores are matched with GRES. */
export const threadsOfTasks = ({ request }: Shape, { load }: Offer): number =>
  Math.min(cpusPerCore(load.type), request.threadsPerCore ?? Infinity);

/** Those that count for devices. */
export const threadsCounted = (shape: Shape, offer: Offer): number =>
  shape.settings.rules.gresHeedsThreadsPerCore ? threadsOfTasks(shape, offer) : cpusPerCore(offer.load.type);
