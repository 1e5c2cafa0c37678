import * as Bits from '../../base/bitmap';
import type { CoreIndex } from '../../base/indexes';
import { at, filled } from '../../base/lists';
import type { Allocation, NodeAllocation } from '../../model/allocation';
import { cpusPerCore } from '../../model/cluster';
import type { GresGrant } from '../../model/gres';
import type { StepRequest } from '../../model/request';
import type { Settings } from '../../model/settings';
import type { StepNode, StepPlacement } from '../../model/step';

/** What a job's steps hold on one of its nodes. The counters can disagree with the bitmap, as they do in Slurm. */
export interface NodeUsage {
  readonly cores: Bits.Bitmap<CoreIndex>;
  readonly cpus: number;
  readonly memory: number;
  /** The grants of the steps themselves. */
  readonly gres: readonly GresGrant[];
  /** Overlapping ones too. */
  readonly steps: number;
  readonly ports: number;
}

export interface JobUsage {
  /** As the job's nodes. */
  readonly nodes: readonly NodeUsage[];
  /** The turn, in the job's `NodeOrder`, at which the next search of its nodes starts. */
  readonly cursor: number;
  readonly nextStepId: number;
}

export const IDLE_NODE: NodeUsage = { cores: Bits.EMPTY, cpus: 0, memory: 0, gres: [], steps: 0, ports: 0 };

export const idleUsage = (job: Allocation): JobUsage => ({
  nodes: filled(job.nodes.length, IDLE_NODE),
  cursor: 0,
  nextStepId: 0,
});

export const sameKind = (a: GresGrant, b: GresGrant): boolean => a.name === b.name && a.type === b.type;

/** A GPU stays among the devices while other steps have shares of it. */
function less(grant: GresGrant, taken: GresGrant): GresGrant {
  const shares = grant.shares?.map((count, device) => count - (taken.shares?.[device] ?? 0)) ?? null;
  const devices = shares ? grant.devices : Bits.without(grant.devices, taken.devices);
  return { ...grant, count: Math.max(0, grant.count - taken.count), devices, shares };
}

/** What steps have left of one of the job's grants. */
export const unheld = (grant: GresGrant, { gres }: NodeUsage): GresGrant =>
  gres.reduce((left, taken) => (sameKind(taken, grant) ? less(left, taken) : left), grant);

/**
 * The job's count of CPUs in use on a node once a step's are added (1) or taken off (-1). Where it moves by whole cores
 * under CR_CPU, a core can count for just the threads that the job uses of it; and as the job may have only part of its
 * last core, the count stops at the job's CPUs.
 */
function cpusInUse(
  { job, request, settings }: Books,
  held: NodeAllocation,
  before: number,
  { cpus }: StepNode,
  sign: 1 | -1,
): number {
  const { stepsUseUpWholeCores, usedCoresCountByThreadsAsked } = settings.rules;
  if (!stepsUseUpWholeCores) return Math.max(0, before + sign * cpus);
  const threads = cpusPerCore(held.node.type);
  if (job.unit !== 'cpu' || settings.select.plugin === 'linear')
    return Math.max(0, before + sign * Math.ceil(cpus / threads) * threads);
  const asked = ({ threadsPerCore }: Pick<StepRequest, 'threadsPerCore'>): number | null =>
    usedCoresCountByThreadsAsked ? threadsPerCore : null;
  const ofJob = asked(job.request) ?? threads;
  const cores = Math.ceil(before / ofJob) + sign * Math.ceil(cpus / (asked(request) ?? ofJob));
  return Math.min(Math.max(0, cores) * ofJob, threads > 1 ? held.cpus : Infinity);
}

interface Books {
  readonly job: Allocation;
  readonly request: StepRequest;
  readonly settings: Settings;
}

/** Applies a change to each of a step's nodes. An interactive step or an MPI launcher's is not in the books. */
function onNodesOf(
  usage: JobUsage,
  step: StepPlacement,
  job: Allocation,
  change: (used: NodeUsage, held: NodeAllocation, part: StepNode) => NodeUsage,
): JobUsage {
  if (step.request.kind !== 'tasks') return usage;
  const parts = new Map(step.nodes.map((part) => [part.node.index, part]));
  const nodes = usage.nodes.map((used, place) => {
    const held = at(job.nodes, place);
    const part = parts.get(held.node.index);
    return part ? change(used, held, part) : used;
  });
  return { ...usage, nodes };
}

/** An overlapping step holds only its ports, though its nodes no longer count as idle. */
export function chargeStep(usage: JobUsage, step: StepPlacement, job: Allocation, settings: Settings): JobUsage {
  const { request } = step;
  return onNodesOf(usage, step, job, (used, held, part) => ({
    ...used,
    steps: used.steps + 1,
    ports: used.ports + step.ports,
    ...(!request.overlap && {
      cores: part.marksCores ? Bits.union(used.cores, Bits.of(part.cores)) : used.cores,
      cpus: cpusInUse({ job, request, settings }, held, used.cpus, part, 1),
      memory: used.memory + part.chargedMemory,
      gres: [...used.gres, ...part.gres],
    }),
  }));
}

/**
 * A step clears the bits of all its cores, even those that another step has too. One with `--mem-per-gpu` and no GPU on
 * some node passes for a step that named no memory, and never gives back what it was charged. See steps-counts/memory-per-gpu-kept.
 */
export function releaseStep(usage: JobUsage, step: StepPlacement, job: Allocation, settings: Settings): JobUsage {
  const { request } = step;
  const keepsMemory = !request.memory?.mebibytes && step.nodes.some(({ chargedMemory }) => chargedMemory === 0);
  return onNodesOf(usage, step, job, (used, held, part) => ({
    ...used,
    steps: used.steps - 1,
    ports: used.ports - step.ports,
    ...(!request.overlap && {
      cores: Bits.without(used.cores, Bits.of(part.cores)),
      cpus: cpusInUse({ job, request, settings }, held, used.cpus, part, -1),
      memory: keepsMemory ? used.memory : Math.max(0, used.memory - part.chargedMemory),
      gres: used.gres.filter((grant) => !part.gres.includes(grant)),
    }),
  }));
}
