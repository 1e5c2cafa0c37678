import { at, filled, upTo } from '../../base/lists';
import type { DeviceDraft, NodeDraft, Seat } from './draft';

/** Changes to a drawing's devices that have to keep links and shares in step. `device` is a place in `devices`. */
export type DeviceEdit =
  | { readonly kind: 'add'; readonly name: string; readonly seat: Seat | null }
  | { readonly kind: 'move'; readonly device: number; readonly seat: Seat | null }
  | { readonly kind: 'remove'; readonly device: number }
  /** Zero takes the link away. */
  | { readonly kind: 'link'; readonly device: number; readonly other: number; readonly count: number }
  | { readonly kind: 'split'; readonly device: number; readonly instances: number; readonly profile: string }
  | { readonly kind: 'retype'; readonly device: number; readonly type: string }
  | { readonly kind: 'share'; readonly name: 'mps' | 'shard' | null; readonly each: number };

/** `origins` gives, for each new device, the old one that it stands for. Links and shares follow their devices. */
export function rearrange(
  draft: NodeDraft,
  devices: readonly DeviceDraft[],
  origins: readonly (number | null)[],
): NodeDraft {
  const amongItsKind = (list: readonly DeviceDraft[], place: number): number =>
    list.slice(0, place).filter(({ name }) => name === at(list, place).name).length;
  const oldRank = origins.map((origin) => (origin === null ? -1 : amongItsKind(draft.devices, origin)));
  const placesOf = (name: string): number[] => upTo(devices.length).filter((place) => at(devices, place).name === name);
  return {
    ...draft,
    devices: devices.map((device, place) => {
      const same = placesOf(device.name);
      const linked = same.some((other) => at(devices, other).links?.some((count) => count > 0));
      return {
        ...device,
        links: linked
          ? same.map((other) => (other === place ? -1 : Math.max(0, device.links?.[at(oldRank, other)] ?? 0)))
          : null,
      };
    }),
    sharing:
      placesOf('gpu').length === 0
        ? []
        : draft.sharing.map(({ name, shares }) => ({
            name,
            shares: placesOf('gpu').map((place) => shares[at(oldRank, place)] ?? shares[0] ?? 1),
          })),
  };
}

/** Slurm wants a type on every device of a name, or on none. */
function typedAlike(devices: readonly DeviceDraft[], name: string, fallback: string): DeviceDraft[] {
  const typed = devices.some((device) => device.name === name && device.type !== null);
  return devices.map((device) =>
    typed && device.name === name && device.type === null ? { ...device, type: fallback } : device,
  );
}

function split(draft: NodeDraft, { device, instances, profile }: Extract<DeviceEdit, { kind: 'split' }>): NodeDraft {
  const parent = at(draft.devices, device);
  const [file = `/dev/nvidia${device}`] = parent.files;
  const firstCap = Number(/\d+$/.exec(file)?.[0] ?? device) * 135 + 12;
  const cap = (number: number): string => `/dev/nvidia-caps/nvidia-cap${number}`;
  const parts = upTo(instances).map((part) => ({
    ...parent,
    type: profile,
    links: null,
    files: [file, cap(firstCap + part * 9), cap(firstCap + part * 9 + 1)],
  }));
  return rearrange(
    draft,
    typedAlike(draft.devices.toSpliced(device, 1, ...parts), parent.name, 'whole'),
    upTo(draft.devices.length).toSpliced(device, 1, ...filled(instances, device)),
  );
}

function link(draft: NodeDraft, { device, other, count }: Extract<DeviceEdit, { kind: 'link' }>): NodeDraft {
  const same = upTo(draft.devices.length).filter(
    (place) => at(draft.devices, place).name === at(draft.devices, device).name,
  );
  const joined = (a: number, b: number): boolean =>
    a !== b && [a, b].every((place) => place === device || place === other);
  const devices = draft.devices.map((own, place) =>
    same.includes(place)
      ? { ...own, links: same.map((peer, rank) => (joined(place, peer) ? count : (own.links?.[rank] ?? 0))) }
      : own,
  );
  return rearrange(draft, devices, upTo(devices.length));
}

export function editDevices(draft: NodeDraft, edit: DeviceEdit): NodeDraft {
  const { devices } = draft;
  const places = upTo(devices.length);
  switch (edit.kind) {
    case 'add': {
      const type = devices.findLast(({ name }) => name === edit.name)?.type ?? null;
      return rearrange(
        draft,
        [...devices, { name: edit.name, type, files: [], seat: edit.seat, tied: edit.seat !== null, links: null }],
        [...places, null],
      );
    }
    case 'move':
      return {
        ...draft,
        devices: devices.with(edit.device, {
          ...at(devices, edit.device),
          seat: edit.seat,
          misplaced: undefined,
          tied: edit.seat !== null,
        }),
      };
    case 'remove':
      return rearrange(draft, devices.toSpliced(edit.device, 1), places.toSpliced(edit.device, 1));
    case 'link':
      return link(draft, edit);
    case 'split':
      return split(draft, edit);
    case 'retype': {
      const { name, type } = at(devices, edit.device);
      const alike = (device: DeviceDraft): boolean =>
        device.name === name && (edit.type === '' || device.type === type);
      return {
        ...draft,
        devices: devices.map((device) => (alike(device) ? { ...device, type: edit.type || null } : device)),
      };
    }
    case 'share':
      return {
        ...draft,
        sharing:
          edit.name === null
            ? []
            : [{ name: edit.name, shares: devices.flatMap(({ name }) => (name === 'gpu' ? [edit.each] : [])) }],
      };
  }
}
