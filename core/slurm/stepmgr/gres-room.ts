import { at, sumBy } from '../../base/lists';
import type { NodeAllocation } from '../../model/allocation';
import type { Shortage } from '../../model/decision/step';
import type { GresGrant } from '../../model/gres';
import type { GresDemand } from '../gres/demand';
import type { Attempt } from './attempt';
import type { NodeUsage } from './usage';

export const serves = (grant: GresGrant, demand: GresDemand): boolean =>
  grant.name === demand.name && (demand.type === null || demand.type === grant.type);

export const isNoConsume = ({ node }: NodeAllocation, name: string): boolean =>
  node.type.gres.some((gres) => gres.name === name && gres.noConsume);

/** How much of a demand's GRES the job has on a node, less what steps hold if `used` is given; null if it has none. */
export function gresCount(demand: GresDemand, held: NodeAllocation, used: NodeUsage | null): number | null {
  const matching = held.gres.flatMap((grant, index) =>
    serves(grant, demand) ? [grant.count - (used ? at(used.gres, index).count : 0)] : [],
  );
  return matching.length > 0 ? sumBy(matching, (count) => count) : null;
}

export interface GresRoom {
  /** How many CPUs the node's GRES leave the step room for. */
  readonly cpus: number;
  readonly shortage: Shortage | null;
}

/** Weighs a step's GRES against one node after another, keeping a tally of what the earlier nodes offer. */
export class GresSurvey {
  private readonly tallies = new Map<GresDemand, { all: number; free: number }>();

  constructor(private readonly attempt: Attempt) {}

  /** `among` says whether what other steps hold counts as available. */
  roomOn(
    index: number,
    among: 'all' | 'free',
    place: { first: boolean; last: boolean; testMemory: boolean },
  ): GresRoom {
    const { job, usage, demands, cpusPerTask } = this.attempt;
    const [held, used] = [at(job.nodes, index), at(usage.nodes, index)];
    let room: GresRoom = { cpus: Infinity, shortage: null };
    for (const demand of demands) {
      const total = gresCount(demand, held, null);
      if (total !== null && isNoConsume(held, demand.name)) return { cpus: Infinity, shortage: null };
      const count = gresCount(demand, held, among === 'free' ? used : null) ?? 0;
      if (count > 0 && place.first) this.tallies.delete(demand);
      const tally = this.tallies.get(demand) ?? { all: 0, free: 0 };
      const rest = place.last && demand.overall > tally.free ? demand.overall - tally[among] : 0;
      const needed = Math.max(1, demand.perNode, demand.perSocket, demand.perTask, rest);
      const shortage = { resource: demand.name, needed, free: count, total: total ?? 0 };
      if (count < needed) return { cpus: 0, shortage };

      const freeMemory = held.memory - (among === 'free' ? used.memory : 0);
      if (place.testMemory && freeMemory >= 0 && freeMemory < needed * demand.memoryEach) {
        return {
          cpus: 0,
          shortage: { resource: 'memory', needed: needed * demand.memoryEach, free: freeMemory, total: held.memory },
        };
      }
      this.tallies.set(demand, { ...tally, [among]: tally[among] + count });
      const cpus = demand.cpusEach
        ? demand.cpusEach * count
        : demand.perTask
          ? Math.ceil(count / demand.perTask) * Math.max(1, cpusPerTask)
          : Infinity;
      if (cpus < room.cpus) room = { cpus, shortage: { ...shortage, needed: Math.max(needed, demand.total) } };
    }
    return room;
  }
}
