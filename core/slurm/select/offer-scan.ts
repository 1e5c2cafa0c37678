import type { NodeIndex } from '../../base/indexes';
import { maxBy } from '../../base/lists';
import { emptySet, firstOutside, lowestBit, type PackedSet } from '../../base/packed-set';
import type { JobDecision, Misfit } from '../../model/decision/job';
import type { NodeOffer, OfferScan } from '../topology/topology';
import type { OfferSource } from './node-answers';
import type { NodeLoad } from './node-load';
import type { NodeSet } from './node-set';
import { NodeSample, RuledOut } from './ruled-out';
import { leastCpus, type Shape } from './shape';
import type { Vacancies } from './vacancies';

/** The nodes as one job sees them. */
export interface PoolView {
  readonly shape: Shape;
  readonly whenIdle: boolean;
  readonly loadOn: (node: NodeIndex) => NodeLoad;
  readonly offerOf: OfferSource;
  /** Null where every node is to be asked, however full. */
  readonly vacancies: Vacancies | null;
}

const leastGpus = ({ demands, tasksPerNode }: Shape): number =>
  maxBy(demands, ({ name, perNode, perTask }) =>
    name === 'gpu' ? Math.max(1, perNode, perTask * Math.max(1, tasksPerNode)) : 0,
  );

const NO_MEMBERS = emptySet(0);

/** Asks the pool's nodes for their offers. It passes over those that are plainly full 32 at a time. */
export class PoolScan implements OfferScan {
  private readonly ruledOut = new RuledOut();
  private readonly leastCpus: number;
  private readonly leastGpus: number;
  private members = NO_MEMBERS;
  /** Where the scan of `members` has got to. */
  private reached = 0;

  constructor(private readonly view: PoolView) {
    this.leastCpus = leastCpus(view.shape);
    this.leastGpus = leastGpus(view.shape);
  }

  /** This is the innermost loop of a search on a large cluster. */
  next(nodes: NodeSet, from: number): NodeOffer | null {
    const members = nodes.packed;
    if (members !== this.members) this.turnTo(members);
    const { view, leastCpus } = this;
    const { vacancies, loadOn, offerOf } = view;
    const joinable = vacancies ? this.joinable(vacancies) : members;
    const stocked = vacancies ? vacancies.withGpus(this.leastGpus) : members;
    const withCpus = vacancies ? vacancies.withCpus : members;
    for (let word = from >> 5, ahead = -1 << from; word < members.length; word++, ahead = -1) {
      let bits = ahead & (stocked[word] ?? 0) & (joinable[word] ?? 0);
      if (bits === 0) continue;
      bits &= (members[word] ?? 0) & (withCpus[word] ?? 0);
      for (; bits !== 0; bits &= bits - 1) {
        const node = (word * 32 + lowestBit(bits)) as NodeIndex;
        const free = vacancies?.cpus[node] ?? leastCpus;
        const answer = free < leastCpus ? null : offerOf(loadOn(node));
        if (answer?.ok) {
          this.reached = node + 1;
          return { node, offer: answer.value };
        }
        this.ruledOut.shortOf(answer?.problem ?? { resource: 'cpus', needed: leastCpus, free }).add(node);
      }
    }
    this.reached = members.length * 32;
    return null;
  }

  nextUnlike(node: NodeIndex, limit: number): number {
    const { vacancies, loadOn } = this.view;
    if (vacancies) return Math.min(limit, firstOutside(vacancies.asBefore, node + 1));
    const load = loadOn(node);
    let end = node + 1;
    while (end < limit && loadOn(end as NodeIndex) === load) end++;
    return end;
  }

  report(decisions: JobDecision[]): void {
    this.turnTo(NO_MEMBERS);
    this.ruledOut.report(decisions, this.view.whenIdle);
  }

  private joinable({ open, idle }: Vacancies): PackedSet {
    return this.view.shape.joinsOthers ? open : idle;
  }

  private turnTo(members: PackedSet): void {
    if (this.view.vacancies && this.reached > 0) this.countPassedOver(this.view.vacancies);
    this.members = members;
    this.reached = 0;
  }

  /** Accounts for the nodes so far that were too full to be asked. */
  private countPassedOver(vacancies: Vacancies): void {
    const { members, reached, leastGpus } = this;
    const { withCpus } = vacancies;
    const joinable = this.joinable(vacancies);
    const stocked = vacancies.withGpus(leastGpus);
    const taken = new NodeSample();
    const noGpus = new NodeSample();
    const noCpus = new NodeSample();
    let freeGpus = 0;
    let richer = vacancies.withGpus(1);
    const lastWord = reached >> 5;
    for (let word = 0; word * 32 < reached; word++) {
      const passed = (members[word] ?? 0) & (word < lastWord ? -1 : ~(-1 << reached));
      const open = passed & (joinable[word] ?? 0);
      if (passed !== open) taken.addWord(word, passed & ~open);
      if (open === 0) continue;
      const short = open & ~(stocked[word] ?? 0);
      const full = open & ~short & ~(withCpus[word] ?? 0);
      if (full !== 0) noCpus.addWord(word, full);
      if (short === 0) continue;
      noGpus.addWord(word, short);
      while ((short & (richer[word] ?? 0)) !== 0) {
        freeGpus += 1;
        richer = vacancies.withGpus(freeGpus + 1);
      }
    }
    this.ruleOut(taken, { resource: this.view.shape.joinsOthers ? 'sharing' : 'whole node', needed: 1, free: 0 });
    this.ruleOut(noGpus, { resource: 'gpu', needed: leastGpus, free: freeGpus });
    this.ruleOut(noCpus, { resource: 'cpus', needed: this.leastCpus, free: 0 });
  }

  private ruleOut(nodes: NodeSample, misfit: Misfit): void {
    if (nodes.count > 0) this.ruledOut.shortOf(misfit).addAll(nodes);
  }
}
