import { drawInOrder } from '../../base/amounts';
import * as Bits from '../../base/bitmap';
import { deviceIndex, type CoreIndex, type DeviceIndex } from '../../base/indexes';
import { at, unique, upTo } from '../../base/lists';
import type { GresBinding } from '../../model/binding';
import type { NodeGres } from '../../model/gres';

type Cores = Bits.Bitmap<CoreIndex>;

/** One GRES of a step on one node, and the cores that each of its tasks is bound to. */
export interface DeviceChoice {
  readonly gres: NodeGres;
  readonly held: readonly DeviceIndex[];
  /** By device, for MPS and shards. */
  readonly shares: readonly number[] | null;
  readonly taskCores: readonly Cores[];
  /** Under `ConstrainDevices` the numbers in a map or mask count the step's devices, not the node's. */
  readonly renumbered: boolean;
}

const coresOf = ({ gres }: DeviceChoice, device: DeviceIndex): Cores | null => gres.devices[device]?.cores ?? null;

const closest = (choice: DeviceChoice, among: readonly DeviceIndex[], cores: Cores): DeviceIndex[] =>
  among.filter((device) => Bits.overlaps(coresOf(choice, device) ?? cores, cores));

/** The numbers that a map or mask gives a task; none where one is past the node's devices. */
export function listedFor(
  binding: Extract<GresBinding, { form: 'map' | 'mask' }>,
  task: number,
  devices: number,
): number[] {
  const numbers =
    binding.form === 'map'
      ? [at(binding.ids, task % binding.ids.length)]
      : Bits.members(at(binding.masks, task % binding.masks.length) as Bits.Bitmap<number>);
  return numbers.every((number) => number < devices) ? numbers : [];
}

/**
 * Each device has `count` places. A task takes one on a device whose cores hold all of its own, else some, else any.
 * Tasks that find no place go round the devices.
 */
function singles(choice: DeviceChoice, count: number): DeviceIndex[][] {
  const { held, taskCores } = choice;
  const places = new Map(held.map((device) => [device, count]));
  return taskCores.map((cores, task) => {
    const open = held.filter((device) => (places.get(device) ?? 0) > 0);
    const near = open.filter((device) => Bits.overlaps(coresOf(choice, device) ?? Bits.EMPTY, cores));
    const best =
      near.find((device) => Bits.isEmpty(Bits.without(cores, coresOf(choice, device) ?? Bits.EMPTY))) ??
      near[0] ??
      open[0];
    if (best !== undefined) places.set(best, (places.get(best) ?? 0) - 1);
    return [best ?? at(held, task % held.length)];
  });
}

/**
 * Tasks take their devices in turn, the closest first. With MPS or shards a task takes all of its shares from one GPU
 * if any has that many left, and otherwise gathers them.
 */
function perTask(choice: DeviceChoice, count: number): DeviceIndex[][] {
  const { held, shares, taskCores } = choice;
  const left = new Map(held.map((device) => [device, shares ? at(shares, device) : 1]));
  const leftOn = (device: DeviceIndex): number => left.get(device) ?? 0;
  return taskCores.map((cores) => {
    const order = unique([...closest(choice, held, cores), ...held]);
    const roomy = order.find((device) => leftOn(device) >= count);
    const sources = roomy === undefined ? order : [roomy];
    const drawn = drawInOrder(count, sources.map(leftOn));
    for (const [place, device] of sources.entries()) left.set(device, leftOn(device) - at(drawn, place));
    return sources.filter((_, place) => at(drawn, place) > 0);
  });
}

function asBound(choice: DeviceChoice, binding: GresBinding): readonly (readonly DeviceIndex[])[] {
  const { held, taskCores, renumbered, gres } = choice;
  switch (binding.form) {
    case 'none':
      return taskCores.map(() => held);
    case 'closest':
      return taskCores.map((cores) => closest(choice, held, cores));
    case 'single':
      return singles(choice, binding.count);
    case 'per_task':
      return perTask(choice, binding.count);
    default:
      return upTo(taskCores.length).map((task) => {
        const numbers = listedFor(binding, task, gres.devices.length);
        return held.filter((device, place) => numbers.includes(renumbered ? deviceIndex(place) : device));
      });
  }
}

/** The devices that each task can use, lowest first. A task that its binding leaves without any gets the step's first. */
export const devicesOfTasks = (choice: DeviceChoice, binding: GresBinding): DeviceIndex[][] =>
  asBound(choice, binding).map((own) => (own.length > 0 ? own.toSorted((a, b) => a - b) : choice.held.slice(0, 1)));
