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

function together(
  launch: NodeLaunch,
  threads: readonly number[],
  why: 'no-match' | 'none-on-part' | 'overcommitted',
): CpuMasks {
  const { node, ranks } = launch.part;
  const mask =
    launch.binding.level === 'ldoms'
      ? domainsMask(
          node.type,
          threads.map((thread) => domainOfThread(node.type, thread)),
        )
      : maskOf(node.type, threads);
  return {
    masks: filled(ranks.length, mask),
    choice: { kind: 'bound-together', why, cpus: ranks.length * cpusPerTaskOf(launch), threads: threads.length },
  };
}

function bindAsListed(
  launch: NodeLaunch,
  explicit: NonNullable<CpuBinding['explicit']>,
  threads: readonly number[],
): Result<CpuMasks, string> {
  const {
    node: { type },
    ranks,
  } = launch.part;
  const checked = launch.job.request.specialized === null;
  const onPartOfNode = checked && threads.length < type.hardware.osCpus.length;
  if (explicit.form === 'none')
    return succeed(
      onPartOfNode
        ? together(launch, threads, 'none-on-part')
        : { masks: filled(ranks.length, null), choice: { kind: 'left-unbound' } },
    );
  const byCpu = explicit.form.endsWith('_cpu');
  if (onPartOfNode && !byCpu) return fail(`Entire node must be allocated for ${explicit.form}`);

  const lists =
    'ids' in explicit
      ? explicit.ids.map((id) => [id])
      : 'masks' in explicit
        ? explicit.masks.map((mask) => Bits.members(mask as Mask))
        : ranks.map((_, task) => [task]);
  const masks = lists.map((list) => (byCpu ? Bits.of(list.map(osCpu)) : domainsMask(type, list)));
  const allocated = together(launch, threads, 'no-match').masks[0] ?? Bits.EMPTY;
  if (checked && byCpu && masks.some((mask) => !Bits.isEmpty(Bits.without(mask, allocated)))) {
    return fail(`CPU binding outside of job step allocation, allocated CPUs are: ${Bits.toHex(allocated)}.`);
  }
  const ofTasks = ranks
    .map((_, task) => at(masks, task % masks.length))
    .map((mask) => (Bits.isEmpty(mask) ? allocated : mask));
  return succeed({ masks: ofTasks, choice: { kind: 'bound-as-listed', form: explicit.form } });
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

/** What task/affinity does on one node. A failure is the node's reason for refusing the launch. */
export function bindCpus(launch: NodeLaunch): Result<CpuMasks, string> {
  const { binding, part, request, settings } = launch;
  const threads = stepThreads(launch);
  if (binding.explicit) return bindAsListed(launch, binding.explicit, threads);
  const automatic = binding.level ? null : automaticLevel(launch, threads);
  const level = binding.level ?? automatic ?? settings.task.autoBinding;
  if (level === null) return succeed(together(launch, threads, 'no-match'));
  const walked = threadsOfTasks(launch, level, threads);
  if (!walked)
    return request.overcommit
      ? succeed(together(launch, threads, 'overcommitted'))
      : fail(`Unable to satisfy cpu bind request: the tasks do not fit on the step's ${threads.length} threads`);
  const why = binding.level
    ? request.launch.cpuBinding.level
      ? 'asked'
      : 'site-default'
    : automatic
      ? 'counts-match'
      : 'autobind';
  return succeed({
    masks: walked.map((own) => widen(part.node.type, level, own, threads)),
    choice: {
      kind: 'bound-by-level',
      level,
      why,
      cpus: part.ranks.length * cpusPerTaskOf(launch),
      order: socketOrder(launch),
    },
  });
}
