import * as Bits from '../../../../base/bitmap';
import type { CoreIndex } from '../../../../base/indexes';
import { at, sum, sumBy } from '../../../../base/lists';
import { cpusPerCore, type NodeType } from '../../../../model/cluster';
import type { Shape } from '../../shape';
import { bySocket, type SocketCores } from './offer';

/** What the unit of allocation and the partition's limits leave of a node's free cores. */
export interface OpenCores {
  /** How many of each socket's. */
  readonly counts: readonly number[];
  /** What `MaxCPUsPerNode` leaves; Infinity where it is not reached. */
  readonly allowance: number;
}

/**
 * `held` is what the job's partition holds on the node, and null until that partition has run a job. From then on
 * `CR_Socket` shuns only the sockets on which the partition itself has cores; before, all that lack any core, even a
 * specialized one. See node-resources/sockets-with-specialized-cores.
 */
export function openCores(
  shape: Shape,
  type: NodeType,
  free: SocketCores,
  held: Bits.Bitmap<CoreIndex> | null,
): OpenCores {
  const threads = cpusPerCore(type);
  const perSocket = shape.partition.maxCpusPerSocket ?? Infinity;
  const perNode = shape.partition.maxCpusPerNode ?? Infinity;
  const wholeSockets = shape.unit === 'socket' && shape.request.specialized === null;
  if (!wholeSockets && Math.min(perSocket, perNode) === Infinity)
    return { counts: free.map(({ length }) => length), allowance: Infinity };

  const own = bySocket(Bits.without(held ?? Bits.EMPTY, Bits.of(free.flat())), type);
  const { socketLimitBoundsEachJob, socketLimitCountsOthers, nodeLimitCountsOthers } = shape.settings.rules;
  const sockets = free.map(({ length }, socket) => {
    const used = at(own, socket).length;
    const seen = held === null ? type.coresPerSocket - length : used;
    const shunned = wholeSockets && seen > 0;
    // MaxCPUsPerSocket closes the socket only when the partition has reached it.
    const isFull = (socketLimitCountsOthers ? seen : used) * threads >= perSocket;
    const most = socketLimitBoundsEachJob ? Math.floor(perSocket / threads) : Infinity;
    const charged = nodeLimitCountsOthers ? seen : used;
    const isChargedWhole = charged > 0 && (shunned || (isFull && !socketLimitBoundsEachJob));
    return {
      open: shunned || isFull ? 0 : Math.min(length, most),
      charged: isChargedWhole ? charged + length : charged,
    };
  });
  const counts = sockets.map(({ open }) => open);
  const left = perNode - threads * sumBy(sockets, ({ charged }) => charged);
  if (sum(counts) * threads <= left) return { counts, allowance: Infinity };
  return { counts, allowance: shape.wholeNodes ? 0 : Math.max(0, left) };
}
