import * as Bits from '../base/bitmap';
import type { CoreIndex } from '../base/indexes';
import { at, cached, maxBy, sumBy, unique } from '../base/lists';
import { formatRanges } from '../base/ranges';
import { counted } from '../base/units';
import { coreCount, type NodeType } from '../model/cluster';
import type { Process } from '../model/process';
import type { StepRecord } from '../simulate/records';
import type { Moment } from '../simulate/playback';
import { gpuHazards } from './gpu-hazards';
import { HAZARD_KINDS, type Hazard } from './hazard';
import { launcherHazards } from './launcher-hazards';
import { coresOfTask, hasNearCores, isLocal } from './locality';
import { listed } from './phrases';
import { isTrifling, processesByNode, ranksWhere, subject, type NodeProcesses } from './ranks';
import { repeatsProgram } from './repeated-program';

export const mostThreads = (step: StepRecord): number =>
  maxBy(processesByNode(step), ({ processes }) => maxBy(processes, ({ threads }) => threads ?? 0));

const isPlaced = ({ cpus, unknown }: Process): boolean => cpus !== null && unknown.cpus === undefined;

function spansDomains(type: NodeType, process: Process): boolean {
  const cores = Bits.members(coresOfTask(type, process));
  const domains = unique(cores.map((core) => at(type.hardware.numaOfCore, core))).length;
  return domains > Math.ceil(cores.length / (coreCount(type) / ((type.hardware.numaOfCore.at(-1) ?? 0) + 1)));
}

/** " after ./select_gpu", where a wrapper has had a hand in it. */
function afterWrappers(nodes: readonly NodeProcesses[]): string {
  const wrappers = unique(nodes[0]?.processes.flatMap(({ changedBy }) => changedBy) ?? []);
  return wrappers.length > 0 ? ` That is after ${listed(wrappers)}.` : '';
}

function farGpus(step: StepRecord, nodes: readonly NodeProcesses[]): Hazard[] {
  const isKnown = ({ unknown }: Process): boolean => unknown.cpus === undefined && unknown.gpus === undefined;
  const ranks = ranksWhere(nodes, (type, process) => isKnown(process) && isLocal(type, process) === false);
  if (ranks.length === 0) return [];
  // One that may run anywhere is beside its GPU for some of the time.
  const mild = ranksWhere(nodes, (type, one) => isLocal(type, one) === false && !hasNearCores(type, one)).length === 0;
  const [one, many] = mild
    ? ['may run on cores that are not beside its GPU', 'may run on cores that are not beside their GPUs']
    : ['runs on cores that are not beside its GPU', 'run on cores that are not beside their GPUs'];
  if (mild && step.id === 'batch') return [];
  const text = `${subject(ranks, one, many)}, so copies cross between sockets or NUMA domains.${afterWrappers(nodes)}`;
  return [{ kind: 'far-gpu', title: 'Far from its GPU', text, mild }];
}

type Cores = Bits.Bitmap<CoreIndex>;

function usedTwice(type: NodeType, all: readonly Process[]): Cores {
  let once: Cores = Bits.EMPTY;
  let again: Cores = Bits.EMPTY;
  for (const cores of all.filter(isPlaced).map((process) => coresOfTask(type, process))) {
    again = Bits.union(again, Bits.intersect(once, cores));
    once = Bits.union(once, cores);
  }
  return again;
}

function sharedCores({ request }: StepRecord, nodes: readonly NodeProcesses[]): Hazard[] {
  const twice = new Map<readonly Process[], Cores>();
  const shares = (type: NodeType, process: Process, all: readonly Process[]): boolean =>
    isPlaced(process) &&
    Bits.overlaps(
      coresOfTask(type, process),
      cached(twice, all, () => usedTwice(type, all)),
    );
  const ranks = ranksWhere(nodes, shares);
  const found = nodes.find(({ node, processes }) => processes.some((one) => shares(node.type, one, processes)));
  if (!found) return [];
  const sharers = found.processes.filter((one) => shares(found.node.type, one, found.processes));
  const cpus = Bits.unionAll(sharers.map(({ effectiveCpus }) => effectiveCpus));
  const masks = unique(sharers.map(({ effectiveCpus }) => effectiveCpus));
  const needed = sumBy(sharers, ({ worker }) => (worker ? 1 : (request?.cpusPerTask ?? 1)));
  const isCrowded = Bits.count(cpus) < needed;
  const apart = masks.length === sharers.length && sumBy(masks, Bits.count) === Bits.count(cpus);
  const how = isCrowded
    ? `on ${found.node.name}, ${sharers.length} of them have ${counted(Bits.count(cpus), 'CPU')} (${formatRanges(Bits.members(cpus))}) between them`
    : apart
      ? 'a CPU is a hardware thread here, and they have different threads of one core'
      : 'their masks overlap, so the kernel moves them about';
  const text = `${subject(ranks, 'shares', 'share')} cores with other tasks of the step: ${how}.${afterWrappers(nodes)}`;
  return [
    {
      kind: 'shared-core',
      title: 'Tasks share cores',
      text,
      mild: !isCrowded,
      restsOnSite: request?.cpusPerTask === null,
    },
  ];
}

