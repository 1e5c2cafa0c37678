import { compareNames, formatHostlist } from '../../base/hostlist';
import { at, groupBy, sumBy, unique } from '../../base/lists';
import { succeed } from '../../base/result';
import type { ClusterSource } from '../../plan/plan';
import { formatGresList } from '../../syntax/config/gres-list';
import { writeLine } from '../../syntax/config/text-edits';
import type { GresLine } from '../load/gres-lines';
import { loadCluster } from '../load/load-cluster';
import { BARE_CLUSTER, withFile, type Taken } from './taken';

const STAND_IN = { Sockets: '2', CoresPerSocket: '8', ThreadsPerCore: '1', RealMemory: '131072' };

/** The `Gres=` that declares all that these lines list. */
function declarationOf(lines: readonly GresLine[]): string {
  const kinds = [...groupBy(lines, ({ name, type }) => `${name}:${type}`).values()];
  return formatGresList(
    kinds.map((same) => ({
      name: at(same, 0).name ?? '',
      type: at(same, 0).type,
      count: sumBy(same, ({ count }) => count),
      noConsume: false,
    })),
  );
}

/** A gres.conf that comes alone, and names none of the cluster's nodes, is another site's: its nodes are drawn from it. */
export function takeGresConfAlone(given: ClusterSource, text: string): Taken {
  const cluster = withFile(given, 'gres.conf', text);
  const loaded = loadCluster(cluster);
  const lines = loaded.gresLines.filter(({ name }) => name !== null);
  const names = unique(lines.flatMap(({ nodes }) => [...(nodes ?? [])])).sort(compareNames);
  if (names.length === 0 || names.some((name) => loaded.cluster.nodesByName.has(name)))
    return succeed({ cluster, notes: [] });
  const byGres = groupBy(names, (name) => declarationOf(lines.filter(({ nodes }) => nodes?.has(name) ?? true)));
  const slurmConf = [
    BARE_CLUSTER.files['slurm.conf'],
    writeLine({ GresTypes: unique(lines.map(({ name }) => name)).join(',') }),
    ...[...byGres].map(([Gres, alike]) => writeLine({ NodeName: formatHostlist(alike), ...STAND_IN, Gres })),
    writeLine({ PartitionName: 'main', Nodes: 'ALL', Default: 'YES' }),
  ].join('');
  return succeed({
    cluster: withFile(withFile(BARE_CLUSTER, 'slurm.conf', slurmConf), 'gres.conf', text),
    notes: [
      'It came without its slurm.conf, so its nodes are drawn with stand-ins for their cores, memory and settings.',
    ],
  });
}
