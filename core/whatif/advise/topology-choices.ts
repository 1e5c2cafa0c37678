import { groupBy, unique, upTo } from '../../base/lists';
import type { Cluster } from '../../model/cluster';
import { unitsOf, type BlockTopology, type TreeTopology } from '../../model/topology';
import { TopologyIndex } from '../../model/topology-span';
import type { JobKind, Workload } from '../../plan/plan';
import { lacking } from '../../syntax/command/release-options';
import { rackedTopologies } from '../measure/racks';
import { partitionsUsedBy, valueOf } from '../workload/kinds';
import { nodeCountOf, topologyOf, withFlags } from '../workload/topology-flags';
import { blockTopologiesOf, otherBlockSizes, usualBlockSize } from './block-sizes';

/** What jobs of so many nodes are to ask for. Null takes the option away. */
export interface JobFlag {
  readonly nodes: number;
  readonly option: 'segment' | 'switches';
  readonly value: number | null;
}

/** Changes to which blocks and switches jobs get. */
export interface TopologyChoices {
  readonly blockSizes?: readonly number[];
  /** These two are for the users to make. The second is for the jobs that fit into one block. */
  readonly jobFlags?: readonly JobFlag[];
  readonly smallJobFlags?: readonly JobFlag[];
}

export const flagsIn = ({ smallJobFlags = [], jobFlags = [] }: TopologyChoices): JobFlag[] => [
  ...smallJobFlags,
  ...jobFlags,
];

const PLUGINS = { segment: 'block', switches: 'tree' } as const;

/** So many sizes are tried for the jobs that need several blocks, and as many for those that do not. */
const MOST_SEGMENT_SIZES = 4;

/** The block topology that the first kind with one goes to. */
export const sweptBlocks = (cluster: Cluster, { kinds }: Workload): BlockTopology | undefined =>
  blockTopologiesOf(partitionsUsedBy(kinds, cluster))[0];

export const isMeantBy = ({ nodes, option }: JobFlag, kind: JobKind, cluster: Cluster): boolean =>
  nodeCountOf(kind) === nodes && topologyOf(kind, cluster, PLUGINS[option]) !== undefined;

export function withJobFlags(workload: Workload, cluster: Cluster, flags: readonly JobFlag[]): Workload {
  const kinds = workload.kinds.map((kind) => {
    const own = flags.filter((flag) => isMeantBy(flag, kind, cluster));
    return withFlags(kind, Object.fromEntries(own.map(({ option, value }) => [option, value])));
  });
  return { ...workload, kinds };
}

/** The kinds of several nodes that the option bears on, by their node counts in ascending order. */
function kindsBySize(cluster: Cluster, { kinds }: Workload, option: JobFlag['option']): [number, JobKind[]][] {
  const own = kinds.filter((kind) => kind.weight > 0 && topologyOf(kind, cluster, PLUGINS[option]));
  return [...groupBy(own, (kind) => nodeCountOf(kind) ?? 1)].filter(([nodes]) => nodes > 1).sort(([a], [b]) => a - b);
}

/** Nothing where all these kinds have that value already. */
const change = (kinds: readonly JobKind[], flag: JobFlag): JobFlag[] =>
  kinds.every((kind) => valueOf(kind, flag.option) === (flag.value?.toString() ?? undefined)) ? [] : [flag];

const distinct = (sets: readonly JobFlag[][]): JobFlag[][] => [
  ...new Map(sets.map((flags) => [JSON.stringify(flags), flags])).values(),
];

/** Slurm refuses a job that its segment does not divide. A segment of one node is no group at all, and is never proposed. */
const segmentsFor = (nodes: number, most: number): number[] =>
  upTo(Math.min(most, nodes - 1) + 1).filter((size) => size > 1 && nodes % size === 0);

