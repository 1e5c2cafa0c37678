import { at, maxBy, sumBy, unique } from '../../base/lists';
import { cpusPerCore, type Cluster, type ClusterNode, type NodeType, type Partition } from '../../model/cluster';
import type { JobKind, Workload } from '../../plan/plan';
import { cardCount, usableCores } from '../measure/occupancy';
import { asWord } from './kinds';
import { rackKinds } from './rack-kinds';
import { nodeCountOf } from './topology-flags';
import { withAssumedLimit } from './time-limits';

interface Queue {
  readonly partition: Partition;
  readonly nodes: readonly ClusterNode[];
  readonly gpus: number;
}

/** The CPUs of a node that jobs which name no memory can use, since each gets the default and the node must have it. */
function usableCpus({ settings }: Cluster, partition: Partition | undefined, type: NodeType): number {
  const cpus = Math.min(usableCores(type) * cpusPerCore(type), partition?.maxCpusPerNode ?? Infinity);
  const memory = partition?.defaultMemory ?? settings.defaultMemory;
  if (!memory || !settings.select.tracksMemory) return cpus;
  const fits = Math.floor((type.memory - type.reservedMemory) / memory.mebibytes);
  return memory.per === 'cpu' || fits === 0 ? Math.min(cpus, fits) : cpus;
}

/** The default partition, unless only others have GPUs: then the one with the most. Only nodes that take jobs count. */
function queueOf(cluster: Cluster): Queue | undefined {
  const queues = cluster.partitions.flatMap((partition) => {
    const nodes = partition.nodes
      .map((node) => at(cluster.nodes, node))
      .filter(({ initialState, type }) => initialState === 'up' && usableCpus(cluster, partition, type) > 0);
    const open = partition.state === 'up' && partition.minNodes <= 1 && nodes.length > 0;
    return open ? [{ partition, nodes, gpus: sumBy(nodes, ({ type }) => cardCount(type)) }] : [];
  });
  const rank = ({ partition, gpus }: Queue): number => (gpus > 0 ? 2 : 0) + Number(partition.isDefault);
  return queues.sort((a, b) => rank(b) - rank(a) || b.gpus - a.gpus || b.nodes.length - a.nodes.length)[0];
}

/** Enough for a queue to form, and to show how it packs. */
const JOBS_ON_RACKS = 100;

/** Jobs arrive just as fast as the nodes could run them, were none ever idle. */
function onRacks(nodes: number, kinds: readonly JobKind[]): Pick<Workload, 'jobs' | 'arrivalSeconds'> {
  const nodeMinutes = sumBy(kinds, (kind) => kind.weight * kind.minutes * (nodeCountOf(kind) ?? 1));
  const mean = nodeMinutes / sumBy(kinds, ({ weight }) => weight);
  return { jobs: JOBS_ON_RACKS, arrivalSeconds: Math.round((mean * 60) / nodes) };
}

/** A mix to start from, sized to the nodes of a partition that can run it. */
export function suggestWorkload(cluster: Cluster): Workload {
  const { partition, nodes = cluster.nodes } = queueOf(cluster) ?? {};
  const types = unique(nodes.map(({ type }) => type));
  const most = maxBy(types, cardCount);
  const type = types.find((some) => cardCount(some) === most) ?? at(types, 0);
  const gpus = Math.round(most);
  const cpus = usableCpus(cluster, partition, type);
  const part = (parts: number): number => Math.max(1, Math.floor(cpus / parts));
  const small: JobKind[] =
    gpus > 0
      ? [
          { flags: `-n1 -c${part(gpus * 2)} --gpus=1`, weight: 5, minutes: 40 },
          ...(gpus > 1 ? [{ flags: `-N1 -n2 -c${part(gpus * 2)} --gpus-per-task=1`, weight: 3, minutes: 60 }] : []),
          { flags: '-n1 --gpus=1', weight: 2, minutes: 20 },
          { flags: `-N1 -n${part(4)}`, weight: 3, minutes: 30 },
        ]
      : [
          { flags: '-n1', weight: 4, minutes: 20 },
          { flags: `-n1 -c${part(4)}`, weight: 4, minutes: 40 },
          { flags: `-n${part(1)}`, weight: 1, minutes: 60 },
        ];
  const alike = nodes.filter((node) => cardCount(node.type) === most);
  const isOfGpus = gpus > 0 && alike.length * 2 >= nodes.length;
  const share = isOfGpus ? `-c${part(1)} --gpus-per-node=${gpus}` : '--exclusive';
  const large = partition ? rackKinds(partition, isOfGpus ? alike : nodes, share, cluster.settings.rules) : [];
  const isShared = large.length === 0 || partition?.oversubscribe.mode !== 'exclusive';
  const kinds = [...(isShared ? small : [{ flags: `-N1 ${share}`, weight: 6, minutes: 30 }]), ...large];
  const sentTo = partition && !partition.isDefault ? `-p ${partition.name} ` : '';
  const allowed = partition?.access.allowQos ?? [];
  const [qos] = allowed.includes('normal') ? [] : allowed;
  const lead = sentTo + (qos === undefined ? '' : `-q ${asWord(qos)} `);
  const atOnce = nodes.length * Math.max(gpus, 3);
  return {
    seed: 1,
    jobs: Math.min(400, Math.max(60, atOnce * 4)),
    arrivalSeconds: Math.round(2400 / atOnce),
    ...(large.length > 0 && onRacks(nodes.length, kinds)),
    kinds: kinds.map((kind) => withAssumedLimit({ ...kind, flags: lead + kind.flags }, cluster)),
  };
}
