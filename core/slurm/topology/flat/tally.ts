import type { NodeIndex } from '../../../base/indexes';
import { at, cached } from '../../../base/lists';
import { Recent } from '../../../base/recent';
import { cpusPerCore } from '../../../model/cluster';
import type { GresOffer, Offer } from '../../select/cons-tres/offer/offer';
import { oneTaskPerNode, usableThreads, type JobDemand, type Shape } from '../../select/shape';
import { CoreBudget } from '../../select/cons-tres/fit/core-budget';
import { fitNode, type Fit } from '../../select/cons-tres/fit/fit-node';

export interface NodeCounts {
  readonly min: number;
  /** What the job would like: the top of its range, unless it says `--use-min-nodes`. */
  readonly preferred: number;
  readonly max: number;
}

/** The nodes that made an offer, ascending. The search refers to them by their place here, and revises their offers. */
export interface Field {
  readonly shape: Shape;
  readonly nodes: readonly NodeIndex[];
  readonly offers: Offer[];
  /** How many more neighbours in the same state follow each one. A search that comes to them must start again. */
  readonly unlisted: readonly number[];
  readonly required: readonly number[];
  /** Under the arbitrary distribution, the tasks of each required node. */
  readonly listedTasks: readonly number[] | null;
}

const MOST_FITS = 4096;

/** By the pass and the least number of nodes. */
const firstFits = new WeakMap<Shape, Map<number, Recent<Offer, Fit>>>();

/** One try at choosing nodes: what has been taken, and what is still missing. */
export class Tally {
  readonly chosen = new Set<number>();
  cpusMissing = 0;
  /** CPUs still to be handed out, which caps what the next node gives. */
  cpusToGive = 0;
  nodesMissing = 0;
  leastNodesMissing = 0;
  nodesAllowed = 0;
  private tasksToGive = 0;
  private readonly taken = new Map<JobDemand, number>();
  private readonly byJob: readonly JobDemand[];
  /** Fits depend on the tally only through GRES asked for the whole job, and so hold until some of that is taken. */
  private fits: { get(offer: Offer): Fit | undefined; set(offer: Offer, fit: Fit): unknown };

  constructor(
    readonly field: Field,
    readonly counts: NodeCounts,
    readonly firstPass: boolean,
  ) {
    this.byJob = field.shape.demands.filter(({ overall }) => overall > 0);
    this.fits = cached(
      cached(firstFits, field.shape, () => new Map<number, Recent<Offer, Fit>>()),
      firstPass ? counts.min : -counts.min,
      () => new Recent(MOST_FITS),
    );
    this.startOver();
  }

  /** Forgets all but the GRES, which Slurm goes on counting from nodes that it has turned down. */
  startOver(): this {
    const { counts } = this;
    const { minCpus, gresCpus, gresCpusPerNode, cpusPerTask, tasksPerNode, request } = this.field.shape;
    this.cpusMissing = minCpus;
    this.leastNodesMissing = counts.min;
    this.nodesAllowed = counts.max;
    this.nodesMissing = (this.byJob.length > 0 ? Math.min : Math.max)(counts.min, counts.preferred);
    this.cpusToGive = Math.max(minCpus, gresCpus, gresCpusPerNode * this.nodesMissing);
    this.tasksToGive =
      request.overcommit || cpusPerTask === 1
        ? this.cpusToGive
        : tasksPerNode * counts.max || Math.floor(this.cpusToGive / cpusPerTask);
    return this;
  }

  get hasGres(): boolean {
    return this.byJob.every((demand) => (this.taken.get(demand) ?? 0) >= demand.overall);
  }

  get complete(): boolean {
    return this.nodesMissing <= 0 && this.cpusMissing <= 0 && this.hasGres;
  }

  /** Short of the preferred node count, but not of the least. */
  get acceptable(): boolean {
    return this.leastNodesMissing <= 0 && this.cpusMissing <= 0 && this.hasGres;
  }

  /** Whether these nodes together hold all the GRES that is still missing. */
  coveredBy(places: readonly number[]): boolean {
    return this.byJob.every((demand) => {
      let missing = demand.overall - (this.taken.get(demand) ?? 0);
      for (let index = 0; index < places.length && missing > 0; index++) {
        const place = at(places, index);
        const stock = at(this.field.offers, place).gres.find((candidate) => candidate.demand === demand);
        missing -= (stock?.total ?? 0) * (1 + at(this.field.unlisted, place));
      }
      return missing <= 0;
    });
  }

  /** The CPUs that a node could give now. */
  fit(place: number): number {
    const { offers, shape } = this.field;
    const offer = at(offers, place);
    let fit = this.fits.get(offer);
    if (!fit)
      this.fits.set(
        offer,
        (fit = fitNode(shape, offer, {
          firstPass: this.firstPass,
          nodesLeft: this.leastNodesMissing,
          taken: this.taken,
        })),
      );
    offers[place] = fit.offer;
    return fit.cpus;
  }

