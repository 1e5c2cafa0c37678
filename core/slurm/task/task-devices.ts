import * as Bits from '../../base/bitmap';
import { deviceIndex, type CoreIndex, type DeviceIndex } from '../../base/indexes';
import { at, upTo } from '../../base/lists';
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

/** Each device has `count` places. A task takes one on a device whose cores hold all of its own, else some, else any. */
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

function ownDevices(choice: DeviceChoice, count: number): DeviceIndex[][] {
  let left = choice.held;
  return choice.taskCores.map((cores) => {
    const own = [...new Set([...closest(choice, left, cores), ...left])].slice(0, count);
    left = left.filter((device) => !own.includes(device));
    return own;
  });
}

/** A task's shares come from one close GPU, else one of any, else several close ones, else any. */
function ownShares(choice: DeviceChoice, shares: readonly number[], count: number): DeviceIndex[][] {
  const left = [...shares];
  return choice.taskCores.map((cores) => {
    const order = [...new Set([...closest(choice, choice.held, cores), ...choice.held])];
    const whole = order.find((device) => at(left, device) >= count);
    let missing = count;
    return (whole === undefined ? order : [whole]).filter((device) => {
      const taken = Math.min(at(left, device), missing);
      left[device] = at(left, device) - taken;
      missing -= taken;
      return taken > 0;
    });
  });
}

function asBound(choice: DeviceChoice, binding: GresBinding): readonly (readonly DeviceIndex[])[] {
  const { held, taskCores, shares, renumbered, gres } = choice;
  switch (binding.form) {
    case 'none':
      return taskCores.map(() => held);
    case 'closest':
      return taskCores.map((cores) => closest(choice, held, cores));
    case 'single':
      return singles(choice, binding.count);
    case 'per_task':
      return shares ? ownShares(choice, shares, binding.count) : ownDevices(choice, binding.count);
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
