import { compareNames } from '../../base/hostlist';
import { maxBy, unique, upTo } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import { isMigInstance, isSharedGres } from '../../model/gres';
import { capabilityFiles } from '../load/pci-gpus';
import { nameProblem } from './check-draft';
import { coresAt, rangesOf, withCores, type Device, type Layout } from './devices';
import { localityCores, type Locality } from './draft';

/** `device` is a place in the drawing's `devices`. */
export type DeviceEdit =
  | { readonly kind: 'add'; readonly name: string; readonly locality: Locality | null }
  | { readonly kind: 'move'; readonly device: number; readonly locality: Locality | null }
  /** Whether `Cores=` tells Slurm where it sits. */
  | { readonly kind: 'tie'; readonly device: number; readonly tied: boolean }
  | { readonly kind: 'remove'; readonly device: number }
  /** Zero takes the link away. */
  | { readonly kind: 'link'; readonly device: number; readonly other: number; readonly count: number }
  | { readonly kind: 'split'; readonly device: number; readonly instances: number; readonly profile: string }
  /** With `all`, every device of its name that is no MIG instance gets the type. */
  | { readonly kind: 'retype'; readonly device: number; readonly type: string; readonly all?: boolean }
  /** Shares every GPU out in one way, or in none. */
  | { readonly kind: 'share'; readonly name: 'mps' | 'shard' | null; readonly each: number }
  | { readonly kind: 'shares'; readonly device: number; readonly name: string; readonly count: number };

type Edit<Kind> = Extract<DeviceEdit, { kind: Kind }>;
type Devices = readonly Device[];

const FILE_STEMS = new Map([
  ['gpu', '/dev/nvidia'],
  ['nic', '/dev/infiniband/uverbs'],
]);
/** Where the kernel starts numbering /dev/dri/renderD. */
const FIRST_RENDER_NODE = 128;

/** The lowest free name like those of the node's other such devices. */
function freeFile(devices: Devices, name: string): string {
  const like = devices.find((device) => device.name === name)?.files[0] ?? '';
  const [, stem = FILE_STEMS.get(name) ?? `/dev/${name}`, first = '0'] = /^(.*?)(\d+)$/.exec(like) ?? [];
  const used = new Set(devices.flatMap(({ files }) => files));
  let number = Number(first) >= FIRST_RENDER_NODE ? FIRST_RENDER_NODE : 0;
  while (used.has(stem + number)) number++;
  return stem + number;
}

function located(device: Device, layout: Layout, locality: Locality | null): Device {
  const placed = withCores(device, locality && coresAt(layout, locality));
  return { ...placed, locality, near: locality && rangesOf(localityCores(layout.draft, locality)) };
}

function withType(device: Device, type: string | null): Device {
  return { ...device, type, values: { ...device.values, Type: type } };
}

/** Slurm wants a type on every device of a name or on none, so those without one get their line's, or else `fallback`. */
const allTyped = (devices: Devices, name: string, fallback: string): Device[] =>
  devices.map((device) =>
    device.name === name && device.type === null ? withType(device, device.line?.type ?? fallback) : device,
  );

/** A new device is like the last whole one of its name. One that gres.conf already lists is taken first. */
function add(devices: Devices, layout: Layout, { name, locality }: Edit<'add'>): Device[] {
  const kin = devices.filter((device) => device.name === name);
  const counted = kin.filter(({ spare }) => !spare);
  const model = counted.findLast((device) => !isMigInstance(device));
  const shares = (model ?? counted[0])?.shares ?? new Map<string, number>();
  const id = maxBy(devices, (device) => device.id) + 1;
  const listed = kin.find((device) => device.spare && !isMigInstance(device));
  if (listed) {
    const type = counted[0]?.type === null ? null : listed.type;
    const taken = { ...listed, id, type, shares, spare: false };
    return devices.with(devices.indexOf(listed), locality ? located(taken, layout, locality) : taken);
  }
  const file = freeFile(devices, name);
  const alike = counted.filter((device) => device.type === model?.type && !isMigInstance(device));
  const neighbour = alike.findLast(({ files: [own = ''] }) => compareNames(own, file) < 0) ?? model ?? kin.at(-1);
  const type = model ? model.type : counted.some((device) => device.type !== null) ? 'whole' : null;
  const fresh: Device = {
    id,
    name,
    type,
    files: [file],
    spare: false,
    line: neighbour?.line ?? null,
    values: { ...(!model && { Type: type }), Links: null },
    locality: null,
    cores: neighbour?.cores ?? null,
    near: null,
    links: null,
    shares,
  };
  return devices.toSpliced(
    neighbour ? devices.indexOf(neighbour) + 1 : devices.length,
    0,
    located(fresh, layout, locality),
  );
}

