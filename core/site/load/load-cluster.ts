import type { Cluster, ClusterNode } from '../../model/cluster';
import type { Finding } from '../../model/diagnostic';
import type { ClusterSource } from '../../plan/plan';
import type { Statement } from '../../syntax/config/statements';
import { advise } from './advice';
import { settingsOf, statementsOf, type ConfigFile } from './config-files';
import { Findings, startOf } from './findings';
import { readGresLines, type GresLine } from './gres-lines';
import { checkLines } from './line-checks';
import { withReportedStates } from './node-states';
import { readNodes, type LoadedType } from './nodes';
import { readPartitions } from './partitions';
import { checkSettings } from './setting-checks';
import { readSettings } from './settings';
import { checkClashes, checkValues } from './value-checks';

export interface LoadedCluster {
  /** Where Slurm would refuse the files, this is the cluster that they most likely mean. */
  readonly cluster: Cluster;
  /** A daemon would not start, or a node would be invalid. */
  readonly refused: boolean;
  readonly findings: readonly Finding[];
  readonly types: readonly LoadedType[];
  /** Those of slurm.conf and the files that it includes. */
  readonly statements: readonly Statement[];
  readonly gresLines: readonly GresLine[];
}

export function loadCluster({ files, hardware, nodeStates }: ClusterSource): LoadedCluster {
  const findings = new Findings();
  function read(root: ConfigFile): Statement[] {
    const statements = statementsOf(files, root, findings);
    checkLines(root, statements, findings);
    checkSettings(statements, findings);
    checkValues(statements, findings);
    return statements;
  }
  const statements = read('slurm.conf');
  const pairs = settingsOf(statements);
  checkClashes(pairs, findings);
  const settings = readSettings(pairs, settingsOf(read('cgroup.conf')), findings);
  const gresLines = readGresLines(read('gres.conf'), settings, findings);
  const { nodes: defined, types } = readNodes({ statements, gresLines, hardware, settings, findings });
  const nodes = withReportedStates(defined, nodeStates);
  if (nodes.length === 0 && !findings.refused)
    findings.error('no-nodes', startOf('slurm.conf'), 'No NodeName line defines a node.');
  const nodesByName = new Map<string, ClusterNode>();
  for (const node of nodes) nodesByName.set(node.name, node);
  const partitions = readPartitions(statements, nodesByName, findings);
  const cluster = { settings, nodeTypes: types.map(({ type }) => type), nodes, nodesByName, partitions };
  advise(cluster, types, pairs, findings);
  return { cluster, refused: findings.refused, findings: findings.list(), types, statements, gresLines };
}
