import { at, sumBy } from '../../base/lists';
import type { NodeAllocation } from '../../model/allocation';
import type { Shortage, StepDecision } from '../../model/decision/step';
import type { GresGrant } from '../../model/gres';
import type { GresDemand } from '../gres/demand';
import type { Attempt } from './attempt';
import type { NodeUsage } from './usage';

/** How many of a node's CPUs something leaves a step room for, and the figures behind that. */
export interface Room {
  readonly cpus: number;
  readonly shortage: Shortage | null;
}

export const UNLIMITED: Room = { cpus: Infinity, shortage: null };

/** The first of the smallest. */
export const tightest = (rooms: readonly Room[]): Room =>
  rooms.reduce((least, room) => (room.cpus < least.cpus ? room : least), UNLIMITED);

export const serves = (grant: GresGrant, demand: GresDemand): boolean =>
  grant.name === demand.name && (demand.type === null || demand.type === grant.type);

export const isNoConsume = ({ node }: NodeAllocation, name: string): boolean =>
  node.type.gres.some((gres) => gres.name === name && gres.noConsume);

export const hasGres = (held: NodeAllocation, demand: GresDemand): boolean =>
  held.gres.some((grant) => serves(grant, demand));

export const countIn = (grants: readonly GresGrant[], demand: GresDemand): number =>
  sumBy(grants, (grant) => (serves(grant, demand) ? grant.count : 0));

/** How much of a demand's GRES the job has on a node that no step holds. */
export const freeGres = (demand: GresDemand, held: NodeAllocation, used: NodeUsage): number =>
  Math.max(0, countIn(held.gres, demand) - countIn(used.gres, demand));

/**
 * The last node that an overlapping step may have is asked for what the nodes before it leave missing of a total for
 * the step. Where Slurm takes a surplus on those for a vast shortfall, this rules the node out.
 */
export function surplusOfGres(
  { request, job, demands, cluster }: Attempt,
  place: number,
  before: readonly number[],
): StepDecision | null {
  if (!request.overlap || !cluster.settings.rules.overlappingStepTripsOnSpareGres) return null;
  const held = at(job.nodes, place);
  const found = (demand: GresDemand): number => sumBy(before, (other) => countIn(at(job.nodes, other).gres, demand));
  const demand = demands.find((one) => one.overall > 0 && !isNoConsume(held, one.name) && found(one) > one.overall);
  return demand ? { kind: 'gres-surplus', node: held.node.index, name: demand.name } : null;
}

/** The CPUs that go with so many devices: `--cpus-per-gpu` for each, or else those of the tasks that they are enough for. */
function cpusWith(devices: number, { cpusEach, perTask }: GresDemand, cpusPerTask: number): number {
  if (cpusEach) return devices * cpusEach;
  return perTask ? Math.ceil(devices / perTask) * Math.max(1, cpusPerTask) : Infinity;
}

function roomBy(attempt: Attempt, held: NodeAllocation, used: NodeUsage, demand: GresDemand, owed: number): Room {
  const { request, tracksMemory, cpusPerTask } = attempt;
  const needed = Math.max(1, demand.perNode, demand.perSocket, demand.perTask, owed);
  const free = freeGres(demand, held, used);
  const devices = { resource: demand.name, needed, free, total: countIn(held.gres, demand) };
  const memory = {
    resource: 'memory',
    needed: tracksMemory && !request.memory?.mebibytes ? needed * demand.memoryEach : 0,
    free: held.memory - used.memory,
    total: held.memory,
  };
  const shortage = [devices, memory].find((figures) => figures.free >= 0 && figures.free < figures.needed);
  if (shortage) return { cpus: 0, shortage };
  return {
    cpus: cpusWith(free, demand, cpusPerTask),
    shortage: { ...devices, needed: Math.max(needed, demand.total) },
  };
}

/**
 * A node has room for a step only if it has one of each GRES, all that is asked by the node, socket or task, and the
 * `--mem-per-gpu` for those. `owed` is the part of a total for the whole step that must come from this node.
 * A `no_consume` GRES lifts every limit, unless one that is named before it is lacking.
 */
export function gresRoom(attempt: Attempt, place: number, used: NodeUsage, owed: (demand: GresDemand) => number): Room {
  const { job, demands } = attempt;
  const held = at(job.nodes, place);
  const lifting = demands.findIndex((demand) => hasGres(held, demand) && isNoConsume(held, demand.name));
  const weighed = lifting < 0 ? demands : demands.slice(0, lifting);
  const room = tightest(weighed.map((demand) => roomBy(attempt, held, used, demand, owed(demand))));
  return lifting >= 0 && room.cpus > 0 ? UNLIMITED : room;
}
