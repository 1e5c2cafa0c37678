import * as Bits from '../../../../base/bitmap';
import type { CoreIndex } from '../../../../base/indexes';
import { at, sum, sumBy } from '../../../../base/lists';
import { fail, succeed, type Result } from '../../../../base/result';
import { cpusPerCore } from '../../../../model/cluster';
import type { Misfit } from '../../../../model/decision/job';
import { coresOf, type NodeLoad, type RowCores } from '../../node-load';
import { leastCpus, type Shape } from '../../shape';
import { sharingMisfit, wholeNodeMisfit, type Stacked } from './neighbours';
import { bySocket, type GresOffer, type Offer } from './offer';
import { offerCpus } from './offer-cpus';
import { offerGres, takeStock } from './offer-gres';
import { cpusWithinMemory, memoryForCpus, memoryMisfit } from './offer-memory';
import { openCores } from './open-cores';
import { closedCores, reachableCores, restrictedFor } from './reachable-cores';

/** One way of looking at the nodes. */
export interface SelectMode {
  readonly shape: Shape;
  /** As if no job were running: could the job ever start? */
  readonly whenIdle: boolean;
  /** Whose cores are out of reach; null for everyone's. Any are reached only by oversubscription or under `GANG`. */
  readonly avoids: ((row: RowCores) => boolean) | null;
  readonly stacked?: Stacked;
  /** Whether the job's partition has ever run a job. Never so `whenIdle`. */
  readonly partitionUsed: boolean;
}

/** The cores that the jobs already there leave to this one, if they let it join them at all. */
function freeCores(mode: SelectMode, load: NodeLoad): Result<Bits.Bitmap<CoreIndex>, Misfit> {
  const { shape, whenIdle, avoids, stacked = 'several-rows' } = mode;
  const misfit = whenIdle
    ? null
    : (wholeNodeMisfit(shape, load, avoids !== null) ??
      memoryMisfit(shape, load) ??
      sharingMisfit(shape, load, stacked));
  if (misfit) return fail(misfit);
  const reachable = reachableCores(shape, load.type);
  const taken = avoids ? Bits.union(coresOf(load.rows.filter(avoids)), load.exempt ?? Bits.EMPTY) : coresOf(load.rows);
  const free = Bits.without(reachable, taken);
  return shape.wholeNodes && free !== reachable ? fail({ resource: 'whole node', needed: 1, free: 0 }) : succeed(free);
}

const MOST_NEAR_GPUS = 255;

/** What one more in `Weight` adds to an offer's. */
export const ONE_WEIGHT = MOST_NEAR_GPUS + 1;

/** What a node under a load can give a job, or why it can give nothing. */
export function makeOffer(mode: SelectMode, load: NodeLoad): Result<Offer, Misfit> {
  const { shape, whenIdle, partitionUsed } = mode;
  const { type } = load;
  const free = freeCores(mode, load);
  if (!free.ok) return free;
  const restricted = shape.demands.map((demand) => restrictedFor(demand, shape, type, free.value));
  const stock = takeStock(shape, load, bySocket(Bits.without(free.value, closedCores(shape, type, restricted)), type));
  if (!stock.ok) return stock;

  const held = partitionUsed ? coresOf(load.rows.filter(({ partition }) => partition === shape.partition)) : null;
  const open = openCores(shape, type, stock.value.cores, held);
  const freeCpus = sum(open.counts) * cpusPerCore(type);
  const { counts, cpus } = offerCpus(shape, type, open, stock.value.sockets);
  if (cpus < leastCpus(shape))
    return fail({ resource: 'cpus', needed: Math.max(leastCpus(shape), shape.minCpusPerNode), free: freeCpus });
  const cores = stock.value.cores.map((own, socket) =>
    own.length > at(counts, socket) ? own.slice(0, at(counts, socket)) : own,
  );

  const offered: { offer: GresOffer; near: number }[] = [];
  for (const [place, stocked] of stock.value.demands.entries()) {
    const gres = offerGres(stocked, restricted[place] ?? null, shape, { load, whenIdle, cores, cpus });
    if (!gres.ok) return gres;
    offered.push(gres.value);
  }
  const served = cpusWithinMemory(shape, load, cpus, whenIdle);
  if (served === 0) return fail(memoryForCpus(shape, load, cpus));
  const gpus = offered.filter(({ offer }) => offer.demand.name === 'gpu');
  const nearGpus = sumBy(gpus, ({ near }) => near);
  const gpuCount = sumBy(gpus, ({ offer }) => offer.total);
  return succeed({
    load,
    whenIdle,
    cores,
    cpus: served,
    freeCpus,
    gres: offered.map(({ offer }) => offer),
    weight: type.weight * ONE_WEIGHT + Math.max(0, MOST_NEAR_GPUS - nearGpus),
    worth: shape.settings.rules.dropsNodesByProduct ? served * Math.max(1, gpuCount) : served + gpuCount,
    gpus: gpuCount,
    gresMinCpus: 0,
    gresMaxTasks: 0,
  });
}
