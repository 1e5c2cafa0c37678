import * as Bits from '../../../base/bitmap';
import type { CoreIndex } from '../../../base/indexes';
import { coreCount } from '../../../model/cluster';
import { isSharedGres, type NodeGres } from '../../../model/gres';
import { freeInGroups, usedCount } from '../cons-tres/offer/free-gres';
import type { NodeLoad } from '../node-load';
import type { JobDemand, Shape } from '../shape';

type Cores = Bits.Bitmap<CoreIndex>;

/** Whether `picks` of the sets reach all of `cores`, each pick being the first that reaches most of what is left. */
function reachAll(cores: Cores, sets: readonly Cores[], picks: number): boolean {
  if (Bits.isEmpty(cores)) return true;
  const [left = cores] = sets.map((set) => Bits.without(cores, set)).sort((a, b) => Bits.count(a) - Bits.count(b));
  return picks > 0 && left !== cores && reachAll(left, sets, picks - 1);
}

/**
 * The job gets every core of a node, so the devices that it asks for must between them be near every core: one GPU will
 * not do on a node whose GPUs are each bound to one socket. See node-choice/linear-gpu-near-all-cores.
 */
function nearEveryCore({ settings }: Shape, { type, perNode }: JobDemand, gres: NodeGres, load: NodeLoad): boolean {
  if (gres.groups.length === 0 || (isSharedGres(gres.name) && !settings.select.multipleSharingGres)) return true;
  const all = Bits.span<CoreIndex>(0, coreCount(load.type));
  const free = freeInGroups(load, gres);
  const open = gres.groups.filter((group) => (type ?? group.type) === group.type && free(group) > 0);
  const near = open.map(({ cores }) => cores ?? all);
  return reachAll(all, near, Math.max(1, perNode));
}

export const hasGres = (shape: Shape, load: NodeLoad): boolean =>
  shape.demands.every((demand) => {
    const { name, type, perNode } = demand;
    const gres = load.type.gres.find((candidate) => candidate.name === name);
    if (!gres) return perNode === 0;
    const all = type === null ? gres.count : (gres.types.find((kind) => kind.name === type)?.count ?? 0);
    return all - usedCount(load, name, type) >= perNode && nearEveryCore(shape, demand, gres, load);
  });
