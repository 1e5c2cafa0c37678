import * as Bits from '../../base/bitmap';
import type { CoreIndex, DeviceIndex } from '../../base/indexes';
import { at } from '../../base/lists';
import type { NodeAllocation } from '../../model/allocation';
import type { GresGrant } from '../../model/gres';
import type { GresDemand } from '../gres/demand';
import type { Attempt } from './attempt';
import { isNoConsume, serves } from './gres-room';
import { combineGrants, noneOf } from './usage';

export interface PickedGres {
  readonly grants: readonly GresGrant[];
  /** What `--cpus-per-gpu` and `--mem-per-gpu` come to. */
  readonly cpus: number;
  readonly memory: number;
  readonly enough: boolean;
}

/** What a node must give, and the most that it may where the step's total can be split in several ways. */
function quota(demand: GresDemand, tasks: number, nodesLeft: number, taken: number): { least: number; most: number } {
  const exactly = (least: number): { least: number; most: number } => ({ least, most: 0 });
  if (demand.perNode) return exactly(demand.perNode);
  if (demand.perTask) return exactly(demand.perTask * tasks);
  if (demand.tasksEach) return exactly(Math.floor(tasks / demand.tasksEach));
  if (!demand.overall) return exactly(Infinity);
  const missing = demand.overall - taken;
  if (nodesLeft === 1 || missing <= 0) return exactly(Math.max(0, missing));
  // One is kept back for each node still to come.
  return { least: 1, most: missing > nodesLeft - 1 ? missing - (nodesLeft - 1) : missing };
}

function isNear({ node }: NodeAllocation, name: string, device: DeviceIndex, cores: Bits.Bitmap<CoreIndex>): boolean {
  const groups = node.type.gres.find((gres) => gres.name === name)?.groups ?? [];
  return (
    groups.length === 0 ||
    groups.some(
      (group) => Bits.has(group.devices, device) && (group.cores === null || Bits.overlaps(group.cores, cores)),
    )
  );
}

/** Takes up to `wanted` from the lowest devices that `allowed` lets through. */
function draw(free: GresGrant, wanted: number, allowed: (device: DeviceIndex) => boolean): GresGrant {
  const usable = Bits.members(free.devices).filter(allowed);
  if (!free.shares)
    return { ...free, count: Math.min(wanted, usable.length), devices: Bits.of(usable.slice(0, wanted)) };
  const shares = free.shares.map(() => 0);
  let left = wanted;
  for (const device of usable) left -= shares[device] = Math.min(left, at(free.shares, device));
  return { ...free, count: wanted - left, shares, devices: Bits.of(usable.filter((device) => at(shares, device) > 0)) };
}

function less(grant: GresGrant, taken: GresGrant): GresGrant {
  const rest = combineGrants(grant, taken, -1);
  return grant.shares ? { ...rest, devices: grant.devices } : rest;
}

/** Gives a step its GRES node by node: first devices near cores that no step holds, then any. */
export class GresPicker {
  private readonly taken = new Map<GresDemand, number>();

  constructor(private readonly attempt: Attempt) {}

  pickOn(index: number, tasks: number, nodesLeft: number): PickedGres {
    const { job, usage, request, demands, decisions } = this.attempt;
    const [held, used] = [at(job.nodes, index), at(usage.nodes, index)];
    // Slurm compares a device's cores with those of the whole job, which match only when the job has one node.
    const idleCores = job.nodes.length === 1 ? Bits.without(held.cores, used.cores) : Bits.EMPTY;
    const free = held.gres.map((grant, place) => (request.overlap ? grant : less(grant, at(used.gres, place))));
    const grants = held.gres.map(noneOf);
    const result = { cpus: 0, memory: 0, enough: true };

    for (const demand of demands) {
      let { least, most } = quota(demand, tasks, nodesLeft, this.taken.get(demand) ?? 0);
      if (request.overlap) most = 0;
      if (isNoConsume(held, demand.name)) continue;
      for (const nearFreeCores of [true, false]) {
        for (const [place, grant] of held.gres.entries()) {
          const available = at(free, place);
          if (!serves(grant, demand) || least + most === 0 || (available.count === 0 && !request.overlap)) continue;
          const wanted = Math.min(request.overlap ? grant.count : available.count, most || least);
          const found = draw(
            available,
            wanted,
            (device) => !nearFreeCores || isNear(held, grant.name, device, idleCores),
          );
          // The second pass counts what it wants, even devices that an overlapping step took in the first.
          const drawn = nearFreeCores && !Bits.isEmpty(grant.devices) ? found : { ...found, count: wanted };
          if (drawn.count === 0) continue;
          free[place] = less(available, drawn);
          grants[place] = combineGrants(at(grants, place), drawn, 1);
          [least, most] = [Math.max(0, least - drawn.count), Math.max(0, most - drawn.count)];
          this.taken.set(demand, (this.taken.get(demand) ?? 0) + drawn.count);
          result.cpus += drawn.count * demand.cpusEach;
          result.memory += drawn.count * demand.memoryEach;
          decisions.push({
            kind: 'gres-picked',
            node: held.node.index,
            name: grant.name,
            count: drawn.count,
            devices: Bits.members(drawn.devices),
            nearFreeCores,
          });
        }
      }
      if (least === 0 || least === Infinity) continue;
      decisions.push({ kind: 'gres-short', node: held.node.index, name: demand.name, missing: least });
      result.enough = false;
    }
    return { ...result, grants: grants.filter(({ count }) => count > 0) };
  }
}
