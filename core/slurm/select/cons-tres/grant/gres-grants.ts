import * as Bits from '../../../../base/bitmap';
import type { DeviceIndex } from '../../../../base/indexes';
import { at, sumBy } from '../../../../base/lists';
import type { NodeType } from '../../../../model/cluster';
import { isSharedGres, type GresGrant, type NodeGres } from '../../../../model/gres';
import type { NodeLoad } from '../../node-load';
import type { JobDemand, Shape } from '../../shape';
import { fillInOrder } from '../dealing';
import { freeCount, kindsOf, usedCount, usedDevices } from '../offer/free-gres';

const bareCount = ({ name }: NodeGres, type: string | null, count: number): GresGrant => ({
  name,
  type,
  count,
  devices: Bits.EMPTY,
  shares: null,
});

/** One grant for each type among the devices. */
export function grantDevices(
  gres: NodeGres,
  devices: readonly DeviceIndex[],
  shares: readonly number[] | null = null,
): GresGrant[] {
  return kindsOf(gres)
    .map(({ name: type }) => {
      const own = devices.filter((device) => type === null || at(gres.devices, device).type === type);
      return {
        name: gres.name,
        type,
        count: shares ? sumBy(own, (device) => at(shares, device)) : own.length,
        devices: Bits.of(own),
        shares: shares?.map((held, device) => (own.includes(device as DeviceIndex) ? held : 0)) ?? null,
      };
    })
    .filter(({ count }) => count > 0);
}

export function grantShares(gres: NodeGres, shares: readonly number[]): GresGrant[] {
  const gpus = gres.devices.map(({ index }) => index).filter((gpu) => at(shares, gpu) > 0);
  return grantDevices(gres, gpus, shares);
}

/** Without topology a job gets the lowest free devices, or a bare count from the first types that have any. */
export function grantCount(gres: NodeGres, demand: JobDemand, load: NodeLoad, count: number): GresGrant[] {
  const suits = (type: string | null): boolean => (demand.type ?? type) === type;
  if (!gres.noConsume && count > freeCount(load, gres)) return [bareCount(gres, demand.type, count)];
  if (gres.devices.length > 0) {
    const inUse = usedDevices(load, gres.name);
    const free = gres.devices.filter(({ index, type }) => suits(type) && !Bits.has(inUse, index));
    return grantDevices(
      gres,
      free.slice(0, count).map(({ index }) => index),
    );
  }
  if (gres.noConsume) return [bareCount(gres, demand.type, 0)];
  if (demand.type === null && gres.types.length > 0 && !demand.perNode) return [bareCount(gres, null, count)];
  const kinds = kindsOf(gres).filter(({ name }) => suits(name));
  const taken = fillInOrder(
    kinds.map((kind) => kind.count - usedCount(load, gres.name, kind.name)),
    count,
  );
  return kinds.map(({ name }, place) => bareCount(gres, name, at(taken, place))).filter((grant) => grant.count > 0);
}

/**
 * Without topology `--gpus-per-socket` counts every socket that the job's cores spread to. Where that is more than is
 * free, the job starts with none. See node-resources/more-sockets-than-gpus.
 */
export const exceedsStock = ({ name, count }: GresGrant, load: NodeLoad): boolean =>
  load.type.gres.some((gres) => gres.name === name && count > freeCount(load, gres));

/** Of a typed count, Slurm gives an untyped demand only what it asks by the node. The rest is used up to no end. */
export const isLost = ({ name, type, count, devices }: GresGrant, { gres }: NodeType): boolean =>
  type === null && count > 0 && Bits.isEmpty(devices) && gres.some((own) => own.name === name && own.types.length > 0);

function grantAll(gres: NodeGres): GresGrant[] {
  const { devices } = gres;
  if (devices.length === 0) return kindsOf(gres).map(({ name, count }) => bareCount(gres, name, count));
  const counts = devices.map(({ count }) => count);
  const indexes = devices.map(({ index }) => index);
  return isSharedGres(gres.name) ? grantShares(gres, counts) : grantDevices(gres, indexes);
}

/** A job on whole nodes gets all their GRES, except the explicit ones; and shares instead of GPUs if it asked for shares. */
export function wholeNodeGres({ demands }: Shape, type: NodeType, asked: readonly GresGrant[]): GresGrant[] {
  const shared = demands.map(({ name }) => name).filter(isSharedGres);
  return type.gres.flatMap((gres) => {
    if (gres.explicit || gres.noConsume) return asked.filter(({ name }) => name === gres.name);
    const passedOver = isSharedGres(gres.name) ? !shared.includes(gres.name) : gres.name === 'gpu' && shared.length > 0;
    return passedOver ? [] : grantAll(gres);
  });
}
