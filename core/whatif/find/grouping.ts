import type { NodeIndex } from '../../base/indexes';
import { at, unique, upTo } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import { counted } from '../../base/units';
import type { Cluster, ClusterNode, Partition } from '../../model/cluster';
import type { BlockTopology } from '../../model/topology';
import { TopologyIndex } from '../../model/topology-span';
import { lacking } from '../../syntax/command/release-options';
import { formatSpan } from '../measure/metric-table';
import { countedRacks, kindOf } from '../measure/racks';

/** Where the nodes are to lie. */
export type Grouping =
  /** In groups of so many, each within one base block; with `apart`, each in a block of its own. */
  | { readonly kind: 'segment'; readonly count: number; readonly apart?: boolean }
  /** On at most so many leaf switches. */
  | { readonly kind: 'switches'; readonly count: number };

export interface GroupingRule {
  /** Those that have the topology. */
  readonly partitions: readonly Partition[];
  /** What a job asks with; empty where Slurm sees to it unasked. */
  readonly flags: string;
  /** For nodes in the order of their ranks. */
  readonly holds: (nodes: readonly NodeIndex[]) => boolean;
  /** Where they lie, and how far that can be relied on. */
  readonly describe: (nodes: readonly NodeIndex[]) => string;
}

type Demand = Pick<GroupingRule, 'flags' | 'holds'> & { readonly proviso: string };

const MOST_NAMED = 8;

function inSegments(
  size: number,
  apart: boolean,
  nodes: number,
  { sizes, blocks }: BlockTopology,
  index: TopologyIndex,
): Result<Demand, string> {
  const base = at(sizes, 0);
  const dividing = upTo(Math.min(base, nodes) + 1).filter((count) => nodes % count === 0);
  if (size > base)
    return fail(`Slurm keeps at most ${counted(base, 'node')} within one block, as BlockSizes starts there.`);
  if (!dividing.includes(size))
    return fail(
      `Slurm refuses segments of ${size} for ${counted(nodes, 'node')}. These sizes divide them: ${dividing.join(', ')}.`,
    );
  const groups = nodes / size;
  if (apart && groups > blocks.length)
    return fail(`That takes ${counted(groups, 'block')}, and the topology has ${blocks.length}.`);
  function holds(all: readonly NodeIndex[]): boolean {
    const homes = upTo(groups).map((group) => index.spanOf(all.slice(group * size, (group + 1) * size)).units);
    return homes.every(({ length }) => length === 1) && (!apart || unique(homes.flat()).length === groups);
  }
  return succeed(
    groups === 1
      ? { holds, flags: '', proviso: `A job of up to ${base} nodes stays in one block without --segment.` }
      : {
          holds,
          flags: `--segment=${size}${apart ? ' --spread-segments' : ''}`,
          proviso: apart ? '' : 'Groups may share a block, or lie in any others.',
        },
  );
}

function onSwitches(
  count: number,
  fewest: number,
  { settings }: Cluster,
  index: TopologyIndex,
): Result<Demand, string> {
  if (count < fewest) return fail(`So many nodes of this kind need at least ${countedRacks(fewest, 'switch')}.`);
  return succeed({
    flags: `--switches=${count}`,
    holds: (nodes) => index.spanOf(nodes).units.length <= count,
    proviso: `On a busy cluster the job waits up to ${formatSpan(settings.topology.maxSwitchWait)} for that (max_switch_wait), and then takes any switches.`,
  });
}

/** `pool` has the nodes that are meant, and `offered` the partitions that they can be had in. */
export function groupingRule(
  grouping: Grouping,
  nodes: number,
  cluster: Cluster,
  pool: readonly ClusterNode[],
  offered: readonly Partition[],
): Result<GroupingRule, string> {
  if (!Number.isInteger(grouping.count) || grouping.count < 1) return fail('Segments and switches are counted from 1.');
  const needed =
    grouping.kind === 'segment'
      ? ['segment', ...(grouping.apart && grouping.count < nodes ? ['spread-segments'] : [])]
      : [];
  const lack = lacking(cluster.settings, 'srun', ...needed);
  if (lack !== null) return fail(lack);
  const plugin = grouping.kind === 'segment' ? 'block' : 'tree';
  const indexes = pool.map(({ index }) => index);
  const meant = new Set(indexes);
  const fitting = offered.filter((own) => own.topology.plugin === plugin && own.nodes.some((node) => meant.has(node)));
  const { topology } = fitting.find(({ isDefault }) => isDefault) ?? fitting[0] ?? {};
  if (!topology) return fail(`No partition has these nodes under topology/${plugin}, which --${grouping.kind} is for.`);
  const index = new TopologyIndex(topology);
  const demand =
    grouping.kind === 'segment' && topology.plugin === 'block'
      ? inSegments(grouping.count, grouping.apart ?? false, nodes, topology, index)
      : onSwitches(grouping.count, index.spanOf(indexes.slice(0, nodes)).fewest, cluster, index);
  if (!demand.ok) return demand;
  const { flags, holds, proviso } = demand.value;
  function describe(placed: readonly NodeIndex[]): string {
    const { units } = index.spanOf(placed);
    const names = units.slice(0, MOST_NAMED).map((unit) => index.nameOf(unit));
    const where = `${countedRacks(units.length, kindOf(index.topology))} (${names.join(', ')}${units.length > MOST_NAMED ? ', …' : ''})`;
    return `Its nodes span ${where}. ${proviso}`.trim();
  }
  return succeed({ partitions: fitting.filter((own) => own.topology === topology), flags, holds, describe });
}
