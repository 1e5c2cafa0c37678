import * as Bits from '../../../../base/bitmap';
import type { DeviceIndex } from '../../../../base/indexes';
import { at, cached, sumBy } from '../../../../base/lists';
import { Recent } from '../../../../base/recent';
import type { NodeType } from '../../../../model/cluster';
import { isSharedGres, type GresGrant, type NodeGres } from '../../../../model/gres';
import { grantsKey, type NodeLoad } from '../../node-load';
import { usedCount, usedDevices } from '../offer/free-gres';
import type { Offer, SocketCores } from '../offer/offer';
import type { JobDemand, Shape } from '../../shape';
import { DevicePicker } from './device-picker';
import * as pick from './pick-devices';
import type { TaskShare } from './share-tasks';
import { tasksBySocket } from './socket-tasks';

export interface SettledNode {
  readonly offer: Offer;
  readonly cores: SocketCores;
  readonly share: TaskShare;
}

const kindsOf = (gres: NodeGres): readonly { name: string | null; count: number }[] =>
  gres.types.length > 0 ? gres.types : [{ name: null, count: gres.count }];

/** One grant for each type among the devices. */
function grantDevices(gres: NodeGres, devices: readonly DeviceIndex[], shares: readonly number[] | null): GresGrant[] {
  return kindsOf(gres).flatMap(({ name: type }) => {
    const own = devices.filter((device) => type === null || at(gres.devices, device).type === type);
    const count = shares ? sumBy(own, (device) => at(shares, device)) : own.length;
    return count > 0
      ? [
          {
            name: gres.name,
            type,
            count,
            devices: Bits.of(own),
            shares: shares?.map((held, device) => (own.includes(device as DeviceIndex) ? held : 0)) ?? null,
          },
        ]
      : [];
  });
}

/** Without topology a job gets the lowest free devices, or a bare count from the first types that have any. */
export function grantCount(gres: NodeGres, demand: JobDemand, load: NodeLoad, count: number): GresGrant[] {
  const inUse = usedDevices(load, gres.name);
  if (gres.devices.length > 0)
    return grantDevices(
      gres,
      gres.devices
        .filter(({ index, type }) => !Bits.has(inUse, index) && (demand.type ?? type) === type)
        .map(({ index }) => index)
        .slice(0, count),
      null,
    );
  if (gres.noConsume) return [{ name: gres.name, type: demand.type, count: 0, devices: Bits.EMPTY, shares: null }];
  if (demand.type === null && gres.types.length > 0 && !demand.perNode)
    return [{ name: gres.name, type: null, count, devices: Bits.EMPTY, shares: null }];
  let left = count;
  return kindsOf(gres).flatMap(({ name: type, count: all }) => {
    const taken =
      demand.type === null || demand.type === type ? Math.min(left, all - usedCount(load, gres.name, type)) : 0;
    left -= taken;
    return taken > 0 ? [{ name: gres.name, type, count: taken, devices: Bits.EMPTY, shares: null }] : [];
  });
}

/** Of a typed count, Slurm gives an untyped demand only what it asks by the node. The rest is used up to no end. */
export const isLost = ({ name, type, count, devices }: GresGrant, { gres }: NodeType): boolean =>
  type === null && count > 0 && Bits.isEmpty(devices) && gres.some((own) => own.name === name && own.types.length > 0);

/** A job on whole nodes gets all their GRES, except the explicit ones; and shares instead of GPUs if it asked for shares. */
function wholeNodeGres({ demands }: Shape, type: NodeType, asked: readonly GresGrant[]): GresGrant[] {
  const wants = (name: string): boolean => demands.some((demand) => demand.name === name);
  return type.gres.flatMap((gres) => {
    const shared = isSharedGres(gres.name);
    if (gres.explicit || gres.noConsume) return asked.filter(({ name }) => name === gres.name);
    if (shared ? !wants(gres.name) : gres.name === 'gpu' && (wants('mps') || wants('shard'))) return [];
    if (gres.devices.length === 0)
      return kindsOf(gres).map(({ name, count }) => ({
        name: gres.name,
        type: name,
        count,
        devices: Bits.EMPTY,
        shares: null,
      }));
    return grantDevices(
      gres,
      gres.devices.flatMap(({ index, count }) => (count > 0 ? [index] : [])),
      shared ? gres.devices.map(({ count }) => count) : null,
    );
  });
}

