import { at, groupBy, upTo } from '../../../core/base/lists';
import { formatRanges } from '../../../core/base/ranges';
import { joined, type Dice } from '../dice';
import type { NodeKind } from './node-kinds';

/** The socket of each GPU: in blocks, in turn, in blocks from the second socket or backwards, or all on one. */
function gpuSockets(dice: Dice, { gpus, sockets }: NodeKind): number[] {
  const inBlocks = gpus.map((_, device) => Math.floor((device * sockets) / gpus.length));
  return dice.oneOf(
    inBlocks,
    inBlocks,
    inBlocks,
    gpus.map((_, device) => device % sockets),
    inBlocks.map((socket) => (socket + 1) % sockets),
    inBlocks.toReversed(),
    gpus.map(() => sockets - 1),
  );
}

const coresOf = ({ coresPerSocket }: NodeKind, socket: number): string =>
  `${socket * coresPerSocket}-${(socket + 1) * coresPerSocket - 1}`;

/** Each GPU has four links to the one that is `distance` away, and one link to each of the others. */
const linksOf = ({ gpus }: NodeKind, device: number, distance: number): string =>
  gpus.map((_, other) => (other === device ? -1 : other === (device ^ distance) ? 4 : 1)).join();

function deviceLines(dice: Dice, kind: NodeKind): string[] {
  const sockets = gpuSockets(dice, kind);
  const [tied, linked, distance] = [dice.chance(0.85), dice.chance(0.22), dice.oneOf(1, 2)];
  const factsOf = (device: number): string =>
    joined(
      ' ',
      `Type=${at(kind.gpus, device)}`,
      tied ? `Cores=${coresOf(kind, at(sockets, device))}` : '',
      linked ? `Links=${linksOf(kind, device, distance)}` : '',
    );
  const inRanges = dice.chance(0.3);
  const groups = groupBy(upTo(kind.gpus.length), (device) => (inRanges ? factsOf(device) : device));
  const gpus = [...groups.values()].map((devices) => {
    const numbers = devices.length > 1 ? `[${formatRanges(devices)}]` : devices.join();
    return `Name=gpu File=/dev/nvidia${numbers} ${factsOf(at(devices, 0))}`;
  });
  const nics = upTo(kind.nics).map(
    (device) => `Name=nic File=/dev/nic${device} Cores=${coresOf(kind, device * (kind.sockets - 1))}`,
  );
  return [...gpus, ...nics].map((line) => `NodeName=${kind.hostlist} ${line}`);
}

/** A gres.conf that spells every device out, not always in the order of the device files. */
export function writtenGres(dice: Dice, kinds: readonly NodeKind[]): string {
  const lines = kinds.flatMap((kind) => deviceLines(dice, kind));
  return dice.oneOf(lines, lines, lines, lines.toReversed(), dice.shuffled(lines)).join('\n');
}

export interface DetectedGpus {
  readonly files: Record<'gres.conf' | 'fake_gpus.conf', string>;
  readonly gpuCores: string[];
}

/**
 * Slurm reads fake_gpus.conf in place of asking the driver. It lists the GPUs in PCI order, each with the cores
 * near it. All nodes read the one file, so they must be of one kind, with one thread a core.
 */
export function detectedGres(dice: Dice, kind: NodeKind): DetectedGpus {
  const { gpus, sockets, coresPerSocket } = kind;
  const near = gpuSockets(dice, kind);
  const library = dice.oneOf('nvml', 'nvml', 'nvidia');
  const inOrder = upTo(gpus.length);
  const minors = dice.oneOf(inOrder, inOrder.toReversed(), dice.shuffled(inOrder));
  const gpuCores = near.map((socket) => coresOf(kind, socket));
  const found = gpus.map((type, device) =>
    [
      `nvidia_${type}`,
      sockets * coresPerSocket,
      at(gpuCores, device),
      library === 'nvml' ? linksOf(kind, device, 1) : '(null)',
      `/dev/nvidia${at(minors, device)}`,
      `GPU-${device}`,
      'nvidia_gpu_env',
    ].join('|'),
  );
  const bare = gpus.map((type, device) => `Name=gpu Type=${type} File=/dev/nvidia${at(minors, device)}`);
  const tied = bare.map((line, device) => `${line} Cores=${at(gpuCores, device)}`);
  const beside = dice.oneOf([], [], bare, dice.shuffled(tied));
  return {
    files: { 'gres.conf': joined('\n', `AutoDetect=${library}`, ...beside), 'fake_gpus.conf': found.join('\n') },
    gpuCores,
  };
}
