import { formatHostlist } from '../base/hostlist';
import { at, groupBy, sum } from '../base/lists';
import { formatRanges } from '../base/ranges';
import { counted } from '../base/units';
import type { Cluster } from '../model/cluster';
import type { CorePass, NodePass, Shortage, StepDecision } from '../model/decision/step';
import { formatDistribution, formatRepeats } from '../slurm/client/job-environment';
import type { Reason } from './account';
import { amountOf, bareAmount, listed, nodeNames, resourceName } from './phrases';

function nodePass(pass: NodePass, { settings }: Cluster): string {
  const order = settings.rules.stepsGoRoundTheJob ? 'going round the job' : 'starting with the job’s first';
  return {
    named: 'as named',
    idle: `from the nodes that have no step yet, ${order}`,
    busy: `from the nodes that have room beside other steps, ${order}`,
    relative: 'counting from --relative',
    'more-cpus': 'as well, for their CPUs',
  }[pass];
}

const UNUSABLE = { down: 'down', excluded: 'excluded by -x', feature: 'without the feature that -C names' } as const;

const LIMITS = {
  cpus: 'the most that the job can give it is',
  memory: 'the most that the job has on a node is',
  tasks: 'MaxTasksPerNode allows',
  threads: 'the job uses of each core only',
  steps: 'MaxStepCount allows',
  ports: 'MpiParams reserves',
  minutes: 'the partition allows',
} as const;

function corePass(pass: CorePass, byGres: boolean): string {
  if (pass === 'whole-job') return 'all of the job’s, since the step has as many CPUs as the job';
  if (!byGres) return 'the first that are free in the order of its distribution';
  return pass === 'near-all-gres'
    ? 'near all of its GPUs'
    : pass === 'near-some-gres'
      ? 'near some of its GPUs'
      : 'far from its GPUs, since none nearer is free';
}

const coreNames = (cores: readonly number[]): string =>
  `${cores.length === 1 ? 'core' : 'cores'} ${formatRanges(cores)}`;

/** "1 of the job’s 4 GPUs is free". */
const freeShare = ({ resource, free, total }: Shortage): string =>
  `${bareAmount(resource, free)} of the job’s ${amountOf(resource, total).replace(' of memory', '')} ${free > 1 && resource !== 'memory' ? 'are' : 'is'} free`;

function shortfall(shortage: Shortage & { readonly whole: boolean }): string {
  const { resource, needed, free, total, whole } = shortage;
  if (whole && total === 1) return 'it needs the job’s only CPU, which is in use';
  if (whole)
    return `it takes all of the job’s ${amountOf('cpus', total)}, and ${free === 0 ? 'all are' : counted(total - free, 'is', 'are')} in use`;
  const supply =
    needed > total ? `the job has ${total > 0 ? 'only ' : ''}${bareAmount(resource, total)}` : freeShare(shortage);
  return `it needs ${amountOf(resource, needed)}, and ${supply}`;
}

