import { compareNames, expandHostlist, formatHostlist } from '../../base/hostlist';
import { nodeIndex } from '../../base/indexes';
import { LIMITS } from '../../base/limits';
import { at, cached, groupBy } from '../../base/lists';
import type { ClusterNode, NodeState, NodeType } from '../../model/cluster';
import type { Settings } from '../../model/settings';
import type { HardwareFacts } from '../../plan/plan';
import { restrictedCores } from '../../slurm/restricted-cores';
import { findPair, type Pair, type Statement } from '../../syntax/config/statements';
import type { Findings } from './findings';
import type { GresLine } from './gres-lines';
import { buildHardware, mergeFacts } from './hardware';
import { buildNodeGres } from './node-gres';
import { readNodeShape } from './node-shape';
import { readHostlist, recordsOf, type ConfigRecord } from './records';

export interface NodeSources {
  readonly statements: readonly Statement[];
  readonly gresLines: readonly GresLine[];
  readonly hardware: readonly HardwareFacts[];
  readonly settings: Settings;
  readonly findings: Findings;
}

/** A node type with the lines that it came from. */
export interface LoadedType {
  readonly type: NodeType;
  readonly names: readonly string[];
  readonly record: ConfigRecord;
  readonly gresLines: readonly GresLine[];
  readonly facts: HardwareFacts;
}

/** Keys that differ from node to node without making them different kinds. */
const IDENTITY_KEYS = new Set(['nodeaddr', 'nodehostname', 'bcastaddr', 'port', 'state', 'reason', 'nodename']);

const describePairs = (pairs: readonly Pair[]): string =>
  pairs.flatMap(({ name, value }) => (IDENTITY_KEYS.has(name) ? [] : `${name}=${value}`)).join(' ');

function stateOf(pair: Pair | undefined): NodeState {
  if (/^(down|future)/i.test(pair?.value ?? '')) return 'down';
  return /^(drain|fail)/i.test(pair?.value ?? '') ? 'drained' : 'up';
}

function nameNodes({ statements, findings }: NodeSources): Map<string, ConfigRecord> {
  const recordOf = new Map<string, ConfigRecord>();
  for (const record of recordsOf(statements, 'nodename')) {
    for (const name of readHostlist(record.head, findings, LIMITS.nodes - recordOf.size)) {
      if (name.toUpperCase() === 'ALL') findings.error('reserved-name', record.head, 'ALL cannot name a node.');
      else if (recordOf.has(name)) findings.error('duplicate-node', record.head, `${name} is defined twice.`);
      else recordOf.set(name, record);
    }
  }
  return recordOf;
}

/** Finds, for any node, the items that name it or name no node, in their own order. */
function indexByNode<T>(items: readonly T[], nodesOf: (item: T) => Iterable<string> | null): (name: string) => T[] {
  const named = new Map<string, number[]>();
  const general: number[] = [];
  items.forEach((item, index) => {
    const names = nodesOf(item);
    if (!names) general.push(index);
    for (const name of names ?? []) cached(named, name, () => []).push(index);
  });
  return (name) => [...general, ...(named.get(name) ?? [])].sort((a, b) => a - b).map((index) => at(items, index));
}

export function nodesOfFacts({ nodes }: HardwareFacts): string[] | null {
  const names = nodes === undefined ? null : expandHostlist(nodes);
  return names && (names.ok ? names.value : []);
}

function buildType(index: number, origin: Omit<LoadedType, 'type'>, { settings, findings }: NodeSources): NodeType {
  const { record, names, gresLines, facts } = origin;
  const shape = readNodeShape(record, settings, findings);
  const hardware = buildHardware(shape, facts);
  const declaration = findPair(record.pairs, 'gres');
  const gres = buildNodeGres({
    hostlist: formatHostlist(names),
    shape,
    hardware,
    declaration,
    lines: gresLines,
    settings,
    findings,
  });
  const type = { ...shape, index, hardware, gres };
  if (restrictedCores(type) === null) {
    const message =
      'RestrictedCoresPerGPU needs GPUs with Cores= in gres.conf, and enough cores there for each to have its own.';
    findings.error('restricted-cores', findPair(record.pairs, 'restrictedcorespergpu') ?? record.head, message);
  }
  return type;
}

export function readNodes(sources: NodeSources): { nodes: ClusterNode[]; types: LoadedType[] } {
  const recordOf = nameNodes(sources);
  const names = [...recordOf.keys()].sort(compareNames);
  const linesOf = indexByNode(sources.gresLines, (line) => line.nodes);
  const factsOf = indexByNode(sources.hardware, nodesOfFacts);
  const descriptions = new Map<object, string>();
  const ids = new Map<string, number>();
  const idOf = (part: object, describe: () => string): number =>
    cached(ids, cached(descriptions, part, describe), () => ids.size);
  const record = (name: string): ConfigRecord => recordOf.get(name) as ConfigRecord;
  const kinds = groupBy(names, (name) =>
    [
      idOf(record(name), () => describePairs(record(name).pairs)),
      ...linesOf(name).map((line) => idOf(line, () => describePairs(line.statement.pairs))),
      ...factsOf(name).map((facts) => idOf(facts, () => JSON.stringify({ ...facts, nodes: '' }))),
    ].join(),
  );
  const types = [...kinds.values()].map((alike, index) => {
    const first = at(alike, 0);
    const origin = {
      names: alike,
      record: record(first),
      gresLines: linesOf(first),
      facts: mergeFacts(factsOf(first)),
    };
    return { ...origin, type: buildType(index, origin, sources) };
  });

  const typeOf = new Map(types.flatMap(({ type, names: alike }) => alike.map((name) => [name, type] as const)));
  const downed = new Map(
    recordsOf(sources.statements, 'downnodes').flatMap(({ head, pairs }) => {
      const state = findPair(pairs, 'state');
      return readHostlist(head, sources.findings).map((name) => [name, state ? stateOf(state) : 'down'] as const);
    }),
  );
  const nodes = names.map((name, index) => ({
    index: nodeIndex(index),
    name,
    type: typeOf.get(name) as NodeType,
    initialState: downed.get(name) ?? stateOf(findPair(record(name).pairs, 'state')),
  }));
  return { nodes, types };
}