/** With no segments, and for each of a few sizes with the largest segment up to that which divides each job. */
function segmentings(sizes: readonly [number, JobKind[]][], blockSize: number): JobFlag[][] {
  // A smaller job's own size is a limit too: it cuts the larger ones alone.
  const smaller = sizes.slice(0, -1).flatMap(([nodes]) => (nodes <= blockSize ? nodes : []));
  const limits = unique([...smaller, ...sizes.flatMap(([nodes]) => segmentsFor(nodes, blockSize))]).sort(
    (a, b) => b - a,
  );
  const flagsWith = (valueFor: (nodes: number) => number | null): JobFlag[] =>
    sizes.flatMap(([nodes, kinds]) => change(kinds, { nodes, option: 'segment', value: valueFor(nodes) }));
  const cut = limits
    .slice(0, MOST_SEGMENT_SIZES)
    .map((limit) => flagsWith((nodes) => (nodes > limit ? (segmentsFor(nodes, limit).at(-1) ?? null) : null)));
  return distinct([flagsWith(() => null), ...cut]);
}

/** A job that needs several blocks is cut anyway, and one that fits into a block loses by it, so the two are swept apart. */
function segmentChoices(cluster: Cluster, workload: Workload, topology: BlockTopology, fits: boolean): JobFlag[][] {
  const blockSize = usualBlockSize(topology);
  const sizes = kindsBySize(cluster, workload, 'segment').filter(([nodes]) => nodes <= blockSize === fits);
  return segmentings(sizes, blockSize);
}

function fewestLeaves(tree: TreeTopology, nodes: number): number {
  const all = unique(unitsOf(tree).flatMap((leaf) => leaf.nodes));
  return new TopologyIndex(tree).spanOf(all.slice(0, nodes)).fewest;
}

/** Every job waits for as few switches as could hold it, or none does. */
function switchChoices(cluster: Cluster, workload: Workload): JobFlag[][] {
  const flagsWith = (waits: boolean): JobFlag[] =>
    kindsBySize(cluster, workload, 'switches').flatMap(([nodes, kinds]) => {
      const [tree] = kinds.flatMap((kind) => topologyOf(kind, cluster, 'tree') ?? []);
      return change(kinds, { nodes, option: 'switches', value: waits && tree ? fewestLeaves(tree, nodes) : null });
    });
  return [flagsWith(true), flagsWith(false)];
}

/** The values that can be tried. A cluster with no topology has no such choices. */
export interface TopologyAlternatives {
  /** Block sizes bear on the jobs that need several blocks, so these two are tried in every combination. */
  readonly blockSizes: readonly TopologyChoices[];
  readonly jobFlags: readonly TopologyChoices[];
  readonly smallJobFlags: readonly TopologyChoices[];
  readonly skipped: readonly string[];
}

export function topologyAlternatives(cluster: Cluster, workload: Workload): TopologyAlternatives {
  const [underBlocks, underTree] = (['segment', 'switches'] as const).map(
    (option) => kindsBySize(cluster, workload, option).length > 0,
  );
  const blocks = underBlocks ? sweptBlocks(cluster, workload) : undefined;
  const lack = blocks ? lacking(cluster.settings, 'sbatch', 'segment') : null;
  const segments = (fits: boolean): JobFlag[][] =>
    blocks && lack === null ? segmentChoices(cluster, workload, blocks, fits) : [];
  const changing = (sets: readonly JobFlag[][]): JobFlag[][] => sets.filter(({ length }) => length > 0);
  const isIdle = rackedTopologies(cluster).length > 0 && !underBlocks && !underTree;
  return {
    blockSizes: blocks ? otherBlockSizes(blocks).map((blockSizes) => ({ blockSizes })) : [],
    jobFlags: changing([...segments(false), ...switchChoices(cluster, workload)]).map((jobFlags) => ({ jobFlags })),
    smallJobFlags: changing(segments(true)).map((smallJobFlags) => ({ smallJobFlags })),
    skipped: isIdle
      ? [
          'Block sizes, --segment and --switches: no kind of job has -N2 or more in a partition with blocks or switches.',
        ]
      : lack === null
        ? []
        : [`Segments: ${lack}`],
  };
}
