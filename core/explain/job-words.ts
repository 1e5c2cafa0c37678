import { counted, formatMemory } from '../base/units';
import type { Cluster } from '../model/cluster';
import type { JobDecision, NodeStrategy } from '../model/decision/job';
import type { Reason } from './account';
import { limitWords } from './limit-words';
import { amountOf, bareAmount, capitalised, nodeNames } from './phrases';
import { queueWords } from './queue/decision-words';
import { topologyWords, type Context } from './topology/decision-words';
import { topologyObstacle } from './topology/wait-words';

const STRATEGIES: Readonly<Record<NodeStrategy, string>> = {
  'first-fit': 'the first node that will do, lowest weight first',
  consecutive: 'the smallest run of neighbouring nodes that will do, lowest weight first',
  'least-loaded': 'the least loaded nodes, as LLN asks',
  spread: 'as many nodes as it may, as --spread-job asks',
  'in-order': 'the first nodes that will do, as many as it may, as --spread-job asks',
  'from-the-end': 'the last node that will do, as pack_serial_at_end asks',
  tree: 'as few leaf switches as it can, near each other, lowest weight first',
  dragonfly: 'one leaf switch if it can, and otherwise as many as it can, lowest weight first',
  block: 'the fullest block that has room, lowest weight first',
  'busy-first': 'nodes that are in use before idle ones, as bf_busy_nodes asks',
};

const UNSUITABLE = {
  features: 'without the features that it asks for',
  excluded: 'excluded by -x',
  'too-small': 'too small for it even when empty',
  down: 'drained or down',
  promised: 'kept for a job ahead of it',
  reserved: 'in a reservation',
} as const;

const CORE_ORDERS = {
  'whole-nodes': 'It takes whole nodes, with all their cores and GRES.',
  block: 'Its cores come from as few sockets as possible.',
  cyclic: 'Its tasks’ cores come from the sockets in turn.',
} as const;

const PARTITION_LIMITS = {
  cpus: 'cpus',
  nodes: 'nodes',
  'min-nodes': 'nodes',
  minutes: 'minutes',
  memory: 'memory',
} as const;

const FIGURES: readonly JobDecision['kind'][] = [
  'no-block',
  'no-switch',
  'uneven-segments',
  'segment-too-large',
  'too-little',
];

function ruledOut(
  { resource, needed, free, count, examples, whenIdle }: Extract<JobDecision, { kind: 'nodes-ruled-out' }>,
  cluster: Cluster,
): string {
  const who = nodeNames(cluster, examples) + (count > examples.length ? ` and ${count - examples.length} more` : '');
  if (resource === 'whole node') return `${who} ruled out: it needs whole nodes, and other jobs are there.`;
  if (resource === 'sharing') return `${who} ruled out: the jobs there do not share their nodes with it.`;
  if (free >= needed)
    return `${who} ruled out: the free ${resource === 'cpus' ? 'CPUs' : resource} there do not fit its sockets, cores or GPUs.`;
  const best = whenIdle
    ? `the best has ${bareAmount(resource, free)}`
    : free > 0
      ? `only ${bareAmount(resource, free)} ${free > 1 && resource !== 'memory' ? 'are' : 'is'} free`
      : 'none is free';
  return `${who} ruled out: it needs ${amountOf(resource, needed)} on a node, and ${best}.`;
}

