import { HIGHEST_CPU, LIMITS } from '../../base/limits';
import { at, groupBy, unique } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';

export interface ListingInstance {
  readonly profile?: string;
  readonly uuid?: string;
  /** Those of its GPU instance and its compute instance. */
  readonly ids?: readonly [number, number];
}

export interface ListingGpu {
  /** The kernel's ids of the CPUs beside it; null where the listing does not say. */
  readonly cpus: readonly number[] | null;
  readonly numa: number | null;
  readonly type: string | null;
  readonly links: readonly number[] | null;
  readonly file?: string;
  readonly model?: string;
  readonly uuid?: string;
  readonly mig?: readonly ListingInstance[];
}

/** A GPU's name as AutoDetect spells it. */
export const modelName = (name: string): string => name.trim().toLowerCase().replace(/\s+/g, '_').slice(0, 255);

/** The part of a GPU's name that sites take for its type, such as a100. */
export const shortType = (name: string): string | null =>
  /\b(?:[a-z]{1,2}\d{1,3}[a-z]?)\b/i.exec(name)?.[0].toLowerCase() ?? null;

/** What a tool says of one node. Whatever it does not say is absent. */
export interface Listing {
  /** Of the node, or of several that are alike. */
  readonly names?: readonly string[];
  readonly sockets?: number;
  readonly coresPerSocket?: number;
  readonly threadsPerCore?: number;
  readonly numaPerSocket?: number;
  readonly l3PerSocket?: number;
  readonly memory?: number;
  /** By core × threads per core + thread. */
  readonly osCpus?: readonly number[];
  readonly gpus?: readonly ListingGpu[];
  /** It was taken inside a job, and shows only the job's CPUs. */
  readonly confined?: boolean;
  /** What could not be taken over. */
  readonly notes: readonly string[];
}

export interface ListedCpu {
  readonly id: number;
  readonly core: string;
  readonly socket: string;
  readonly numa: string;
  readonly l3: string;
}

/** As many NUMA domains as Linux can have. */
export const MOST_DOMAINS = 1024;

const UNEVEN = 'its sockets or cores differ in size: it is cut off, or of a node that Slurm cannot describe';

/** Orders CPUs as hwloc does, which is how Slurm counts cores: by socket, then NUMA domain, cache and core. */
export function describeCpus(cpus: readonly ListedCpu[]): Result<Listing, string> {
  if (cpus.length === 0 || cpus.length > LIMITS.cpusPerNode)
    return fail(`it lists ${cpus.length} CPUs, and Stepscope takes from 1 to ${LIMITS.cpusPerNode}`);
  const ids = new Set<number>();
  for (const { id } of cpus) {
    if (id > HIGHEST_CPU) return fail(`its CPU ${id} is over the limit of ${HIGHEST_CPU}`);
    if (ids.has(id)) return fail(`it lists CPU ${id} twice`);
    ids.add(id);
  }
  const nested = (['socket', 'numa', 'l3', 'core'] as const).reduce<ListedCpu[][]>(
    (groups, level) => groups.flatMap((group) => [...groupBy(group, (cpu) => cpu[level]).values()]),
    [[...cpus]],
  );
  const count = (level: 'socket' | 'numa' | 'l3'): number =>
    unique(cpus.map((cpu) => `${cpu.socket} ${cpu[level]}`)).length;
  const [sockets, threadsPerCore] = [count('socket'), at(nested, 0).length];
  if (nested.some(({ length }) => length !== threadsPerCore) || nested.length % sockets !== 0) return fail(UNEVEN);
  const socketSizes = [...groupBy(cpus, ({ socket }) => socket).values()].map(({ length }) => length);
  if (unique(socketSizes).length > 1) return fail(UNEVEN);
  const coresPerSocket = nested.length / sockets;
  const even = (parts: number): boolean => Number.isInteger(parts) && coresPerSocket % parts === 0;
  const [numa, l3] = [count('numa') / sockets, count('l3') / sockets];
  const shows = (level: 'numa' | 'l3'): boolean => cpus.some((cpu) => cpu[level] !== '');
  return succeed({
    sockets,
    coresPerSocket,
    threadsPerCore,
    osCpus: nested.flat().map(({ id }) => id),
    ...(shows('numa') && { numaPerSocket: even(numa) ? numa : 1 }),
    ...(shows('l3') && { l3PerSocket: even(l3) ? l3 : 1 }),
    notes: even(numa) && even(l3) ? [] : ['Its NUMA domains or L3 groups differ in size, so they are left out.'],
  });
}

/** "0-3,8" or "0-62:2". */
export function parseCpuList(text: string): number[] | null {
  const cpus: number[] = [];
  for (const part of text.split(',')) {
    const [, first, last = first, step = '1'] = /^(\d{1,5})(?:-(\d{1,5})(?::([1-9]\d?))?)?$/.exec(part) ?? [];
    const count = cpus.length + (Number(last) - Number(first)) / Number(step);
    if (first === undefined || Number(last) > HIGHEST_CPU || count >= LIMITS.cpusPerNode) return null;
    for (let cpu = Number(first); cpu <= Number(last); cpu += Number(step)) cpus.push(cpu);
  }
  return cpus;
}
