import * as Bits from '../../base/bitmap';
import type { CoreIndex, NodeIndex } from '../../base/indexes';
import { at, cached } from '../../base/lists';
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
  /** One for each of the job's grants on the node. */
  readonly gres: readonly GresGrant[];
  /** Overlapping ones too. */
  readonly steps: number;
  readonly ports: number;
}

export interface JobUsage {
  /** As the job's nodes. */
  readonly nodes: readonly NodeUsage[];
  /** Where the next round-robin search of the job's nodes starts. */
  readonly cursor: number;
  readonly nextStepId: number;
}

export const noneOf = (grant: GresGrant): GresGrant => ({
  ...grant,
  count: 0,
  devices: Bits.EMPTY,
  shares: grant.shares?.map(() => 0) ?? null,
});

const UNUSED: NodeUsage = { cores: Bits.EMPTY, cpus: 0, memory: 0, gres: [], steps: 0, ports: 0 };

const unusedWith = new WeakMap<readonly GresGrant[], NodeUsage>();

/** A long run keeps one for every node of every job, so those with the same grants share it. */
export const idleNode = ({ gres }: NodeAllocation): NodeUsage =>
  cached(unusedWith, gres, () => ({ ...UNUSED, gres: gres.map(noneOf) }));

export const idleUsage = (job: Allocation): JobUsage => ({ nodes: job.nodes.map(idleNode), cursor: 0, nextStepId: 0 });

export const sameKind = (a: GresGrant, b: GresGrant): boolean => a.name === b.name && a.type === b.type;

export function combineGrants(held: GresGrant, change: GresGrant, sign: 1 | -1): GresGrant {
  const shares = held.shares?.map((count, device) => count + sign * (change.shares?.[device] ?? 0)) ?? null;
  const devices = (sign > 0 ? Bits.union : Bits.without)(held.devices, change.devices);
  return { ...held, count: Math.max(0, held.count + sign * change.count), devices, shares };
}

const withGres = (used: readonly GresGrant[], step: StepNode, sign: 1 | -1): GresGrant[] =>
  used.map((held) =>
    step.gres
      .filter((grant) => sameKind(grant, held))
      .reduce((sofar, grant) => combineGrants(sofar, grant, sign), held),
  );

/** Steps are charged in whole cores. Under CR_CPU a core counts for the threads that the job uses of it. */
function coreCharge(
  job: Allocation,
  request: StepRequest,
  { node, cpus }: StepNode,
  settings: Settings,
): { cores: number; each: number; capped: boolean } {
  const threads = cpusPerCore(node.type);
  const byCpu = job.unit === 'cpu' && settings.select.plugin !== 'linear';
  const asked = byCpu ? (request.threadsPerCore ?? job.request.threadsPerCore) : null;
  return {
    cores: Math.ceil(cpus / (asked ?? threads)),
    each: (byCpu ? job.request.threadsPerCore : null) ?? threads,
    capped: byCpu && threads > 1,
  };
}

export function chargeNode(
  used: NodeUsage,
  held: NodeAllocation,
  step: StepNode,
  request: StepRequest,
  job: Allocation,
  settings: Settings,
): NodeUsage {
  if (request.overlap) return { ...used, steps: used.steps + 1 };
  const { cores, each, capped } = coreCharge(job, request, step, settings);
  return {
    ...used,
    cores: step.marksCores ? Bits.union(used.cores, Bits.of(step.cores)) : used.cores,
    cpus: Math.min(used.cpus + cores * each, capped ? held.cpus : Infinity),
    memory: used.memory + step.chargedMemory,
    gres: withGres(used.gres, step, 1),
    steps: used.steps + 1,
  };
}

function refundNode(
  used: NodeUsage,
  held: NodeAllocation,
  step: StepNode,
  request: StepRequest,
  job: Allocation,
  settings: Settings,
): NodeUsage {
  if (request.overlap) return { ...used, steps: used.steps - 1 };
  const { cores, each, capped } = coreCharge(job, request, step, settings);
  const cpus = capped ? Math.min((Math.ceil(used.cpus / each) - cores) * each, held.cpus) : used.cpus - cores * each;
  return {
    ...used,
    cores: Bits.without(used.cores, Bits.of(step.cores)),
    cpus: Math.max(0, cpus),
    memory: Math.max(0, used.memory - step.chargedMemory),
    gres: withGres(used.gres, step, -1),
    steps: used.steps - 1,
  };
}

/** Gives back what a step holds, on all of its nodes or on some. */
export function releaseStep(
  usage: JobUsage,
  step: StepPlacement,
  job: Allocation,
  settings: Settings,
  only?: ReadonlySet<NodeIndex>,
): JobUsage {
  if (step.request.kind !== 'tasks') return usage;
  const onNode = new Map(
    step.nodes.filter(({ node }) => only?.has(node.index) ?? true).map((part) => [part.node.index, part]),
  );
  const nodes = usage.nodes.map((used, index) => {
    const held = at(job.nodes, index);
    const part = onNode.get(held.node.index);
    return part
      ? { ...refundNode(used, held, part, step.request, job, settings), ports: used.ports - step.ports }
      : used;
  });
  return { ...usage, nodes };
}