function describeJobDecision(decision: JobDecision, context: Context): Reason {
  const { cluster } = context;
  switch (decision.kind) {
    case 'nodes-unsuitable':
      return { stage: 'nodes', text: `${counted(decision.count, 'node')} ruled out: ${UNSUITABLE[decision.why]}.` };
    case 'nodes-ruled-out':
      return { stage: 'nodes', against: true, nodes: decision.examples, text: ruledOut(decision, cluster) };
    case 'too-little':
      return {
        stage: 'nodes',
        text: `It needs ${amountOf(decision.resource, decision.needed)}, and can have ${bareAmount(decision.resource, decision.free)}${decision.whenIdle ? ' even on an idle cluster' : ' now'}.`,
      };
    case 'memory-limits-cpus': {
      const { node, cpus, memoryPerCpu, free } = decision;
      return {
        stage: 'nodes',
        against: true,
        nodes: [node],
        text: `On ${nodeNames(cluster, [node])} it needs ${amountOf('memory', cpus * memoryPerCpu)} (${counted(cpus, 'CPU')} at ${formatMemory(memoryPerCpu)} each), and only ${formatMemory(free)} is free.`,
      };
    }
    case 'no-combination':
      return {
        stage: 'nodes',
        text: `${counted(decision.candidates, 'node has', 'nodes have')} some room, but cannot give it its CPUs, memory and GRES together.`,
      };
    case 'nodes-chosen': {
      const near = decision.nearGres === false ? ' Cores beside its GRES were too few, so it takes others too.' : '';
      return {
        stage: 'nodes',
        text: `It takes ${STRATEGIES[decision.strategy]}.${near}${decision.oversubscribed ? ` It takes cores that other jobs have, as ${cluster.settings.scheduling.preempt.gang ? 'gang scheduling' : 'OverSubscribe'} allows.` : ''}`,
      };
    }
    case 'cores-chosen':
      return { stage: 'cores', text: CORE_ORDERS[decision.order] };
    case 'layout-failed':
      return {
        stage: 'cores',
        text: `Slurm finds nodes for it, but then cannot fit its ${decision.stage === 'gres' ? 'GRES' : decision.stage} on them.`,
      };
    case 'partition-limit': {
      const resource = PARTITION_LIMITS[decision.limit];
      return {
        stage: 'request',
        text: `It asks for ${amountOf(resource, decision.needed)}, and partition ${decision.partition} ${decision.limit === 'min-nodes' ? 'needs at least' : 'allows'} ${bareAmount(resource, decision.allowed)}.`,
      };
    }
    case 'submit-host-denied':
      return {
        stage: 'request',
        text:
          decision.node === null
            ? `It is taken to be submitted from a login host, and the AllocNodes of partition ${decision.partition} names none.`
            : `It is submitted from ${decision.node}, which is not among the AllocNodes of partition ${decision.partition}.`,
      };
    case 'deferred':
      return { stage: 'request', text: 'With SchedulerParameters=defer, no job starts at its submission.' };
    case 'partition-closed':
      return { stage: 'request', text: `Partition ${decision.partition} is down.` };
    case 'cpus-raised':
      return {
        stage: 'request',
        text: `To stay within MaxMemPerCPU, it is given ${counted(decision.cpusPerTask, 'CPU')} a task, and at least ${decision.cpusPerNode} a node.`,
      };
    case 'arbitrary-unsupported':
      return {
        stage: 'request',
        text: `Slurm cannot follow --distribution=arbitrary ${decision.strategy === 'spread' ? 'with --spread-job' : 'where LLN or pack_serial_at_end chooses the nodes'}.`,
      };
    case 'bad-request':
      return { stage: 'request', text: `${capitalised(decision.cause)}.` };
    case 'switches-chosen':
    case 'block-chosen':
    case 'no-block':
    case 'no-switch':
    case 'too-many-switches':
    case 'blocks-taken':
    case 'uneven-segments':
    case 'segment-too-large':
    case 'topology-failed':
      return topologyWords(decision, context);
    case 'behind':
    case 'left-to-backfill':
    case 'backfilled':
    case 'reservation-in-the-way':
    case 'awaits-reservation':
    case 'in-reservation':
    case 'begins-later':
    case 'deadline-missed':
    case 'preempts':
      return { stage: 'request', text: queueWords(decision) };
    case 'held':
      return { stage: 'request', text: 'It is held until scontrol release.' };
    case 'dependency':
      return {
        stage: 'request',
        text: decision.never
          ? `Its dependency ${decision.text} can no longer be met.`
          : `It waits for ${decision.text}.`,
      };
    default:
      return { stage: 'request', text: limitWords(decision) };
  }
}

/** A topology's error adds nothing to a decision that gives its figures, and says more than one that has none. */
const withoutEcho = (decisions: readonly JobDecision[]): JobDecision[] =>
  decisions.filter(({ kind }, place) =>
    kind === 'topology-failed'
      ? !FIGURES.includes(decisions[place - 1]?.kind ?? kind)
      : kind !== 'no-combination' || decisions[place + 1]?.kind !== 'topology-failed',
  );

/** The rule by which nodes are chosen is told before the switches or blocks that it chose. */
export function jobReasons(decisions: readonly JobDecision[], cluster: Cluster, whenIdle: boolean): Reason[] {
  const told = withoutEcho(decisions);
  const first = told.findIndex(({ kind }) => kind === 'block-chosen' || kind === 'switches-chosen');
  const rule = told.findIndex(({ kind }, place) => kind === 'nodes-chosen' && place > first);
  if (first >= 0 && rule >= 0) told.splice(first, 0, ...told.splice(rule, 1));
  const count = told.filter(({ kind }) => kind === 'block-chosen').length;
  let number = 0;
  return told.map((decision) => {
    const isSegment = decision.kind === 'block-chosen' && count > 1;
    return describeJobDecision(decision, {
      cluster,
      whenIdle,
      ...(isSegment && { segment: { number: ++number, count } }),
    });
  });
}

/** Why a job did not start, in a few sentences; nothing where the allocator did not say. */
export function jobObstacle(decisions: readonly JobDecision[], cluster: Cluster, whenIdle = false): string {
  const words = (decision: JobDecision): string => describeJobDecision(decision, { cluster, whenIdle }).text;
  const ofTopology = topologyObstacle(decisions);
  if (ofTopology) {
    // Free nodes that are down or kept for others are not counted, which would puzzle whoever sees them idle.
    const isTold = (other: JobDecision): boolean =>
      other.kind === 'no-block' ||
      (other.kind === 'blocks-taken' && other.idle.length > 0) ||
      other.kind === 'nodes-unsuitable';
    return [ofTopology, ...decisions.filter((other) => other !== ofTopology && isTold(other))].map(words).join(' ');
  }
  const someRuledOut = decisions.some(({ kind }) => kind === 'nodes-ruled-out');
  const limited = decisions.filter(({ kind }) => kind === 'memory-limits-cpus');
  // A node that lacks only memory is the nearest miss, so it comes first.
  if (limited.length > 0)
    return [...limited, ...decisions.filter(({ kind }) => kind === 'nodes-ruled-out').slice(0, 1)].map(words).join(' ');
  const telling = withoutEcho(decisions).filter((decision) => {
    if (decision.kind === 'blocks-taken') return decision.idle.length > 0;
    if (decision.kind === 'too-little') return !(someRuledOut && decision.resource === 'nodes' && decision.free === 0);
    return !['nodes-chosen', 'cores-chosen', 'cpus-raised'].includes(decision.kind);
  });
  return telling.slice(-3).map(words).join(' ');
}
