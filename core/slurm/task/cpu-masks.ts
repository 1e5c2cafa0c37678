import * as Bits from '../../base/bitmap';
import { osCpu, type OsCpu } from '../../base/indexes';
import { at, filled, groupBy, unique, upTo } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import type { Allocation } from '../../model/allocation';
import type { CpuBinding } from '../../model/binding';
import { coreCount, type NodeType } from '../../model/cluster';
import type { BindChoice, BindLevel } from '../../model/decision/bind';
import type { StepRequest } from '../../model/request';
import type { Settings } from '../../model/settings';
import type { StepNode } from '../../model/step';
import { walkThreads, type SocketOrder } from './thread-walk';

type Mask = Bits.Bitmap<OsCpu>;
type ByLevel = Extract<BindChoice, { kind: 'bound-by-level' }>;

/** One node's part of a step, about to be launched. */
export interface NodeLaunch {
  readonly part: StepNode;
  readonly request: StepRequest;
  readonly job: Allocation;
  readonly binding: CpuBinding;
  readonly settings: Settings;
}

export interface CpuMasks {
  /** One for each task; null where it is left unbound. */
  readonly masks: readonly (Mask | null)[];
  readonly choice: BindChoice;
}

export const maskOf = (type: NodeType, threads: Iterable<number>): Mask =>
  Bits.of([...threads].map((thread) => at(type.hardware.osCpus, thread)));

/** No mask stands for the whole node. */
export const threadsIn = ({ hardware: { osCpus } }: NodeType, mask: Mask | null): number[] =>
  upTo(osCpus.length).filter((thread) => mask === null || Bits.has(mask, at(osCpus, thread)));

export const domainOfThread = (type: NodeType, thread: number): number =>
  at(type.hardware.numaOfCore, Math.floor(thread / type.threadsPerCore));

export const domainCount = (type: NodeType): number => (type.hardware.numaOfCore.at(-1) ?? 0) + 1;

function domainsMask(type: NodeType, domains: readonly number[]): Mask {
  const wanted = new Set(domains.map((domain) => domain % domainCount(type)));
  return maskOf(
    type,
    upTo(type.hardware.osCpus.length).filter((thread) => wanted.has(domainOfThread(type, thread))),
  );
}

/** Every thread of the step's cores, less those that `--thread-spec` keeps: the last threads of the last cores. */
export function stepThreads({ part, job }: Pick<NodeLaunch, 'part' | 'job'>): number[] {
  const { sockets, coresPerSocket, threadsPerCore } = part.node.type;
  const { specialized } = job.request;
  const turnOf = (core: number, thread: number): number =>
    (thread * coresPerSocket + (core % coresPerSocket)) * sockets + Math.floor(core / coresPerSocket);
  const kept = sockets * coresPerSocket * threadsPerCore - (specialized?.unit === 'thread' ? specialized.count : 0);
  return part.cores
    .toSorted((a, b) => a - b)
    .flatMap((core) =>
      upTo(threadsPerCore)
        .filter((thread) => turnOf(core, thread) < kept)
        .map((thread) => core * threadsPerCore + thread),
    );
}

const cpusPerTaskOf = ({ part, request }: NodeLaunch): number => part.cpusPerTask || request.launch.cpusPerTask;

/** All that the step has on the node, widened to whole NUMA domains under `ldoms`. */
function stepMask({ part, binding }: NodeLaunch, threads: readonly number[]): Mask {
  return widen(part.node.type, binding.level === 'ldoms' ? 'ldoms' : 'threads', threads, threads);
}

function together(
  launch: NodeLaunch,
  threads: readonly number[],
  why: Extract<BindChoice, { kind: 'bound-together' }>['why'],
): CpuMasks {
  const tasks = launch.part.ranks.length;
  return {
    masks: filled(tasks, stepMask(launch, threads)),
    choice: { kind: 'bound-together', why, cpus: tasks * cpusPerTaskOf(launch), threads: threads.length },
  };
}

type Explicit = NonNullable<CpuBinding['explicit']>;

/** The CPUs or NUMA domains of each entry. `rank` and `rank_ldom` are lists that count up. */
function entriesOf(explicit: Explicit, tasks: number): number[][] {
  if ('masks' in explicit) return explicit.masks.map((mask) => Bits.members(mask as Mask));
  return ('ids' in explicit ? explicit.ids : upTo(tasks)).map((id) => [id]);
}

/**
 * A list of CPUs must keep within the step's, and `rank` or a list of NUMA domains needs the whole node. `none` on part of a node
 * binds every task to that part. None of this holds in a job with specialized cores or threads of its own.
 */
function bindAsListed(launch: NodeLaunch, explicit: Explicit, threads: readonly number[]): Result<CpuMasks, string> {
  const { type } = launch.part.node;
  const tasks = launch.part.ranks.length;
  const { form } = explicit;
  const isChecked = launch.job.request.specialized === null;
  const onPartOfNode = isChecked && threads.length < type.hardware.osCpus.length;
  if (form === 'none' && onPartOfNode)
    return succeed(together(launch, threads, launch.request.kind === 'interactive' ? 'interactive' : 'none-on-part'));
  if (form === 'none') return succeed({ masks: filled(tasks, null), choice: { kind: 'left-unbound' } });

  const byCpu = form === 'map_cpu' || form === 'mask_cpu';
  const allocated = stepMask(launch, threads);
  const listed = entriesOf(explicit, tasks).map((entry) =>
    byCpu || form === 'rank' ? Bits.of(entry.map(osCpu)) : domainsMask(type, entry),
  );
  if (!byCpu && onPartOfNode) return fail(`Entire node must be allocated for ${form}`);
  if (byCpu && isChecked && !Bits.isEmpty(Bits.without(Bits.unionAll(listed), allocated)))
    return fail(`CPU binding outside of job step allocation, allocated CPUs are: ${Bits.toHex(allocated)}.`);
  const masks = upTo(tasks)
    .map((task) => at(listed, task % listed.length))
    .map((mask) => (Bits.isEmpty(mask) ? allocated : mask));
  return succeed({ masks, choice: { kind: 'bound-as-listed', form } });
}

