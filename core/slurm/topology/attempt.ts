import type { NodeIndex } from '../../base/indexes';
import { at, bump, cached, inOrder, maxBy } from '../../base/lists';
import { devicesServed } from '../select/cons-tres/fit/claim-gres';
import type { Fit } from '../select/cons-tres/fit/fit-node';
import { jobShare } from '../select/cons-tres/fit/gres-terms';
import { withinLimits } from '../select/cons-tres/fit/usable-cores';
import { offerWith, type Offer } from '../select/cons-tres/offer/offer';
import type { Fitter, NodeAnswers } from '../select/node-answers';
import { oneTaskPerNode, usableThreads, type JobDemand, type Shape } from '../select/shape';
import { visitNodes, type Alike } from './alike-nodes';
import { hasJobGres, type Goal } from './goal';
import type { NodeOffer } from './topology';

interface NodeFit {
  readonly node: NodeIndex;
  readonly fit: Fit;
}

/** The CPUs that are held back for each node still to come: one unit of allocation, as large as this node's. */
export const cpusHeldBack = (shape: Shape, { load: { type } }: Offer): number =>
  usableThreads(shape, type) * (shape.unit === 'socket' ? type.coresPerSocket : 1);

/** Where a node's worth is a sum, it follows the CPUs that the node offered when it was last considered. */
function rated({ settings, wholeNodes }: Shape, offer: Offer, cpus: number): Offer {
  const worth = cpus + offer.gpus;
  return settings.rules.dropsNodesByProduct || wholeNodes || worth === offer.worth
    ? offer
    : offerWith(offer, { worth });
}

/** From now on the node offers just `cpus`, in later attempts too. */
function offering(shape: Shape, { offer, limits, leftover }: Fit, cpus: number): Fit {
  return {
    offer: offerWith(offer, { cpus }),
    cpus,
    limits,
    leftover: rated(shape, cpus === leftover.cpus ? leftover : offerWith(leftover, { cpus }), cpus),
  };
}

/** A chosen node gives the cores within each socket's limit. */
function given({ offer, limits }: Fit): Offer {
  const cores = limits ? withinLimits({ cores: offer.cores, limits }) : offer.cores;
  return cores === offer.cores ? offer : offerWith(offer, { cores });
}

/** One attempt at choosing nodes: the nodes taken so far, measured against a goal. */
export class Attempt {
  readonly shape: Shape;
  /** Nodes, taken or not, whose offers this attempt has changed for the next. */
  readonly altered: NodeOffer[] = [];
  private readonly taken: NodeFit[] = [];
  private members?: Set<NodeIndex>;
  private cpusTaken = 0;
  private tasksTaken = 0;
  private readonly countsGres: boolean;
  private readonly claimsGres: boolean;
  private currentFitter: Fitter | null = null;
  private lastCut: { readonly from: Fit; readonly to: Fit } | null = null;

  constructor(
    private readonly answers: NodeAnswers,
    readonly goal: Goal,
    readonly firstPass: boolean,
    /** For each of the job's demands, how much of its count for the whole job is missing. */
    readonly gresMissing = answers.shape.demands.map(({ overall }) => overall / goal.segments),
  ) {
    this.shape = answers.shape;
    this.countsGres = hasJobGres(this.shape);
    this.claimsGres = this.countsGres && this.shape.settings.rules.claimsGresNodeByNode;
  }

  get nodes(): number {
    return this.taken.length;
  }

  get nodesAllowed(): number {
    return this.goal.maxNodes - this.nodes;
  }

  get cpusMissing(): number {
    return this.goal.minCpus - this.cpusTaken;
  }

  get nodesMissing(): number {
    return this.goal.wantedNodes - this.nodes;
  }

  /** In the order in which they were taken. */
  get takenNodes(): NodeIndex[] {
    return this.taken.map(({ node }) => node);
  }

  /** Whether it has all that it wants. */
  get complete(): boolean {
    return this.nodes >= this.goal.wantedNodes && this.supplied;
  }

  /** Whether it could take no further node. */
  get finished(): boolean {
    return this.nodesAllowed <= 0 || this.complete;
  }

  get succeeded(): boolean {
    return this.nodes >= Math.min(this.goal.enoughNodes, this.goal.wantedNodes) && this.supplied;
  }

