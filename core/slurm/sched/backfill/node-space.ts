import { countEndedBy } from '../../../base/bisect';
import type { NodeIndex } from '../../../base/indexes';
import { at } from '../../../base/lists';
import { countBits, difference, membersOf, wordsOf, type PackedSet, type Word } from '../../../base/packed-set';
import type { Settings } from '../../../model/settings';
import { NO_TRES } from '../../../model/tres';
import { roundDown, roundUp } from '../../controller/times';
import type { NodeSet } from '../../select/node-set';

type Licences = ReadonlyMap<string, number>;

export const NO_LICENCES: Licences = NO_TRES;

/** A stretch of time in which no plan starts or ends. */
interface Slot {
  readonly begin: number;
  end: number;
  /** The nodes that are planned for nobody then. */
  readonly free: PackedSet;
  /** Under `bf_licenses`, the licences that are. */
  licences: Licences;
  /** The nodes of the plans that start at its beginning, and of those that end then. */
  readonly claimed: Word[];
  readonly released: Word[];
  /** Stands for the planned nodes, so that unlike slots are told apart at once. */
  checksum: number;
}

/** What a job is planned to have. */
export interface Claim {
  readonly nodes: readonly NodeIndex[];
  readonly licences: Licences;
  readonly start: number;
  readonly end: number;
}

/** A plan covers whole steps of `bf_resolution`, and at least one. */
export function inWholeSteps({ scheduling, rules }: Settings, from: number, to: number): Pick<Claim, 'start' | 'end'> {
  const { resolution } = scheduling.backfill;
  const start = roundDown(from, resolution);
  return { start, end: Math.max(start + resolution, (rules.plansRoundEndsUp ? roundUp : roundDown)(to, resolution)) };
}

/** The slots that a job would meet, the one that begins just as it ends included: from `first` up to `beyond`. */
export interface Span {
  readonly first: number;
  readonly beyond: number;
}

/** What a job needs at the least. */
export interface Need {
  readonly wanted: PackedSet;
  readonly seconds: number;
  readonly least: number;
  /** The nodes that running jobs will have left to it by then. */
  readonly readyBy: (time: number) => PackedSet;
}

const suffice = (free: Licences, wanted: Licences): boolean =>
  wanted.size === 0 || [...wanted].every(([name, count]) => count <= (free.get(name) ?? Infinity));

const isAlike = (a: Slot, b: Slot): boolean =>
  a.checksum === b.checksum &&
  a.free.every((bits, word) => bits === b.free[word]) &&
  [...a.licences].every(([name, count]) => b.licences.get(name) === count);

function releasesAny({ released, free }: Slot, wanted: PackedSet): boolean {
  for (const { place, bits } of released) if ((bits & (wanted[place] ?? 0) & (free[place] ?? 0)) !== 0) return true;
  return false;
}

function take(slot: Slot, nodes: readonly Word[], licences: Licences): void {
  const { free } = slot;
  for (const { place, bits } of nodes) {
    const before = free[place] ?? 0;
    free[place] = before & ~bits;
    slot.checksum = (slot.checksum + Math.imul(before & bits, 2 * place + 1)) | 0;
  }
  if (licences.size > 0)
    slot.licences = new Map([...slot.licences].map(([name, count]) => [name, count - (licences.get(name) ?? 0)]));
}

/** Backfill's table of nodes against time. It knows whole nodes only, and of running jobs only those that it is told of. */
export class NodeSpace {
  /** How many slots have ever been made, which is what `bf_node_space_size` bounds. */
  records = 1;
  private readonly slots: Slot[];
  private readonly scratch: PackedSet;

  constructor(
    begin: number,
    end: number,
    nodes: NodeSet,
    licences: Licences,
    private readonly retriesPastPlans: boolean,
  ) {
    this.slots = [{ begin, end, free: nodes.packed.slice(), licences, claimed: [], released: [], checksum: 0 }];
    this.scratch = nodes.packed.slice();
  }

  get end(): number {
    return at(this.slots, this.slots.length - 1).end;
  }

  /** It holds until the next claim is added. */
  spanOf(start: number, end: number): Span {
    const first = this.placeAfter(start);
    return { first, beyond: Math.max(first, this.placeAfter(end) + 1) };
  }

  /** When the first slot that it does not meet begins. */
  afterSpan({ beyond }: Span): number {
    return this.slots[beyond]?.begin ?? Infinity;
  }

  /** The end of the first slot in which the licences are planned for others; null for none. */
  lacksLicencesUntil({ first, beyond }: Span, licences: Licences): number | null {
    if (licences.size === 0) return null;
    return this.slots.slice(first, beyond).find((slot) => !suffice(slot.licences, licences))?.end ?? null;
  }