  /** How many of `cpus` the job would use on a node, leaving some for each node to come. Counts its GRES as taken. */
  claim(place: number, cpus: number, listedTasks = Infinity): number {
    const { offers, shape } = this.field;
    const offer = at(offers, place);
    const { type } = offer.load;
    const keptBack =
      Math.max(0, this.leastNodesMissing - 1) *
      usableThreads(shape, type) *
      (shape.unit === 'socket' ? type.coresPerSocket : 1);
    let used = cpus;
    if (!shape.wholeNodes && listedTasks === Infinity && cpus > this.cpusToGive - keptBack) {
      used = Math.max(this.cpusToGive - keptBack, shape.minCpusPerNode, offer.gresMinCpus || shape.gresCpusPerNode);
      offers[place] = { ...offer, cpus: used };
    }
    return this.byJob.length > 0 && used > 0 ? this.claimGres(place, used, listedTasks) : used;
  }

  add(place: number, cpus: number): void {
    this.chosen.add(place);
    this.cpusMissing -= cpus;
    this.cpusToGive -= cpus;
    this.nodesMissing--;
    this.leastNodesMissing--;
    this.nodesAllowed--;
    if (this.byJob.length > 0) this.fits = new Map();
  }

  /** Takes a node if the job can use any of `cpus` there. */
  take(place: number, cpus: number): boolean {
    const used = this.claim(place, cpus);
    if (used > 0) this.add(place, used);
    return used > 0;
  }

  private tasksFor(cpus: number, listedTasks: number): number {
    const { shape } = this.field;
    const spare = this.tasksToGive - Math.max(0, this.leastNodesMissing - 1);
    const tasks = Math.min(
      spare < 0 ? Infinity : spare,
      shape.request.overcommit ? Infinity : Math.floor(cpus / shape.cpusPerTask),
    );
    if (tasks === 0) this.tasksToGive++;
    return Math.min(
      Math.max(1, tasks),
      listedTasks,
      oneTaskPerNode(shape) ? Infinity : (shape.request.distribution.planeSize ?? Infinity),
    );
  }

  private claimGres(place: number, cpus: number, listedTasks: number): number {
    const { offers, shape } = this.field;
    const offer = at(offers, place);
    const budget = new CoreBudget(offer, cpus, cpusPerCore(offer.load.type), offer.limits);
    const shed = ({ restricted }: GresOffer, devices: number): void => {
      if (restricted !== null && shape.unit !== 'socket')
        budget.shedHighest(restricted, devices * offer.load.type.restrictedCoresPerGpu);
    };
    let tasks = this.tasksFor(cpus, listedTasks);
    const fewerTasks = tasks < offer.gresMaxTasks && shape.unit !== 'socket';
    let gres = offer.gres.map((stock) => {
      const { perTask, tasksEach, perNode } = stock.demand;
      if (!fewerTasks || perNode || !(perTask || tasksEach)) return stock;
      if (!perTask) tasks -= tasks % tasksEach;
      const devices = perTask ? tasks * perTask : tasks / tasksEach;
      shed(stock, devices);
      return { ...stock, total: Math.min(stock.total, devices) };
    });
    tasks = Math.min(tasks, offer.gresMaxTasks);
    const leastCpus = Math.max(shape.cpusPerTask * (shape.request.overcommit ? 1 : tasks), shape.minCpusPerNode);
    const usable = tasks > 0 && budget.cpus >= leastCpus;
    let cpusForGres = 0;
    gres = gres.map((stock) => {
      const { demand } = stock;
      if (!usable || !demand.overall) return stock;
      const offered = Math.min(stock.total, demand.cpusEach ? Math.floor(budget.cpus / demand.cpusEach) : Infinity);
      cpusForGres = Math.max(cpusForGres, offered * demand.cpusEach);
      const sofar = this.taken.get(demand) ?? 0;
      const total =
        demand.perTask || demand.tasksEach
          ? offered
          : Math.max(1, demand.perNode, Math.min(offered, sofar < demand.overall ? demand.overall - sofar : Infinity));
      shed(stock, total);
      this.taken.set(demand, sofar + total);
      return { ...stock, total };
    });
    const used = !usable ? 0 : cpusForGres > leastCpus ? Math.min(cpusForGres, budget.cpus) : budget.cpus;
    if (usable) this.tasksToGive -= tasks;
    this.fits = new Map();
    offers[place] = { ...offer, gres, cores: budget.cores, limits: budget.limits, cpus: used, gresMaxTasks: tasks };
    return used;
  }
}
