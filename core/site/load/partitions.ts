import { formatHostlist } from '../../base/hostlist';
import type { NodeIndex } from '../../base/indexes';
import { unique } from '../../base/lists';
import { quoted } from '../../base/spelling';
import type { ClusterNode, Partition } from '../../model/cluster';
import { matchesFeatures, parseFeatures } from '../../slurm/features';
import { findPair, type Pair, type Statement } from '../../syntax/config/statements';
import { replaceValue } from '../../syntax/config/text-edits';
import { fixWith, type Findings } from './findings';
import { readHostlist, recordsOf, type ConfigRecord } from './records';
import { selectUnitOf } from './select-settings';
import { bindLevelOf, readMemoryLimit, readOverTimeLimit } from './settings';

type NodesByName = ReadonlyMap<string, ClusterNode>;
type NodeSets = ReadonlyMap<string, readonly NodeIndex[]>;

function resolveNodes(pair: Pair | undefined, nodes: NodesByName, sets: NodeSets, findings: Findings): NodeIndex[] {
  if (!pair) return [];
  if (pair.value.toUpperCase() === 'ALL')
    return findings.countNames(pair, nodes.size) ? [...nodes.values()].map(({ index }) => index) : [];
  const names = readHostlist(pair, findings);
  const known = (name: string): boolean => nodes.has(name) || sets.has(name);
  const unknown = names.filter((name) => !known(name));
  if (unknown.length > 0) {
    const fix = fixWith('Leave them out', replaceValue(pair, formatHostlist(names.filter(known))));
    findings.error('unknown-node', pair, `No NodeName line defines ${quoted(formatHostlist(unknown))}.`, fix);
  }
  return unique(names.flatMap((name) => sets.get(name) ?? nodes.get(name)?.index ?? [])).sort((a, b) => a - b);
}

export function readNodeSets(statements: readonly Statement[], nodes: NodesByName, findings: Findings): NodeSets {
  const sets = new Map<string, NodeIndex[]>();
  for (const { head, pairs } of recordsOf(statements, 'nodeset')) {
    const feature = parseFeatures(findPair(pairs, 'feature')?.value ?? '');
    const featured = [...nodes.values()].filter(
      ({ type }) => feature !== null && matchesFeatures(feature, type.features),
    );
    sets.set(head.value, [
      ...resolveNodes(findPair(pairs, 'nodes'), nodes, sets, findings),
      ...featured.map(({ index }) => index),
    ]);
  }
  return sets;
}

function readOversubscribe(pairs: readonly Pair[], findings: Findings): Partition['oversubscribe'] {
  if (/^(node|topo)$/i.test(findPair(pairs, 'exclusive')?.value ?? '')) return { mode: 'exclusive', jobs: 1 };
  const pair = findPair(pairs, 'oversubscribe', 'shared');
  const [, word, jobs] = /^(no|exclusive|yes|force)(?::(\d{1,4}))?$/.exec(pair?.value.toLowerCase() ?? 'no') ?? [];
  if (pair && word === undefined) findings.badValue(pair, 'NO, YES, FORCE or EXCLUSIVE');
  const mode = (word ?? 'no') as Partition['oversubscribe']['mode'];
  const count = mode === 'yes' || mode === 'force' ? Math.max(1, Number(jobs ?? 4)) : 1;
  return { mode: mode === 'yes' && count === 1 ? 'no' : mode, jobs: count };
}

function readPartition({ head, pairs }: ConfigRecord, members: NodeIndex[], findings: Findings): Partition {
  const get = (...names: string[]): Pair | undefined => findPair(pairs, ...names);
  const statePair = get('state');
  const state = (['up', 'down', 'drain', 'inactive'] as const).find((name) =>
    statePair?.value.toLowerCase().startsWith(name),
  );
  if (statePair && !state) findings.badValue(statePair, 'UP, DOWN, DRAIN or INACTIVE');
  return {
    name: head.value,
    nodes: members,
    isDefault: findings.boolean(get('default')) ?? false,
    state: state ?? 'up',
    priorityTier: findings.number(get('prioritytier') ?? get('priority')) ?? 1,
    priorityJobFactor: findings.number(get('priorityjobfactor') ?? get('priority')) ?? 1,
    oversubscribe: readOversubscribe(pairs, findings),
    leastLoadedNodes: findings.boolean(get('lln')) ?? false,
    select: selectUnitOf(get('selecttypeparameters')?.value ?? ''),
    cpuBind: bindLevelOf(get('cpubind')?.value),
    defaultMemory: readMemoryLimit(pairs, 'def', findings),
    maxMemory: readMemoryLimit(pairs, 'max', findings),
    defaultCpusPerGpu: findings.number(get('defcpupergpu')) || null,
    defaultMemoryPerGpu: findings.number(get('defmempergpu')) || null,
    maxCpusPerNode: findings.number(get('maxcpuspernode')),
    maxCpusPerSocket: findings.number(get('maxcpuspersocket')),
    minNodes: findings.number(get('minnodes')) ?? 0,
    maxNodes: findings.number(get('maxnodes')),
    maxTime: findings.minutes(get('maxtime')),
    defaultTime: findings.minutes(get('defaulttime')),
    overTimeLimit: readOverTimeLimit(get('overtimelimit'), findings),
  };
}

export function readPartitions(statements: readonly Statement[], nodes: NodesByName, findings: Findings): Partition[] {
  const sets = readNodeSets(statements, nodes, findings);
  const byName = new Map<string, Partition>();
  for (const record of recordsOf(statements, 'partitionname')) {
    if (byName.has(record.head.value))
      findings.error('duplicate-partition', record.head, `Partition ${quoted(record.head.value)} is defined twice.`);
    else
      byName.set(
        record.head.value,
        readPartition(record, resolveNodes(findPair(record.pairs, 'nodes'), nodes, sets, findings), findings),
      );
  }
  const partitions = [...byName.values()];
  const lastDefault = partitions.findLast(({ isDefault }) => isDefault);
  return partitions.map((partition) => ({ ...partition, isDefault: partition === lastDefault }));
}
