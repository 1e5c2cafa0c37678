import type { NodeIndex } from '../../base/indexes';
import { LIMITS } from '../../base/limits';
import { at } from '../../base/lists';
import { commaList, quoted } from '../../base/spelling';
import type { PartitionAccess } from '../../model/accounting';
import type { ClusterNode, NodeType, Partition } from '../../model/cluster';
import type { Topology } from '../../model/topology';
import type { ReleaseRules } from '../../releases/rules';
import { isUnlimited } from '../../syntax/config/numbers';
import { findPair, type Pair, type Statement } from '../../syntax/config/statements';
import { preemptModeIn } from '../../syntax/preempt-mode';
import type { Findings } from './findings';
import { NodeLists, type NodesByName } from './node-lists';
import { readHostlist, recordsOf, type ConfigRecord } from './records';
import { selectUnitOf } from './select-settings';
import { bindLevelOf, readMemoryLimit } from './settings';
import { namedTopology } from './topology/named-topology';
import type { TopologyFile } from './topology/topology-file';
import { readTresWeights } from './tres-weights';

/** `wholeNodes` is what holds unless a key says how the nodes are shared. */
function readOversubscribe(pairs: readonly Pair[], wholeNodes: boolean): Partition['oversubscribe'] {
  const exclusive = findPair(pairs, 'exclusive')?.value ?? '';
  if (/^(node|topo)$/i.test(exclusive)) return { mode: 'exclusive', jobs: 1 };
  const written = findPair(pairs, 'oversubscribe') ?? findPair(pairs, 'shared');
  const value = written?.value.toLowerCase() ?? (wholeNodes ? 'exclusive' : '');
  if (value === 'exclusive') return { mode: /^no(ne)?$/i.test(exclusive) ? 'no' : 'exclusive', jobs: 1 };
  const [, mode, count = '4'] = /^(yes|force)(?::(.*))?$/.exec(value) ?? [];
  const jobs = parseInt(count, 10);
  if (mode === 'force' && jobs >= 1) return { mode, jobs };
  return mode === 'yes' && jobs > 1 ? { mode, jobs } : { mode: 'no', jobs: 1 };
}

/** Unlike the setting of the same name, a partition's is read as far as its digits go. */
function readOverTimeLimit(pair: Pair | undefined): number | null {
  const minutes = parseInt(pair?.value ?? '', 10) || 0;
  if (!pair || minutes < 0) return null;
  return isUnlimited(pair.value) || minutes >= 0xffff ? Infinity : minutes;
}

/** Slurm takes ALL for every host only from a DEFAULT line. */
function readAllocNodes({ statement, pairs }: ConfigRecord, findings: Findings): string[] | null {
  const pair = findPair(pairs, 'allocnodes');
  if (!pair) return null;
  if (pair.value.toUpperCase() !== 'ALL') {
    const assumed =
      'AllocNodes: a command outside a job is taken to be typed on a login host, which is allowed if the list names any host but compute nodes.';
    findings.add('not-modelled', 'submit-host-assumed', pair, assumed);
    return readHostlist(pair, findings, LIMITS.nodes, 'warning');
  }
  if (!statement.pairs.includes(pair)) return null;
  const message =
    'Slurm reads ALL here as the name of a host, and refuses every job. Leave AllocNodes out to allow all.';
  findings.warn('alloc-nodes-all', pair, message);
  return [pair.value];
}

/** Where a list says who is let in, Slurm ignores the list of those kept out. */
function readAccess(pairs: readonly Pair[], findings: Findings): PartitionAccess {
  function names(key: string): string[] | null {
    const value = findPair(pairs, key)?.value ?? '';
    if (value === '' || (key.startsWith('allow') && /^all$/i.test(value))) return null;
    return commaList(key === 'allowgroups' ? value : value.toLowerCase());
  }
  const [allowAccounts, allowQos] = [names('allowaccounts'), names('allowqos')];
  return {
    allowAccounts,
    denyAccounts: allowAccounts ? null : names('denyaccounts'),
    allowQos,
    denyQos: allowQos ? null : names('denyqos'),
    allowGroups: names('allowgroups'),
    rootOnly: findings.boolean(findPair(pairs, 'rootonly')) ?? false,
    needsReservation: findings.boolean(findPair(pairs, 'reqresv')) ?? false,
  };
}

interface Topologies {
  readonly topologies: readonly Topology[];
  readonly file: TopologyFile;
}

type Members = Pick<Partition, 'nodes' | 'nodesByType'>;

