import type { NodeIndex } from '../../base/indexes';
import { at, sumBy, upTo } from '../../base/lists';
import { counted } from '../../base/units';
import type { Cluster } from '../../model/cluster';
import type { BlockRoom, Run, TopologyDecision, TopologyError } from '../../model/decision/topology';
import type { BlockTopology, Topology } from '../../model/topology';
import type { Reason } from '../account';
import { amountOf, listed, nodeNames } from '../phrases';
import { blockName, unitCount, unitName, unitNames, unitsWith } from './units';

export type Decided<Kind extends TopologyDecision['kind']> = Extract<TopologyDecision, { kind: Kind }>;

/** What a decision's words need beside it. */
export interface Context {
  readonly cluster: Cluster;
  /** It was made as if no job ran, to see whether the job could ever start. */
  readonly whenIdle: boolean;
  /** Which of several segments it places, from 1. */
  readonly segment?: { readonly number: number; readonly count: number };
}

const MOST_ROOMS = 4;

const FAILURES: Readonly<Record<TopologyError, string>> = {
  unavailable:
    'The nodes that it names lie in separate fabrics or in too many blocks, or are too few for its segments.',
  unsupported: 'Slurm cannot follow --distribution=arbitrary under topology/block.',
  'required-short': 'A node that it names has too little free.',
  'required-apart': 'The nodes that it names are not all in one block of the size that the job gets.',
  'no-unit': 'No one block has both the nodes and the CPUs for it.',
  'no-unit-for-segment': 'No block has both the nodes and the CPUs for one more of its segments.',
  'unit-short': 'The switch or block that Slurm picks for it has too little.',
  weights: 'Slurm takes the nodes of lowest Weight first, and those lie in more blocks than BlockSizes allows it.',
  'node-limit': 'As many nodes as it may have, taken from one switch or block, do not hold all that it asks for.',
};

export const nodesIn = (runs: readonly Run[]): NodeIndex[] =>
  runs.flatMap(({ first, count }) => upTo(count).map((offset) => (first + offset) as NodeIndex));

export const countIn = (runs: readonly Run[]): number => sumBy(runs, ({ count }) => count);

export const areFree = (count: number): string => `${counted(count, 'node is', 'nodes are')} free`;

const basesOf = ({ first, count }: BlockRoom): number[] => upTo(count).map((offset) => first + offset);

/** In base blocks. */
const widthOf = ({ sizes, blocks }: BlockTopology, size: number | null): number =>
  size === null ? blocks.length : size / at(sizes, 0);

/** "block", or above the smallest of BlockSizes "block of 36". */
const blockOf = ({ sizes }: BlockTopology, size: number): string => (size === sizes[0] ? 'block' : `block of ${size}`);

/** What follows "but". A job that is larger than every block takes as few of the largest as could hold it. */
export function noBlockHas({ topology, size, needed, segments, consolidates }: Decided<'no-block'>): string {
  if (segments && segments.placed > 0)
    return `only ${segments.placed} of its ${segments.count} segments of ${needed} ${segments.placed > 1 ? 'find' : 'finds'} ${consolidates ? 'room together' : 'a block'}`;
  const forWhat = segments ? ' for a segment' : consolidates ? ' for all its segments' : '';
  if (size !== null) return `no ${blockOf(topology, size)} has ${needed}${forWhat}`;
  const largest = at(topology.sizes, topology.sizes.length - 1);
  return `no ${Math.ceil(needed / largest)} blocks${topology.sizes.length > 1 ? ` of ${largest}` : ''} have ${needed}${forWhat}`;
}

function roomsWords({ topology, size, blocks }: Decided<'no-block'>): string {
  if (size === null) return `The best of them have ${blocks[0]?.free ?? 0} together.`;
  const rooms = blocks.filter(({ free }) => free > 0).slice(0, MOST_ROOMS);
  const told = rooms.map((room) => `${blockName(topology, room)} has ${room.free}`);
  return told.length > 0
    ? `Of the nodes that it could take, ${listed(told, MOST_ROOMS)}${blocks.length > told.length && told.length === MOST_ROOMS ? '. No other block has more' : ''}.`
    : '';
}

function noBlock(decision: Decided<'no-block'>, { whenIdle }: Context): Reason {
  const { topology, size, needed, free, blocks, segments } = decision;
  const lead = whenIdle ? 'Even on an idle cluster' : `${areFree(free)}, but`;
  const isOfOne = size !== null && !segments?.placed;
  return {
    stage: 'nodes',
    against: true,
    text: `${lead} ${noBlockHas(decision)}. ${roomsWords(decision)}`.trim(),
    nodes: nodesIn(decision.nodes),
    units: {
      topology: topology.name,
      places: blocks.filter((room) => room.free > 0).flatMap(basesOf),
      width: widthOf(topology, size),
      ...((isOfOne || segments) && { needed }),
    },
  };
}

