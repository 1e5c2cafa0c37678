import type { NodeIndex } from '../../base/indexes';
import { at, groupBy, upTo } from '../../base/lists';
import { coreCount, type Cluster, type NodeType } from '../../model/cluster';
import type { JobDecision } from '../../model/decision/job';
import { matchesFeatures, type FeatureExpression } from '../features';
import type { Candidates } from '../select/selection';
import type { NodeCounts } from '../topology/topology';
import type { NodeSet } from '../select/node-set';
import type { Shape } from '../select/shape';

const indexesOf = (names: readonly string[], { nodesByName }: Cluster): NodeIndex[] =>
  names.flatMap((name) => nodesByName.get(name)?.index ?? []);

function largeEnough({ request, memory, minCpusPerNode, tasksPerCore, cpusPerTask }: Shape, type: NodeType): boolean {
  return (
    minCpusPerNode <= Math.max(type.cpus, coreCount(type) * tasksPerCore * cpusPerTask) &&
    memory.mebibytes <= type.memory &&
    (request.tmpDisk ?? 0) <= type.tmpDisk &&
    (request.socketsPerNode ?? 1) <= type.sockets &&
    (request.coresPerSocket ?? 1) <= type.coresPerSocket &&
    (request.threadsPerCore ?? 1) <= type.threadsPerCore
  );
}

/** What the partition and the job's QOS and association allow of a range of nodes. */
export interface NodeBounds {
  readonly least: number;
  readonly most: number;
}

function countsOf({ minNodes, maxNodes, request }: Shape, { least, most }: NodeBounds): NodeCounts {
  const min = Math.max(minNodes, least);
  const max = Math.min(maxNodes || Infinity, most, 500_000);
  const wantsMost = maxNodes > 0 && (request.maxNodes !== null || request.spread) && !request.useMinNodes;
  return { min, max, preferred: wantsMost ? max : min };
}

export function findCandidates(
  shape: Shape,
  features: readonly FeatureExpression[],
  { cluster, nodes: all, bounds }: { readonly cluster: Cluster; readonly nodes: NodeSet; readonly bounds: NodeBounds },
  decisions: JobDecision[],
): Candidates & { readonly allowed: NodeSet } {
  const { request, partition } = shape;
  const unsuitable = new Set<NodeType>();
  for (const [why, suits] of [
    [
      'features',
      (type: NodeType): boolean => features.every((expression) => matchesFeatures(expression, type.features)),
    ],
    ['too-small', (type: NodeType): boolean => largeEnough(shape, type)],
  ] as const) {
    let count = 0;
    for (const [type, nodes] of partition.nodesByType) {
      if (unsuitable.has(type) || suits(type)) continue;
      unsuitable.add(type);
      count += nodes;
    }
    if (count > 0) decisions.push({ kind: 'nodes-unsuitable', why, count });
  }

  const listed = groupBy(
    indexesOf(request.requiredNodes, cluster).sort((a, b) => a - b),
    (node) => node,
  );
  const [first = 0, last = -1] = [[...listed.keys()][0], [...listed.keys()].at(-1)];
  const named = request.contiguous
    ? upTo(last - first + 1).map((offset) => (first + offset) as NodeIndex)
    : [...listed.keys()];
  // A list longer than the job names the nodes to choose from, not nodes that it must have.
  const chooseAmong = named.length > shape.minNodes ? new Set(named) : null;
  const excluded = new Set(indexesOf(request.excludedNodes, cluster));
  if (excluded.size > 0) decisions.push({ kind: 'nodes-unsuitable', why: 'excluded', count: excluded.size });
  const allowed =
    excluded.size === 0 && !chooseAmong
      ? all
      : all.filter((node) => !excluded.has(node) && (chooseAmong?.has(node) ?? true));
  return {
    allowed,
    nodes: unsuitable.size === 0 ? allowed : allowed.filter((node) => !unsuitable.has(at(cluster.nodes, node).type)),
    required: chooseAmong ? [] : named,
    listedTasks: request.distribution.nodes === 'arbitrary' ? [...listed.values()].map(({ length }) => length) : null,
    counts: countsOf(shape, bounds),
  };
}
