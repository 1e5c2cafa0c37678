import * as Bits from '../../base/bitmap';
import { at, maxBy, sumBy } from '../../base/lists';
import type { Allocation } from '../../model/allocation';
import { cpusPerCore, type Cluster, type ClusterNode, type NodeType, type Partition } from '../../model/cluster';
import type { GresAmount, JobRequest } from '../../model/request';
import type { Tres } from '../../model/tres';
import { gpuTotal, type GresDemand } from '../gres/demand';
import type { OwnedJob } from './owner';

type Job = Pick<OwnedJob, 'request' | 'demands'>;

interface Amounts {
  readonly cpus: number;
  readonly memory: number;
  readonly nodes: number;
  readonly gres: readonly GresAmount[];
  readonly licences: JobRequest['licences'];
}

/**
 * `TRESBillingWeights`, or else the CPUs. Under `MAX_TRES` only the dearest of a node's resources is billed, and under
 * `MAX_TRES_GRES` the GRES are billed beside it. Limits count the whole part of this.
 */
export function billingOf(tres: Tres, { billingWeights }: Partition, { settings }: Cluster): number {
  if (billingWeights.size === 0) return tres.get('cpu') ?? 0;
  const { flags } = settings.scheduling.priority;
  const competes = (name: string): boolean =>
    name.startsWith('gres/')
      ? flags.includes('max_tres') && !flags.includes('max_tres_gres')
      : ['cpu', 'mem', 'node'].includes(name) && (flags.includes('max_tres') || flags.includes('max_tres_gres'));
  const cost = (name: string): number => (tres.get(name) ?? 0) * (billingWeights.get(name) ?? 0);
  const names = [...tres.keys()].filter((name) => name !== 'billing');
  return maxBy(names.filter(competes), cost) + sumBy(names, (name) => (competes(name) ? 0 : cost(name)));
}

/** A GRES of no type, on a site that tracks it only by type, is counted as the first of those types. */
function gresNames({ name, type }: GresAmount, tracked: readonly string[]): string[] {
  const general = `gres/${name}`;
  if (type !== null) return [general, `${general}:${type}`];
  if (tracked.includes(general)) return [general];
  return tracked
    .filter((other) => other.startsWith(`${general}:`))
    .sort()
    .slice(0, 1);
}

/** Only what the site tracks is counted. */
function tresOf({ cpus, memory, nodes, gres, licences }: Amounts, partition: Partition, cluster: Cluster): Tres {
  const { trackedTres } = cluster.accounting;
  const tres = new Map([
    ['cpu', cpus],
    ['mem', memory],
    ['node', nodes],
  ]);
  const add = (written: string, count: number): void => {
    const name = written.toLowerCase();
    if (trackedTres.includes(name)) tres.set(name, (tres.get(name) ?? 0) + count);
  };
  for (const amount of gres) for (const name of gresNames(amount, trackedTres)) add(name, amount.count);
  for (const [name, count] of licences) add(`license/${name}`, count);
  return tres.set('billing', Math.floor(billingOf(tres, partition, cluster)));
}

/** Memory for each GPU comes before the defaults. All of a node's memory is taken to be that of the partition's first node. */
function memoryAsked({ request, demands }: Job, nodes: number, partition: Partition, cluster: Cluster): number {
  const { settings } = cluster;
  const forGpu = request.gres.memoryPerGpu ?? partition.defaultMemoryPerGpu ?? settings.defaultMemoryPerGpu;
  const gpus = gpuTotal(demands);
  if (!request.memory && forGpu && gpus > 0 && settings.select.plugin === 'cons_tres') return forGpu * gpus;
  const memory = request.memory ?? partition.defaultMemory ?? settings.defaultMemory;
  if (memory?.mebibytes) return memory.mebibytes * (memory.per === 'cpu' ? request.minCpus : nodes);
  if (partition.nodes.length === 0) return 0;
  const { type } = at(cluster.nodes, at(partition.nodes, 0));
  return (type.memory - type.reservedMemory) * nodes;
}

