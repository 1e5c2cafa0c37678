import { compareNames } from '../../../base/hostlist';
import type { ReleaseRules } from '../../../releases/rules';
import { findPair, type Pair } from '../../../syntax/config/statements';
import { Findings } from '../findings';
import type { NodeRecords } from '../records';
import { NodeFinder } from './members';
import type { TopologyFile } from './topology-file';

const RANKING_OPTIONS: Readonly<Record<string, RegExp>> = { tree: /SwitchAsNodeRank/i, block: /BlockAsNodeRank/i };

/**
 * Slurm's node table goes by name. With `SwitchAsNodeRank` or `BlockAsNodeRank` it goes by the last leaf switch or block
 * of the default topology that lists each node, those in none first, and within one as slurm.conf has them.
 */
export function nodeOrder(
  records: NodeRecords,
  file: TopologyFile,
  settings: readonly Pair[],
  rules: ReleaseRules,
): string[] {
  const names = [...records.keys()];
  const [topology] = file.topologies;
  const options = findPair(settings, 'topologyparam')?.value ?? '';
  if (topology?.plugin === 'block' && !rules.blocksKeepNodesInNameOrder) return names;
  if (!topology || !RANKING_OPTIONS[topology.plugin]?.test(options)) return names.sort(compareNames);
  const finder = new NodeFinder(records, rules.nodeListsInFilesCallFunctions);
  const ranks = new Map<string, number>();
  // The lists' faults are reported when the topology is built.
  const unheard = new Findings();
  for (const [place, { nodes }] of topology.units.entries())
    for (const name of nodes ? finder.namesIn(nodes, unheard) : []) ranks.set(name, place + 1);
  return names.sort((a, b) => (ranks.get(a) ?? 0) - (ranks.get(b) ?? 0));
}
