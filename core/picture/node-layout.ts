import { groupBy, maxBy, upTo } from '../base/lists';
import type { NodeTypeView } from '../service/views/cluster-view';
import type { Box } from './surface';

export const CORE = 34;
const [GAP, PAD, SOCKET_TITLE, DEVICE_HEIGHT, DEVICE_WIDTH, METER] = [4, 9, 22, 42, 68, 20];
export const NODE_TITLE = 32;
/** Between cores, and between cores and their devices: the lines from ranks to GPUs run in these. */
export const [GUTTER, CHANNEL] = [GAP, 15];

export interface DeviceBox extends Box {
  readonly name: string;
  readonly index: number;
}

/** Memory, or a GRES that is only a count. */
export interface MeterBox extends Box {
  readonly gres: string | null;
  readonly total: number;
}

/** Where everything is within a node, shared by all nodes of its type. */
export interface NodeLayout {
  readonly type: NodeTypeView;
  readonly width: number;
  readonly height: number;
  readonly sockets: readonly Box[];
  /** Only where a socket has several. */
  readonly domains: readonly (Box & { readonly id: number })[];
  readonly cores: readonly Box[];
  readonly devices: readonly DeviceBox[];
  readonly meters: readonly MeterBox[];
}

interface Loose {
  readonly name: string;
  readonly index: number;
  readonly cores: readonly number[] | null;
}

/** About twice as wide as tall, in full rows where the count allows. */
function columnsFor(count: number): number {
  const ideal = Math.ceil(Math.sqrt(count * 1.8));
  return count <= 4
    ? count
    : ([0, 1, 2, -1, 3, 4].map((more) => ideal + more).find((columns) => count % columns === 0 && columns < count) ??
        ideal);
}

const spanOf = (count: number, size: number, gap = GAP): number => count * (size + gap) - gap;

/** Puts devices in rows that fill `width`, and gives the height that they take with the gap above them. */
function placeDevices(loose: readonly Loose[], x: number, y: number, width: number, into: DeviceBox[]): number {
  const columns = Math.max(1, Math.min(loose.length, Math.floor((width + GAP) / (DEVICE_WIDTH + GAP))));
  const each = Math.min(150, (width + GAP) / columns - GAP);
  loose.forEach(({ name, index }, place) => {
    into.push({
      name,
      index,
      x: x + (place % columns) * (each + GAP),
      y: y + CHANNEL + Math.floor(place / columns) * (DEVICE_HEIGHT + GAP),
      width: each,
      height: DEVICE_HEIGHT,
    });
  });
  return loose.length === 0 ? 0 : CHANNEL + spanOf(Math.ceil(loose.length / columns), DEVICE_HEIGHT);
}

export function layOutNode(type: NodeTypeView): NodeLayout {
  const waiting = new Set<Loose>(
    type.gres.flatMap(({ name, shared, devices }) =>
      shared ? [] : devices.map(({ cores }, index) => ({ name, index, cores })),
    ),
  );
  /** Each device goes to the smallest part of the node that holds all its cores. */
  function claim(own: readonly number[]): Loose[] {
    const within = new Set(own);
    const claimed = [...waiting].filter(({ cores }) => cores?.length && cores.every((core) => within.has(core)));
    for (const device of claimed) waiting.delete(device);
    return claimed;
  }
  const [sockets, cores, devices]: [Box[], Box[], DeviceBox[]] = [[], [], []];
  const domains: (Box & { id: number })[] = [];

  function placeSocket(socket: number, x: number, y: number): Box {
    const own = upTo(type.coresPerSocket).map((core) => socket * type.coresPerSocket + core);
    const blocks = [...groupBy(own, (core) => type.numaOfCore[core] ?? 0)];
    const columns = columnsFor(maxBy(blocks, ([, members]) => members.length));
    const blockWidth = Math.max(DEVICE_WIDTH, spanOf(columns, CORE));
    const across = blocks.length === 4 && type.sockets > 1 ? 2 : Math.min(4, blocks.length);
    const title = blocks.length > 1 ? 16 : 0;
    let [top, bottom] = [y + SOCKET_TITLE, y];
    blocks.forEach(([id, members], block) => {
      if (block > 0 && block % across === 0) top = bottom + PAD;
      const left = x + PAD + (block % across) * (blockWidth + 2 * PAD);
      members.forEach((core, place) => {
        cores[core] = {
          x: left + (place % columns) * (CORE + GAP),
          y: top + title + Math.floor(place / columns) * (CORE + GAP),
          width: CORE,
          height: CORE,
        };
      });
      let height = title + spanOf(Math.ceil(members.length / columns), CORE);
      height += placeDevices(claim(members), left, top + height, blockWidth, devices);
      if (blocks.length > 1) domains.push({ id, x: left, y: top, width: blockWidth, height });
      bottom = Math.max(bottom, top + height);
    });
    const width = spanOf(across, blockWidth, 2 * PAD);
    bottom += placeDevices(claim(own), x + PAD, bottom, width, devices);
    return { x, y, width: width + 2 * PAD, height: bottom + PAD - y };
  }

  const across =
    type.sockets === 4 && type.coresPerSocket > 18
      ? 2
      : Math.min(type.sockets, Math.max(4, Math.ceil(Math.sqrt(type.sockets * 2))));
  let bottom = NODE_TITLE - PAD;
  for (let first = 0; first < type.sockets; first += across) {
    let left = PAD;
    const row = upTo(Math.min(across, type.sockets - first)).map((place) => {
      const box = placeSocket(first + place, left, bottom + PAD);
      left += box.width + PAD;
      return box;
    });
    const height = maxBy(row, (box) => box.height);
    sockets.push(...row.map((box) => ({ ...box, height })));
    bottom += PAD + height;
  }
  const width = Math.max(200, maxBy(sockets, (box) => box.x + box.width) + PAD);
  bottom += placeDevices([...waiting], PAD, bottom, width - 2 * PAD, devices);
  const counts = [
    { gres: null, total: type.memory },
    ...type.gres.flatMap(({ name, count, devices: own }) =>
      own.length === 0 && count > 0 ? [{ gres: name, total: count }] : [],
    ),
  ];
  const meters = counts.map((count, row) => ({
    ...count,
    x: PAD,
    y: bottom + PAD / 2 + row * METER,
    width: width - 2 * PAD,
    height: METER,
  }));
  return { type, width, height: bottom + PAD + meters.length * METER, sockets, domains, cores, devices, meters };
}