const asAmount = ({ name, type, total }: GresDemand): GresAmount => ({ name, type, count: total });

/** ReqTRES: the least that the options add up to. */
export function askedTres(job: Job, partition: Partition, cluster: Cluster): Tres {
  const { minCpus: cpus, minNodes, licences } = job.request;
  const nodes = minNodes ?? 1;
  const memory = memoryAsked(job, nodes, partition, cluster);
  return tresOf({ cpus, memory, nodes, gres: job.demands.map(asAmount), licences }, partition, cluster);
}

const isConsumed = ({ gres }: NodeType, name: string): boolean =>
  !gres.some((one) => one.name === name && one.noConsume);

function amountsHeld({ request: { licences } }: Job, { cpus, nodes }: Allocation): Amounts {
  const gres = nodes.flatMap(({ node, gres: grants }) => grants.filter(({ name }) => isConsumed(node.type, name)));
  return { cpus, memory: sumBy(nodes, ({ memory }) => memory), nodes: nodes.length, gres, licences };
}

/** AllocTRES. */
export const heldTres = (job: Job, allocation: Allocation, cluster: Cluster): Tres =>
  tresOf(amountsHeld(job, allocation), allocation.partition, cluster);

/**
 * What limits are tested against once nodes are chosen. A GRES has a type there only if the job names one or takes
 * whole nodes, so `--gpus=2` gets past a limit on `gres/gpu:a100`, and counts against it once it runs.
 */
export function chosenTres(job: Job, allocation: Allocation, cluster: Cluster): Tres {
  const held = amountsHeld(job, allocation);
  const keepsType = ({ name }: GresAmount): boolean =>
    allocation.wholeNodes || job.demands.some((demand) => demand.name === name && demand.type !== null);
  const gres = held.gres.map((amount) => (keepsType(amount) ? amount : { ...amount, type: null }));
  return tresOf({ ...held, gres }, allocation.partition, cluster);
}

/** All that some nodes have of each GRES. */
const gresOf = ({ gres }: NodeType, times: number): GresAmount[] =>
  gres.flatMap(({ name, count, types }): GresAmount[] =>
    types.length === 0
      ? [{ name, type: null, count: count * times }]
      : types.map((type) => ({ name, type: type.name, count: type.count * times })),
  );

/** What limits are tested against where a job finds its nodes busy: its least CPUs, on the nodes that it would have if all were idle. */
export function hopedTres(job: Job, nodes: readonly ClusterNode[], partition: Partition, cluster: Cluster): Tres {
  const { minCpus, licences, sharing } = job.request;
  const isWhole = sharing === 'exclusive' || partition.oversubscribe.mode === 'exclusive';
  const demands = job.demands.map((one) => ({ ...one, total: Math.max(one.total, one.perNode * nodes.length) }));
  const gres = isWhole ? nodes.flatMap(({ type }) => gresOf(type, 1)) : demands.map(asAmount);
  const memory = memoryAsked({ request: job.request, demands }, nodes.length, partition, cluster);
  const cpus = Math.max(minCpus, nodes.length);
  return tresOf({ cpus, memory, nodes: nodes.length, gres, licences }, partition, cluster);
}

/** Specialized cores do not count. */
export const cpusForJobs = (type: NodeType): number => type.cpus - Bits.count(type.reservedCores) * cpusPerCore(type);

/** All that a partition has. */
export function partitionTres(partition: Partition, cluster: Cluster): Tres {
  const types = [...partition.nodesByType];
  const amounts = {
    cpus: sumBy(types, ([type, count]) => cpusForJobs(type) * count),
    memory: sumBy(types, ([{ memory }, count]) => memory * count),
    nodes: partition.nodes.length,
    gres: types.flatMap(([type, count]) => gresOf(type, count)),
    licences: cluster.settings.scheduling.licences,
  };
  return tresOf(amounts, partition, cluster);
}
