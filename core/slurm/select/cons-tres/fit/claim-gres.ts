import { at, maxBy } from '../../../../base/lists';
import { cpusPerCore } from '../../../../model/cluster';
import type { Shape } from '../../shape';
import { offerWith, stockWith, type GresOffer, type Offer } from '../offer/offer';
import { leftoverOf, type Fit } from './fit-node';
import { devicesFor, followsTasks } from './task-counts';
import { allOf, countOf, keepingFirstRestricted, type UsableCores } from './usable-cores';

/** What a job that counts some GRES as a whole (`--gpus`, `--gpus-per-task`) wants of the next node. */
export interface ClaimTerms {
  readonly cpus: number;
  readonly tasks: number;
  /** For each GRES of the fit, how many of the node's devices are still missing; all of them once none is. */
  readonly devices: readonly number[];
}

interface Holding {
  readonly usable: UsableCores;
  readonly cpus: number;
}

/** With `devices` of a GRES, a job keeps only their restricted cores, and the CPUs of the cores that remain. */
function holding({ load }: Offer, { restricted }: GresOffer, held: Holding, devices: number): Holding {
  if (restricted === null) return held;
  const usable = keepingFirstRestricted(held.usable, restricted, devices * load.type.restrictedCoresPerGpu);
  const lost = countOf(usable) < countOf(held.usable);
  return { usable, cpus: lost ? Math.min(held.cpus, countOf(usable) * cpusPerCore(load.type)) : held.cpus };
}

/** The tasks that the node runs: with `--ntasks-per-gpu`, a node that is not filled runs those of whole GPUs. */
function tasksRun({ gres, gresMaxTasks }: Offer, tasks: number): number {
  const step = maxBy(gres, ({ demand }) => (followsTasks(demand) && !demand.perTask ? demand.tasksEach : 1));
  return tasks < gresMaxTasks ? tasks - (tasks % step) : gresMaxTasks;
}

/**
 * A node gives the devices of its tasks, where tasks have their own. Otherwise it gives what is missing, though never
 * less than every node must have.
 */
function devicesClaimed({ demand }: GresOffer, served: number, missing: number): number {
  return demand.perTask || demand.tasksEach ? served : Math.max(1, demand.perNode, Math.min(served, missing));
}

export const devicesServed = ({ demand: { cpusEach }, total }: GresOffer, cpus: number): number =>
  Math.min(total, cpusEach ? Math.floor(cpus / cpusEach) : Infinity);

/**
 * Settles the tasks, devices and CPUs that the job takes of a node. It takes none where the CPUs are too few for the
 * tasks, and with `--cpus-per-gpu` no more CPUs than go with the devices that the node could have given.
 * See node-choice/restricted-cores-claimed.
 */
export function claimGres(shape: Shape, fit: Fit, terms: ClaimTerms): Fit {
  const { offer } = fit;
  const cutsDevices = terms.tasks < offer.gresMaxTasks && shape.unit !== 'socket';
  const tasks = cutsDevices ? tasksRun(offer, terms.tasks) : Math.min(terms.tasks, offer.gresMaxTasks);
  const { gresHeedsMinCpus } = shape.settings.rules;
  const leastCpus = Math.max(
    shape.cpusPerTask * (shape.request.overcommit ? 1 : tasks),
    gresHeedsMinCpus ? shape.minCpusPerNode : 0,
  );
  const mostFor = ({ demand }: GresOffer): number => (cutsDevices ? devicesFor(demand, tasks) : Infinity);

  const all = {
    usable: fit.limits ? { cores: offer.cores, limits: fit.limits } : allOf(offer.cores),
    cpus: terms.cpus,
  };
  const forTasks = offer.gres.reduce((held, stock) => holding(offer, stock, held, mostFor(stock)), all);
  const offered = offer.gres.map((stock) => stockWith(stock, { total: Math.min(stock.total, mostFor(stock)) }));
  const suffices = tasks > 0 && forTasks.cpus >= leastCpus;
  const counts = ({ demand }: GresOffer): boolean => suffices && demand.overall > 0;

  const served = offered.map((stock) => (counts(stock) ? devicesServed(stock, forTasks.cpus) : 0));
  const gres = offered.map((stock, place) =>
    counts(stock)
      ? stockWith(stock, { total: devicesClaimed(stock, at(served, place), at(terms.devices, place)) })
      : stock,
  );
  const held = gres.filter(counts).reduce((sofar, stock) => holding(offer, stock, sofar, stock.total), forTasks);
  const ofDevices = maxBy(gres.entries(), ([place, { demand }]) => at(served, place) * demand.cpusEach);
  const most = ofDevices > (gresHeedsMinCpus ? leastCpus : 0) ? ofDevices : Infinity;
  const cpus = suffices && held.cpus >= leastCpus ? Math.min(held.cpus, most) : 0;
  const claimed = offerWith(offer, { gres, cores: held.usable.cores, cpus, gresMaxTasks: tasks });
  return { offer: claimed, cpus, limits: held.usable.limits, leftover: leftoverOf(fit.leftover, claimed) };
}
