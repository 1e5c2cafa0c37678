import * as Bits from '../../../base/bitmap';
import { at, bump, cached, filled, upTo } from '../../../base/lists';
import type { LaunchHost } from '../launch';
import { partsOf, within, type Cpus } from './parts';
import { mappedLevel, type Policy } from './policy';

/** Where one rank is on its node. */
export interface MappedRank {
  /** The place among the node's parts of the one that it is mapped to. */
  readonly part: number;
  /** Null where it is not bound. */
  readonly cpus: Cpus | null;
}

/** Binds the next rank that is mapped to a part; null where too few CPUs are left for it. */
type Binder = (mapped: Cpus) => Cpus | null;

/**
 * Open MPI 4 takes the least used part that overlaps the mapped one, and with PE=n those that follow it. A rank that is
 * bound to the very part that it is mapped to, and finds that full, takes the next with room, or else the nearest before.
 */
function leastUsedBinder(host: LaunchHost, targets: readonly Cpus[], policy: Policy): Binder {
  const cpus = partsOf(host, policy.cpu);
  const room = targets.map((target) => within(cpus, target).length);
  const used = filled(targets.length, 0);
  const near = new Map<Cpus, number[]>();
  const isInPlace = policy.bindTo === policy.mapBy;
  const width = isInPlace ? 1 : (policy.cpusPerRank ?? 1);
  const hasRoom = (place: number): boolean => at(used, place) < at(room, place);
  const withRoom = (wanted: number): number => {
    const open = upTo(targets.length).filter(hasRoom);
    return open.find((place) => place >= wanted) ?? open.at(-1) ?? wanted;
  };
  return (mapped) => {
    const places = cached(near, mapped, () =>
      upTo(targets.length).filter((n) => Bits.overlaps(at(targets, n), mapped)),
    );
    const least = places.reduce((best, place) => (at(used, place) < at(used, best) ? place : best));
    const first = isInPlace ? withRoom(least) : least;
    if (first + width > targets.length) return null;
    const taken = upTo(width).map((step) => first + step);
    for (const place of taken) bump(used, place);
    const fits = policy.overload || taken.every((place) => at(used, place) <= at(room, place));
    return fits ? Bits.unionAll(taken.map((place) => at(targets, place))) : null;
  };
}

/** Open MPI 5 takes the first part within the mapped one that has a CPU free. With PE=n it takes n of one socket. */
function firstFreeBinder(host: LaunchHost, targets: readonly Cpus[], policy: Policy): Binder {
  const { cpusPerRank } = policy;
  const choices = cpusPerRank === null ? targets : partsOf(host, 'socket');
  let free = partsOf(host, policy.cpu);
  return (mapped) => {
    const near = within(free, mapped);
    const choice = within(choices, mapped).find((one) => within(near, one).length >= (cpusPerRank ?? 1));
    if (choice === undefined) return null;
    const taken = within(near, choice).slice(0, cpusPerRank ?? 1);
    free = free.filter((cpu) => !taken.includes(cpu));
    return cpusPerRank === null ? choice : Bits.unionAll(taken);
  };
}

/**
 * The first `count` ranks of a node, in the order in which they are mapped; fewer where its CPUs run out. Parts get a
 * rank each in turn, or with ppr:N each its N before the next.
 */
export function mapRanksOn(host: LaunchHost, count: number, policy: Policy): MappedRank[] {
  const { bindTo, perPart, release } = policy;
  const parts = partsOf(host, mappedLevel(policy));
  const partAt = (turn: number): number => Math.floor(turn / (perPart ?? 1)) % parts.length;
  if (bindTo === 'none') return upTo(count).map((turn) => ({ part: partAt(turn), cpus: null }));
  const bind = (release.bindsAsItMaps ? firstFreeBinder : leastUsedBinder)(host, partsOf(host, bindTo), policy);
  const passesOverFull = release.bindsAsItMaps && perPart === null;
  const mappedRanks: MappedRank[] = [];
  for (let turn = 0, misses = 0; mappedRanks.length < count && misses < (passesOverFull ? parts.length : 1); turn++) {
    const cpus = bind(at(parts, partAt(turn)));
    if (cpus !== null) mappedRanks.push({ part: partAt(turn), cpus });
    misses = cpus === null ? misses + 1 : 0;
  }
  return mappedRanks;
}