/** With no level given, Slurm binds to the largest unit of which the step has exactly as many as its tasks have CPUs. */
function automaticLevel(launch: NodeLaunch, threads: readonly number[]): BindLevel | null {
  const {
    node: { type },
    ranks,
  } = launch.part;
  const partsCount = launch.job.request.specialized?.unit === 'thread';
  const sizes = [
    ['sockets', type.coresPerSocket * type.threadsPerCore],
    ['cores', type.threadsPerCore],
    ['threads', 1],
  ] as const;
  const matching = sizes.find(([, size]) => {
    const units = [...groupBy(threads, (thread) => Math.floor(thread / size)).values()];
    return (
      units.length === ranks.length * cpusPerTaskOf(launch) &&
      (partsCount || units.every(({ length }) => length === size))
    );
  });
  return matching?.[0] ?? null;
}

function socketOrder({ request: { distribution }, settings }: NodeLaunch): SocketOrder {
  return (
    distribution.sockets ?? (distribution.nodes === 'plane' || settings.select.blockCoresByDefault ? 'block' : 'cyclic')
  );
}

/**
 * Null where there are more tasks than threads, or too few cores for one task on the threads that it may use of each.
 * Tasks with more CPUs between them than there are threads get an equal, smaller number.
 */
function threadsOfTasks(launch: NodeLaunch, level: BindLevel, threads: readonly number[]): number[][] | null {
  const {
    node: { type },
    ranks,
  } = launch.part;
  const { tasksPerCore, tasksPerSocket, threadsPerCore } = launch.request.launch;
  const threadLimit = threadsPerCore ?? (launch.binding.oneThreadPerCore || type.cpus === coreCount(type) ? 1 : null);
  const asked = cpusPerTaskOf(launch);
  if (
    threads.length < ranks.length ||
    (threadLimit !== null && threads.length < asked * Math.floor(type.threadsPerCore / threadLimit))
  )
    return null;
  const walk = {
    type,
    allowed: new Set(threads),
    tasks: ranks.length,
    cpusPerTask: Math.min(asked, Math.floor(threads.length / ranks.length)),
    tasksPerCore: tasksPerCore ?? Infinity,
    tasksPerSocket: tasksPerSocket ?? Infinity,
    threadsPerCore: threadLimit ?? Infinity,
    wholeCores: level === 'cores' || tasksPerCore === 1,
  };
  return walkThreads(walk, socketOrder(launch));
}

/** Widens a task's threads to the whole units that they lie in. Only NUMA domains reach beyond the step's own. */
function widen(type: NodeType, level: BindLevel, own: readonly number[], threads: readonly number[]): Mask {
  if (level === 'ldoms') return domainsMask(type, unique(own.map((thread) => domainOfThread(type, thread))));
  if (level === 'threads') return maskOf(type, own);
  const size = type.threadsPerCore * (level === 'sockets' ? type.coresPerSocket : 1);
  const units = new Set(own.map((thread) => Math.floor(thread / size)));
  return maskOf(
    type,
    threads.filter((thread) => units.has(Math.floor(thread / size))),
  );
}

/** The level comes from the first of these that has one. */
function levelOf(launch: NodeLaunch, threads: readonly number[]): Pick<ByLevel, 'level' | 'why'> | null {
  const { binding, request, settings } = launch;
  const sources = [
    ['asked', request.launch.cpuBinding.level],
    ['site-default', binding.level],
    ['counts-match', automaticLevel(launch, threads)],
    ['autobind', settings.task.autoBinding],
  ] as const;
  return sources.flatMap(([why, level]) => (level ? [{ why, level }] : []))[0] ?? null;
}

/** What task/affinity does on one node. A failure is the node's reason for refusing the launch. */
export function bindCpus(launch: NodeLaunch): Result<CpuMasks, string> {
  const { binding, part, request } = launch;
  const threads = stepThreads(launch);
  if (binding.explicit) return bindAsListed(launch, binding.explicit, threads);
  const chosen = levelOf(launch, threads);
  if (!chosen) return succeed(together(launch, threads, 'no-match'));
  const walked = threadsOfTasks(launch, chosen.level, threads);
  if (!walked && request.overcommit) return succeed(together(launch, threads, 'overcommitted'));
  if (!walked)
    return fail(`Unable to satisfy cpu bind request: the tasks do not fit on the step's ${threads.length} threads`);
  const cpus = part.ranks.length * cpusPerTaskOf(launch);
  return succeed({
    masks: walked.map((own) => widen(part.node.type, chosen.level, own, threads)),
    choice: { kind: 'bound-by-level', ...chosen, cpus, order: socketOrder(launch) },
  });
}
