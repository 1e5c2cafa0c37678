import * as Bits from '../../base/bitmap';
import { at } from '../../base/lists';
import { cpusPerCore, type ClusterNode } from '../../model/cluster';
import type { NodeLoad } from '../../slurm/select/node-load';
import type { World } from '../world';

export interface NodeFacts {
  readonly node: ClusterNode;
  readonly load: NodeLoad;
  readonly usedCpus: number;
  /** Without the reserved ones. */
  readonly effectiveCpus: number;
  readonly use: 'idle' | 'mixed' | 'allocated';
  readonly state: 'idle' | 'mixed' | 'allocated' | 'drained' | 'draining' | 'down';
  readonly reason: string;
}

/** With no CPU counted, memory that a suspended job keeps makes a node mixed, and else a job that runs makes it allocated. */
function useOf({ memory, idle }: NodeLoad, usedCpus: number, effectiveCpus: number): NodeFacts['use'] {
  if (usedCpus > 0) return usedCpus < effectiveCpus ? 'mixed' : 'allocated';
  if (memory > 0) return 'mixed';
  return idle ? 'idle' : 'allocated';
}

export function nodeFacts(world: World, node: ClusterNode): NodeFacts {
  const load = at(world.pool.loads, node.index);
  const threads = cpusPerCore(node.type);
  const usedCpus = Bits.count(Bits.unionAll(load.rows.map(({ cores }) => cores))) * threads;
  const effectiveCpus = node.type.cpus - Bits.count(node.type.reservedCores) * threads;
  const use = useOf(load, usedCpus, effectiveCpus);
  const set = at(world.pool.states, node.index);
  const state = set === 'up' ? use : set === 'drained' && use !== 'idle' ? 'draining' : set;
  return { node, load, usedCpus, effectiveCpus, use, state, reason: world.nodeReasons.get(node.index) ?? 'none' };
}
