import { formatHostlist } from '../../base/hostlist';
import type { ClusterSource, HardwareFacts } from '../../plan/plan';
import { keepNames } from '../../syntax/config/name-lists';
import { loadCluster, typeOfNode } from '../load/load-cluster';

/** Gives these nodes these facts and no others. `everyNode` is what an entry without `nodes` stands for. */
export function setFacts(
  hardware: readonly HardwareFacts[],
  everyNode: readonly { readonly name: string }[],
  names: readonly string[],
  facts: HardwareFacts,
): HardwareFacts[] {
  const own = new Set(names);
  const others = hardware.flatMap((entry) => {
    const nodes = keepNames(entry.nodes ?? formatHostlist(everyNode.map(({ name }) => name)), (name) => !own.has(name));
    return nodes === '' ? [] : [{ ...entry, nodes }];
  });
  const known = Object.entries(facts).filter(([key, value]) => key !== 'nodes' && value !== undefined);
  return known.length === 0 ? others : [...others, { nodes: formatHostlist(names), ...Object.fromEntries(known) }];
}

/**
 * Labels each set of nodes that would not be a node type of its own any more, so that an edit never merges a type
 * with one that it has come to look like. Other types stay unlabelled, and take in nodes that are typed into their lines.
 */
export function keepApart(source: ClusterSource, sets: readonly (readonly string[])[]): ClusterSource {
  const site = loadCluster(source);
  const labels = new Set(source.hardware.map(({ nodeType }) => nodeType));
  let { hardware } = source;
  for (const names of sets) {
    const loaded = typeOfNode(site, names[0]);
    const isWhole = names.every((name) => typeOfNode(site, name) === loaded);
    if (!loaded || (isWhole && loaded.names.length === names.length)) continue;
    let nodeType = names[0] ?? '';
    while (labels.has(nodeType)) nodeType += '+';
    labels.add(nodeType);
    hardware = [...hardware, { nodes: formatHostlist(names), nodeType }];
  }
  return { ...source, hardware };
}