  /** The nodes that are in both sets and free throughout; null where they are fewer than `least`. It is soon overwritten. */
  freeOf({ first, beyond }: Span, wanted: PackedSet, among: PackedSet, least: number): PackedSet | null {
    const { slots, scratch: left } = this;
    const free = slots[first]?.free ?? wanted;
    let count = 0;
    for (let word = 0; word < left.length; word++) {
      const bits = (wanted[word] ?? 0) & (among[word] ?? 0) & (free[word] ?? 0);
      left[word] = bits;
      if (bits !== 0) count += countBits(bits);
    }
    for (let place = first + 1; place < beyond && count >= least; place++) {
      const claimed = slots[place]?.claimed;
      if (!claimed) break;
      for (const { place: word, bits } of claimed) {
        const lost = (left[word] ?? 0) & bits;
        if (lost === 0) continue;
        count -= countBits(lost);
        left[word] = (left[word] ?? 0) ^ lost;
      }
    }
    return count >= least ? left : null;
  }

  /** The nodes that are free now, and planned at some time in the span. */
  plannedLaterIn(span: Span): NodeIndex[] {
    const { free } = at(this.slots, 0);
    return membersOf(difference(free, this.freeOf(span, free, free, 0) ?? free)) as NodeIndex[];
  }

  /** When the first slot begins in which something of the claim is planned for another job; null for none. */
  firstConflict({ nodes, licences, start, end }: Claim): number | null {
    const { slots } = this;
    const words = wordsOf(nodes);
    for (let place = this.placeAfter(start); place < slots.length; place++) {
      const slot = at(slots, place);
      if (slot.begin >= end) break;
      if (words.some((word) => (word.bits & ~(slot.free[word.place] ?? 0)) !== 0) || !suffice(slot.licences, licences))
        return slot.begin;
    }
    return null;
  }

  /** Of the slots that have thereby become alike, Slurm joins only the first two. */
  add(claim: Claim): void {
    const { slots } = this;
    const after = this.placeAfter(claim.start);
    const before = slots[after - 1]?.end === claim.start ? after - 1 : after;
    if (before >= slots.length) return;
    this.split(before, claim.start);
    const words = wordsOf(claim.nodes);
    let last = before;
    while (last + 1 < slots.length && at(slots, last).end < claim.end) {
      this.split(++last, claim.end);
      take(at(slots, last), words, claim.licences);
    }
    slots[before + 1]?.claimed.push(...words);
    slots[last + 1]?.released.push(...words);
    for (let place = Math.max(0, before - 1); place <= last && place + 1 < slots.length; place++) {
      const [slot, next] = [at(slots, place), at(slots, place + 1)];
      if (!isAlike(slot, next)) continue;
      slot.end = next.end;
      slots.splice(place + 1, 1);
      return;
    }
  }

  /**
   * It is worth trying again when a plan gives up one of the wanted nodes, up to the end of the first slot that the job does
   * not reach. Failing that, Slurm may try again at the end of the slot after that one, unless it is the last.
   */
  nextTry({ first, beyond }: Span, wanted: PackedSet): number | null {
    const { slots } = this;
    for (let place = first + 1; place <= beyond + 1 && place < slots.length; place++) {
      const slot = at(slots, place);
      if (releasesAny(slot, wanted)) return slot.begin;
    }
    return this.retriesPastPlans ? (slots[beyond + 2]?.begin ?? null) : null;
  }

  /**
   * The first time at which a job may have its `least` nodes, of those that a search would try from `from` on: they are
   * free for long enough, and `readyBy` its next try. Null where there is none. The time up to `known` has none.
   */
  firstHope(from: number, known: number, { wanted, seconds, least, readyBy }: Need): number | null {
    const { slots } = this;
    let first = Math.min(this.placeAfter(Math.max(from, known)), slots.length - 1);
    while (first > 0 && at(slots, first).begin > from && !releasesAny(at(slots, first), wanted)) first--;
    for (let slot = slots[first]; slot; slot = slots[first]) {
      let next = first + 1;
      while (next < slots.length && !releasesAny(at(slots, next), wanted)) next++;
      const start = Math.max(from, slot.begin);
      const span = { first, beyond: this.placeAfter(start + seconds) + 1 };
      if (this.freeOf(span, wanted, readyBy(slots[next]?.begin ?? Infinity), least)) return start;
      first = next;
    }
    return null;
  }

  private placeAfter(time: number): number {
    return countEndedBy(this.slots, time);
  }

  /** Ends the slot at that time, unless it does by then. */
  private split(place: number, time: number): void {
    const slot = at(this.slots, place);
    if (slot.end <= time) return;
    this.slots.splice(place + 1, 0, {
      begin: time,
      end: slot.end,
      free: slot.free.slice(),
      licences: slot.licences,
      claimed: [],
      released: [],
      checksum: slot.checksum,
    });
    slot.end = time;
    this.records++;
  }
}
