import type { NodeIndex } from '../../../base/indexes';
import { at, maxBy } from '../../../base/lists';
import { countBits, emptySet, firstOutsideEither, isMember, lowestBit, type PackedSet } from '../../../base/packed-set';
import type { JobDecision, Misfit } from '../../../model/decision/job';
import type { NodeLoad } from '../../select/node-load';
import { leastCpus, offersTo, type Offering, type SelectMode } from '../../select/cons-tres/offer/make-offer';
import type { Offer } from '../../select/cons-tres/offer/offer';
import type { NodeSet } from '../../select/node-set';
import type { Shape } from '../../select/shape';
import type { Vacancies } from '../../select/vacancies';

/** How the nodes stand. */
export interface Ground {
  readonly mode: SelectMode;
  readonly loads: readonly NodeLoad[];
  /** Null where every node is to be asked, however full. */
  readonly vacancies: Vacancies | null;
}

interface Crowd {
  count: number;
  readonly examples: NodeIndex[];
}

/** The nodes that were short of one resource, with the nearest miss. */
interface TurnedAway extends Crowd {
  readonly resource: string;
  needed: number;
  free: number;
}

const MOST_EXAMPLES = 8;

const nobody = (): Crowd => ({ count: 0, examples: [] });

/** Keeps the lowest, in order. */
function addExample(examples: NodeIndex[], node: NodeIndex): void {
  let place = examples.length;
  for (; place > 0 && at(examples, place - 1) > node; place--)
    if (place < MOST_EXAMPLES) examples[place] = at(examples, place - 1);
  if (place < MOST_EXAMPLES) examples[place] = node;
}

function gather(crowd: Crowd, word: number, bits: number): void {
  for (
    let rest = crowd.count < MOST_EXAMPLES ? bits : 0;
    rest !== 0 && crowd.examples.length < MOST_EXAMPLES;
    rest &= rest - 1
  )
    crowd.examples.push((word * 32 + lowestBit(rest)) as NodeIndex);
  crowd.count += countBits(bits);
}

export const NO_NODE = -1 as NodeIndex;

const leastGpus = ({ demands, tasksPerNode }: Shape): number =>
  maxBy(demands, ({ name, perNode, perTask }) =>
    name === 'gpu' ? Math.max(1, perNode, perTask * Math.max(1, tasksPerNode)) : 0,
  );

const NO_MEMBERS = emptySet(0);

/** Goes up through some nodes for their offers, and remembers who was turned away. */
export class Canvass {
  /** The offer of the node that `next` last gave. */
  offer: Offer | null = null;
  private readonly turnedAway: TurnedAway[] = [];
  private readonly offering: Offering;
  private readonly leastCpus: number;
  private readonly leastGpus: number;
  private members = NO_MEMBERS;
  private from = 0;

  constructor(private readonly ground: Ground) {
    this.offering = offersTo(ground.mode);
    this.leastCpus = leastCpus(ground.mode.shape);
    this.leastGpus = leastGpus(ground.mode.shape);
  }

  startOn(nodes: NodeSet): this {
    this.countPassedOver();
    this.members = nodes.packed;
    this.from = 0;
    return this;
  }

  /** The next node that makes an offer. This is the innermost loop of a search on a large cluster. */
  next(): NodeIndex {
    const { members, ground, leastCpus } = this;
    const { vacancies, loads } = ground;
    const joinable = vacancies ? this.joinable(vacancies) : members;
    const stocked = vacancies ? vacancies.withGpus(this.leastGpus) : members;
    const withCpus = vacancies ? vacancies.withCpus : members;
    for (let word = this.from >> 5, ahead = -1 << this.from; word < members.length; word++, ahead = -1) {
      let bits = ahead & (members[word] ?? 0) & (joinable[word] ?? 0) & (stocked[word] ?? 0) & (withCpus[word] ?? 0);
      for (; bits !== 0; bits &= bits - 1) {
        const node = (word * 32 + lowestBit(bits)) as NodeIndex;
        const free = vacancies?.cpus[node] ?? leastCpus;
        const answer = free < leastCpus ? null : this.offering(at(loads, node));
        if (answer?.ok) {
          this.offer = answer.value;
          this.from = node + 1;
          return node;
        }
        const group = this.groupFor(answer?.problem ?? { resource: 'cpus', needed: leastCpus, free });
        if (group.count++ < MOST_EXAMPLES) addExample(group.examples, node);
      }
    }
    this.from = members.length * 32;
    return NO_NODE;
  }

  /** Steps over the neighbours that are in the very state of the last node, and gives how many they were. */
  skipAlike(): number {
    const { members, from } = this;
    const { loads, vacancies } = this.ground;
    const load = loads[from - 1];
    let end = vacancies ? firstOutsideEither(members, vacancies.likeNeighbour, from) : from;
    while (end < loads.length && loads[end] === load && isMember(members, end)) end++;
    this.from = end;
    return end - from;
  }

  /** One decision for each resource that was short. */
  report(decisions: JobDecision[]): void {
    this.countPassedOver();
    const { whenIdle } = this.ground.mode;
    for (const { resource, needed, free, count, examples } of this.turnedAway)
      decisions.push({ kind: 'nodes-ruled-out', resource, needed, free, count, examples: examples.slice(), whenIdle });
  }

  private joinable({ open, idle }: Vacancies): PackedSet {
    return this.ground.mode.shape.joinsOthers ? open : idle;
  }

  private groupFor({ resource, needed, free }: Misfit): TurnedAway {
    for (const group of this.turnedAway) {
      if (group.resource !== resource) continue;
      if (group.count === 0 || free - needed > group.free - group.needed) [group.needed, group.free] = [needed, free];
      return group;
    }
    const group = { resource, needed, free, count: 0, examples: [] };
    this.turnedAway.push(group);
    return group;
  }

  /** Accounts for the nodes so far that were too full to be asked. */
  private countPassedOver(): void {
    const { members, from, ground, leastGpus } = this;
    const { vacancies, mode } = ground;
    if (!vacancies || from === 0) return;
    const { withCpus } = vacancies;
    const joinable = this.joinable(vacancies);
    const stocked = vacancies.withGpus(leastGpus);
    const taken = nobody();
    const noGpus = nobody();
    const noCpus = nobody();
    let freeGpus = 0;
    let richer = vacancies.withGpus(1);
    for (let word = 0; word * 32 < from; word++) {
      if (((joinable[word] ?? 0) & (stocked[word] ?? 0) & (withCpus[word] ?? 0)) === -1) continue;
      const passed = (members[word] ?? 0) & (word < from >> 5 ? -1 : ~(-1 << from));
      const open = passed & (joinable[word] ?? 0);
      const short = open & ~(stocked[word] ?? 0);
      const full = open & ~short & ~(withCpus[word] ?? 0);
      if (passed !== open) gather(taken, word, passed & ~open);
      if (short !== 0) gather(noGpus, word, short);
      if (full !== 0) gather(noCpus, word, full);
      while ((short & (richer[word] ?? 0)) !== 0) richer = vacancies.withGpus(++freeGpus + 1);
    }
    this.add({ resource: mode.shape.joinsOthers ? 'sharing' : 'whole node', needed: 1, free: 0 }, taken);
    this.add({ resource: 'gpu', needed: leastGpus, free: freeGpus }, noGpus);
    this.add({ resource: 'cpus', needed: this.leastCpus, free: 0 }, noCpus);
  }

  private add(misfit: Misfit, { count, examples }: Crowd): void {
    if (count === 0) return;
    const group = this.groupFor(misfit);
    group.count += count;
    for (const node of examples) addExample(group.examples, node);
  }
}
