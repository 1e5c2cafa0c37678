import { compareNames, expandHostlist, formatHostlist } from '../../base/hostlist';
import { nodeIndex } from '../../base/indexes';
import { LIMITS } from '../../base/limits';
import { at, cached, unique } from '../../base/lists';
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
      if (name.length === 3 && name.toUpperCase() === 'ALL')
        findings.error('reserved-name', record.head, 'ALL cannot name a node.');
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
  const itemsAt = (own: readonly number[]): T[] =>
    [...general, ...own].sort((a, b) => a - b).map((index) => at(items, index));
  // Nodes with the same items share one list, so that a large cluster is told apart by identity.
  const lists = new Map<string, T[]>();
  const common = itemsAt([]);
  return (name) => {
    const own = named.get(name);
    return own ? cached(lists, own.join(), () => itemsAt(own)) : common;
  };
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
    // Only a finding needs it.
    get hostlist() {
      return formatHostlist(names);
    },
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

type Origin = Omit<LoadedType, 'type'> & { readonly names: string[] };

/** The kinds of node, and each node's. Nodes are of a kind where their lines say the same. */
function sortIntoKinds(
  names: readonly string[],
  records: readonly ConfigRecord[],
  sources: NodeSources,
): { kinds: Origin[]; kindOf: number[] } {
  const linesOf = indexByNode(sources.gresLines, (line) => line.nodes);
  const factsOf = indexByNode(sources.hardware, nodesOfFacts);
  const descriptions = new Map<object, string>();
  const ids = new Map<string, number>();
  const idOf = (part: object, describe: () => string): number =>
    cached(ids, cached(descriptions, part, describe), () => ids.size);
  const kinds: Origin[] = [];
  const known = new Map<string, number>();
  function findKind(record: ConfigRecord, gresLines: readonly GresLine[], facts: readonly HardwareFacts[]): number {
    const key = [
      idOf(record, () => describePairs(record.pairs)),
      ...gresLines.map((line) => idOf(line, () => describePairs(line.statement.pairs))),
      ...facts.map((own) => idOf(own, () => JSON.stringify({ ...own, nodes: '' }))),
    ].join();
    return cached(known, key, () => kinds.push({ names: [], record, gresLines, facts: mergeFacts(facts) }) - 1);
  }
  let last: { record: ConfigRecord; lines: GresLine[]; facts: HardwareFacts[]; kind: number } | undefined;
  const kindOf = names.map((name, place) => {
    const record = at(records, place);
    const lines = linesOf(name);
    const facts = factsOf(name);
    if (last?.record !== record || last.lines !== lines || last.facts !== facts)
      last = { record, lines, facts, kind: findKind(record, lines, facts) };
    at(kinds, last.kind).names.push(name);
    return last.kind;
  });
  return { kinds, kindOf };
}

export function readNodes(sources: NodeSources): { nodes: ClusterNode[]; types: LoadedType[] } {
  const recordOf = nameNodes(sources);
  const names = [...recordOf.keys()].sort(compareNames);
  const records = names.map((name) => recordOf.get(name) as ConfigRecord);
  const { kinds, kindOf } = sortIntoKinds(names, records, sources);
  const types = kinds.map((origin, index) => ({ ...origin, type: buildType(index, origin, sources) }));
  const downed = new Map(
    recordsOf(sources.statements, 'downnodes').flatMap(({ head, pairs }) => {
      const state = findPair(pairs, 'state');
      return readHostlist(head, sources.findings).map((name) => [name, state ? stateOf(state) : 'down'] as const);
    }),
  );
  const states = new Map(unique(records).map((record) => [record, stateOf(findPair(record.pairs, 'state'))]));
  const nodes = names.map((name, index) => ({
    index: nodeIndex(index),
    name,
    type: at(types, at(kindOf, index)).type,
    initialState: downed.get(name) ?? states.get(at(records, index)) ?? 'up',
  }));
  return { nodes, types };
}
