import type { Cluster, ClusterNode } from '../../model/cluster';
import type { AsModernised, Finding } from '../../model/diagnostic';
import type { ClusterSource, Files } from '../../plan/plan';
import { slurmOf, type ReleaseRules } from '../../releases/rules';
import { parseConfigNumber } from '../../syntax/config/numbers';
import { findPair, type Pair, type Statement } from '../../syntax/config/statements';
import { readAccounting } from './accounting';
import { checkAccounting } from './accounting-checks';
import { advise } from './advice';
import { checkClashes } from './clashes';
import { checkCloudCores } from './cloud-cores';
import { settingsOf, statementsOf, type ConfigFile } from './config-files';
import { checkDatabase } from './database-checks';
import { Findings, startOf } from './findings';
import { checkFolder } from './folder-checks';
import { readGresFiles, type NodeGresFile } from './gres-files';
import type { GresLine } from './gres-lines';
import { checkLines } from './line-checks';
import { withReportedStates } from './node-states';
import { nameNodes, readNodes, type LoadedType } from './nodes';
import { noteNotModelled } from './not-modelled';
import { readPartitions } from './partitions';
import { isPlayable } from './playable';
import { checkRecords } from './record-checks';
import { knownSettings } from './release-settings';
import { checkRetired } from './retired-checks';
import { readSettings } from './settings';
import { readSiteDefaults } from './site-defaults';
import { adviseOnTopologies } from './topology/advice';
import { NodeFinder } from './topology/members';
import { nodeOrder } from './topology/node-order';
import { readTopologies } from './topology/topologies';
import { readTopologyFile, type TopologyFile } from './topology/topology-file';
import { checkValues } from './value-checks';

export interface LoadedCluster {
  /** Where Slurm would refuse the files, this is the cluster that they most likely mean. */
  readonly cluster: Cluster;
  /** Those that it was loaded from. */
  readonly files: Files;
  /** A daemon would not start, a node would be invalid, or the files are over a limit of Stepscope's. */
  readonly refused: boolean;
  /** No error bears on placement, so jobs can be played even where Slurm would first want the errors settled. */
  readonly playable: boolean;
  /** Set by `loadForPlay`, where `cluster` is that of the files as Modernise would leave them. */
  readonly modernised?: AsModernised;
  readonly findings: readonly Finding[];
  readonly types: readonly LoadedType[];
  /** Those of slurm.conf and the files that it includes. */
  readonly statements: readonly Statement[];
  readonly gresLines: readonly GresLine[];
  readonly topologyFile: TopologyFile;
}

export const typeOfNode = ({ cluster, types }: LoadedCluster, name = ''): LoadedType | undefined =>
  types[cluster.nodesByName.get(name)?.type.index ?? -1];

export interface LoadOptions {
  /** The names of all the files beside slurm.conf. Without it, the files may be only a part of a site's. */
  readonly folder?: readonly string[];
  /** Files that some nodes read as their gres.conf. */
  readonly gresFiles?: readonly NodeGresFile[];
  /** Rules to take otherwise than the release has them, to learn which of them an answer turns on. */
  readonly turned?: Partial<ReleaseRules>;
}

/** Nodes can also join a running cluster, as far as MaxNodeCount leaves room. */
function checkNodeCount(count: number, settings: readonly Pair[], findings: Findings): void {
  const pair = findPair(settings, 'maxnodecount');
  const most = pair ? parseConfigNumber(pair.value) : null;
  if (pair && most !== null && count > most)
    findings.error('settings-clash', pair, `The NodeName lines define ${count} nodes, more than MaxNodeCount.`);
  else if (pair && count === 0) {
    const message = 'Dynamic nodes are not modelled, and no NodeName line defines a node. Add some to place jobs.';
    findings.add('not-modelled', 'not-modelled', pair, message);
  } else if (count === 0 && !findings.refused) {
    const message = 'No NodeName line defines a node, and without MaxNodeCount none can join, so no job can run.';
    findings.error('no-nodes', startOf('slurm.conf'), message);
  }
}

export function loadCluster(
  { files, hardware, nodeStates, standIns, release }: ClusterSource,
  { folder, gresFiles = [], turned }: LoadOptions = {},
): LoadedCluster {
  const slurm = slurmOf(release, turned);
  const findings = new Findings();
  const reading = { files, slurm, isFolder: folder !== undefined, findings };
  const statements = statementsOf(files, 'slurm.conf', findings);
  const read = new Set(['slurm.conf']);
  function checked(root: ConfigFile, own: readonly Statement[]): readonly Statement[] {
    checkRetired(root, own, { ...reading, statements });
    checkLines(root, own, reading);
    checkValues(root, own, reading);
    for (const { file } of own) read.add(file);
    return own;
  }
  const pairs = knownSettings(slurm, settingsOf(checked('slurm.conf', statements)));
  const cgroup = settingsOf(checked('cgroup.conf', statementsOf(files, 'cgroup.conf', findings)));
  checkClashes([...pairs, ...cgroup], slurm.rules, findings);
  checkAccounting(statements, slurm.rules, findings);
  checkRecords(statements, findings);
  noteNotModelled({ statements, settings: pairs, cgroup, beside: folder ?? Object.keys(files) }, findings);
  const settings = {
    ...readSettings(pairs, cgroup, findings),
    ...slurm,
    siteDefaults: readSiteDefaults(files, findings),
  };
  const records = nameNodes(statements, findings);
  const gres = readGresFiles({ files, gresFiles, records, settings, findings }, (own) => checked('gres.conf', own));
  const topologyFile = readTopologyFile(pairs, reading);
  for (const { file } of topologyFile.statements) read.add(file);
  const names = nodeOrder(records, topologyFile, pairs, slurm.rules);
  const sources = { ...gres, files, hardware, statements, records, names, settings, findings };
  const { nodes: defined, types } = readNodes(sources);
  if (settings.gresTypes.length > 0) checkCloudCores(defined, records, gres.gresLines, findings);
  const nodes = withReportedStates(defined, nodeStates);
  const nodesByName = new Map<string, ClusterNode>();
  for (const node of nodes) nodesByName.set(node.name, node);
  const { topologies, filedTopology } = readTopologies(topologyFile, {
    nodes,
    nodesByName,
    records,
    finder: new NodeFinder(records, slurm.rules.nodeListsInFilesCallFunctions),
    slurm,
    findings,
  });
  const partitions = readPartitions(statements, nodesByName, { topologies, file: topologyFile }, slurm.rules, findings);
  const cluster = {
    settings,
    accounting: readAccounting(pairs, files, findings),
    nodeTypes: types.map(({ type }) => type),
    nodes,
    nodesByName,
    partitions,
    topologies,
    ...(filedTopology && { filedTopology }),
    ...(standIns && { standIns }),
  };
  checkDatabase(cluster.accounting, statements, findings);
  advise(cluster, types, pairs, files, findings);
  adviseOnTopologies(cluster, topologyFile, findings);
  if (folder) checkFolder({ names: folder, files, read }, pairs, nodes.length, findings);
  checkNodeCount(nodes.length, pairs, findings);
  const found = findings.list();
  return {
    cluster,
    files,
    refused: findings.refused,
    playable: isPlayable(found, pairs),
    findings: found,
    types,
    statements,
    gresLines: gres.gresLines,
    topologyFile,
  };
}