/** `on` names the nodes that this decision, and others just like it, were about. */
function describe(decision: StepDecision, on: string, cluster: Cluster): Reason {
  const slurm = `Slurm ${cluster.settings.release}`;
  switch (decision.kind) {
    case 'gres-inherited':
      return {
        stage: 'request',
        text: `It names no GRES, so it asks for what its job asked for: ${listed(decision.amounts.map(({ name, count }) => amountOf(name, count)))}.`,
      };
    case 'job-suspended':
      return { stage: 'request', text: 'Its job is suspended.' };
    case 'cpus-per-task-ignored':
      return { stage: 'request', text: `Beside --overcommit, ${slurm} ignores -c and seeks one core for each task.` };
    case 'relative-unsized':
      return {
        stage: 'request',
        against: true,
        text: `With --relative, -c and no -n, ${slurm} finds no nodes to fill with tasks.`,
      };
    case 'node-ruled-out':
      return { stage: 'nodes', against: true, text: `${on} ruled out: ${shortfall(decision)}.` };
    case 'node-limited':
      return { stage: 'nodes', text: `On ${on} only ${freeShare(decision)}, which limits how many of its tasks fit.` };
    case 'node-unusable':
      return { stage: 'nodes', against: true, text: `${on} ruled out: ${UNUSABLE[decision.why]}.` };
    case 'node-not-in-job':
      return { stage: 'nodes', text: `${decision.name} is not one of the job’s nodes.` };
    case 'node-unknown':
      return { stage: 'request', text: `It excludes ${decision.name}, which is not a node of the cluster.` };
    case 'gres-surplus':
      return {
        stage: 'nodes',
        against: true,
        text: `${on} ruled out: ${slurm} miscounts, because earlier nodes have more ${resourceName(decision.name)} than the step asks for in all.`,
      };
    case 'too-many-named':
      return {
        stage: 'request',
        text: `Its --nodelist names ${counted(decision.names.length, 'node')} (${formatHostlist(decision.names)}), and its count of nodes or tasks allows ${decision.limit}.`,
      };
    case 'too-large':
      return {
        stage: 'request',
        text: `It needs ${amountOf(decision.resource, decision.needed)}, and ${LIMITS[decision.resource]} ${bareAmount(decision.resource, decision.limit)}.`,
      };
    case 'too-few':
      return {
        stage: 'nodes',
        text: `It needs ${amountOf(decision.resource, decision.needed)}, and can have ${bareAmount(decision.resource, decision.free)} now.`,
      };
    case 'nodes-picked':
      return {
        stage: 'nodes',
        nodes: decision.nodes,
        text: `It takes ${nodeNames(cluster, decision.nodes)} ${nodePass(decision.pass, cluster)}.`,
      };
    case 'tasks-unlisted':
      return {
        stage: 'tasks',
        against: true,
        text: `It comes to ${counted(decision.tasks, 'task')}, and its arbitrary distribution lists a node for ${decision.listed}.`,
      };
    case 'tasks-laid': {
      const { counts, distribution, order } = decision;
      const hosts = order && formatHostlist(order.map((node) => at(cluster.nodes, node).name));
      const ranked = hosts ? ` Ranks go to the nodes in the topology’s order: ${hosts}.` : '';
      return {
        stage: 'tasks',
        text: `${counted(sum(counts), 'task')} ${counts.length > 1 ? `laid out as ${formatRepeats(counts)}` : 'on one node'}, distribution ${formatDistribution(distribution)}.${ranked}`,
      };
    }
    case 'gres-picked': {
      const { name, devices, count, nearFreeCores } = decision;
      const which =
        devices.length > 0
          ? ` (index ${formatRanges(devices)}), the lowest free${nearFreeCores ? ' beside a free core' : ''}`
          : '';
      return { stage: 'gres', gres: { name, devices }, text: `On ${on} it gets ${amountOf(name, count)}${which}.` };
    }
    case 'gres-short':
      return {
        stage: 'gres',
        against: true,
        text: `On ${on} its tasks need ${decision.missing} more ${resourceName(decision.name)} than are free.`,
      };
    case 'cores-picked':
      return {
        stage: 'cores',
        cores: decision.cores,
        text: `On ${on} it gets ${coreNames(decision.cores)}: ${corePass(decision.pass, decision.byGres)}.`,
      };
    case 'cores-shared':
      return {
        stage: 'cores',
        cores: decision.cores,
        text:
          decision.cores.length === 0
            ? `On ${on} there are no more cores for it, and --overcommit makes do.`
            : `On ${on} too few cores are free, so --overcommit lets it share ${coreNames(decision.cores)} with other steps. The choice moves on with every such step on the cluster.`,
      };
    case 'cores-recounted':
      return {
        stage: 'cores',
        against: true,
        text: `On ${on} it goes without ${counted(decision.lost, 'core')}, because ${slurm} counts those near its GPUs twice.`,
      };
    case 'cores-short':
      return {
        stage: 'cores',
        against: true,
        text: `On ${on} it needs ${counted(decision.needed, 'core')} and finds ${decision.found || 'none'} free${decision.enforced ? ' near its GPUs, which enforce-binding insists on' : ''}.`,
      };
  }
}

/** Nodes about which the same was decided share one sentence. */
export function describeStepDecisions(decisions: readonly StepDecision[], cluster: Cluster): Reason[] {
  return [...groupBy(decisions, (decision) => JSON.stringify({ ...decision, node: 0 })).values()].map((same) => {
    const nodes = same.flatMap((decision) => ('node' in decision ? [decision.node] : []));
    return { ...(nodes.length > 0 && { nodes }), ...describe(at(same, 0), nodeNames(cluster, nodes), cluster) };
  });
}
