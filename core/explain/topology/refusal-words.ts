import { expandHostlist } from '../../base/hostlist';
import { upTo } from '../../base/lists';
import { commaList } from '../../base/spelling';
import { counted } from '../../base/units';
import type { Cluster } from '../../model/cluster';
import type { JobDecision } from '../../model/decision/job';
import { namedNodes } from '../../simulate/named-nodes';
import type { JobRecord } from '../../simulate/records';
import { countOf, writtenOn } from '../fixes/written';
import { amountOf, listed } from '../phrases';
import type { Decided } from './decision-words';
import { unitNames, unitsWith } from './units';
import { blockRules } from './wait-words';

const MOST_SIZES = 5;

/** The segments into which so many nodes can be cut, the largest first. */
export const segmentSizes = (nodes: number, most = nodes): number[] =>
  upTo(Math.min(nodes, most))
    .map((place) => place + 1)
    .filter((size) => nodes % size === 0)
    .reverse();

const anyOf = (values: readonly number[]): string =>
  listed(values.slice(0, MOST_SIZES).map(String), MOST_SIZES).replace(' and ', ' or ');

const segmentsFor = (nodes: number, most: number): string =>
  `For ${counted(nodes, 'node')}, --segment can be ${anyOf(segmentSizes(nodes, most))}.`;

function evenSegments(nodes: number, segment: number): string {
  const below = nodes - (nodes % segment);
  const counts = anyOf([below, below + segment].filter(Boolean));
  return `Whole segments of ${segment} make ${counts} nodes. ${segmentsFor(nodes, segment)}`;
}

/** The next count above its own that its segments can share. */
export const evenGres = ({ nodes, segment, gres }: Decided<'uneven-segments'>): number =>
  Math.ceil(((gres?.count ?? 0) * segment) / nodes) * (nodes / segment);

function mostInBlocks({ blocks, segments, needed }: Decided<'no-block'>): string[] {
  const best = blocks[0]?.free ?? 0;
  if (segments?.placed) return [`With --segment=${needed} it can have ${segments.placed * needed} nodes at most.`];
  return best > 0 ? [`${segments ? 'A segment' : 'As it is, it'} can have ${counted(best, 'node')} at most.`] : [];
}

function whereNamed(job: JobRecord, cluster: Cluster): string[] {
  const { nodesByName, partitions } = cluster;
  const written = writtenOn(job);
  const [asked] = commaList(written.get('partition'));
  const topology = partitions.find(({ name, isDefault }) => (asked ? name === asked : isDefault))?.topology;
  const names = expandHostlist(written.get('nodelist') ?? '');
  const nodes = names.ok ? namedNodes(names.value, cluster).flatMap((name) => nodesByName.get(name)?.index ?? []) : [];
  if (!topology || nodes.length === 0) return [];
  const [count, segment] = [countOf(written, 'nodes') ?? 0, countOf(written, 'segment') ?? Infinity];
  if (topology.plugin === 'block' && segment < count && nodes.length < count)
    return [`With --segment, --nodelist must name at least all ${count} of its nodes, or none.`];
  const places = unitsWith(topology, nodes);
  const where = places.length > 0 ? `in ${unitNames(topology, places)}` : 'in no switch or block';
  const unit = topology.plugin === 'block' ? 'block' : 'fabric';
  return [`The nodes that it names are ${where}. Nodes of one ${unit} would be accepted.`];
}

function accepted(decision: JobDecision, job: JobRecord, cluster: Cluster): string[] {
  switch (decision.kind) {
    case 'uneven-segments': {
      const { nodes, segment, gres } = decision;
      return [
        gres
          ? `A multiple of ${nodes / segment} would be accepted, such as ${amountOf(gres.name, evenGres(decision))}.`
          : evenSegments(nodes, segment),
      ];
    }
    case 'segment-too-large':
      return [segmentsFor(decision.nodes, decision.most)];
    case 'no-block':
      return [...blockRules(decision, job), ...mostInBlocks(decision)];
    case 'no-switch':
      return [`It can have ${counted(decision.most, 'node')} at most, unless a switch is added above the fabrics.`];
    case 'topology-failed':
      return decision.error === 'unavailable' || decision.error === 'required-apart' ? whereNamed(job, cluster) : [];
    default:
      return [];
  }
}

/** What the topology would accept of a job that it refuses; nothing where it had no part in that. */
export function whatTopologyAccepts(job: JobRecord, cluster: Cluster): string[] {
  const written = writtenOn(job);
  const [nodes, segment] = [countOf(written, 'nodes') ?? 0, countOf(written, 'segment') ?? 1];
  if (job.refusal?.by === 'client' && nodes > segment && nodes % segment > 0) return [evenSegments(nodes, segment)];
  return job.decisions.flatMap((decision) => accepted(decision, job, cluster));
}
