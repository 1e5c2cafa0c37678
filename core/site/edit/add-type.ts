import { formatHostlist } from '../../base/hostlist';
import { at } from '../../base/lists';
import type { TextEdit } from '../../model/diagnostic';
import type { ClusterSource } from '../../plan/plan';
import { findPair, subjectOf } from '../../syntax/config/statements';
import { copyLine, insertAfter, setPairs, writeLine } from '../../syntax/config/text-edits';
import { appendTo } from '../load/line-fixes';
import type { LoadedType } from '../load/nodes';
import { mapUuids } from './gpu-facts';
import { keepApart, setFacts } from './hardware-facts';
import { socketValues } from './node-keys';
import { ownValues } from '../load/node-lines';
import { namedInGresConf, notForNewNodes, withPartitionsOf } from './node-names';
import { joinPartition } from './partition-edits';
import { siteOf, withEdits, type Site } from './site';

const PLAIN = { sockets: 2, coresPerSocket: 8, memory: 131_072 };

/** What a DEFAULT line may say of other hardware, which a plain node does not have. */
const NOT_PLAIN = [
  'Gres',
  'Features',
  'CpuSpecList',
  'CoreSpecCount',
  'MemSpecLimit',
  'RestrictedCoresPerGPU',
  'Parameters',
];

/** nodea[1-2], then nodeb[1-2], and so on. */
export function freeNames({ cluster }: Site, count: number): string {
  let suffix = 0;
  const stem = (): string => `node${suffix < 26 ? String.fromCharCode(97 + suffix) : `${suffix}-`}`;
  while (cluster.nodes.some(({ name }) => name.startsWith(stem()))) suffix++;
  return count > 1 ? `${stem()}[1-${count}]` : `${stem()}1`;
}

/** Adds nodes without devices after the last NodeName line, in the default partition. */
export function addPlainType({ source, statements, cluster }: Site, names: readonly string[]): ClusterSource {
  const last = statements.findLast((statement) => subjectOf(statement) === 'nodename');
  const line = writeLine({ NodeName: formatHostlist(names) });
  const added = last ? insertAfter(last, line) : appendTo(source.files, 'slurm.conf', line);
  const hasGeneralFacts = source.hardware.some(({ nodes }) => nodes === undefined);
  const hardware = hasGeneralFacts ? setFacts(source.hardware, cluster.nodes, names, {}) : source.hardware;
  const bare = siteOf({ ...withEdits(source, [added]), hardware });
  const group = bare.types.flatMap(({ groups }) => groups).find((some) => some.names.includes(at(names, 0)));
  if (!group) return bare.source;
  const { pairs, statement } = group.record;
  const values = ownValues(group.record, {
    ...socketValues(pairs, PLAIN.sockets),
    CoresPerSocket: String(PLAIN.coresPerSocket),
    ThreadsPerCore: '1',
    ...(findPair(pairs, 'cpus', 'procs') && { CPUs: String(PLAIN.sockets * PLAIN.coresPerSocket) }),
    RealMemory: String(PLAIN.memory),
    ...Object.fromEntries(NOT_PLAIN.map((key) => [key, null])),
  });
  const home = cluster.partitions.length === 0 ? 'main' : cluster.partitions.find(({ isDefault }) => isDefault)?.name;
  const plain = siteOf(withEdits(bare.source, setPairs(statement, values)));
  return keepApart(withEdits(plain.source, home === undefined ? [] : joinPartition(plain, home, names)), [names]);
}

function copiedGresLines(
  site: Site,
  { gresLines }: LoadedType['groups'][number],
  names: readonly string[],
): TextEdit[] {
  const own = gresLines.filter(({ nodes }) => nodes !== null).map(({ statement }) => statement);
  const known = namedInGresConf(site);
  const NodeName = formatHostlist(names.filter((name) => !known.has(name)));
  const last = own.at(-1);
  if (!last || NodeName === '') return [];
  return [insertAfter(last, own.map((statement) => copyLine(site.source.files, statement, { NodeName })).join(''))];
}

/** Adds nodes like those of a type, on lines of their own below its lines. */
export function duplicateType(site: Site, original: LoadedType, names: readonly string[]): ClusterSource {
  const { source, cluster } = site;
  const group = at(original.groups, original.groups.length - 1);
  const { statement } = group.record;
  const line = copyLine(source.files, statement, { NodeName: formatHostlist(names), ...notForNewNodes(group.record) });
  const copied = siteOf({
    ...withEdits(source, [insertAfter(statement, line), ...copiedGresLines(site, group, names)]),
    hardware: setFacts(source.hardware, cluster.nodes, names, {
      ...mapUuids(original.facts, () => ({})),
      nodeType: undefined,
    }),
  });
  return keepApart(withPartitionsOf(copied, original.names, names), [names]);
}
