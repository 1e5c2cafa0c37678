import { nodeIndex } from '../../base/indexes';
import { LIMITS } from '../../base/limits';
import { at, groupBy, unique } from '../../base/lists';
import type { ClusterNode, NodeState, NodeType } from '../../model/cluster';
import type { Settings } from '../../model/settings';
import type { ClusterSource } from '../../plan/plan';
import { restrictedCores } from '../../slurm/gres/restricted-cores';
import { findPair, type Pair, type Statement } from '../../syntax/config/statements';
import { settingsOf } from './config-files';
import type { Detector } from './detectors';
import type { Findings } from './findings';
import { adviseOnGres, type GresContext } from './gres-advice';
import type { GresLine } from './gres-lines';
import { detectorOf, type GresSite } from './gres-site';
import { buildHardware } from './hardware';
import type { NodeLines } from './node-lines';
import { noteUnknownUuids, withGpus } from './node-gpus';
import { buildNodeGres } from './node-gres';
import { readNodeShape } from './node-shape';
import { sortIntoTypes, type NodeGroup, type TypeOrigin } from './node-types';
import type { PciGpu } from './pci-gpus';
import { readHostlist, recordsOf, type ConfigRecord, type NodeRecords } from './records';

export interface NodeSources extends Pick<ClusterSource, 'files' | 'hardware'> {
  readonly statements: readonly Statement[];
  readonly records: NodeRecords;
  /** In the order of Slurm's node table. */
  readonly names: readonly string[];
  readonly gresLines: readonly GresLine[];
  readonly gresFileOf: (name: string) => string;
  readonly settings: Settings;
  readonly findings: Findings;
}

type Context = GresContext & Pick<GresSite, 'nodeLines'>;

/** A node type with the lines that it came from. */
export interface LoadedType extends TypeOrigin {
  readonly type: NodeType;
  readonly pciGpus: readonly PciGpu[];
}

type Built = Omit<LoadedType, keyof TypeOrigin>;

export const detectorOfType = ({ gresLines, record, facts }: TypeOrigin): Detector | null =>
  detectorOf({ lines: gresLines, declaration: findPair(record.pairs, 'gres'), gpuFacts: facts.gpus });

function stateOf(pair: Pair | undefined): NodeState {
  if (/^(down|future)/i.test(pair?.value ?? '')) return 'down';
  return /^(drain|fail)/i.test(pair?.value ?? '') ? 'drained' : 'up';
}

export function nameNodes(statements: readonly Statement[], findings: Findings): NodeRecords {
  const recordOf = new Map<string, ConfigRecord>();
  for (const record of recordsOf(statements, 'nodename')) {
    for (const name of readHostlist(record.head, findings, LIMITS.nodes - recordOf.size)) {
      if (name.length === 3 && name.toUpperCase() === 'ALL')
        findings.error('reserved-name', record.head, 'ALL cannot name a node.');
      else if (recordOf.has(name)) findings.error('duplicate-node', record.head, `${name} is defined twice.`);
      else recordOf.set(name, record);
    }
  }
  // While localhost is the only node so far, Slurm finds it under any name, and takes the next node for a repeat of it.
  const [[first, line] = [], second] = recordOf;
  if (line && second && first === 'localhost')
    findings.error('reserved-name', line.head, 'The first node can be called localhost only if it is the only one.');
  return recordOf;
}

function buildGroup(
  index: number,
  { record, names, gresLines }: NodeGroup,
  { facts }: TypeOrigin,
  { settings, files, gresFileOf, findings }: NodeSources,
  context: Context,
): Built {
  const shape = readNodeShape(record, settings, findings);
  const hardware = buildHardware(shape, facts);
  const declaration = findPair(record.pairs, 'gres');
  const site = {
    names,
    shape,
    hardware,
    gpuFacts: facts.gpus,
    declaration,
    lines: gresLines,
    gresFileOf,
    settings,
    files,
    nodeLines: context.nodeLines,
    findings,
  };
  const { gres, gpus } = buildNodeGres(site);
  const type = { ...shape, index, hardware: withGpus(hardware, gpus), gres };
  adviseOnGres(site, type, context);
  noteUnknownUuids(site, type);
  if (restrictedCores(type, settings) === null) {
    const message =
      'RestrictedCoresPerGPU needs GPUs with Cores= in gres.conf, and enough cores there for each to have its own.';
    findings.error('restricted-cores', findPair(record.pairs, 'restrictedcorespergpu') ?? record.head, message);
  }
  return { type, pciGpus: gpus.pciGpus };
}

/** A type's groups say the same in other places, so the rest have something to report only if the first has. */
function buildType(index: number, origin: TypeOrigin, sources: NodeSources, context: Context): Built {
  const reports = sources.findings.reports;
  const built = buildGroup(index, at(origin.groups, 0), origin, sources, context);
  if (sources.findings.reports > reports)
    for (const group of origin.groups.slice(1)) buildGroup(index, group, origin, sources, context);
  return built;
}

export function readNodes(sources: NodeSources): { nodes: ClusterNode[]; types: LoadedType[] } {
  const { records: recordOf, names } = sources;
  const records = names.map((name) => recordOf.get(name) as ConfigRecord);
  const { origins, typeOf } = sortIntoTypes(names, records, sources.gresLines, sources.hardware);
  let nodeLines: NodeLines | undefined;
  const context: Context = {
    // Only a fix needs it.
    nodeLines: () => {
      nodeLines ??= groupBy(recordOf.keys(), (name) => recordOf.get(name) as ConfigRecord);
      return nodeLines;
    },
    gresTypes: findPair(settingsOf(sources.statements), 'grestypes'),
    declaresGpus: origins.some(({ record }) => /(^|,)gpu\b/.test(findPair(record.pairs, 'gres')?.value ?? '')),
  };
  const types = origins.map((origin, index) => ({ ...origin, ...buildType(index, origin, sources, context) }));
  const downed = new Map(
    recordsOf(sources.statements, 'downnodes').flatMap(({ head, pairs }) => {
      const state = findPair(pairs, 'state');
      return readHostlist(head, sources.findings, LIMITS.nodes, 'warning').map(
        (name) => [name, state ? stateOf(state) : 'down'] as const,
      );
    }),
  );
  const states = new Map(unique(records).map((record) => [record, stateOf(findPair(record.pairs, 'state'))]));
  const topologies = new Map(unique(records).map((record) => [record, findPair(record.pairs, 'topology')?.value]));
  const nodes = names.map((name, index): ClusterNode => {
    const node = {
      index: nodeIndex(index),
      name,
      type: at(types, at(typeOf, index)).type,
      initialState: downed.get(name) ?? states.get(at(records, index)) ?? 'up',
    };
    const topologyText = topologies.get(at(records, index));
    return topologyText === undefined ? node : { ...node, topologyText };
  });
  return { nodes, types };
}
