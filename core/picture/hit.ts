import { nodeAt, type ClusterLayout, type PlacedNode } from './cluster-layout';
import { detailAt } from './detail';
import type { DeviceBox } from './node-layout';
import type { Held } from './held';
import type { Picture } from './picture';
import { contains, type Point } from './surface';

/** What lies under the pointer. */
export interface Hit {
  readonly node: PlacedNode;
  readonly core: number | null;
  readonly device: DeviceBox | null;
  /** Of the core or the device, or else of the node: jobs, then steps. */
  readonly holders: readonly Held[];
}

/** `point` is in the layout's units, at zoom `k`. */
export function hitAt(layout: ClusterLayout, picture: Picture, point: Point, k: number): Hit | null {
  const node = nodeAt(layout, point);
  if (!node) return null;
  const within = { x: point.x - node.x, y: point.y - node.y };
  const detailed = detailAt(layout, k) === 'cores';
  const core = detailed ? node.layout.cores.findIndex((box) => contains(box, within)) : -1;
  const device = (detailed && node.layout.devices.find((box) => contains(box, within))) || null;
  const holders = (picture.nodes.get(node.index) ?? []).filter(({ work, holding }) => {
    if (device)
      return holding.gres.some(
        ({ name, shares, devices }) => (shares ? 'gpu' : name) === device.name && devices.includes(device.index),
      );
    return core >= 0 ? holding.cores.includes(core) : work.kind === 'job';
  });
  return { node, core: core >= 0 ? core : null, device, holders };
}
