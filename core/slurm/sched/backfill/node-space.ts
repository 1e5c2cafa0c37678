import { largestPassing } from '../../../base/bisect';
import type { NodeIndex } from '../../../base/indexes';
import { at } from '../../../base/lists';
import { isMember, setMember, sizeOf, type PackedSet } from '../../../base/packed-set';
import type { NodeSet } from '../../select/node-set';

type Licences = ReadonlyMap<string, number>;

/** A stretch of time in which no plan starts or ends. */
interface Slot {
  readonly begin: number;
  end: number;
  /** The nodes that are planned for nobody then. */
  readonly free: PackedSet;
  /** Under `bf_licenses`, the licences that are. */
  licences: Licences;
}

/** What a job is planned to have. */
export interface Claim {
  readonly nodes: readonly NodeIndex[];
  readonly licences: Licences;
  readonly start: number;
  readonly end: number;
}

/** What the plans so far leave to a job that starts at a certain time. */
export interface Gap {
  /** Null where they are too few, or its licences are taken. */
  readonly nodes: PackedSet | null;
  /** The next time at which it might find more; null for none. */
  readonly later: number | null;
}

const suffice = (free: Licences, wanted: Licences): boolean =>
  wanted.size === 0 || [...wanted].every(([name, count]) => count <= (free.get(name) ?? Infinity));

const isAlike = (a: Slot, b: Slot): boolean =>
  a.free.every((bits, word) => bits === b.free[word]) &&
  [...a.licences].every(([name, count]) => b.licences.get(name) === count);

/** Whether `next` has any of `wanted` that `left` and `now` do not both have. */
function offersMore(wanted: PackedSet, next: PackedSet, left: PackedSet, now: PackedSet): boolean {
  for (let word = 0; word < wanted.length; word++)
    if (((wanted[word] ?? 0) & (next[word] ?? 0) & ~((left[word] ?? 0) & (now[word] ?? 0))) !== 0) return true;
  return false;
}

/** Backfill's table of nodes against time. It knows whole nodes only, and of running jobs only those that it is told of. */
export class NodeSpace {
  /** How many slots have ever been made, which is what `bf_node_space_size` bounds. */
  records = 1;
  private readonly slots: Slot[];

  constructor(begin: number, end: number, nodes: NodeSet, licences: Licences) {
    this.slots = [{ begin, end, free: nodes.packed.slice(), licences }];
  }

  get end(): number {
    return at(this.slots, this.slots.length - 1).end;
  }

  /**
   * Those of `wanted` that are free in every slot from `start` to `end`, the slot that begins just then included. It is
   * worth trying again from the first slot that has a node which the ones before it have not left. Failing that, Slurm
   * tries again two slots past the first that is out of reach.
   */
  gapFor(wanted: PackedSet, least: number, licences: Licences, start: number, end: number): Gap {
    const { slots } = this;
    const left = wanted.slice();
    let later: number | null = null;
    for (let place = this.placeAfter(start); place < slots.length; place++) {
      const slot = at(slots, place);
      const { begin, free } = slot;
      const next = slots[place + 1];
      if (later === null && next && offersMore(wanted, next.free, left, free)) later = slot.end;
      if (begin > end) {
        if (next && place + 2 < slots.length) later ??= next.end;
        break;
      }
      if (!suffice(slot.licences, licences)) return { nodes: null, later: slot.end };
      let any = 0;
      for (let word = 0; word < left.length; word++) any |= left[word] = (left[word] ?? 0) & (free[word] ?? 0);
      if (any === 0 && later !== null) break;
    }
    return { nodes: sizeOf(left) >= least ? left : null, later };
  }

  /** When the first slot begins in which something of the claim is planned for another job; null for none. */
  firstConflict({ nodes, licences, start, end }: Claim): number | null {
    const { slots } = this;
    for (let place = this.placeAfter(start); place < slots.length; place++) {
      const slot = at(slots, place);
      if (slot.begin >= end) break;
      if (!nodes.every((node) => isMember(slot.free, node)) || !suffice(slot.licences, licences)) return slot.begin;
    }
    return null;
  }

  /** Of the slots that have thereby become alike, Slurm joins only the first two. */
  add({ nodes, licences, start, end }: Claim): void {
    const { slots } = this;
    const before = largestPassing(0, slots.length - 1, (place) => at(slots, place).end < start) + 1;
    if (before >= slots.length) return;
    this.split(before, start);
    let last = before;
    while (last + 1 < slots.length && at(slots, last).end < end) {
      this.split(++last, end);
      const slot = at(slots, last);
      for (const node of nodes) setMember(slot.free, node, false);
      if (licences.size > 0)
        slot.licences = new Map([...slot.licences].map(([name, count]) => [name, count - (licences.get(name) ?? 0)]));
    }
    for (let place = Math.max(0, before - 1); place <= last && place + 1 < slots.length; place++) {
      const [slot, next] = [at(slots, place), at(slots, place + 1)];
      if (!isAlike(slot, next)) continue;
      slot.end = next.end;
      slots.splice(place + 1, 1);
      return;
    }
  }

  private placeAfter(time: number): number {
    return largestPassing(0, this.slots.length - 1, (place) => at(this.slots, place).end <= time) + 1;
  }

  /** Ends the slot at that time, unless it does by then. */
  private split(place: number, time: number): void {
    const slot = at(this.slots, place);
    if (slot.end <= time) return;
    this.slots.splice(place + 1, 0, { begin: time, end: slot.end, free: slot.free.slice(), licences: slot.licences });
    slot.end = time;
    this.records++;
  }
}
