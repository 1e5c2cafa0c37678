import * as Bits from '../../base/bitmap';
import { at, maxBy, sumBy } from '../../base/lists';
import type { Allocation } from '../../model/allocation';
import { cpusPerCore, type Cluster, type ClusterNode, type NodeType, type Partition } from '../../model/cluster';
import type { GresAmount, JobRequest } from '../../model/request';
import type { Tres } from '../../model/tres';
import type { GresDemand } from '../gres/demand';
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
function memoryFor(
  request: JobRequest,
  { cpus, nodes, gres }: Pick<Amounts, 'cpus' | 'nodes' | 'gres'>,
  partition: Partition,
  cluster: Cluster,
): number {
  const { settings } = cluster;
  const forGpu = request.gres.memoryPerGpu ?? partition.defaultMemoryPerGpu ?? settings.defaultMemoryPerGpu;
  const gpus = sumBy(gres, ({ name, count }) => (name === 'gpu' ? count : 0));
  if (!request.memory && forGpu && gpus > 0 && settings.select.plugin === 'cons_tres') return forGpu * gpus;
  const memory = request.memory ?? partition.defaultMemory ?? settings.defaultMemory;
  if (memory?.mebibytes) return memory.mebibytes * (memory.per === 'cpu' ? cpus : nodes);
  if (partition.nodes.length === 0) return 0;
  const { type } = at(cluster.nodes, at(partition.nodes, 0));
  return (type.memory - type.reservedMemory) * nodes;
}

const withMemory = ({ request }: Job, amounts: Omit<Amounts, 'memory'>, partition: Partition, cluster: Cluster): Tres =>
  tresOf({ ...amounts, memory: memoryFor(request, amounts, partition, cluster) }, partition, cluster);

const leastGres = ({ demands }: Job): GresAmount[] =>
  demands.map(({ name, type, total }) => ({ name, type, count: total }));

/** ReqTRES: the least that the options add up to. */
export function askedTres(job: Job, partition: Partition, cluster: Cluster): Tres {
  const { minCpus: cpus, minNodes, licences } = job.request;
  return withMemory(job, { cpus, nodes: minNodes ?? 1, gres: leastGres(job), licences }, partition, cluster);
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

/** Before a job starts, a GRES has a type only if the job names one. So `--gpus=2` gets past a limit on `gres/gpu:a100`. */
const gresAsAsked = ({ demands }: Job, { nodes }: Amounts): GresAmount[] =>
  demands.map(({ name, type, overall, perNode, total }) => ({
    name,
    type,
    count: overall || Math.max(total, perNode * nodes),
  }));

/** What limits are tested against once free nodes are chosen. Whole nodes count with all their GRES. */
export function chosenTres(job: Job, allocation: Allocation, cluster: Cluster): Tres {
  const held = amountsHeld(job, allocation);
  return tresOf(
    allocation.wholeNodes ? held : { ...held, gres: gresAsAsked(job, held) },
    allocation.partition,
    cluster,
  );
}

/** The same for backfill's plan, which estimates the memory, and overlooks the GRES that come with whole nodes. */
export function plannedTres(job: Job, allocation: Allocation, cluster: Cluster): Tres {
  const held = amountsHeld(job, allocation);
  return withMemory(job, { ...held, gres: gresAsAsked(job, held) }, allocation.partition, cluster);
}

/** What a job whose nodes are busy would get if no other ran. */
export interface Hope {
  readonly partition: Partition;
  readonly nodes: readonly ClusterNode[];
  readonly wholeNodes: boolean;
  /** Slurm does not lay it out: these are the CPUs of its last layout, or its least. */
  readonly cpus: number;
}

/** The GRES of an idle node that suit a demand, as far as its CPUs go under `--cpus-per-gpu`. */
function usableOn(node: NodeType, { name, type, cpusEach }: GresDemand): number {
  const suiting = sumBy(gresOf(node, 1), (one) =>
    one.name === name && (type ?? one.type) === one.type ? one.count : 0,
  );
  return cpusEach > 0 ? Math.min(suiting, Math.floor(cpusForJobs(node) / cpusEach)) : suiting;
}

/** No devices are picked on busy nodes, so a job with a total for a GRES may be charged all that it could use there. */
function hopedGres(job: Job, nodes: readonly ClusterNode[], { settings }: Cluster): GresAmount[] {
  if (settings.rules.limitsCountGpusAskedFor) return leastGres(job);
  return job.demands.map((demand) => {
    const usable = demand.overall > 0 ? sumBy(nodes, ({ type }) => usableOn(type, demand)) : 0;
    return { name: demand.name, type: demand.type, count: Math.max(demand.total, usable) };
  });
}

export function hopedTres(job: Job, { partition, nodes, wholeNodes, cpus }: Hope, cluster: Cluster): Tres {
  const gres = wholeNodes ? nodes.flatMap(({ type }) => gresOf(type, 1)) : hopedGres(job, nodes, cluster);
  return withMemory(job, { cpus, nodes: nodes.length, gres, licences: job.request.licences }, partition, cluster);
}

/** All that some nodes have of each GRES. */
const gresOf = ({ gres }: NodeType, times: number): GresAmount[] =>
  gres.flatMap(({ name, count, types }): GresAmount[] =>
    types.length === 0
      ? [{ name, type: null, count: count * times }]
      : types.map((type) => ({ name, type: type.name, count: type.count * times })),
  );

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
