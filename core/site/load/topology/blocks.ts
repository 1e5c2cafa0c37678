import { defined } from '../../../base/data';
import type { NodeIndex } from '../../../base/indexes';
import { unique, upTo } from '../../../base/lists';
import { quoted } from '../../../base/spelling';
import type { Severity } from '../../../model/diagnostic';
import type { BlockTopology } from '../../../model/topology';
import type { WrittenSize, WrittenTopology } from '../../../syntax/config/topology-written';
import type { Findings } from '../findings';
import { readHostlist } from '../records';
import { checkBlockCounts, MOST_LEVELS, refuseSizes, sizesByLevels } from './block-counts';
import type { TopologyDraft } from './draft';
import { ascending, homesOf, membersOf, type TopologySite } from './members';

/** Without `BlockSizes`, the first block's size and its first four doublings. */
const DEFAULT_LEVELS = 5;

const doublings = (base: number, levels: number): number[] => upTo(levels).map((level) => base * 2 ** level);

/** Each size is the first one times a power of two. Their order is otherwise free. */
function soundSizes(sizes: readonly WrittenSize[], severity: Severity, findings: Findings): number[] {
  const base = sizes[0]?.nodes ?? 0;
  const allowed = base > 0 ? doublings(base, MOST_LEVELS) : [];
  const bad = sizes.find(({ nodes }) => !allowed.includes(nodes));
  if (bad) {
    const rule = base > 0 ? `${base}, the first size, times a power of two, such as ${base * 2}` : 'a count of nodes';
    findings.add(severity, 'block-sizes', bad, `The block size ${quoted(bad.text)} is not ${rule}.`);
  }
  return unique(sizes.map(({ nodes }) => nodes).filter((nodes) => allowed.includes(nodes))).sort((a, b) => a - b);
}

export class BlockDraft implements TopologyDraft {
  readonly name: string;
  private readonly blocks: ReadonlyMap<string, Set<NodeIndex>>;
  private readonly sizes: readonly number[];
  /** Of the blocks that no node has joined or left. */
  private readonly lists: Map<string, string | undefined>;
  private readonly refusesUnknownBlock: boolean;
  private homes: Map<NodeIndex, string[]> | undefined;

  /** The default sizes come from the file alone, before any node has moved. */
  constructor(written: WrittenTopology, site: TopologySite) {
    const { name, place, units, sizes, sizesPair, levels } = written;
    const { findings, slurm } = site;
    this.name = name;
    this.refusesUnknownBlock = slurm.rules.refusesUnknownBlockOfNode;
    this.blocks = new Map(units.map((unit) => [unit.name.value, membersOf(unit.nodes, site)]));
    this.lists = new Map(units.map((unit) => [unit.name.value, unit.nodes?.value]));
    const counts = units.map((unit) => this.blocks.get(unit.name.value)?.size ?? 0);
    const first = counts.find((count) => count > 0) ?? 1;
    if (sizes?.length === 0) findings.error('block-sizes', place, 'BlockSizes holds no size.');
    const bySizes = soundSizes(
      sizes ?? [],
      written.yaml && !slurm.rules.refusesBadBlockSizesInYaml ? 'warning' : 'error',
      findings,
    );
    if (sizesPair && slurm.rules.readsBlockLevels) refuseSizes(sizesPair, bySizes, first, site);
    checkBlockCounts(written, counts, sizes ? (bySizes[0] ?? 0) : undefined, site);
    const given = levels ? sizesByLevels(levels, first, site) : bySizes;
    this.sizes = given.length > 0 ? given : doublings(first, DEFAULT_LEVELS);
    // A larger block is named by a host list of its base blocks.
    const listsNames = slurm.rules.checksNamesOfSwitchesAndBlocks && units.length > 1 && this.sizes.length > 1;
    for (const { name: own } of listsNames ? units : []) readHostlist(own, findings);
  }

  /** Unlike a switch, a block is never made for a node. */
  move(node: NodeIndex, wanted: string | null): string | null {
    const unit = wanted !== null && this.blocks.has(wanted) ? wanted : null;
    if (wanted !== null && unit === null && this.refusesUnknownBlock) return `no block is named ${quoted(wanted)}`;
    this.homes ??= homesOf(this.blocks);
    const before = this.homes.get(node) ?? [];
    for (const old of before.filter((name) => name !== unit)) {
      this.blocks.get(old)?.delete(node);
      this.lists.delete(old);
    }
    if (unit !== null && !before.includes(unit)) {
      this.blocks.get(unit)?.add(node);
      this.lists.delete(unit);
    }
    this.homes.set(node, unit === null ? [] : [unit]);
    return null;
  }

  finish(): BlockTopology {
    const blocks = [...this.blocks].map(([name, nodes]) =>
      defined({ name, nodes: ascending(nodes), nodeList: this.lists.get(name) }),
    );
    return { plugin: 'block', name: this.name, blocks, sizes: this.sizes };
  }
}
