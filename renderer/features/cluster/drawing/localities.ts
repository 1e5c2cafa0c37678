import { upTo, type DeviceDraft, type NodeDraft, type Locality } from '../../../../core/app';

/** A socket, NUMA domain or L3 group: a box of the drawing, which holds smaller boxes or else cores. */
export interface Region {
  readonly locality: Locality;
  readonly label: string;
  /** Its number among what Slurm takes for sockets, where a switch makes it one. */
  readonly slurmSocket: number | null;
  readonly firstCore: number;
  readonly cores: number;
  readonly parts: readonly Region[];
}

type Level = NonNullable<Locality['within']>['level'];

const LEVEL_NAMES = { numa: 'NUMA ', l3: 'L3 #' } as const;

export const localityKey = (locality: Locality | null): string =>
  locality
    ? `${locality.socket}${locality.within ? `/${locality.within.level}/${locality.within.index}` : ''}`
    : 'none';

const partsOf = (draft: NodeDraft, level: Level): number =>
  level === 'numa' ? draft.numaPerSocket : draft.l3PerSocket;

/** L3 groups are drawn inside NUMA domains where they divide them. */
function levelsOf({ numaPerSocket: numa, l3PerSocket: l3, socketsAs }: NodeDraft): Level[] {
  if (l3 > numa && l3 % numa === 0) return numa > 1 ? ['numa', 'l3'] : ['l3'];
  if (socketsAs === 'l3' && l3 !== numa) return ['l3'];
  return numa > 1 ? ['numa'] : [];
}

export function regionsOf(draft: NodeDraft): Region[] {
  const { sockets, coresPerSocket, socketsAs } = draft;
  const slurmCores = socketsAs === 'sockets' ? null : coresPerSocket / partsOf(draft, socketsAs);
  function region(
    locality: Locality,
    label: string,
    firstCore: number,
    cores: number,
    [level, ...deeper]: readonly Level[],
  ): Region {
    const size = level ? coresPerSocket / partsOf(draft, level) : cores;
    const parts = (level && Number.isInteger(size) ? upTo(cores / size) : []).map((part) => {
      const first = firstCore + part * size;
      const within = { level: level ?? 'numa', index: (first % coresPerSocket) / size };
      return region(
        { socket: locality.socket, within },
        `${LEVEL_NAMES[within.level]}${first / size}`,
        first,
        size,
        deeper,
      );
    });
    return { locality, label, firstCore, cores, parts, slurmSocket: cores === slurmCores ? firstCore / cores : null };
  }
  return upTo(sockets).map((socket) =>
    region({ socket, within: null }, `Socket ${socket}`, socket * coresPerSocket, coresPerSocket, levelsOf(draft)),
  );
}

export const flatten = (regions: readonly Region[]): Region[] =>
  regions.flatMap((region) => [region, ...flatten(region.parts)]);

/** The box that a device is drawn in: its own, or its socket's where that level is not drawn. */
export const regionOf = (all: readonly Region[], locality: Locality | null): Region | undefined =>
  all.find((region) => localityKey(region.locality) === localityKey(locality)) ??
  all.find((region) => region.locality.socket === locality?.socket);

/** Devices are numbered among those of their name, as Slurm numbers them. */
export const rankOf = (devices: readonly DeviceDraft[], place: number): number =>
  devices.slice(0, place).filter(({ name }) => name === devices[place]?.name).length;

export function deviceLabel(devices: readonly DeviceDraft[], place: number): string {
  const name = devices[place]?.name ?? '';
  return `${name === 'gpu' || name === 'nic' ? name.toUpperCase() : name} ${rankOf(devices, place)}`;
}

export const linkCount = (devices: readonly DeviceDraft[], from: number, to: number): number =>
  devices[from]?.name === devices[to]?.name ? Math.max(0, devices[from]?.links?.[rankOf(devices, to)] ?? 0) : 0;

/** Where a device goes when the user does not say: on the socket with the fewest of its name. */
export function emptiestSocket({ sockets, devices }: NodeDraft, name: string): Locality {
  const counts = upTo(sockets).map(
    (socket) => devices.filter((device) => device.name === name && device.locality?.socket === socket).length,
  );
  return { socket: counts.indexOf(Math.min(...counts)), within: null };
}

/** Rows of a power of two where that divides the cores, so that a box of cores is a tidy block. */
export function columnsFor(cores: number): number {
  const widest = Math.min(12, Math.ceil(Math.sqrt(cores * 2)));
  const even =
    upTo(widest)
      .map((less) => widest - less)
      .find((columns) => cores % columns === 0) ?? 1;
  return even * 2 > widest ? even : widest;
}

const MOST_BOXES_ACROSS = 4;

const widthOf = ({ parts }: Region): number => (parts[0] ? boxesAcross(parts) * widthOf(parts[0]) : 1);

/** How many of these boxes go in a row, so that the rows are even and the node is no long strip. */
export function boxesAcross(regions: readonly Region[]): number {
  const room = Math.floor(MOST_BOXES_ACROSS / (regions[0] ? widthOf(regions[0]) : 1));
  return Math.max(1, Math.min(regions.length, columnsFor(regions.length), room));
}
