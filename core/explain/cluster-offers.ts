import { maxBy, unique } from '../base/lists';
import { nearestWord } from '../base/spelling';
import { counted } from '../base/units';
import { formatHostlist } from '../base/hostlist';
import type { Cluster, NodeType, Partition } from '../model/cluster';
import { isSharedGres } from '../model/gres';
import type { JobRecord } from '../simulate/records';
import { ERRORS } from '../slurm/errors';
import { countOf, gpuAsks, writtenOn } from './fixes/written';
import { gpuCount } from './locality';
import { amountOf, listed } from './phrases';

const MOST_NAMES = 12;

const typesOfGpus = (types: readonly NodeType[]): string[] =>
  unique(types.flatMap(({ gres }) => gres.find(({ name }) => name === 'gpu')?.types.map(({ name }) => name) ?? []));

export const gpuTypesOf = ({ nodeTypes }: Cluster): string[] => typesOfGpus(nodeTypes);

const typesIn = ({ nodesByType }: Partition): NodeType[] => [...nodesByType.keys()];

/** The partitions that a job was tried in; all, where it did not get that far. */
const partitionsOf = (job: JobRecord, cluster: Cluster): readonly Partition[] =>
  job.submission?.admitted.partitions ?? cluster.partitions;

/** GPUs that no node of the job's partitions has: none at all, or none of that type. */
export function missingGpus(job: JobRecord, cluster: Cluster): string | null {
  const asks = job.submission?.admitted.demands.filter(({ name }) => name === 'gpu') ?? gpuAsks(writtenOn(job));
  const own = partitionsOf(job, cluster);
  const types = unique(own.flatMap((partition) => typesIn(partition)));
  const has = (among: readonly NodeType[], type: string | null): boolean =>
    type === null ? among.some((one) => gpuCount(one) > 0) : typesOfGpus(among).includes(type);
  const missing = asks.find(({ type }) => !has(types, type));
  if (!missing) return null;
  if (!has(cluster.nodeTypes, null))
    return 'It asks for GPUs, and slurm.conf declares none: that takes GresTypes=gpu, and Gres= on the nodes’ lines.';
  const wanted = missing.type === null ? 'GPU' : `GPU of type ${missing.type}`;
  const elsewhere = cluster.partitions.filter((partition) => has(typesIn(partition), missing.type));
  const names = (partitions: readonly Partition[]): string =>
    listed(
      partitions.map(({ name }) => name),
      MOST_NAMES,
    );
  if (elsewhere.length > 0) return `There is no ${wanted} in partition ${names(own)}, only in ${names(elsewhere)}.`;
  const known = gpuTypesOf(cluster);
  return `There is no ${wanted}: ${known.length > 0 ? `the nodes have ${listed(known, MOST_NAMES)}` : 'slurm.conf gives the GPUs no type'}.`;
}

/** What a job that fits nowhere has to go by. */
function largestNode(job: JobRecord, cluster: Cluster): string {
  const [only, another] = partitionsOf(job, cluster);
  const partition = only && !another && only.nodes.length < cluster.nodes.length ? only : null;
  const types = partition ? typesIn(partition) : cluster.nodeTypes;
  const gpus = maxBy(types, gpuCount);
  const cpus = maxBy(types, (type) => type.cpus);
  const memory = maxBy(types, (type) => type.memory - type.reservedMemory);
  const amounts = [amountOf('cpus', cpus), ...(gpus > 0 ? [amountOf('gpu', gpus)] : []), amountOf('memory', memory)];
  const nodes = counted((partition ?? cluster).nodes.length, 'node');
  return `${partition ? `Partition ${partition.name}` : 'The cluster'} has ${nodes}, with ${types.length > 1 ? 'at most ' : ''}${listed(amounts)} on each.`;
}

function namesOffered(what: string, names: readonly string[], written: string | undefined): string {
  const near = written === undefined || names.includes(written) ? null : nearestWord(written, names);
  if (names.length === 0) return `The cluster has no ${what}s.`;
  const sorted = near === null ? names : unique([near, ...names]);
  return `The cluster has the ${what}${names.length > 1 ? 's' : ''} ${listed(sorted, MOST_NAMES)}.`;
}

/** What the cluster does have, of the kind that a job was refused for. */
export function whatExists(job: JobRecord, cluster: Cluster): string[] {
  const { nodeTypes, partitions, nodes, settings } = cluster;
  const written = writtenOn(job);
  const features = (option: 'constraint' | 'prefer' = 'constraint'): string =>
    namesOffered('feature', unique(nodeTypes.flatMap((type) => type.features)), written.get(option));
  if (job.refusal?.error.includes('GresTypes'))
    return [`GresTypes lists ${listed(settings.gresTypes, MOST_NAMES) || 'nothing'}.`];
  switch (job.refusal?.error) {
    case ERRORS.partitionName:
    case ERRORS.noDefaultPartition:
    case ERRORS.partitionUnavailable:
      return [
        namesOffered(
          'partition',
          partitions.map(({ name }) => name),
          written.get('partition'),
        ),
      ];
    case ERRORS.feature:
      return [features()];
    case ERRORS.preferredFeature:
      return [features('prefer')];
    case ERRORS.nodeName:
      return [`The cluster’s nodes are ${formatHostlist(nodes.map(({ name }) => name))}.`];
    case ERRORS.array:
      if (job.decisions.length > 0) return [];
      return [`MaxArraySize is ${settings.maxArraySize}, so the highest index is ${settings.maxArraySize - 1}.`];
    case ERRORS.nodeConfiguration: {
      const lacksFeatures = job.decisions.some((one) => one.kind === 'nodes-unsuitable' && one.why === 'features');
      const [tasks, perNode] = [countOf(written, 'ntasks'), countOf(written, 'ntasks-per-node')];
      const isAtOdds = tasks !== null && perNode !== null && tasks < perNode;
      const clash = `--ntasks=${tasks} and --ntasks-per-node=${perNode} are at odds, and Slurm sizes some of the job by each.`;
      return [...(isAtOdds ? [clash] : []), largestNode(job, cluster), ...(lacksFeatures ? [features()] : [])];
    }
    default:
      return [];
  }
}

/** How several jobs can run on one GPU. */
export function sharingAdvice({ nodeTypes }: Cluster): string {
  const [shared] = nodeTypes.flatMap(({ gres }) => gres.filter(({ name }) => isSharedGres(name)));
  return shared
    ? `To share a GPU, ask for ${shared.name === 'mps' ? 'MPS (--gres=mps:50)' : 'shards (--gres=shard:1)'} in place of a whole one.`
    : 'Jobs can share a GPU through shards (--gres=shard:1) or MPS, once slurm.conf and gres.conf declare them.';
}
