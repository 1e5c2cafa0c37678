import { formatHostlist } from '../../../base/hostlist';
import type { NodeIndex } from '../../../base/indexes';
import { cached, groupBy } from '../../../base/lists';
import { commaList, quoted } from '../../../base/spelling';
import type { ClusterNode } from '../../../model/cluster';
import { namesIn } from '../../../syntax/config/name-lists';
import { findPair, type Pair } from '../../../syntax/config/statements';
import type { Findings } from '../findings';
import type { NodeLines } from '../node-lines';
import type { NodesByName } from '../node-lists';
import type { Reading } from '../reading';
import { readHostlist, type ConfigRecord, type NodeRecords } from '../records';

/** Finds the node that a name in a topology's list stands for: its NodeName, or else its NodeHostname. */
export class NodeFinder {
  private byLine: NodeLines | undefined;
  private byHost: Map<string, string> | undefined;

  constructor(
    private readonly records: NodeRecords,
    private readonly callsFunctions = true,
  ) {}

  nameOf(written: string): string | undefined {
    if (this.records.has(written)) return written;
    this.byHost ??= this.indexHosts();
    return this.byHost.get(written);
  }

  /** A list with each node under its NodeName. No topology stands yet, so of the functions only `feature{}` works. */
  namesIn(pair: Pair, findings: Findings): string[] {
    const names = readHostlist(pair, findings);
    if (names.every((name) => this.records.has(name))) return names;
    return names.flatMap((name) => {
      const feature = /^feature\{(.*)\}$/.exec(name)?.[1];
      if (feature === undefined || !this.callsFunctions) return this.nameOf(name) ?? name;
      return findings.countNames(pair, this.records.size) ? this.withFeature(feature) : [];
    });
  }

  private lines(): NodeLines {
    this.byLine ??= groupBy(this.records.keys(), (name) => this.records.get(name) as ConfigRecord);
    return this.byLine;
  }

  private withFeature(feature: string): string[] {
    return [...this.lines()].flatMap(([{ pairs }, names]) =>
      commaList(findPair(pairs, 'feature', 'features')?.value).includes(feature) ? names : [],
    );
  }

  private indexHosts(): Map<string, string> {
    const byHost = new Map<string, string>();
    for (const [record, names] of this.lines()) {
      const hosts = namesIn(findPair(record.pairs, 'nodehostname')?.value ?? '');
      for (const [place, name] of names.entries()) {
        const host = hosts[place];
        if (host !== undefined && !byHost.has(host)) byHost.set(host, name);
      }
    }
    return byHost;
  }
}

/** The nodes that a topology is laid over. */
export interface TopologySite extends Pick<Reading, 'slurm' | 'findings'> {
  readonly nodesByName: NodesByName;
  readonly nodes: readonly ClusterNode[];
  readonly records: NodeRecords;
  readonly finder: NodeFinder;
}

export const ascending = (nodes: Iterable<NodeIndex>): NodeIndex[] => [...nodes].sort((a, b) => a - b);

/** Slurm passes over a name that is no node's, which may be that of a node yet to join. It knows no NodeSet here. */
export function membersOf(pair: Pair | undefined, site: TopologySite): Set<NodeIndex> {
  const { nodesByName, finder, findings } = site;
  const members = new Set<NodeIndex>();
  if (!pair) return members;
  const unknown: string[] = [];
  for (const name of finder.namesIn(pair, findings)) {
    const node = nodesByName.get(name);
    if (node) members.add(node.index);
    else unknown.push(name);
  }
  if (unknown.length > 0) {
    const message = `No NodeName line defines ${quoted(formatHostlist(unknown))}, so Slurm leaves it out here.`;
    findings.warn('unknown-node', pair, message);
  }
  return members;
}

/** For each node, the units that hold it. */
export function homesOf<Key>(units: Iterable<readonly [Key, Iterable<NodeIndex>]>): Map<NodeIndex, Key[]> {
  const homes = new Map<NodeIndex, Key[]>();
  for (const [key, nodes] of units) for (const node of nodes) cached(homes, node, () => []).push(key);
  return homes;
}