  /** Fits a node's offer to what the job needs now. For that, the GRES of all other segments count as missing too. */
  get fitter(): Fitter {
    const { shape, answers, firstPass, goal } = this;
    const ofOthers = ({ overall }: JobDemand): number => overall - overall / goal.segments;
    this.currentFitter ??= answers.fitter({
      firstPass,
      shares: shape.demands.map((demand, place) =>
        jobShare(shape, demand, at(this.gresMissing, place) + ofOthers(demand), this.nodesToFollow),
      ),
    });
    return this.currentFitter;
  }

  /**
   * Takes a node for up to `cpus`, unless the job can use none of them. A node gives no more CPUs than are left to hand
   * out, after some are held back for the nodes to follow, but always the least that a node must give.
   */
  take(node: NodeIndex, fit: Fit, cpus = fit.cpus): boolean {
    const share = this.shareOf(fit, cpus);
    if (!this.claimsGres) return this.settle(node, fit, share === null ? fit : this.cutTo(fit, share), share ?? cpus);
    return this.claim(node, fit, share ?? cpus, share ?? fit.leftover.cpus, Infinity);
  }

  /** The fit with no more CPUs than the node would give if it were taken now. */
  cut(fit: Fit): Fit {
    const share = this.shareOf(fit, fit.cpus);
    if (share !== null && (share !== fit.cpus || share !== fit.offer.cpus)) return this.cutTo(fit, share);
    const leftover = rated(this.shape, fit.leftover, fit.leftover.cpus);
    return leftover === fit.leftover ? fit : { ...fit, leftover };
  }

  /** Takes a node that is `cut` already, and settles its tasks even for GRES that the job does not count as a whole. */
  takeCut(node: NodeIndex, fit: Fit): boolean {
    const { demands, settings } = this.shape;
    return demands.length > 0 && settings.rules.claimsGresNodeByNode
      ? this.claim(node, fit, fit.cpus, fit.leftover.cpus, Infinity)
      : this.settle(node, fit, fit, fit.cpus);
  }

  has(node: NodeIndex): boolean {
    this.members ??= new Set(this.takenNodes);
    return this.members.has(node);
  }

  /** Takes the nodes in order, but for those that it has. Says how many it took. */
  takeUntil(fits: readonly Alike<Fit>[], isOver: () => boolean): number {
    const before = this.nodes;
    visitNodes(fits, (node, fit) => {
      if (isOver()) return false;
      if (!this.has(node)) this.take(node, fit);
      return true;
    });
    return this.nodes - before;
  }

  takeUntilFinished(fits: readonly Alike<Fit>[]): number {
    return this.takeUntil(fits, () => this.finished);
  }

  /** Whether some nodes hold all that is missing of the GRES that the job counts as a whole. */
  findsGresIn(fits: readonly Alike<Fit>[]): boolean {
    return this.shape.demands.every((demand, place) => {
      let missing = at(this.gresMissing, place);
      for (const { count, value } of fits) {
        if (missing <= 0) break;
        const stock = value.offer.gres.find((candidate) => candidate.demand === demand);
        if (stock && value.cpus > 0) missing -= count * stock.total;
      }
      return missing <= 0;
    });
  }

  /** Takes a node for just the tasks that the arbitrary distribution lists on it, if it has their CPUs. */
  takeFor(node: NodeIndex, fit: Fit, tasks: number): boolean {
    const { cpusPerTask, minCpusPerNode, gresCpusPerNode } = this.shape;
    const cpus = Math.max(tasks * cpusPerTask, minCpusPerNode, gresCpusPerNode);
    if (fit.cpus < cpus) return false;
    return this.claimsGres
      ? this.claim(node, fit, cpus, cpus, tasks)
      : this.settle(node, fit, offering(this.shape, fit, cpus), cpus);
  }

  /** The nodes taken, ascending, each with what it gives. Nodes that give alike share one offer. */
  chosen(): NodeOffer[] {
    const offers = new Map<Fit, Offer>();
    return inOrder(this.taken, (a, b) => a.node - b.node).map(({ node, fit }) => ({
      node,
      offer: fit.limits ? cached(offers, fit, () => given(fit)) : fit.offer,
    }));
  }

