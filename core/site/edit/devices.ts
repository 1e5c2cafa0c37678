import * as Bits from '../../base/bitmap';
import { compareNames } from '../../base/hostlist';
import type { CoreIndex } from '../../base/indexes';
import { at, groupBy } from '../../base/lists';
import { formatRanges } from '../../base/ranges';
import { isMigInstance, isSharedGres, type GresDevice } from '../../model/gres';
import type { Values } from '../../syntax/config/text-edits';
import { validCores, widenToSocket } from '../load/gres-affinity';
import type { GresLine } from '../load/gres-lines';
import { detectorOfType, type LoadedType } from '../load/nodes';
import { localityCores, localityOf, type NodeDraft, type Locality } from './draft';
import { declares } from './gres-conf';
import type { SlurmShape } from './node-keys';
import type { Site } from './site';

/** A device of a node type while it is edited: what the files say of it, and what is to change on its line. */
export interface Device {
  /** Its place in the drawing before the edit. The MIG instances of a GPU come straight after its place. */
  readonly id: number;
  readonly name: string;
  /** The type that `Gres=` counts it under. */
  readonly type: string | null;
  readonly files: readonly string[];
  /** gres.conf lists it, and `Gres=` does not count it. */
  readonly spare: boolean;
  /** The line that lists it, or that its line is to be a copy of. */
  readonly line: GresLine | null;
  readonly values: Values;
  readonly locality: Locality | null;
  /** What `Cores=` says; null where it says nothing, or something that Slurm refuses. */
  readonly cores: Bits.Bitmap<CoreIndex> | null;
  /** The cores that it is known to be wired to, as the hardware facts give them. */
  readonly near: string | null;
  /** The connections to other devices, by their ids; null without `Links=`. */
  readonly links: ReadonlyMap<number, number> | null;
  /** Its shares of MPS or shards, by GRES name. */
  readonly shares: ReadonlyMap<string, number>;
}

/** A drawing of a node, and the sockets that Slurm sees in it. */
export interface Layout {
  readonly draft: NodeDraft;
  readonly shape: SlurmShape;
}

export const rangesOf = (cores: Bits.Bitmap<CoreIndex>): string => formatRanges(Bits.members(cores));

/** The `Cores=` of a device with this locality. Slurm takes one socket or the whole node. */
export const coresAt = ({ draft, shape }: Layout, locality: Locality | null): Bits.Bitmap<CoreIndex> =>
  locality ? widenToSocket(localityCores(draft, locality), shape) : Bits.span(0, shape.sockets * shape.coresPerSocket);

export function withCores(device: Device, cores: Bits.Bitmap<CoreIndex> | null): Device {
  if (cores !== null && cores === device.cores) return device;
  return { ...device, cores, values: { ...device.values, Cores: cores === null ? null : rangesOf(cores) } };
}

function acceptedCores({ type }: LoadedType, line: GresLine | null): Bits.Bitmap<CoreIndex> | null {
  return line?.cores ? validCores(line.cores, type) : null;
}

/** A line without NodeName is other nodes' business, if they declare its GRES and this type does not. */
export const isForeign = ({ types }: Site, loaded: LoadedType, line: GresLine): boolean =>
  line.nodes === null && !declares(loaded, line.name) && types.some((type) => declares(type, line.name));

export const listsDevices = ({ name, devices }: GresLine): boolean =>
  name !== null && !isSharedGres(name) && devices.length > 0;

/** For each GPU, the cores that it is known to be wired to. */
export const wiringOf = ({ facts, type }: LoadedType): readonly (string | null)[] =>
  (facts.gpus ? undefined : facts.gpuCores) ??
  type.hardware.gpuCores.map((cores) => (cores === null ? null : rangesOf(cores)));

