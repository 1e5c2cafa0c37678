import * as Bits from '../../../../base/bitmap';
import type { DeviceIndex } from '../../../../base/indexes';
import { sumBy } from '../../../../base/lists';
import { isSharedGres, type GresGroup, type NodeGres } from '../../../../model/gres';
import type { NodeLoad } from '../../node-load';

/** A GRES's types, or the one nameless kind of an untyped GRES. */
export const kindsOf = (gres: NodeGres): readonly { name: string | null; count: number }[] =>
  gres.types.length > 0 ? gres.types : [{ name: null, count: gres.count }];

export const usedCount = ({ gres }: NodeLoad, name: string, type: string | null = null): number =>
  sumBy(gres, (grant) => (grant.name === name && (type === null || grant.type === type) ? grant.count : 0));

export const freeCount = (load: NodeLoad, { name, count }: NodeGres): number => count - usedCount(load, name);

export function usedDevices({ gres }: NodeLoad, name: string): Bits.Bitmap<DeviceIndex> {
  let used: Bits.Bitmap<DeviceIndex> = Bits.EMPTY;
  for (const grant of gres) if (grant.name === name) used = Bits.union(used, grant.devices);
  return used;
}

export const usedShares = ({ gres }: NodeLoad, name: string, device: number): number =>
  sumBy(gres, (grant) => (grant.name === name ? (grant.shares?.[device] ?? 0) : 0));

/** A GPU that is shared out cannot be had whole, nor the reverse. */
export function takenTheOtherWay(load: NodeLoad, name: string): Bits.Bitmap<DeviceIndex> {
  if (isSharedGres(name)) return usedDevices(load, 'gpu');
  return name === 'gpu' ? Bits.union(usedDevices(load, 'mps'), usedDevices(load, 'shard')) : Bits.EMPTY;
}

/** Under `one_sharing`, once one GPU is shared out no other can be. */
export const mustUseBusyGpu = (load: NodeLoad, gres: NodeGres): boolean =>
  gres.sharing === 'one' && usedCount(load, gres.name) > 0;

/** How much is free in each group of a GRES. */
export function freeInGroups(load: NodeLoad, gres: NodeGres): (group: GresGroup) => number {
  const other = takenTheOtherWay(load, gres.name);
  if (!isSharedGres(gres.name)) {
    const taken = Bits.union(other, usedDevices(load, gres.name));
    return ({ devices }) => Bits.count(Bits.without(devices, taken));
  }
  return ({ devices, count }) => {
    const used = usedShares(load, gres.name, Bits.first(devices) ?? 0);
    return Bits.overlaps(devices, other) || (used === 0 && mustUseBusyGpu(load, gres)) ? 0 : count - used;
  };
}