  private get supplied(): boolean {
    return this.cpusMissing <= 0 && this.gresMissing.every((missing) => missing <= 0);
  }

  private get nodesToFollow(): number {
    return Math.max(0, this.goal.minNodes - this.nodes - 1);
  }

  /** Null where the node can give all of `cpus`. */
  private shareOf({ offer }: Fit, cpus: number): number | null {
    const { shape } = this;
    const left = this.goal.cpus - this.cpusTaken - this.nodesToFollow * cpusHeldBack(shape, offer);
    if (shape.wholeNodes || cpus <= left) return null;
    return Math.max(left, shape.minCpusPerNode, offer.gresMinCpus || shape.gresCpusPerNode);
  }

  /** Alike nodes are mostly cut alike, and then go on sharing one offer. */
  private cutTo(fit: Fit, cpus: number): Fit {
    if (this.lastCut?.from !== fit || this.lastCut.to.cpus !== cpus)
      this.lastCut = { from: fit, to: offering(this.shape, fit, cpus) };
    return this.lastCut.to;
  }

  private add(node: NodeIndex, fit: Fit, cpus: number): boolean {
    if (cpus === 0) return false;
    this.taken.push({ node, fit });
    this.members?.add(node);
    this.cpusTaken += cpus;
    return true;
  }

  /** Takes a node as it is fitted. */
  private settle(node: NodeIndex, before: Fit, fit: Fit, cpus: number): boolean {
    if (fit.leftover !== before.leftover) this.altered.push({ node, offer: fit.leftover });
    return this.add(node, fit, this.countsGres && cpus > 0 ? this.countGres(fit.offer, cpus) : cpus);
  }

  /** Counts all the devices that the CPUs serve. With `--cpus-per-gpu` the node is credited with just the CPUs of those. */
  private countGres({ gres }: Offer, cpus: number): number {
    const counted = gres.filter(({ demand }) => demand.overall > 0);
    for (const stock of counted)
      bump(this.gresMissing, this.shape.demands.indexOf(stock.demand), -devicesServed(stock, cpus));
    this.currentFitter = null;
    return maxBy(counted, (stock) => devicesServed(stock, cpus) * stock.demand.cpusEach) || cpus;
  }

  /** Takes what the job needs of a node's tasks and devices. `offered` is its CPUs before that. */
  private claim(node: NodeIndex, fit: Fit, cpus: number, offered: number, listedTasks: number): boolean {
    if (cpus === 0) return false;
    const claimed = this.claimGres(fit, cpus, listedTasks);
    const offer = rated(this.shape, claimed.leftover, offered);
    if (offer !== fit.leftover) this.altered.push({ node, offer });
    return this.add(node, claimed, claimed.cpus);
  }

  /**
   * A node is reckoned to run as many tasks as its CPUs allow, if that leaves one for each node to follow, and no more
   * than a plane. It is always given one; where that one was not there to give, it is not counted.
   */
  private claimGres(fit: Fit, cpus: number, listedTasks: number): Fit {
    const { shape, gresMissing } = this;
    const { request, cpusPerTask, demands } = shape;
    const { gres, gresMaxTasks } = fit.offer;
    const spare = this.goal.tasks - this.tasksTaken - this.nodesToFollow;
    const room = Math.min(spare < 0 ? Infinity : spare, request.overcommit ? Infinity : Math.floor(cpus / cpusPerTask));
    const plane = (oneTaskPerNode(shape) ? null : request.distribution.planeSize) ?? Infinity;
    const claimed = this.answers.claim(fit, {
      cpus,
      tasks: Math.min(Math.max(1, room), listedTasks, plane, gresMaxTasks),
      devices: gres.map(({ demand, total }) => {
        const missing = at(gresMissing, demands.indexOf(demand));
        return missing > 0 ? Math.min(missing, total) : total;
      }),
    });
    if (room === 0) this.tasksTaken -= 1;
    if (claimed.cpus === 0) return claimed;
    this.tasksTaken += claimed.offer.gresMaxTasks;
    for (const { demand, total } of claimed.offer.gres)
      if (demand.overall) bump(gresMissing, demands.indexOf(demand), -total);
    this.currentFitter = null;
    return claimed;
  }
}
