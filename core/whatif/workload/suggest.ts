import { at, maxBy, sumBy, unique } from '../../base/lists';
import { cpusPerCore, type Cluster, type ClusterNode, type Partition } from '../../model/cluster';
import type { JobKind, Workload } from '../../plan/plan';
import { cardCount, usableCores } from '../measure/occupancy';

interface Queue {
  readonly partition: Partition;
  readonly nodes: readonly ClusterNode[];
  readonly gpus: number;
}

/** The default partition, unless only others have GPUs: then the one with the most. Only what is up counts. */
function queueOf({ partitions, nodes: all }: Cluster): Queue | undefined {
  const queues = partitions.flatMap((partition) => {
    const nodes = partition.nodes.map((node) => at(all, node)).filter(({ initialState }) => initialState === 'up');
    const open = partition.state === 'up' && partition.minNodes <= 1 && nodes.length > 0;
    return open ? [{ partition, nodes, gpus: sumBy(nodes, ({ type }) => cardCount(type)) }] : [];
  });
  const rank = ({ partition, gpus }: Queue): number => (gpus > 0 ? 2 : 0) + Number(partition.isDefault);
  return queues.sort((a, b) => rank(b) - rank(a) || b.gpus - a.gpus || b.nodes.length - a.nodes.length)[0];
}

/** A mix to start from, sized to the nodes of a partition that can run it. */
export function suggestWorkload(cluster: Cluster): Workload {
  const { partition, nodes = cluster.nodes } = queueOf(cluster) ?? {};
  const types = unique(nodes.map(({ type }) => type));
  const most = maxBy(types, cardCount);
  const type = types.find((some) => cardCount(some) === most) ?? at(types, 0);
  const gpus = Math.round(most);
  // A job that names no memory gets the default for each of its CPUs, and the node has to have that much.
  const memory = partition?.defaultMemory ?? cluster.settings.defaultMemory;
  const counts = memory?.per === 'cpu' && cluster.settings.select.tracksMemory;
  const affordable = counts ? (type.memory - type.reservedMemory) / memory.mebibytes : Infinity;
  const cpus = Math.min(usableCores(type) * cpusPerCore(type), partition?.maxCpusPerNode ?? Infinity, affordable);
  const part = (parts: number): number => Math.max(1, Math.floor(cpus / parts));
  const kinds: JobKind[] =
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
  const sentTo = partition && !partition.isDefault ? `-p ${partition.name} ` : '';
  const atOnce = nodes.length * Math.max(gpus, 3);
  return {
    seed: 1,
    jobs: Math.min(400, Math.max(60, atOnce * 4)),
    arrivalSeconds: Math.round(2400 / atOnce),
    kinds: kinds.map((kind) => ({ ...kind, flags: sentTo + kind.flags })),
  };
}
