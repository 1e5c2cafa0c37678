import { compareNames, formatHostlist } from '../../base/hostlist';
import { nodeIndex } from '../../base/indexes';
import { LIMITS } from '../../base/limits';
import { at, unique } from '../../base/lists';
import type { ClusterNode, NodeState, NodeType } from '../../model/cluster';
import type { Settings } from '../../model/settings';
import type { HardwareFacts } from '../../plan/plan';
import { restrictedCores } from '../../slurm/restricted-cores';
import { findPair, type Pair, type Statement } from '../../syntax/config/statements';
import type { Findings } from './findings';
import type { GresLine } from './gres-lines';
import { buildHardware } from './hardware';
import { buildNodeGres } from './node-gres';
import { readNodeShape } from './node-shape';
import { sortIntoTypes, type TypeOrigin } from './node-types';
import { readHostlist, recordsOf, type ConfigRecord } from './records';

export interface NodeSources {
  readonly statements: readonly Statement[];
  readonly gresLines: readonly GresLine[];
  readonly hardware: readonly HardwareFacts[];
  readonly settings: Settings;
  readonly findings: Findings;
}

/** A node type with the lines that it came from. */
export interface LoadedType extends TypeOrigin {
  readonly type: NodeType;
}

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

function buildType(index: number, origin: TypeOrigin, { settings, findings }: NodeSources): NodeType {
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

export function readNodes(sources: NodeSources): { nodes: ClusterNode[]; types: LoadedType[] } {
  const recordOf = nameNodes(sources);
  const names = [...recordOf.keys()].sort(compareNames);
  const records = names.map((name) => recordOf.get(name) as ConfigRecord);
  const { origins, typeOf } = sortIntoTypes(names, records, sources.gresLines, sources.hardware);
  const types = origins.map((origin, index) => ({ ...origin, type: buildType(index, origin, sources) }));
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
    type: at(types, at(typeOf, index)).type,
    initialState: downed.get(name) ?? states.get(at(records, index)) ?? 'up',
  }));
  return { nodes, types };
}
