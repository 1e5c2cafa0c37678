import * as Bits from '../../base/bitmap';
import { coreIndex, type CoreIndex } from '../../base/indexes';
import { HIGHEST_CPU } from '../../base/limits';
import { filled, maxBy, unique, upTo } from '../../base/lists';
import { parseRanges } from '../../base/ranges';
import { gpusOf, type NodeType } from '../../model/cluster';
import { isMigInstance } from '../../model/gres';
import type { ListedGpu } from '../../plan/plan';

type Cores = Bits.Bitmap<CoreIndex>;

/** A node's CPUs as they are built. */
export interface Layout {
  readonly sockets: number;
  readonly coresPerSocket: number;
  readonly threadsPerCore: number;
  /** Absent where nothing has shown it. */
  readonly numaPerSocket?: number;
  readonly osCpus: readonly number[];
}

export const cpusBeside = ({ cpus }: Pick<ListedGpu, 'cpus'>): number[] =>
  parseRanges(cpus ?? '', HIGHEST_CPU + 1) ?? [];

/**
 * The cores of the NUMA domain or socket that each listed GPU is wired to. Its CPU ids tell, unless a job hides them
 * or the kernel numbers them in a way that is not known; then its NUMA id does.
 */
export function coresBeside(gpus: readonly ListedGpu[], layout: Layout): (Cores | null)[] {
  const { sockets, coresPerSocket, threadsPerCore, numaPerSocket = 1, osCpus } = layout;
  const domainSize = coresPerSocket % numaPerSocket === 0 ? coresPerSocket / numaPerSocket : coresPerSocket;
  const coreOf = new Map(osCpus.map((cpu, thread) => [cpu, Math.floor(thread / threadsPerCore)]));
  const idsFit = maxBy(gpus, ({ numa }) => numa ?? 0) < (sockets * coresPerSocket) / domainSize;
  return gpus.map((gpu) => {
    const cpus = cpusBeside(gpu);
    const cores = cpus.flatMap((cpu) => coreOf.get(cpu) ?? []);
    for (const size of [domainSize, coresPerSocket]) {
      const [part, another] = unique(cores.map((core) => Math.floor(core / size)));
      if (part !== undefined && another === undefined) return Bits.span(coreIndex(part * size), size);
    }
    const isEverywhere = cores.length === osCpus.length && gpus.every((other) => other.cpus === gpu.cpus);
    if (gpu.numa !== null && idsFit && !isEverywhere) return Bits.span(coreIndex(gpu.numa * domainSize), domainSize);
    return sockets === 1 ? Bits.span(coreIndex(0), coresPerSocket) : null;
  });
}

const numberOf = (file: string): number => Number(/\d+$/.exec(file)?.[0] ?? 0);

/** The device files of the whole GPUs that the configuration declares; null where AutoDetect finds MIG instances. */
export function wholeGpus(type: NodeType): string[] | null {
  const devices = gpusOf(type);
  if (devices.some((device) => device.line === null && isMigInstance(device))) return null;
  return unique(devices.map(({ files }) => files[0] ?? '')).sort((a, b) => numberOf(a) - numberOf(b));
}

/** Gives each item the first listed GPU that suits it and is still free; null unless every item gets one. */
function pairOff<T>(items: readonly T[], count: number, suits: (item: T, gpu: number) => boolean): number[] | null {
  const taken = new Set<number>();
  for (const item of items) {
    let gpu = 0;
    while (gpu < count && (taken.has(gpu) || !suits(item, gpu))) gpu++;
    if (gpu === count) return null;
    taken.add(gpu);
  }
  return [...taken];
}

/**
 * Which listed GPU each of Slurm's devices is, or is a MIG instance of, and then those that it lacks; null where that cannot be told. A listing goes
 * by the PCI bus and names no device file. So where `Cores=` or the types can be matched to it, they are believed, and
 * only otherwise are the two orders taken to be the same.
 */
export function matchGpus(
  type: NodeType,
  listed: readonly ListedGpu[],
  near: readonly (Cores | null)[],
): number[] | null {
  const devices = gpusOf(type);
  if (unique(near).length === 1) return filled(Math.max(devices.length, listed.length), 0);
  const files = wholeGpus(type);
  if (!files || files.length > listed.length) return null;
  const whole = files.flatMap((file) => devices.find((device) => device.files[0] === file) ?? []);
  const byCores = pairOff(whole, listed.length, ({ cores }, gpu) =>
    Bits.overlaps(cores ?? Bits.EMPTY, near[gpu] ?? Bits.EMPTY),
  );
  const isMixed = devices.some(({ line }) => line === null) && unique(devices.map((device) => device.type)).length > 1;
  const byType = (): number[] | null =>
    pairOff(
      whole,
      listed.length,
      (device, gpu) => device.type?.toLowerCase().includes(listed[gpu]?.type ?? '\n') ?? false,
    );
  const inOrder = files.map((file, rank) => (files.length === listed.length ? rank : numberOf(file)));
  const places = byCores ?? (isMixed ? byType() : inOrder);
  if (!places) return null;
  const undeclared = upTo(listed.length).filter((gpu) => !places.includes(gpu));
  return [...devices.map((device) => places[files.indexOf(device.files[0] ?? '')] ?? -1), ...undeclared];
}