function split(devices: Devices, parent: Device, { instances, profile }: Edit<'split'>): Device[] {
  const [file = ''] = parent.files;
  const parts = upTo(instances).map((part) => ({
    ...withType(parent, profile),
    id: parent.id + (part + 1) / (instances + 1),
    links: null,
    files: [file, ...capabilityFiles(file, part + 1)],
  }));
  return allTyped(devices.toSpliced(devices.indexOf(parent), 1, ...parts), parent.name, 'whole');
}

function link(devices: Devices, own: Device, { other, count }: Edit<'link'>): Result<Devices, string> {
  const peer = devices.find(({ id, name }) => id === other && name === own.name && id !== own.id);
  if (!peer) return fail('A link joins two devices of one name.');
  if ((own.links?.get(other) ?? 0) === count && (peer.links?.get(own.id) ?? 0) === count) return succeed(devices);
  const joined = (device: Device, to: Device): Device => ({
    ...device,
    links: new Map([...(device.links ?? []), [to.id, count]]),
  });
  const linked = devices.map((device) =>
    device === own ? joined(own, peer) : device === peer ? joined(peer, own) : device,
  );
  const hasLink = ({ name, links }: Device): boolean =>
    name === own.name && [...(links?.values() ?? [])].some((connections) => connections > 0);
  if (linked.some(hasLink)) return succeed(linked);
  return succeed(linked.map((device) => (device.name === own.name ? { ...device, links: null } : device)));
}

function retype(devices: Devices, own: Device, { type, all }: Edit<'retype'>): Result<Devices, string> {
  const kin = devices.filter(({ name }) => name === own.name);
  const change = (chosen: readonly Device[]): Device[] =>
    devices.map((device) => (chosen.includes(device) ? withType(device, type || null) : device));
  if (type === '') {
    if (unique(kin.filter(({ spare }) => !spare).map((device) => device.type)).length > 1)
      return fail(`Slurm wants a type on every ${own.name} of a node or on none, and the others have other types.`);
    return succeed(own.type === null ? devices : change(kin));
  }
  const chosen = all ? kin.filter((device) => device === own || !isMigInstance(device)) : [own];
  return succeed(allTyped(change(chosen.filter((device) => device.type !== type)), own.name, type));
}

function problemOf(edit: DeviceEdit): string | null {
  const count = 'count' in edit ? edit.count : 'each' in edit ? edit.each : 0;
  if (!Number.isSafeInteger(count) || count < 0) return 'Counts must be whole numbers, zero or more.';
  if (edit.kind === 'add')
    return isSharedGres(edit.name) ? `${edit.name} shares out GPUs: select a GPU to set it.` : nameProblem(edit.name);
  if (edit.kind === 'split') return nameProblem(edit.profile);
  return edit.kind === 'retype' && edit.type !== '' ? nameProblem(edit.type) : null;
}

export function editDevices(devices: Devices, layout: Layout, edit: DeviceEdit): Result<Devices, string> {
  const problem = problemOf(edit);
  if (problem !== null) return fail(problem);
  if (edit.kind === 'add') return succeed(add(devices, layout, edit));
  if (edit.kind === 'share') {
    const shares = new Map(edit.name === null ? [] : [[edit.name, edit.each]]);
    return succeed(devices.map((device) => (device.name === 'gpu' && !device.spare ? { ...device, shares } : device)));
  }
  const own = devices.find(({ id, spare }) => id === edit.device && !spare);
  if (!own) return fail('That device is no longer on the node.');
  const replaced = (device: Device): Result<Devices, string> => succeed(devices.with(devices.indexOf(own), device));
  switch (edit.kind) {
    case 'move':
      return replaced(located(own, layout, edit.locality));
    case 'tie': {
      if (!own.locality) return edit.tied ? succeed(devices) : replaced(withCores(own, null));
      if (edit.tied) return replaced(withCores(own, coresAt(layout, own.locality)));
      return replaced({
        ...withCores(own, null),
        near: own.near ?? rangesOf(localityCores(layout.draft, own.locality)),
      });
    }
    case 'remove':
      return succeed(devices.filter((device) => device !== own));
    case 'link':
      return link(devices, own, edit);
    case 'split':
      return isMigInstance(own) ? fail('That is a MIG instance already.') : succeed(split(devices, own, edit));
    case 'retype':
      return retype(devices, own, edit);
    case 'shares':
      return replaced({ ...own, shares: new Map([...own.shares, [edit.name, edit.count]]) });
  }
}