/** A process of one thread is in one domain at a time, however wide its mask. */
function spannedDomains({ request, id }: StepRecord, nodes: readonly NodeProcesses[]): Hazard[] {
  const isThreaded = ({ threads }: Process): boolean => (threads ?? request?.cpusPerTask ?? 1) > 1;
  const ranks = ranksWhere(nodes, (type, one) => isPlaced(one) && isThreaded(one) && spansDomains(type, one));
  if (ranks.length === 0 || id === 'batch') return [];
  const text = `${subject(ranks, 'spans', 'span')} more NUMA domains than ${ranks.length === 1 ? 'its' : 'their'} cores need, so some memory is remote.`;
  return [{ kind: 'spans-numa', title: 'Spans NUMA domains', text, mild: true }];
}

function tooManyThreads({ request }: StepRecord, nodes: readonly NodeProcesses[]): Hazard[] {
  const isShort = ({ threads, effectiveCpus, unknown }: Process): boolean =>
    unknown.cpus === undefined && (threads ?? 0) > Bits.count(effectiveCpus);
  const ranks = ranksWhere(nodes, (_, process) => isShort(process));
  const first = ranks.length > 0 ? nodes.flatMap(({ processes }) => processes.find(isShort) ?? [])[0] : undefined;
  if (!first) return [];
  const cpus = counted(Bits.count(first.effectiveCpus), 'CPU');
  const text = `OMP_NUM_THREADS is ${first.threads}, and ${subject(ranks, `has only ${cpus}`, `have as few as ${cpus} each`).replace(/^R/, 'r')}. Raise -c, or set it to $SLURM_CPUS_PER_TASK.${afterWrappers(nodes)}`;
  return [
    { kind: 'too-many-threads', title: 'More threads than CPUs', text, restsOnSite: request?.cpusPerTask === null },
  ];
}

function failedWrappers(nodes: readonly NodeProcesses[]): Hazard[] {
  const ranks = ranksWhere(nodes, (_, { failure }) => Boolean(failure));
  const first =
    ranks.length > 0 ? nodes.flatMap(({ processes }) => processes).find(({ failure }) => failure) : undefined;
  if (!first) return [];
  const text = `${subject(ranks, 'does', 'do')} not start: ${first.changedBy.at(-1) ?? 'a wrapper'} is given CPUs or NUMA domains that the task cannot use, and says “${first.failure}”.`;
  return [{ kind: 'launch-fails', title: 'A wrapper fails', text, restsOnSite: true }];
}

/** Judged on the processes as they finally run, the gravest first. */
export function stepHazards(moment: Moment, step: StepRecord): Hazard[] {
  const job = moment.job(step.job);
  const runsTasks = step.id === 'batch' || step.placement?.request.kind === 'tasks';
  // With an option left out, what it got here is not what it will get.
  if (step.state !== 'running' || !runsTasks || !job?.allocation || step.setAside.length > 0) return [];
  const repeated = repeatsProgram(step, job, job.allocation, moment.world.cluster.settings.rules);
  // The work of a task that calls srun is done in the steps that it starts.
  if (isTrifling(step) || step.busyTasks > 0) return repeated;
  const nodes = processesByNode(step);
  const failed = failedWrappers(nodes);
  if (failed.length > 0) return failed;
  const { spoils, others } = launcherHazards(moment, step, job);
  if (spoils) return [spoils];
  const general = [
    ...repeated,
    ...gpuHazards(moment, step, job.allocation, nodes),
    ...tooManyThreads(step, nodes),
    ...farGpus(step, nodes),
    // Copies that should not be there at all are not worth placing.
    ...(repeated.length > 0 ? [] : [...sharedCores(step, nodes), ...spannedDomains(step, nodes)]),
  ];
  // Where a launcher is the cause, its own hazard says so.
  const found = [...others, ...general.filter(({ kind }) => others.every((other) => other.kind !== kind))];
  return found.sort(
    (a, b) =>
      Number(a.mild ?? false) - Number(b.mild ?? false) || HAZARD_KINDS.indexOf(a.kind) - HAZARD_KINDS.indexOf(b.kind),
  );
}
