import * as Bits from '../../../base/bitmap';
import type { OsCpu } from '../../../base/indexes';
import { at, groupBy, upTo } from '../../../base/lists';
import { coreCount, type NodeType } from '../../../model/cluster';
import { domainOfThread, maskOf } from '../../../slurm/task/cpu-masks';
import type { LaunchHost } from '../launch';

export type Cpus = Bits.Bitmap<OsCpu>;

/** The kinds of part that a node has, from the smallest up. */
export const LEVELS = ['hwthread', 'core', 'l3cache', 'numa', 'socket', 'node'] as const;
export type Level = (typeof LEVELS)[number];

export const isAbove = (one: Level, other: Level): boolean => LEVELS.indexOf(one) > LEVELS.indexOf(other);

/** Open MPI asks hwloc, so a socket is a physical one whatever slurm.conf calls a socket. */
function partOfThread(type: NodeType, level: Level, thread: number): number {
  const core = Math.floor(thread / type.threadsPerCore);
  const parts = {
    hwthread: thread,
    core,
    l3cache: at(type.hardware.l3OfCore, core),
    numa: domainOfThread(type, thread),
    socket: Math.floor((core * type.hardware.sockets) / coreCount(type)),
    node: 0,
  };
  return parts[level];
}

/** The parts of one kind, in order, as far as the job's cgroup leaves them in sight. */
export function partsOf({ node: { type }, cpus }: LaunchHost, level: Level): Cpus[] {
  const { osCpus } = type.hardware;
  const usable = upTo(osCpus.length).filter((thread) => Bits.has(cpus, at(osCpus, thread)));
  return [...groupBy(usable, (thread) => partOfThread(type, level, thread)).values()].map((own) => maskOf(type, own));
}

export const within = (parts: readonly Cpus[], outer: Cpus): Cpus[] =>
  parts.filter((part) => Bits.overlaps(part, outer));