function takeDevices(site: pick.DeviceSite, spare: number): boolean {
  const { demand } = site.picker.stock;
  if (isSharedGres(demand.name)) return pick.takeShared(site);
  pick.takeForRestrictedCores(site);
  if (demand.perNode) return pick.takePerNode(site);
  if (demand.perSocket) return pick.takePerSocket(site);
  if (demand.perTask && site.tasks) return pick.takePerTask(site, site.tasks);
  pick.takeTowardsTotal(site, spare);
  return true;
}

/** What is asked by the node comes out the same on a node with the same load and cores. */
const repeats = (a: SettledNode, b: SettledNode): boolean => a.cores === b.cores && a.offer.gres === b.offer.gres;

/** One demand's grants on each node; null where the devices cannot be found after all. */
function grantDemand(shape: Shape, demand: JobDemand, nodes: readonly SettledNode[]): GresGrant[][] | null {
  const tasks = demand.perTask
    ? tasksBySocket(
        shape,
        nodes.map((node) => ({ ...node, type: node.offer.load.type })),
      )
    : null;
  if (demand.perTask && !tasks) return null;
  const sites = nodes.map(({ offer, cores }, place) => {
    const stock = at(
      offer.gres.filter((candidate) => candidate.demand === demand),
      0,
    );
    return { shape, cores, picker: new DevicePicker(stock, offer.load), tasks: tasks?.[place] ?? null };
  });
  let missing = demand.overall;
  const counts: (number | null)[] = [];
  for (const [place, site] of sites.entries()) {
    const twin = sites[place - 1];
    if (twin && repeats(at(nodes, place - 1), at(nodes, place)) && demand.perNode && !demand.perTask) {
      site.picker = twin.picker;
      counts.push(counts[place - 1] ?? null);
      continue;
    }
    const {
      stock: { gres },
      load,
    } = site.picker;
    const spare = missing - (sites.length - place - 1);
    const count =
      gres.groups.length === 0 ? pick.countWithoutTopology(site, gres.count - usedCount(load, gres.name), spare) : null;
    if (count === null && !takeDevices(site, spare)) return null;
    missing -= count ?? site.picker.picked.length;
    counts.push(count);
  }
  if (!demand.perNode && !demand.perSocket && !demand.perTask && counts.includes(null)) {
    for (const [place, site] of sites.entries())
      if (missing > 0 && counts[place] === null) missing = pick.takeRemainder(site, missing);
    if (missing > 0) return null;
  }
  const granted = new Map<DevicePicker, GresGrant[]>();
  return sites.map(({ picker }, place) => {
    const count = counts[place] ?? null;
    return cached(granted, picker, () =>
      count === null
        ? grantDevices(picker.stock.gres, picker.picked, isSharedGres(demand.name) ? picker.shares : null)
        : grantCount(picker.stock.gres, demand, picker.load, count),
    );
  });
}

const NO_GRES: readonly GresGrant[] = [];

const MOST_KEPT = 4096;

const grantsSeen = new Recent<string, readonly GresGrant[]>(MOST_KEPT);

/** A long run keeps every allocation, and few of their grants differ. */
const sharedCopy = (grants: readonly GresGrant[]): readonly GresGrant[] =>
  cached(grantsSeen, grantsKey(grants), () => grants);

/** Each node's GRES for a job whose cores are settled. */
export function grantGres(shape: Shape, nodes: readonly SettledNode[]): (readonly GresGrant[])[] | null {
  if (shape.demands.length === 0 && !shape.wholeNodes) return nodes.map(() => NO_GRES);
  const byDemand = shape.demands.map((demand) => grantDemand(shape, demand, nodes));
  if (byDemand.includes(null)) return null;
  let previous = NO_GRES;
  return nodes.map(({ offer }, place) => {
    const alike =
      nodes[place - 1]?.offer.load === offer.load &&
      byDemand.every((grants) => grants?.[place] === grants?.[place - 1]);
    if (alike) return previous;
    const asked = NO_GRES.concat(...byDemand.map((grants) => grants?.[place] ?? NO_GRES));
    const granted = shape.wholeNodes ? wholeNodeGres(shape, offer.load.type, asked) : asked;
    return (previous = granted.length > 0 ? sharedCopy(granted) : NO_GRES);
  });
}