function membersOf(nodes: readonly NodeIndex[], all: readonly ClusterNode[]): Members {
  const nodesByType = new Map<NodeType, number>();
  for (const node of nodes) {
    const { type } = at(all, node);
    nodesByType.set(type, (nodesByType.get(type) ?? 0) + 1);
  }
  return { nodes, nodesByType };
}

function readPartition(
  record: ConfigRecord,
  members: Members,
  { topologies, file }: Topologies,
  rules: ReleaseRules,
  findings: Findings,
): Partition {
  const { head, pairs } = record;
  const get = (...names: string[]): Pair | undefined => findPair(pairs, ...names);
  const topology = get('topology');
  // A partition does not take it from a DEFAULT line.
  const exclusiveTopo = findings.boolean(findPair(record.statement.pairs, 'exclusivetopo')) ?? false;
  const statePair = get('state');
  const state = (['up', 'down', 'drain', 'inactive'] as const).find((name) =>
    statePair?.value.toLowerCase().startsWith(name),
  );
  const [maxTime, defaultTime] = [findings.minutes(get('maxtime')), findings.minutes(get('defaulttime'))];
  return {
    name: head.value,
    ...members,
    isDefault: findings.boolean(get('default')) ?? false,
    state: state ?? 'up',
    priorityTier: findings.number(get('prioritytier') ?? get('priority')) ?? 1,
    priorityJobFactor: findings.number(get('priorityjobfactor') ?? get('priority')) ?? 1,
    oversubscribe: readOversubscribe(pairs, exclusiveTopo && rules.exclusiveTopoGivesWholeNodes),
    leastLoadedNodes: findings.boolean(get('lln')) ?? false,
    topology: at(topologies, (topology && namedTopology(file, topology.value, topology, findings)) ?? 0),
    ...(topology && { namesTopology: true }),
    exclusiveTopo: get('exclusive') ? /^topo$/i.test(get('exclusive')?.value ?? '') : exclusiveTopo,
    select: selectUnitOf(/^cr_(core|socket)(_memory)?/i.exec(get('selecttypeparameters')?.value ?? '')?.[0] ?? ''),
    cpuBind: bindLevelOf(get('cpubind')?.value),
    defaultMemory: readMemoryLimit(pairs, 'def', findings),
    maxMemory: readMemoryLimit(pairs, 'max', findings),
    defaultCpusPerGpu: findings.number(get('defcpupergpu')) || null,
    defaultMemoryPerGpu: findings.number(get('defmempergpu')) || null,
    maxCpusPerNode: findings.number(get('maxcpuspernode')),
    maxCpusPerSocket: findings.number(get('maxcpuspersocket')),
    allocNodes: readAllocNodes(record, findings),
    minNodes: findings.number(get('minnodes')) ?? 0,
    maxNodes: findings.number(get('maxnodes')),
    maxTime,
    // Slurm drops a DefaultTime that is over MaxTime.
    defaultTime: (defaultTime ?? 0) > (maxTime ?? Infinity) ? null : defaultTime,
    overTimeLimit: readOverTimeLimit(get('overtimelimit')),
    // Any value at all takes the place of the cluster's mode.
    preemptMode: get('preemptmode') ? (preemptModeIn(get('preemptmode')?.value) ?? 'off') : null,
    preemptsByPriority: /priority/i.test(get('preemptmode')?.value ?? ''),
    graceTime: findings.number(get('gracetime')) ?? 0,
    qos: get('qos')?.value.toLowerCase() || null,
    access: readAccess(pairs, findings),
    billingWeights: readTresWeights(get('tresbillingweights')?.value),
  };
}

export function readPartitions(
  statements: readonly Statement[],
  nodes: NodesByName,
  topologies: Topologies,
  rules: ReleaseRules,
  findings: Findings,
): Partition[] {
  const lists = new NodeLists(statements, nodes, rules, findings, topologies.topologies);
  const all = [...nodes.values()];
  const byName = new Map<string, Partition>();
  for (const record of recordsOf(statements, 'partitionname')) {
    if (byName.has(record.head.value))
      findings.error('duplicate-partition', record.head, `Partition ${quoted(record.head.value)} is defined twice.`);
    else {
      const members = membersOf(lists.resolve(findPair(record.pairs, 'nodes')), all);
      byName.set(record.head.value, readPartition(record, members, topologies, rules, findings));
    }
  }
  lists.checkUnusedSets();
  const partitions = [...byName.values()];
  const lastDefault = partitions.findLast(({ isDefault }) => isDefault);
  return partitions.map((partition) => ({ ...partition, isDefault: partition === lastDefault }));
}
