import * as Bits from '../../../../base/bitmap';
import type { CoreIndex, DeviceIndex } from '../../../../base/indexes';
import { upTo } from '../../../../base/lists';
import type { NodeType } from '../../../../model/cluster';
import type { NodeGres } from '../../../../model/gres';
import type { NodeLoad } from '../../node-load';
import type { JobDemand } from '../../shape';

/** Ascending cores, for each socket. */
export type SocketCores = readonly (readonly CoreIndex[])[];

/** What one node can give towards one of a job's GRES demands. */
export interface GresOffer {
  readonly demand: JobDemand;
  readonly gres: NodeGres;
  /** Null where gres.conf says nothing of this GRES's topology. */
  readonly bySocket: readonly number[] | null;
  readonly devicesBySocket: readonly Bits.Bitmap<DeviceIndex>[];
  /** Near every socket, or near none in particular. */
  readonly anywhere: number;
  readonly devicesAnywhere: Bits.Bitmap<DeviceIndex>;
  readonly total: number;
  /** `total` before it was first fitted to the cores; each new fit starts from it. */
  readonly untrimmed: number;
  /** The most that the job can use here; zero where nothing limits it. */
  readonly most: number;
  /** Cores that `RestrictedCoresPerGPU` opens to this demand. */
  readonly restricted: Bits.Bitmap<CoreIndex> | null;
}

/** What one node can give a job. Nodes under the same load share one, until the search treats them differently. */
export interface Offer {
  readonly load: NodeLoad;
  /** Whether what other jobs hold is being ignored. */
  readonly whenIdle: boolean;
  readonly cores: SocketCores;
  readonly cpus: number;
  readonly freeCpus: number;
  readonly gres: readonly GresOffer[];
  /** The node's weight, with nodes that have more GPUs near free cores put first among equals. */
  readonly weight: number;
  /** When a search fails, the node with the least of this is dropped. */
  readonly worth: number;
  /** The whole GPUs that it offered the job at first. */
  readonly gpus: number;
  readonly gresMinCpus: number;
  readonly gresMaxTasks: number;
}

// A search revises offers in its innermost loops, where a copy by spreading costs several times as much.

export function offerWith(
  offer: Offer,
  change: Partial<Pick<Offer, 'cores' | 'cpus' | 'gres' | 'worth' | 'gresMinCpus' | 'gresMaxTasks'>>,
): Offer {
  const { load, whenIdle, freeCpus, weight, gpus } = offer;
  const { cores = offer.cores, cpus = offer.cpus, gres = offer.gres, worth = offer.worth } = change;
  const { gresMinCpus = offer.gresMinCpus, gresMaxTasks = offer.gresMaxTasks } = change;
  return { load, whenIdle, cores, cpus, freeCpus, gres, weight, worth, gpus, gresMinCpus, gresMaxTasks };
}

export function stockWith(
  stock: GresOffer,
  change: Partial<Pick<GresOffer, 'bySocket' | 'total' | 'untrimmed'>>,
): GresOffer {
  const { demand, gres, devicesBySocket, anywhere, devicesAnywhere, most, restricted } = stock;
  const { bySocket = stock.bySocket, total = stock.total, untrimmed = stock.untrimmed } = change;
  return { demand, gres, bySocket, devicesBySocket, anywhere, devicesAnywhere, total, untrimmed, most, restricted };
}

export function bySocket(cores: Bits.Bitmap<CoreIndex>, { sockets, coresPerSocket }: NodeType): CoreIndex[][] {
  return upTo(sockets).map((socket) =>
    Bits.members(Bits.intersect(cores, Bits.span<CoreIndex>(socket * coresPerSocket, coresPerSocket))),
  );
}
