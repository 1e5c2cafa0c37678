import * as Bits from '../../base/bitmap';
import type { CoreIndex, NodeIndex } from '../../base/indexes';
import { at, groupBy, sumBy, unique } from '../../base/lists';
import type { Allocation, NodeAllocation } from '../../model/allocation';
import { coreCount, cpusPerCore, type NodeType } from '../../model/cluster';
import type { GresGrant } from '../../model/gres';
import { grantCount } from './cons-tres/grant/grant-gres';
import type { NodeLoad } from './node-load';
import { usedCount } from './cons-tres/offer/free-gres';
import { freeMemory } from './cons-tres/offer/make-offer';
import type { Selection } from './select-nodes';
import type { Shape } from './shape';

// select/linear gives out whole nodes, and counts nothing finer than their CPUs, memory and GRES.

function cpusOn({ tasksPerCore, cpusPerTask, tasksPerNode }: Shape, type: NodeType): number {
  const usable = tasksPerCore ? Math.min(type.cpus, coreCount(type) * tasksPerCore * cpusPerTask) : type.cpus;
  return Math.min(usable, tasksPerNode * cpusPerTask || Infinity);
}

const chargedCpus = ({ request }: Shape, type: NodeType): number =>
  Math.min(type.cpus, coreCount(type) * Math.min(cpusPerCore(type), request.threadsPerCore ?? Infinity));

function memoryOn(shape: Shape, type: NodeType, cpus: number): number {
  const { tracksMemory, memory } = shape;
  return tracksMemory ? memory.mebibytes * (memory.per === 'cpu' ? cpus : 1) || type.memory : 0;
}

const hasGres = ({ demands }: Shape, load: NodeLoad): boolean =>
  demands.every(({ name, type, perNode }) => {
    const gres = load.type.gres.find((candidate) => candidate.name === name);
    const all = type === null ? gres?.count : gres?.types.find((kind) => kind.name === type)?.count;
    return (all ?? 0) - usedCount(load, name, type) >= perNode;
  });

interface Stretch {
  readonly nodes: NodeIndex[];
  /** The first required node in it. */
  anchor: NodeIndex | null;
}

function runsOf(usable: readonly NodeIndex[], required: ReadonlySet<NodeIndex>): Stretch[] {
  const runs: Stretch[] = [];
  for (const [place, node] of usable.entries()) {
    if (usable[place - 1] !== node - 1) runs.push({ nodes: [], anchor: null });
    const run = at(runs, runs.length - 1);
    if (required.has(node)) run.anchor ??= node;
    else run.nodes.push(node);
  }
  return runs.filter(({ nodes }) => nodes.length > 0);
}

/** The smallest run of neighbours that suffices, else the largest; or the largest nodes, if small ones would not do. */
function pickAmong({ shape, counts, required, pool }: Selection, usable: readonly NodeIndex[]): NodeIndex[] | null {
  const cpusOf = (node: NodeIndex): number => cpusOn(shape, at(pool.loads, node).type);
  const chosen = [...required];
  let cpusMissing = shape.minCpus - sumBy(chosen, cpusOf);
  const wanted = Math.max(counts.min, counts.preferred);
  const done = (): boolean => chosen.length >= counts.max || (chosen.length >= wanted && cpusMissing <= 0);
  function take(nodes: readonly NodeIndex[]): void {
    for (const node of nodes) {
      if (done()) return;
      chosen.push(node);
      cpusMissing -= cpusOf(node);
    }
  }

  const { contiguous } = shape.request;
  const runs = runsOf(usable, new Set(required));
  const sizes = unique(usable.map(cpusOf));
  if (sizes.length > 1 && cpusMissing > Math.min(...sizes) * (wanted - chosen.length)) {
    take(runs.flatMap(({ nodes }) => nodes).sort((a, b) => cpusOf(b) - cpusOf(a) || b - a));
  } else {
    let open = runs
      .filter(({ anchor }) => anchor !== null || !contiguous || required.length === 0)
      .map((run) => ({ ...run, cpus: sumBy(run.nodes, cpusOf) }));
    const suffices = ({ cpus, nodes }: (typeof open)[number]): boolean =>
      cpus >= cpusMissing && chosen.length + nodes.length >= counts.min;
    while (open.length > 0 && !done()) {
      const best = open.reduce((sofar, run) =>
        (sofar.anchor === null && run.anchor !== null) ||
        (suffices(run) ? !suffices(sofar) || run.cpus < sofar.cpus : run.cpus > sofar.cpus)
          ? run
          : sofar,
      );
      if (contiguous && !suffices(best)) break;
      const anchor = best.anchor ?? -1;
      take([...best.nodes.filter((node) => node > anchor), ...best.nodes.filter((node) => node < anchor).reverse()]);
      open = contiguous ? [] : open.filter((run) => run !== best);
    }
  }
  return cpusMissing <= 0 && chosen.length >= counts.min ? chosen.sort((a, b) => a - b) : null;
}

