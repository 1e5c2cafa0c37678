import * as Bits from '../../../base/bitmap';
import type { CoreIndex, NodeIndex } from '../../../base/indexes';
import { at, sumBy, unique, upTo } from '../../../base/lists';
import type { Allocation, NodeAllocation } from '../../../model/allocation';
import { coreCount, cpusPerCore, type NodeType } from '../../../model/cluster';
import type { GresGrant } from '../../../model/gres';
import { grantCount } from '../cons-tres/grant/gres-grants';
import { freeMemory, type NodeLoad } from '../node-load';
import type { Selection } from '../selection';
import type { Shape } from '../shape';
import { hasGres } from './gres';
import { pickNodes } from './pick-nodes';
import { includesRequired, leastCrowded } from './sharing';

// select/linear gives out whole nodes, and counts nothing finer than their CPUs, memory and GRES.

const chargedCpus = ({ request }: Shape, type: NodeType): number =>
  Math.min(type.cpus, coreCount(type) * Math.min(cpusPerCore(type), request.threadsPerCore ?? Infinity));

function memoryOn(shape: Shape, type: NodeType, cpus: number): number {
  const { tracksMemory, memory } = shape;
  return tracksMemory ? memory.mebibytes * (memory.per === 'cpu' ? cpus : 1) || type.memory : 0;
}

/** A node is asked for memory by all its CPUs, whatever `--threads-per-core` says. */
function hasRoom({ shape, pool }: Selection, node: NodeIndex): boolean {
  const load = pool.loadOn(node);
  const isKept = pool.tenantsOn(node).some(({ keepsOthersOff, suspended }) => keepsOthersOff && !suspended);
  return !isKept && hasGres(shape, load) && memoryOn(shape, load.type, load.type.cpus) <= freeMemory(load);
}

export function wholeNodesWhenIdle(selection: Selection): NodeIndex[] | null {
  const { shape, pool, nodes } = selection;
  const usable = nodes.members.filter((node) => hasGres(shape, at(pool.configured.loads, node)));
  return includesRequired(selection, usable) ? pickNodes(selection, usable) : null;
}

function wholeNode({ shape, pool }: Selection, node: NodeIndex): NodeAllocation {
  const load = pool.loadOn(node);
  const { type } = load;
  const usableCpus = chargedCpus(shape, type);
  // Slurm drops a job's GRES as it gives it whole nodes, unless the partition forces it to share them.
  const keepsGres =
    shape.tenancy === 'shared' &&
    shape.partition.oversubscribe.mode === 'force' &&
    shape.joinsOthers &&
    shape.request.sharing !== 'exclusive';
  const gres = (keepsGres ? shape.demands : []).flatMap((demand): GresGrant[] =>
    type.gres.flatMap((own) => (own.name === demand.name ? grantCount(own, demand, load, demand.perNode) : [])),
  );
  const cores = Bits.span<CoreIndex>(0, coreCount(type));
  const memory = memoryOn(shape, type, usableCpus);
  return { node: at(pool.cluster.nodes, node), cores, cpus: type.cpus, usableCpus, memory, gres };
}

function allocationOn(selection: Selection, nodes: readonly NodeIndex[]): Allocation {
  const { request, partition, unit, memory } = selection.shape;
  const held = nodes.map((node) => wholeNode(selection, node));
  return { request, partition, unit, memory, nodes: held, cpus: sumBy(held, ({ cpus }) => cpus), wholeNodes: true };
}

/**
 * The ever wider sets of nodes in which the job is sought: its required nodes, with one type of node after another,
 * lightest first. A set with fewer nodes than the job prefers is not tried, unless it is the last.
 */
function* wideningSets(
  { shape, pool, counts, required, nodes }: Selection,
  open: readonly NodeIndex[],
): Generator<readonly NodeIndex[]> {
  const typeOf = (node: NodeIndex): NodeType => at(pool.cluster.nodes, node).type;
  const types = unique(nodes.members.map(typeOf)).sort((a, b) => a.weight - b.weight || a.index - b.index);
  const { joinsOthers, partition, settings } = shape;
  const joinsEquals =
    settings.rules.linearJoinsEqualWeights &&
    (joinsOthers || settings.scheduling.preempt.plugin !== 'none' || partition.topology.plugin !== 'flat');
  for (const count of upTo(types.length).slice(1)) {
    if (joinsEquals && at(types, count).weight === at(types, count - 1).weight) continue;
    const lightest = new Set(types.slice(0, count));
    const some = open.filter((node) => lightest.has(typeOf(node)) || required.includes(node));
    if (some.length >= counts.preferred) yield some;
  }
  yield open;
}

/** What the job would be given now. */
export function selectWholeNodes(selection: Selection): Allocation | null {
  const { shape, pool, counts, decisions } = selection;
  const loadOf = (node: NodeIndex): NodeLoad => pool.loadOn(node);
  const open = selection.nodes.members.filter((node) => (shape.joinsOthers ? !loadOf(node).closed : loadOf(node).idle));
  for (const nodes of wideningSets(selection, open)) {
    const chosen = leastCrowded(
      selection,
      nodes.filter((node) => hasRoom(selection, node)),
    );
    if (!chosen) continue;
    const oversubscribed = chosen.some((node) => !loadOf(node).idle);
    decisions.push(
      { kind: 'nodes-chosen', strategy: 'consecutive', candidates: nodes.length, nearGres: null, oversubscribed },
      { kind: 'cores-chosen', order: 'whole-nodes' },
    );
    return allocationOn(selection, chosen);
  }
  decisions.push(
    open.length < counts.min
      ? { kind: 'too-little', resource: 'nodes', needed: counts.min, free: open.length, whenIdle: false }
      : { kind: 'no-combination', candidates: open.length, whenIdle: false },
  );
  return null;
}
