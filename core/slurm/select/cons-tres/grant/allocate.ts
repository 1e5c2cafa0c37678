import * as Bits from '../../../../base/bitmap';
import { at, mapRuns, sumBy } from '../../../../base/lists';
import { fail, succeed, type Result } from '../../../../base/result';
import type { Allocation, NodeAllocation } from '../../../../model/allocation';
import { cpusPerCore } from '../../../../model/cluster';
import type { JobDecision } from '../../../../model/decision/job';
import type { GresGrant } from '../../../../model/gres';
import type { MemoryLimit } from '../../../../model/settings';
import type { NodeOffer } from '../../../topology/topology';
import { freeMemory } from '../../node-load';
import type { PoolState } from '../../node-pool';
import type { JobDemand, Shape } from '../../shape';
import type { Offer } from '../offer/offer';
import { grantGres } from './grant-gres';
import { exceedsStock, isLost } from './gres-grants';
import { settleNodes, type SettledNode } from './settle-nodes';

type Stage = Extract<JobDecision, { kind: 'layout-failed' }>['stage'];

const ALL_MEMORY: MemoryLimit = { per: 'node', mebibytes: 0 };

/** Having dropped the default for one partition's `DefMemPerGPU`, Slurm gives all memory in another that has none. */
function memoryLimit({ knownMemoryPerGpu, memoryByGpus, memory }: Shape): MemoryLimit | null {
  if (knownMemoryPerGpu === 0) return memory;
  return memoryByGpus ? null : ALL_MEMORY;
}

function usableCpus({ unit, request, settings }: Shape, { offer, cpus }: SettledNode): number {
  const threads = cpusPerCore(offer.load.type);
  const used = request.threadsPerCore ?? threads;
  const { multipleSharingCountsCores } = settings.rules;
  const countsCores = unit !== 'cpu' || (multipleSharingCountsCores && settings.select.multipleSharingGres);
  if (!countsCores || used >= threads) return cpus;
  return (multipleSharingCountsCores ? Math.floor : Math.ceil)(cpus / threads) * used;
}

/** On whole nodes the GPUs of every type count. */
function memoryForGres({ demands, wholeNodes }: Shape, gres: readonly GresGrant[]): number {
  const held = ({ name, type }: JobDemand): number =>
    sumBy(gres, (grant) =>
      grant.name === name && (wholeNodes || (type ?? grant.type) === grant.type) ? grant.count : 0,
    );
  return sumBy(demands, (demand) => demand.memoryOrDefault * held(demand));
}

function memoryOn(shape: Shape, node: SettledNode, gres: readonly GresGrant[]): number {
  if (!shape.tracksMemory) return 0;
  if (shape.memoryByGpus) return memoryForGres(shape, gres);
  const { type } = node.offer.load;
  const { per, mebibytes } = memoryLimit(shape) ?? ALL_MEMORY;
  return per === 'cpu' ? mebibytes * usableCpus(shape, node) : mebibytes || type.memory - type.reservedMemory;
}

/** `NumCPUs`, which counts whole nodes and sockets whatever the job has of them. */
function countedCpus({ wholeNodes, unit }: Shape, { offer, cores, cpus }: SettledNode): number {
  const { type } = offer.load;
  if (wholeNodes) return type.cpus - Bits.count(type.reservedCores) * cpusPerCore(type);
  if (unit !== 'socket') return cpus;
  return cores.filter(({ length }) => length > 0).length * type.coresPerSocket * cpusPerCore(type);
}

/**
 * Not all GRES that were chosen reach the job. Slurm takes a node that got no task for one that the job has given up.
 * See node-resources/node-without-tasks.
 */
function withGresHandedOver(held: NodeAllocation, { load }: Offer): NodeAllocation {
  if (held.gres.length === 0) return held;
  const withheld = (grant: GresGrant): boolean =>
    held.cpus === 0 || (Bits.isEmpty(grant.devices) && exceedsStock(grant, load));
  const lost = (grant: GresGrant): boolean => isLost(grant, load.type);
  if (!held.gres.some((grant) => withheld(grant) || lost(grant))) return held;
  const used = held.gres.filter((grant) => !withheld(grant));
  return { ...held, gres: used.filter((grant) => !lost(grant)), lostGres: used.filter(lost) };
}

/** Settles tasks, cores, GRES and memory on the chosen nodes. A failure names the stage at which they did not fit. */
export function allocate(
  shape: Shape,
  chosen: readonly NodeOffer[],
  listedTasks: readonly number[] | null,
  pool: PoolState,
): Result<Allocation, Stage> {
  const offers = chosen.map(({ offer }) => offer);
  const settled = settleNodes(shape, offers, listedTasks);
  if (!settled.ok) return settled;
  const grants = grantGres(shape, settled.value, (some) => pool.sharedGrants(some));
  if (!grants) return fail('gres');
  const bitmaps = mapRuns(
    settled.value,
    (a, b) => a.cores === b.cores,
    ({ cores }) => Bits.unionAll(cores.map((own) => Bits.of(own))),
  );
  const nodes = settled.value.map((node, place) => {
    const gres = at(grants, place);
    const held = {
      node: at(pool.cluster.nodes, at(chosen, place).node),
      cores: at(bitmaps, place),
      cpus: node.cpus,
      usableCpus: usableCpus(shape, node),
      memory: memoryOn(shape, node, gres),
      gres,
    };
    return withGresHandedOver(held, node.offer);
  });
  // Memory for each GPU is not checked again.
  if (!shape.memoryByGpus && nodes.some(({ memory }, place) => memory > freeMemory(at(offers, place).load)))
    return fail('memory');
  const { request, partition, unit, wholeNodes } = shape;
  const cpus = sumBy(settled.value, (node) => countedCpus(shape, node));
  return succeed({ request, partition, nodes, cpus, unit, wholeNodes, memory: memoryLimit(shape) });
}
