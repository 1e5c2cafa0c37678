import { at, sumBy, unique } from '../../base/lists';
import { DAY } from '../../base/quantities';
import type { Allocation } from '../../model/allocation';
import type { Cluster } from '../../model/cluster';
import type { JobDecision } from '../../model/decision/job';
import { unitsOf } from '../../model/topology';
import type { JobRecord } from '../../simulate/records';
import type { FlagChanges } from '../../syntax/command/edit-flags';
import { clock, nodeNames } from '../phrases';
import { countIn } from '../topology/decision-words';
import type { JobSpan } from '../topology/job-span';
import { evenGres, segmentSizes } from '../topology/refusal-words';
import { changeGpus, countOf, writtenOn, type Written } from './written';

const MOST_SIZES = 6;

/** In seconds. The shortest that gets the job its switches is offered. */
const WAITS = [600, 3600, 4 * 3600, DAY, Infinity];

/** The whole of the leaves on which it already has most. A job waits for named nodes however long that takes. */
function itsLeaves({ partition }: Allocation, span: JobSpan, cluster: Cluster): string {
  const counts = new Map(span.units.map(({ name, count }) => [name, count]));
  const members = new Set(partition.nodes);
  const leaves = unitsOf(partition.topology)
    .map(({ name, nodes: all }) => ({ held: counts.get(name) ?? 0, own: all.filter((node) => members.has(node)) }))
    .sort((a, b) => b.own.length - a.own.length || b.held - a.held)
    .slice(0, span.fewest);
  return nodeNames(cluster, unique(leaves.flatMap(({ own }) => own)));
}

/** For a job that spans more switches or blocks than it needs. */
export function waysCloser(job: JobRecord, allocation: Allocation, span: JobSpan, cluster: Cluster): FlagChanges[] {
  const { nodes, request, partition } = allocation;
  if (partition.topology.plugin === 'block') {
    const sizes = segmentSizes(nodes.length, at(partition.topology.sizes, 0));
    const larger = sizes.filter((size) => size > (request.segment ?? 1)).slice(0, MOST_SIZES);
    return [
      ...(span.segments.length > 0 ? [{ 'consolidate-segments': true as const }] : []),
      ...larger.map((segment) => ({ segment })),
    ];
  }
  const waits = unique(WAITS.map((wait) => Math.min(wait, cluster.settings.topology.maxSwitchWait)));
  const isCounted = countOf(writtenOn(job), 'nodes') === nodes.length;
  return [
    ...waits.map((wait) => ({ switches: `${span.fewest}@${clock(wait)}` })),
    { nodelist: itsLeaves(allocation, span, cluster), ...(!isCounted && { nodes: nodes.length }) },
  ];
}

/** Counts that are of the whole job shrink with it. */
function onNodes(written: Written, was: number, nodes: number): FlagChanges {
  const scaled = (count: number): number => Math.max(1, Math.floor((count * nodes) / was));
  const tasks = countOf(written, 'ntasks');
  return {
    nodes,
    ...(tasks !== null && { ntasks: scaled(tasks) }),
    ...changeGpus(written, ({ type, count }, option) => ({ type, count: option === 'gpus' ? scaled(count) : count })),
  };
}

const inSegments = (nodes: number, below: number): FlagChanges[] =>
  segmentSizes(nodes, below - 1)
    .slice(0, MOST_SIZES)
    .map((segment) => ({ segment }));

function unevenWays(written: Written, nodes: number, segment: number): FlagChanges[] {
  const fewer = nodes - (nodes % segment);
  return [...inSegments(nodes, segment), ...(fewer > 0 ? [onNodes(written, nodes, fewer)] : [])];
}

function waysPast(decision: JobDecision, written: Written): FlagChanges[] {
  switch (decision.kind) {
    case 'no-block': {
      const { needed, segments, blocks, consolidates, size, topology } = decision;
      const [nodes, room] = [needed * (segments?.count ?? 1), blocks[0]?.free ?? 0];
      const segment = countOf(written, 'segment') ?? Infinity;
      const step = consolidates && !segments ? segment : 1;
      const fewer = segments?.placed ? segments.placed * needed : room - (room % step);
      const largest = Math.min(needed - 1, size === null ? at(topology.sizes, 0) : room);
      return [
        ...(written.has('spread-segments') ? [{ 'spread-segments': null }] : []),
        ...(consolidates ? [{ 'consolidate-segments': null }] : inSegments(nodes, largest + 1)),
        ...(fewer > 0 ? [onNodes(written, nodes, fewer)] : []),
      ];
    }
    case 'no-switch':
      return decision.most > 0 ? [onNodes(written, decision.needed, decision.most)] : [];
    case 'too-many-switches': {
      const { topology, leaves, allowed, nodes } = decision;
      const found = countIn(nodes);
      const isFound = (node: number): boolean =>
        nodes.some(({ first, count }) => first <= node && node < first + count);
      const counts = leaves.map((leaf) => at(topology.switches, leaf).nodes.filter(isFound).length);
      const fewer = sumBy(counts.sort((a, b) => b - a).slice(0, allowed), (count) => count);
      return [{ switches: leaves.length }, onNodes(written, found, fewer)];
    }
    case 'segment-too-large':
      return inSegments(decision.nodes, decision.most + 1);
    case 'uneven-segments':
      return decision.gres
        ? [
            changeGpus(written, ({ type, count }, option) => ({
              type,
              count: option === 'gpus' ? evenGres(decision) : count,
            })),
          ]
        : unevenWays(written, decision.nodes, decision.segment);
    default:
      return [];
  }
}

/** For a job that the topology keeps waiting, or refuses. */
export function waysIntoTopology(job: JobRecord): FlagChanges[] {
  const written = writtenOn(job);
  const [nodes, segment] = [countOf(written, 'nodes') ?? 0, countOf(written, 'segment') ?? 1];
  if (nodes > segment && nodes % segment > 0) return unevenWays(written, nodes, segment);
  return job.decisions.flatMap((decision) => waysPast(decision, written));
}
