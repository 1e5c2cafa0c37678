import * as Bits from '../../base/bitmap';
import { at, sumBy } from '../../base/lists';
import type { Allocation, NodeAllocation } from '../../model/allocation';
import { coreCount, cpusPerCore, type ClusterNode } from '../../model/cluster';
import type { JobDecision } from '../../model/decision/job';
import type { Refusal } from '../../model/refusal';
import type { AdmittedJob } from './admit-job';
import type { NodePool } from './node-pool';

export type JobPlacement = { readonly decisions: readonly JobDecision[] } & (
  | { readonly outcome: 'placed'; readonly allocation: Allocation }
  | { readonly outcome: 'pending'; readonly reason: string; readonly error: string }
  | { readonly outcome: 'rejected'; readonly refusal: Refusal }
);

function wholeNode(node: ClusterNode): NodeAllocation {
  const { type } = node;
  const cores = Bits.without(Bits.span(0, coreCount(type)), type.reservedCores);
  const cpus = Bits.count(cores) * cpusPerCore(type);
  const gres = type.gres.map(({ name, count, devices }) => {
    return { name, type: null, count, devices: Bits.of(devices.map(({ index }) => index)), shares: null };
  });
  return { node, cores, cpus, usableCpus: cpus, memory: type.memory, gres };
}

/** Gives the job the first idle nodes, whole. Does not change the pool. */
export function placeJob({ request, partitions }: AdmittedJob, pool: NodePool): JobPlacement {
  const partition = at(partitions, 0);
  const needed = request.minNodes ?? 1;
  const idle = partition.nodes.filter((node) => pool.isIdle(node));
  if (idle.length < needed) {
    const decisions = [{ kind: 'too-few-nodes', needed, available: idle.length } as const];
    return { outcome: 'pending', reason: 'Resources', error: 'Requested nodes are busy', decisions };
  }
  const nodes = idle.slice(0, needed).map((node) => wholeNode(at(pool.cluster.nodes, node)));
  const { memory, gres } = request;
  const { unit } = pool.cluster.settings.select;
  const cpus = sumBy(nodes, (node) => node.cpus);
  const { cpusPerGpu, memoryPerGpu } = gres;
  const allocation = { request, partition, nodes, cpus, unit, wholeNodes: true, memory, cpusPerGpu, memoryPerGpu };
  return { outcome: 'placed', allocation, decisions: [] };
}