/** A job that must share takes the very nodes of a running job of its size, if there is one. */
function nodesOfMate({ shape, counts, required, pool }: Selection, usable: readonly NodeIndex[]): NodeIndex[] | null {
  const open = new Set(usable);
  const held = pool.cluster.nodes.flatMap(({ index }) => pool.tenantsOn(index).filter(({ suspended }) => !suspended));
  for (const [, parts] of [...groupBy(held, ({ job }) => job)].sort(([a], [b]) => a - b)) {
    const nodes = parts.map((part) => part.held.node.index);
    const alike = nodes.length === counts.preferred && sumBy(parts, (part) => part.held.cpus) >= shape.minCpus;
    if (alike && nodes.every((node) => open.has(node)) && required.every((node) => nodes.includes(node))) return nodes;
  }
  return null;
}

/** Nodes with no running job first, then those with one, and so on as far as the partition allows. */
function pickFree(selection: Selection, nodes: readonly NodeIndex[]): NodeIndex[] | null {
  const { shape, pool, counts, required } = selection;
  const fitting = nodes.filter((node) => {
    const load = at(pool.loads, node);
    return !load.closed && hasGres(shape, load) && memoryOn(shape, load.type, load.type.cpus) <= freeMemory(load);
  });
  const levels = shape.joinsOthers ? shape.partition.oversubscribe.jobs : 1;
  let tried = -1;
  for (let others = 0; others < levels; others++) {
    for (const paused of others === levels - 1 ? [Infinity] : [0, 4]) {
      const usable = fitting.filter((node) => {
        const tenants = pool.tenantsOn(node);
        return tenants.filter(({ suspended }) => !suspended).length <= others && tenants.length <= others + paused;
      });
      if (usable.length === tried || usable.length < counts.min) continue;
      tried = usable.length;
      if (!required.every((node) => usable.includes(node))) continue;
      const chosen = (others > 0 ? nodesOfMate(selection, usable) : null) ?? pickAmong(selection, usable);
      if (chosen) return chosen;
    }
  }
  return null;
}

export function fitsWholeNodes(selection: Selection): boolean {
  const { shape, pool, nodes, required } = selection;
  const usable = nodes.members.filter((node) => hasGres(shape, at(pool.configured.loads, node)));
  return required.every((node) => usable.includes(node)) && pickAmong(selection, usable) !== null;
}

function wholeNode({ shape, pool }: Selection, node: NodeIndex): NodeAllocation {
  const load = at(pool.loads, node);
  const { type } = load;
  const usableCpus = chargedCpus(shape, type);
  // Slurm 26.05 drops a job's GRES as it gives it whole nodes, unless the partition forces it to share them.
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

/** One kind of node after another joins the search, lightest first, until the job fits. */
export function selectWholeNodes(selection: Selection): Allocation | null {
  const { shape, pool, counts, decisions, required } = selection;
  const kinds = [...groupBy(selection.nodes.members, (node) => at(pool.cluster.nodes, node).type)].sort(
    ([a], [b]) => a.weight - b.weight || a.index - b.index,
  );
  const isOpen = (node: NodeIndex): boolean =>
    shape.joinsOthers ? !at(pool.loads, node).closed : at(pool.loads, node).idle;
  let gathered = selection.nodes.members.filter((node) => required.includes(node) && isOpen(node));
  for (const [place, [, nodes]] of kinds.entries()) {
    gathered = unique([...gathered, ...nodes.filter(isOpen)]).sort((a, b) => a - b);
    const chosen =
      gathered.length >= counts.preferred || place === kinds.length - 1 ? pickFree(selection, gathered) : null;
    if (!chosen) continue;
    const held = chosen.map((node) => wholeNode(selection, node));
    const oversubscribed = chosen.some((node) => !at(pool.loads, node).idle);
    decisions.push(
      { kind: 'nodes-chosen', strategy: 'best-run', candidates: gathered.length, nearGres: null, oversubscribed },
      { kind: 'cores-chosen', order: 'whole-nodes' },
    );
    const { request, partition, unit, memory } = shape;
    return { request, partition, unit, memory, nodes: held, cpus: sumBy(held, ({ cpus }) => cpus), wholeNodes: true };
  }
  decisions.push(
    gathered.length < counts.min
      ? { kind: 'too-little', resource: 'nodes', needed: counts.min, free: gathered.length, whenIdle: false }
      : { kind: 'no-combination', candidates: gathered.length, whenIdle: false },
  );
  return null;
}
