import { expandHostlist, formatHostlist } from '../../base/hostlist';
import type { NodeIndex } from '../../base/indexes';
import { at, unique, upTo } from '../../base/lists';
import type { Cluster } from '../../model/cluster';
import type { TopologyQuery } from '../../model/command';
import type { Block, BlockTopology, Topology, TreeTopology } from '../../model/topology';
import { hostsAt } from './resource-text';

/** A switch or a block. Its line is made only if it is shown. */
interface Entry {
  readonly name: string;
  readonly nodes: readonly NodeIndex[];
  readonly line: () => string;
}

function switchEntries(cluster: Cluster, { switches }: TreeTopology): Entry[] {
  return switches.map(({ name, level, linkSpeed, nodes, children, childList }) => ({
    name,
    nodes,
    line() {
      const below = childList ?? formatHostlist(children.map((child) => at(switches, child).name));
      const own = `SwitchName=${name} Level=${level} LinkSpeed=${linkSpeed} Nodes=${hostsAt(cluster, nodes)}`;
      return below === '' ? own : `${own} Switches=${below}`;
    },
  }));
}

interface Aggregate {
  readonly first: number;
  readonly size: number;
  readonly parts: readonly Block[];
}

/** The larger blocks of each size, but for one that holds no more than a block of the size before. */
function aggregatesOf({ blocks, sizes }: BlockTopology): Aggregate[] {
  const widthOf = (size: number): number => size / at(sizes, 0);
  return sizes.slice(1).flatMap((size, before) =>
    upTo(Math.ceil(blocks.length / widthOf(size)))
      .map((place) => place * widthOf(size))
      .map((first) => ({ first, size, parts: blocks.slice(first, first + widthOf(size)) }))
      .filter(({ parts }) => parts.length > widthOf(at(sizes, before))),
  );
}

/** Larger blocks are listed by size, but numbered by where they start. */
function blockEntries(cluster: Cluster, topology: BlockTopology): Entry[] {
  const { blocks, sizes } = topology;
  const base = blocks.map(({ name, nodes, nodeList }, index) => ({
    name,
    nodes,
    line() {
      const hosts = nodeList ?? hostsAt(cluster, nodes);
      return `BlockName=${name} BlockIndex=${index}${hosts && ` Nodes=${hosts}`} BlockSize=${at(sizes, 0)}`;
    },
  }));
  const aggregates = aggregatesOf(topology);
  const byStart = aggregates.toSorted((a, b) => a.first - b.first);
  const indexes = new Map(byStart.map((aggregate, place) => [aggregate, blocks.length + place]));
  const larger = aggregates.map((aggregate) => {
    const name = formatHostlist(aggregate.parts.map((part) => part.name));
    const nodes = unique(aggregate.parts.flatMap((part) => part.nodes));
    const line = (): string =>
      `AggregatedBlock=${name} BlockIndex=${indexes.get(aggregate)} Nodes=${hostsAt(cluster, nodes)} BlockSize=${aggregate.size}`;
    return { name, nodes, line };
  });
  return [...base, ...larger];
}

/** Whether an entry holds all the nodes of a host list. */
function holdsAll({ nodesByName }: Cluster, list: string): (entry: Entry) => boolean {
  const names = expandHostlist(list);
  if (!names.ok) return () => false;
  const wanted = unique(names.value).map((name) => nodesByName.get(name)?.index);
  return ({ nodes }) => {
    const own = new Set<NodeIndex | undefined>(nodes);
    return own.size > 0 && wanted.every((node) => own.has(node));
  };
}

export const topologyShown = ({ topologies }: Cluster, { name }: TopologyQuery): Topology | undefined =>
  topologies.find((own) => name === null || own.name === name);

/** `scontrol show topology`. A flat topology has nothing to show. */
export function showTopology(cluster: Cluster, query: TopologyQuery): string {
  const { unit, nodes } = query;
  const topology = topologyShown(cluster, query);
  if (!topology) return 'slurm_load_topo error: Requested topology configuration is not available';
  if (topology.plugin !== 'tree' && topology.plugin !== 'block')
    return topology.plugin === 'flat' ? '' : `scontrol: a ${topology.plugin} topology is not modelled`;
  const all = topology.plugin === 'tree' ? switchEntries(cluster, topology) : blockEntries(cluster, topology);
  const named = unit ? all.filter((entry) => entry.name === unit) : all;
  // Where there are no keys, a name that is no switch's or block's is a list of nodes.
  const hosts = named.length === 0 && !cluster.settings.rules.showTopologyTakesKeys ? unit : null;
  const held = hosts === null ? named : all.filter(holdsAll(cluster, hosts));
  const shown = nodes ? held.filter(holdsAll(cluster, nodes)) : held;
  if (shown.length > 0) return shown.map(({ line }) => line()).join('\n');
  const noun = topology.plugin === 'tree' ? 'switch' : 'block';
  const sought = `${unit === null ? '' : ` named ${unit}`}${nodes === null ? '' : ` with nodes ${nodes}`}`;
  return `scontrol: error: Topology information contains no ${noun}${sought}`;
}
