import { inOrder } from '../../../../base/lists';
import { usableThreads, type Shape } from '../../shape';
import { offerWith, stockWith, type GresOffer, type Offer } from '../offer/offer';
import { fitGres, leastCores, type GresFit, type NodeRoom } from './fit-gres';
import { setsCpus, threadsCounted, type FitTerms } from './gres-terms';
import { taskRange } from './task-counts';
import { allOf, countOf, withinLimits } from './usable-cores';

/** What a node would give a job at some point of the search. */
export interface Fit {
  readonly offer: Offer;
  /** Zero where the node is of no use. */
  readonly cpus: number;
  /** How many of each socket's cores the job may keep; null for all. */
  readonly limits: readonly number[] | null;
  /** The node's offer as the next attempt finds it, should this one fail. The very same object where nothing changed. */
  readonly leftover: Offer;
}

/** A node's offer as it stands, counted for so many CPUs. */
export const unfitted = (offer: Offer, cpus: number): Fit => ({ offer, cpus, limits: null, leftover: offer });

/** Slurm has no plugin for any other GRES, and takes one for a mere count even if it has device files. */
const WITH_PLUGIN = ['gpu', 'mps', 'shard', 'nic'];

const getsCores = ({ settings }: Shape, { gres }: GresOffer): boolean =>
  settings.rules.fitsCoresToCountedGres || (gres.devices.length > 0 && WITH_PLUGIN.includes(gres.name));

/** GRES with a topology choose their cores first, and among those the ones that are asked for by the socket. */
const precedence = (a: GresOffer, b: GresOffer): number =>
  Math.sign(b.gres.groups.length) - Math.sign(a.gres.groups.length) ||
  Math.sign(b.demand.perSocket) - Math.sign(a.demand.perSocket);

/** Every fit starts from the count of devices that the first pass found, or else from what the last fit left. */
function restocked(stock: GresOffer, firstPass: boolean): GresOffer {
  const total = stock.untrimmed || stock.total;
  return stockWith(stock, { total, untrimmed: firstPass ? total : stock.untrimmed });
}

const sameStock = (a: GresOffer, b: GresOffer | undefined): boolean =>
  a.demand === b?.demand &&
  a.bySocket === b.bySocket &&
  a.untrimmed === b.untrimmed &&
  (a.untrimmed > 0 || a.total === b.total);

/** A failed attempt gives a node its cores back, but not the CPUs and devices that it took off the node's offer. */
export const leftoverOf = (before: Offer, { cpus, gres }: Offer): Offer =>
  cpus === before.cpus && gres.every((stock, place) => sameStock(stock, before.gres[place]))
    ? before
    : offerWith(before, { cpus, gres });

/** Each demand works on what the one before it left, until one of them finds no room. */
function fitDemands(shape: Shape, offer: Offer, whole: NodeRoom, terms: FitTerms): GresFit[] {
  const fits: GresFit[] = [];
  for (const offered of inOrder(offer.gres, precedence)) {
    const room = fits.at(-1)?.room ?? whole;
    const stock = room.tasks.most > 0 ? restocked(offered, terms.firstPass) : offered;
    const heeded = room.tasks.most > 0 && getsCores(shape, stock);
    fits.push(heeded ? fitGres(shape, offer, stock, room, terms) : { room, stock, cores: null });
  }
  return fits;
}

/** The cores that the job must get whatever its tasks need: only enforced binding and CPUs for each GPU call for any. */
function coresOwed(shape: Shape, fits: readonly GresFit[]): number {
  const from = shape.enforceBinding
    ? 0
    : fits.findIndex(({ stock }) => getsCores(shape, stock) && setsCpus(stock.demand));
  const counts = from < 0 ? [] : fits.slice(from).flatMap(({ cores }) => cores ?? []);
  return counts.length > 0 ? Math.min(...counts) : 0;
}

/** A node gives no more CPUs than its tasks use, unless they are counted by the GPU, or a task may mean a whole core. */
const countsCpusByTask = (shape: Shape, { gres }: Offer): boolean =>
  (shape.cpusPerTask > 1 || !shape.settings.select.oneTaskPerCore) &&
  !gres.some((stock) => getsCores(shape, stock) && setsCpus(stock.demand));

/**
 * Narrows a node's offer to whole tasks, and to the cores that go with its GRES. Where `offer` is itself the result of
 * a fit, `before` is that fit's leftover.
 */
export function fitNode(shape: Shape, offer: Offer, terms: FitTerms, before = offer): Fit {
  const tasks = taskRange(shape, offer);
  if (tasks.most === 0 || offer.gres.length === 0)
    return { offer, cpus: tasks.most === 0 ? 0 : offer.cpus, limits: null, leftover: before };

  const threads = threadsCounted(shape, offer);
  const usable = allOf(offer.cores);
  const spareCores = countOf(usable) - leastCores(shape, tasks, threads);
  const whole = { usable, cpus: offer.cpus, tasks, gresSockets: [], spareCores };
  const fits = fitDemands(shape, offer, whole, terms);
  const room = fits.at(-1)?.room ?? whole;
  const { most } = room.tasks;
  const owed = most > 0 ? coresOwed(shape, fits) : 0;
  const { sharesOutCpusAsTasks, fitsGresToNeed } = shape.settings.rules;
  const forGres = sharesOutCpusAsTasks ? 0 : owed * threads;
  const used = countsCpusByTask(shape, offer) ? Math.max(most * shape.cpusPerTask, forGres) : Infinity;
  const narrowed = offerWith(offer, {
    cores: fitsGresToNeed ? room.usable.cores : withinLimits(room.usable),
    gres: fits.map(({ stock }) => stock),
    gresMinCpus: owed * usableThreads(shape, offer.load.type),
    gresMaxTasks: most,
  });
  return {
    offer: narrowed,
    cpus: most > 0 ? Math.min(room.cpus, used) : 0,
    limits: room.usable.limits,
    leftover: leftoverOf(before, narrowed),
  };
}
