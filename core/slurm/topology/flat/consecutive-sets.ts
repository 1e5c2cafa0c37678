import type { NodeIndex } from '../../../base/indexes';
import { at, sumBy } from '../../../base/lists';
import type { Fit } from '../../select/cons-tres/fit/fit-node';
import type { Offer } from '../../select/cons-tres/offer/offer';
import type { JobDemand } from '../../select/shape';
import type { Attempt } from '../attempt';
import type { ConsecutiveSet } from '../best-fit';
import { alike, endOf, type Alike } from './alike-nodes';
import type { OfferTable } from './offer-table';

/** Usable nodes, with what each could give. */
export interface Member {
  readonly weight: number;
  /** Null for a required node, which the job has already. */
  readonly fit: Fit | null;
}

export interface FittedSet extends ConsecutiveSet {
  readonly first: NodeIndex;
  readonly members: readonly Alike<Member>[];
  /** For each of the job's demands with a count for the whole job, the devices in the set. */
  readonly devices: readonly number[];
}

/** The sets that one attempt has not yet taken nodes from. */
export interface UnusedSets {
  /** Ascending. Sets that `bestSet` would pass over may be left out. */
  contenders(cpusMissing: number): readonly FittedSet[];
  use(set: FittedSet): void;
}

export function memberOf(table: OfferTable, attempt: Attempt, range: Alike<Offer>): Member | null {
  const fit = table.requires(range.first) ? null : table.fit(attempt, range);
  return fit?.cpus === 0 ? null : { weight: range.value.weight, fit };
}

export function devicesOf(fit: Fit | null, demand: JobDemand): number {
  for (const stock of fit?.offer.gres ?? []) if (stock.demand === demand) return stock.total;
  return 0;
}

function setOf(members: readonly Alike<Member>[], weight: number, demands: readonly JobDemand[]): FittedSet {
  let size = 0;
  let cpus = 0;
  let anchor: NodeIndex | null = null;
  for (const { first, count, value } of members) {
    if (value.fit) {
      size += count;
      cpus += count * value.fit.cpus;
    } else anchor ??= first;
  }
  const devices = demands.map((demand) =>
    demand.overall ? sumBy(members, ({ count, value }) => count * devicesOf(value.fit, demand)) : 0,
  );
  return { first: at(members, 0).first, members, size, cpus, weight, anchor, devices };
}

/**
 * A set ends at a gap, and where the weight changes, unless the job is `--contiguous`: the set then weighs what its last
 * node does. Required nodes after a gap join the set that follows, whatever they weigh. Where the weight changes at a
 * required node, that one and those right after it belong to no set.
 */
export function cutIntoSets(members: readonly Alike<Member>[], { shape }: Attempt): FittedSet[] {
  const sets: FittedSet[] = [];
  for (let start = 0, end = 0; start < members.length; start = end) {
    const opening = at(members, start);
    end = start + 1;
    if (!opening.value.fit && start > 0 && endOf(at(members, start - 1)) === opening.first) continue;
    let weight = opening.value.fit ? opening.value.weight : null;
    for (let reached = endOf(opening); end < members.length; end++) {
      const { first, count, value } = at(members, end);
      if (first !== reached || (weight !== null && value.weight !== weight && !shape.request.contiguous)) break;
      if (value.fit) weight = value.weight;
      reached += count;
    }
    if (weight !== null) sets.push(setOf(members.slice(start, end), weight, shape.demands));
  }
  return sets;
}

/** All the sets, ascending, with every node fitted to the job as it stands after its required nodes. */
export function consecutiveSets(table: OfferTable, attempt: Attempt): FittedSet[] {
  const members: Alike<Member>[] = [];
  for (const range of table.ranges) {
    const member = memberOf(table, attempt, range);
    if (member) members.push(alike(range.first, range.count, member));
  }
  return cutIntoSets(members, attempt);
}