function countedDevices(loaded: LoadedType, draft: NodeDraft): Device[] {
  const { type, gresLines } = loaded;
  const wiring = wiringOf(loaded);
  const lineOf = ({ line }: GresDevice): GresLine | null =>
    gresLines
      .filter(listsDevices)
      .find(({ statement }) => statement.file === line?.file && statement.line === line.line) ?? null;
  const devices: Device[] = [];
  for (const { name, devices: own } of type.gres.filter(({ sharing }) => !sharing)) {
    const first = devices.length;
    const sharing = name === 'gpu' ? draft.sharing : [];
    for (const device of own) {
      const line = lineOf(device);
      devices.push({
        id: first + device.index,
        name,
        type: device.type,
        files: device.files,
        spare: false,
        line,
        values: {},
        locality: at(draft.devices, first + device.index).locality,
        cores: acceptedCores(loaded, line),
        near: name === 'gpu' ? (wiring[device.index] ?? null) : null,
        links: line?.links && device.links ? new Map(device.links.map((count, other) => [first + other, count])) : null,
        shares: new Map(sharing.map((shared) => [shared.name, shared.shares[device.index] ?? 0])),
      });
    }
  }
  return devices;
}

/** A type's devices in the order of gres.conf, and then those that it does not list. */
export function devicesOf(site: Site, loaded: LoadedType, draft: NodeDraft): Device[] {
  const counted = countedDevices(loaded, draft);
  const byLine = groupBy(counted, ({ line }) => line);
  let nextId = counted.length;
  const listed = loaded.gresLines
    .filter((line) => listsDevices(line) && !isForeign(site, loaded, line))
    .flatMap((line) => {
      const placeOf = ({ files }: Device): number => line.devices.findIndex((listed) => listed[0] === files[0]);
      const own = byLine.get(line)?.sort((a, b) => placeOf(a) - placeOf(b)) ?? [];
      const cores = acceptedCores(loaded, line);
      const spares = line.devices.slice(own.length).map((files) => ({
        id: nextId++,
        name: line.name ?? '',
        type: line.type,
        files,
        spare: true,
        line,
        values: {},
        locality: localityOf(draft, cores),
        cores,
        near: null,
        links: null,
        shares: new Map<string, number>(),
      }));
      return [...own, ...spares];
    });
  return [...listed, ...(byLine.get(null) ?? [])];
}

/**
 * The devices of one name as Slurm numbers them: type by type as `Gres=` has them, and then as gres.conf does. Under
 * AutoDetect they keep the order of the bus, or else of their files, and MIG instances come last.
 */
export function inSlurmOrder(loaded: LoadedType, devices: readonly Device[], name: string): Device[] {
  const counted = devices.filter((device) => device.name === name && !device.spare);
  const firstId = (same: readonly Device[]): number => Math.min(...same.map(({ id }) => id));
  const byType = [...groupBy(counted, ({ type }) => type).values()].sort((a, b) => firstId(a) - firstId(b)).flat();
  const detector = name === 'gpu' ? detectorOfType(loaded) : null;
  if (!detector) return byType;
  if (loaded.facts.gpus || counted.some(({ links }) => links)) byType.sort((a, b) => a.id - b.id);
  else if (counted.every(({ line }) => line)) byType.sort((a, b) => compareNames(a.files.join(), b.files.join()));
  const isLast = (device: Device): number => Number(detector.findsMig && isMigInstance(device));
  return byType.sort((a, b) => isLast(a) - isLast(b));
}

/** Carries where a device sits, and what `Cores=` says of that, over to the node's new shape. */
export function reshaped(device: Device, from: Layout, to: Layout): Device {
  const { locality, cores } = device;
  const saysItsLocality = cores === coresAt(from, locality);
  const moved =
    cores === null
      ? device
      : withCores(device, coresAt(to, saysItsLocality ? locality : localityOf(from.draft, cores)));
  if (locality === null) return moved;
  const near = localityCores(to.draft, locality);
  // Once Cores= has to name the whole node, only the hardware facts can remember the socket.
  const forgotten = moved.cores !== null && localityOf(to.draft, moved.cores) === null;
  const follows = device.near === null ? forgotten : near !== localityCores(from.draft, locality);
  return follows ? { ...moved, near: rangesOf(near) } : moved;
}
