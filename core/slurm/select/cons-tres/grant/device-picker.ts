import * as Bits from '../../../../base/bitmap';
import type { DeviceIndex } from '../../../../base/indexes';
import { at, bump, filled, upTo } from '../../../../base/lists';
import type { NodeLoad } from '../../node-load';
import { mustUseBusyGpu, usedDevices, usedShares } from '../offer/free-gres';
import type { GresOffer } from '../offer/offer';

/** A socket, or the devices that are near every socket. */
export type Source = number | 'anywhere';

/** Picks one GRES's devices on one node. */
export class DevicePicker {
  picked: DeviceIndex[] = [];
  /** For MPS and shards. */
  readonly shares: number[];
  private readonly inUse: Bits.Bitmap<DeviceIndex>;
  private readonly order: DeviceIndex[];
  private readonly linksToPicked: number[];

  constructor(
    readonly stock: GresOffer,
    readonly load: NodeLoad,
  ) {
    const { devices, name } = stock.gres;
    this.inUse = usedDevices(load, name);
    this.order = devices.map(({ index }) => index);
    this.shares = filled(devices.length, 0);
    this.linksToPicked = filled(devices.length, 0);
  }

  get linked(): boolean {
    return this.stock.gres.devices.some(({ links }) => links !== null);
  }

  linksBetween(from: DeviceIndex, to: DeviceIndex): number {
    return this.stock.gres.devices[from]?.links?.[to] ?? 0;
  }

  private devicesAt(source: Source): Bits.Bitmap<DeviceIndex> {
    return source === 'anywhere' ? this.stock.devicesAnywhere : (this.stock.devicesBySocket[source] ?? Bits.EMPTY);
  }

  freeAt(source: Source): number {
    return Bits.count(Bits.without(this.devicesAt(source), this.inUse));
  }

  restartLinks(): void {
    this.order.sort((a, b) => a - b);
    this.linksToPicked.fill(0);
    this.followLinks(this.picked);
  }

  /** Slurm sorts by links to the devices picked so far, and does so with the fewest first. */
  private followLinks(devices: readonly DeviceIndex[]): void {
    for (const device of devices) {
      for (const other of this.order)
        if (other !== device && !Bits.has(this.inUse, other))
          bump(this.linksToPicked, other, this.linksBetween(device, other));
    }
    this.order.sort((a, b) => at(this.linksToPicked, a) - at(this.linksToPicked, b));
  }

  /** Takes up to `count` whole devices, and gives how many it found. */
  take(source: Source, count: number, byLinks = this.linked): number {
    const among = Bits.without(this.devicesAt(source), this.inUse);
    let found = 0;
    for (let place = 0; place < this.order.length && found < count; place++) {
      const device = at(this.order, place);
      if (!Bits.has(among, device) || this.picked.includes(device)) continue;
      this.picked.push(device);
      found++;
      if (!byLinks) continue;
      this.followLinks([device]);
      // The search goes on from the second in the new order, not the first.
      place = 0;
    }
    return found;
  }

  /** Takes shares from the GPUs of `sources` in turn, and gives how many are still missing. */
  takeShares(
    sources: readonly Source[],
    count: number,
    rules: { oneGpu: boolean; freshGpu: boolean; leastLoaded: boolean },
  ): number {
    const { gres } = this.stock;
    const free = (device: number): number => at(gres.devices, device).count - usedShares(this.load, gres.name, device);
    const emptiness = (device: number): number =>
      Math.floor((free(device) * gres.count) / (at(gres.devices, device).count || Infinity));
    const order = upTo(gres.devices.length).sort((a, b) =>
      rules.leastLoaded ? emptiness(b) - emptiness(a) : 0,
    ) as DeviceIndex[];
    const busyOnly = mustUseBusyGpu(this.load, gres);
    let missing = count;
    for (const device of sources.flatMap((source) =>
      order.filter((candidate) => Bits.has(this.devicesAt(source), candidate)),
    )) {
      const left = free(device) - at(this.shares, device);
      const barred = (busyOnly && !Bits.has(this.inUse, device)) || (rules.freshGpu && this.picked.includes(device));
      if (missing === 0 || barred || left < (rules.oneGpu ? missing : 1)) continue;
      bump(this.shares, device, Math.min(left, missing));
      missing -= Math.min(left, missing);
      if (!this.picked.includes(device)) this.picked.push(device);
    }
    return missing;
  }
}
