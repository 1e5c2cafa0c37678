import { formatHostlist } from '../../base/hostlist';
import type { NodeIndex } from '../../base/indexes';
import { LIMITS } from '../../base/limits';
import { cached, unique } from '../../base/lists';
import { quoted } from '../../base/spelling';
import type { ClusterNode } from '../../model/cluster';
import { isHostFunction, nodesOfFunction } from '../../model/host-functions';
import type { Topology } from '../../model/topology';
import type { ReleaseRules } from '../../releases/rules';
import { matchesFeatures, parseFeatures } from '../../slurm/features';
import { keepNames } from '../../syntax/config/name-lists';
import { findPair, type Pair, type Statement } from '../../syntax/config/statements';
import { replaceValue } from '../../syntax/config/text-edits';
import { fixWith, type Findings } from './findings';
import { readHostlist, recordsOf, type ConfigRecord } from './records';

/** Deeper than any site nests them, and far from the end of the stack. */
const MOST_NESTED_SETS = 100;

export type NodesByName = ReadonlyMap<string, ClusterNode>;

/** Turns `Nodes=` into nodes. Slurm looks into a NodeSet only for a partition that names it. */
export class NodeLists {
  /** Of two sets with one name, the first counts. */
  private readonly sets = new Map<string, ConfigRecord & { readonly place: number }>();
  private readonly members = new Map<string, NodeIndex[]>();

  constructor(
    statements: readonly Statement[],
    private readonly nodes: NodesByName,
    private readonly rules: ReleaseRules,
    private readonly findings: Findings,
    private readonly topologies: readonly Topology[] = [],
  ) {
    for (const [place, record] of recordsOf(statements, 'nodeset').entries()) {
      const name = record.head.value;
      if (nodes.has(name) && rules.nodeSetsNeedNamesOfTheirOwn)
        findings.error('duplicate-node', record.head, `${name} names both a node and a NodeSet.`);
      if (!this.sets.has(name)) this.sets.set(name, { ...record, place });
      else
        findings.warn('repeated-key', record.head, `Slurm takes the earlier NodeSet named ${name}, and not this one.`);
    }
  }

  /** `from` is the place of the NodeSet that holds the list: a set can name only those below it. */
  resolve(pair: Pair | undefined, from = -1, depth = 0): NodeIndex[] {
    const { nodes, findings } = this;
    if (!pair) return [];
    if (pair.value.toUpperCase() === 'ALL')
      return findings.countNames(pair, nodes.size) ? [...nodes.values()].map(({ index }) => index) : [];
    const listed = readHostlist(
      pair,
      findings,
      LIMITS.nodes,
      from < 0 || !this.rules.ignoresBadListOfNodeSet ? 'error' : 'warning',
    );
    // A NodeSet can call no function.
    const mayCall = from < 0 && this.rules.nodeListsInFilesCallFunctions && pair.value.includes('{');
    const names = mayCall ? listed.filter((name) => !isHostFunction(name)) : listed;
    const called = names === listed ? [] : listed.filter(isHostFunction).flatMap((call) => this.call(call, pair));
    const isSet = (name: string): boolean => (this.sets.get(name)?.place ?? -1) > from;
    const unknown = names.filter((name) => !nodes.has(name) && !isSet(name));
    if (unknown.length > 0) {
      const left = new Set(unknown);
      const fix = fixWith(
        'Leave them out',
        replaceValue(
          pair,
          keepNames(pair.value, (name) => !left.has(name)),
        ),
      );
      const hint = unknown.some((name) => this.sets.has(name))
        ? ' A NodeSet can name only sets that stand below it.'
        : '';
      findings.lacking(
        'unknown-node',
        pair,
        `No NodeName line defines ${quoted(formatHostlist(unknown))}.${hint}`,
        fix,
      );
    }
    const found = names.flatMap((name) => (isSet(name) ? this.membersOf(name, depth) : (nodes.get(name)?.index ?? [])));
    return unique(found.concat(called)).sort((a, b) => a - b);
  }

  /** Slurm passes over a call that names nothing. */
  private call(call: string, pair: Pair): readonly NodeIndex[] {
    const { nodes: nodesByName, topologies, findings } = this;
    if (!findings.countNames(pair, nodesByName.size)) return [];
    const found = nodesOfFunction(call, { nodes: [...nodesByName.values()], nodesByName, topologies });
    if (!found) findings.warn('unknown-node', pair, `${quoted(call)} names nothing in the cluster’s default topology.`);
    return found ?? [];
  }

  nodesOfSet(name: string): NodeIndex[] | undefined {
    return this.sets.has(name) ? unique(this.membersOf(name, 0)) : undefined;
  }

  private membersOf(name: string, depth: number): NodeIndex[] {
    const set = this.sets.get(name);
    if (!set || depth > MOST_NESTED_SETS) return [];
    const members = cached(this.members, name, () => {
      const feature = parseFeatures(findPair(set.pairs, 'feature')?.value ?? '');
      const featured = [...this.nodes.values()].filter(
        ({ type }) => feature !== null && matchesFeatures(feature, type.features),
      );
      return [
        ...this.resolve(findPair(set.pairs, 'nodes'), set.place, depth + 1),
        ...featured.map(({ index }) => index),
      ];
    });
    return this.findings.countNames(set.head, members.length) ? members : [];
  }

  /** A faulty set that no partition names stops nothing. */
  checkUnusedSets(): void {
    this.findings.asWarnings(() => {
      for (const name of this.sets.keys()) if (!this.members.has(name)) this.membersOf(name, 0);
    });
  }
}
