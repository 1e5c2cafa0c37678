import * as Bits from '../../../../base/bitmap';
import type { DeviceIndex } from '../../../../base/indexes';
import { inOrder, sumBy } from '../../../../base/lists';
import type { NodeGres } from '../../../../model/gres';
import type { GresOffer } from '../offer/offer';

/** A socket, or the devices that belong to no socket in particular. */
export type Source = number | 'anywhere';

/** Up to `most` devices from one source, while fewer than `until` have been drawn in all. */
export interface Draw {
  readonly source: Source;
  readonly most: number;
  readonly until: number;
}

/** The whole devices of one GRES on one node. */
export interface Devices {
  readonly offer: GresOffer;
  readonly inUse: Bits.Bitmap<DeviceIndex>;
}

export const devicesAt = ({ devicesAnywhere, devicesBySocket }: GresOffer, source: Source): Bits.Bitmap<DeviceIndex> =>
  source === 'anywhere' ? devicesAnywhere : (devicesBySocket[source] ?? Bits.EMPTY);

export const hasLinks = ({ devices }: NodeGres): boolean => devices.some(({ links }) => links !== null);

export const linksBetween = ({ devices }: NodeGres, from: DeviceIndex, to: DeviceIndex): number =>
  from === to ? 0 : (devices[from]?.links?.[to] ?? 0);

/** Slurm means to prefer the devices with most links to those chosen, and puts them last. Equals keep their order. */
function leastLinkedFirst(
  { offer, inUse }: Devices,
  order: readonly DeviceIndex[],
  chosen: readonly DeviceIndex[],
): readonly DeviceIndex[] {
  const links = (device: DeviceIndex): number =>
    Bits.has(inUse, device) ? 0 : sumBy(chosen, (other) => linksBetween(offer.gres, other, device));
  return inOrder(order, (a, b) => links(a) - links(b));
}

/**
 * The free devices that `draws` find, apart from those `held`. They come lowest first; or with `linkedTo`, by their
 * links to those devices and to each one drawn. Only a source's first device can then be the head of that order.
 */
export function drawDevices(
  devices: Devices,
  held: readonly DeviceIndex[],
  draws: readonly Draw[],
  linkedTo: readonly DeviceIndex[] | null,
): DeviceIndex[] {
  const { offer, inUse } = devices;
  const chosen = hasLinks(offer.gres) ? linkedTo : null;
  const byIndex = offer.gres.devices.map(({ index }) => index);
  let order = chosen ? leastLinkedFirst(devices, byIndex, chosen) : byIndex;
  const drawn: DeviceIndex[] = [];
  for (const { source, most, until } of draws) {
    const count = Math.min(most, until - drawn.length);
    if (count <= 0) continue;
    const free = Bits.members(Bits.without(devicesAt(offer, source), inUse)).filter(
      (device) => !held.includes(device) && !drawn.includes(device),
    );
    if (!chosen) drawn.push(...free.slice(0, count));
    for (let turn = 0; chosen && turn < count; turn++) {
      const next = order.slice(Math.min(1, turn)).find((device) => free.includes(device) && !drawn.includes(device));
      if (next === undefined) break;
      drawn.push(next);
      order = leastLinkedFirst(devices, order, [...chosen, ...drawn]);
    }
  }
  return drawn;
}

/** Of more than `count` devices, the first of the best-linked pair and those with the most links to it. */
export function bestLinked(gres: NodeGres, devices: readonly DeviceIndex[], count: number): readonly DeviceIndex[] {
  if (devices.length <= count) return devices;
  const all = devices.toSorted((a, b) => a - b);
  const pairs = all.flatMap((first, place) =>
    all.slice(place + 1).map((second) => ({ first, links: linksBetween(gres, first, second) })),
  );
  const hub = pairs.sort((a, b) => b.links - a.links)[0]?.first;
  if (hub === undefined) return devices;
  const weakestFirst = all
    .filter((device) => device !== hub)
    .sort((a, b) => linksBetween(gres, hub, a) - linksBetween(gres, hub, b));
  return [hub, ...weakestFirst.slice(all.length - count)];
}
