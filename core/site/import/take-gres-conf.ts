import { compareNames, formatHostlist } from '../../base/hostlist';
import { LIMITS } from '../../base/limits';
import { at, groupBy, maxBy, sumBy, unique } from '../../base/lists';
import { parseRanges } from '../../base/ranges';
import { fail, succeed } from '../../base/result';
import { formatGresList } from '../../syntax/config/gres-list';
import { writeLine } from '../../syntax/config/text-edits';
import type { GresLine } from '../load/gres-lines';
import { loadCluster } from '../load/load-cluster';
import { isStandIn } from './stand-in';
import { NO_FILES, USUAL_SETTINGS, type Change, type Site, type Taken } from './taken';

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

/** Each `Cores=` is one socket, where they agree on its size. */
function nodeValues(lines: readonly GresLine[]): Record<string, string> {
  const sockets = lines.flatMap(({ cores }) => (cores ? [parseRanges(cores.value, LIMITS.cpusPerNode) ?? []] : []));
  const [size = 0, another] = unique(sockets.map(({ length }) => length));
  const count = (maxBy(sockets.flat(), (core) => core) + 1) / size;
  const known = another === undefined && Number.isInteger(count);
  return {
    Sockets: String(known ? count : 2),
    CoresPerSocket: String(known ? size : 8),
    ThreadsPerCore: '1',
    RealMemory: '131072',
    Gres: declarationOf(lines),
  };
}

/** A gres.conf that comes alone and is not about the cluster's nodes is another site's: its nodes are drawn from it. */
export function takeGresConfAlone(before: Site, taken: Change, saved: string): Taken {
  const { cluster } = taken.site;
  const loaded = loadCluster(cluster);
  const lines = loaded.gresLines.filter(({ name }) => name !== null);
  const named = unique(lines.flatMap(({ nodes }) => [...(nodes ?? [])])).sort(compareNames);
  const isOwn = named.length === 0 || named.some((name) => loaded.cluster.nodesByName.has(name));
  if (lines.length === 0 || (isOwn && !isStandIn(before))) return succeed(taken);
  if (before.siteFiles) return fail('it names none of this cluster’s nodes. Import it together with its slurm.conf');
  const linesFor = (name: string): GresLine[] => lines.filter(({ nodes }) => nodes?.has(name) ?? true);
  const alike = groupBy(named.length > 0 ? named : ['node1', 'node2'], (name) =>
    linesFor(name)
      .map(({ statement }) => statement.pairs.map(({ name: key, value }) => (key === 'nodename' ? '' : value)).join())
      .join(),
  );
  const slurmConf = [
    '# A stand-in, drawn from gres.conf\n',
    USUAL_SETTINGS,
    writeLine({ DefMemPerCPU: '1024' }),
    writeLine({ GresTypes: unique(lines.map(({ name }) => name)).join(',') }),
    ...[...alike.values()].map((names) =>
      writeLine({ NodeName: formatHostlist(names), ...nodeValues(linesFor(at(names, 0))) }),
    ),
    writeLine({ PartitionName: 'main', Nodes: 'ALL', Default: 'YES' }),
  ].join('');
  const files = { ...NO_FILES, 'slurm.conf': slurmConf, 'gres.conf': cluster.files['gres.conf'] ?? '' };
  return succeed({
    site: {
      cluster: { files, hardware: [], ...(cluster.paths && { paths: cluster.paths }) },
      siteFiles: { 'slurm.conf': slurmConf, 'gres.conf': saved },
    },
    replaced: true,
    notes: [
      'It came without its slurm.conf, so its nodes are drawn with stand-ins for their cores, memory and settings.',
      ...taken.notes,
    ],
  });
}