function blockChosen(decision: Decided<'block-chosen'>, { cluster, segment }: Context): Reason {
  const { topology, size, block, candidates, nodes } = decision;
  const places = unitsWith(topology, nodes, basesOf(block));
  const who = segment ? `Segment ${segment.number} of ${segment.count}` : 'It';
  const bases = `${nodeNames(cluster, nodes)} in ${unitNames(topology, places)}`;
  const rivals = candidates > 1 ? `one of ${candidates} with room` : 'the only one with room';
  const name = blockName(topology, block);
  const text =
    size === null
      ? `${who} is larger than every block, so it goes to as few as can hold it: ${bases}.`
      : block.count === 1
        ? `${who} goes to block ${name} (${block.free} free; ${rivals}), on ${nodeNames(cluster, nodes)}.`
        : `${who} goes to the block of ${size} made of ${name} (${block.free} free; ${rivals}), on ${bases}.`;
  return { stage: 'nodes', text, nodes, units: { topology: topology.name, places } };
}

function switchesChosen({ topology, top, leaves }: Decided<'switches-chosen'>): Reason {
  const under = leaves.includes(top) ? '' : `Its nodes are to lie under switch ${unitName(topology, top)}. `;
  const names = leaves.map((place) => unitName(topology, place));
  const taken =
    leaves.length === 1
      ? `Leaf switch ${names[0]} has all that it needs.`
      : `It takes nodes from ${unitCount(topology, leaves.length)}: ${listed(names, 6)}, in that order.`;
  return {
    stage: 'nodes',
    text: under + taken,
    units: { topology: topology.name, places: [...new Set([top, ...leaves])] },
  };
}

/** The switches that are under no other. */
const fabricsOf = (topology: Topology): number[] =>
  topology.plugin === 'tree'
    ? upTo(topology.switches.length).filter((place) => at(topology.switches, place).parent === null)
    : [];

function noSwitch({ topology, needed, free, most, nodes }: Decided<'no-switch'>, { whenIdle }: Context): Reason {
  const places = fabricsOf(topology);
  const lead = whenIdle ? 'Even on an idle cluster' : `${areFree(free)}, but`;
  const rule =
    places.length > 1
      ? `No switch joins ${unitNames(topology, places)}, and a job cannot span separate fabrics.`
      : 'The others are under no switch.';
  return {
    stage: 'nodes',
    against: true,
    text: `${lead} no fabric has ${needed}${whenIdle ? ' nodes for it' : ''}. The best has ${most}. ${rule}`,
    nodes: nodesIn(nodes),
    units: { topology: topology.name, places, needed },
  };
}

function tooManySwitches({ topology, leaves, allowed, nodes, free }: Decided<'too-many-switches'>): Reason {
  const needed = countIn(nodes);
  return {
    stage: 'nodes',
    against: true,
    text: `Slurm finds ${counted(needed, 'node')} for it, but on ${unitCount(topology, leaves.length)} (${unitNames(topology, leaves)}), and --switches asks for ${allowed}.`,
    nodes: nodesIn(free),
    units: { topology: topology.name, places: leaves, ...(allowed === 1 && { needed }) },
  };
}

function blocksTaken({ topology, count, nodes, idle, isOwnWish }: Decided<'blocks-taken'>): Reason {
  const places = unitsWith(topology, nodesIn(nodes));
  const why = isOwnWish
    ? 'it wants its blocks to itself, and other jobs are there'
    : 'another job keeps them to itself';
  return {
    stage: 'nodes',
    against: true,
    text: `${counted(count, 'node')}${places.length > 0 ? ` in ${unitNames(topology, places)}` : ''} ruled out: ${why} (--exclusive=topo, or ExclusiveTopo).`,
    nodes: nodesIn(idle.length > 0 ? idle : nodes),
    units: { topology: topology.name, places },
  };
}

export function topologyWords(decision: TopologyDecision, context: Context): Reason {
  switch (decision.kind) {
    case 'switches-chosen':
      return switchesChosen(decision);
    case 'block-chosen':
      return blockChosen(decision, context);
    case 'no-block':
      return noBlock(decision, context);
    case 'no-switch':
      return noSwitch(decision, context);
    case 'too-many-switches':
      return tooManySwitches(decision);
    case 'blocks-taken':
      return blocksTaken(decision);
    case 'uneven-segments':
      return {
        stage: 'request',
        text: decision.gres
          ? `Its ${amountOf(decision.gres.name, decision.gres.count)} cannot be shared evenly among its ${decision.nodes / decision.segment} segments.`
          : `Its ${decision.nodes} nodes cannot be cut into whole segments of ${decision.segment}.`,
      };
    case 'segment-too-large':
      return {
        stage: 'request',
        text: `Its segments of ${decision.segment} nodes are larger than a base block, which has ${decision.most}.`,
      };
    case 'topology-failed':
      return { stage: 'nodes', text: FAILURES[decision.error] };
  }
}
