import { groupBy, maxBy, sumBy } from '../../base/lists';
import { cpusPerCore, type Cluster, type NodeType, type Partition } from '../../model/cluster';
import type { JobRequest } from '../../model/request';
import type { MemoryLimit, SelectUnit, Settings } from '../../model/settings';
import type { GresDemand } from '../gres/demand';
import { UNLIMITED_TASKS_PER_CORE } from '../client/thread-use';
import type { Tenancy } from './node-load';

/** A demand with the site's defaults beside it, since some rules heed only what the user asked for. */
export interface JobDemand extends Readonly<GresDemand> {
  readonly cpusOrDefault: number;
  readonly memoryOrDefault: number;
}

/** A job in one partition, in the numbers that node selection works with. Zero stands for "not asked". */
export interface Shape {
  readonly request: JobRequest;
  readonly partition: Partition;
  readonly settings: Settings;
  readonly demands: readonly JobDemand[];
  readonly unit: SelectUnit;
  readonly tracksMemory: boolean;
  readonly wholeNodes: boolean;
  readonly tenancy: Tenancy;
  /** Whether it can start on a node that has other jobs. */
  readonly joinsOthers: boolean;
  readonly minNodes: number;
  readonly maxNodes: number;
  readonly tasks: number;
  readonly tasksPerNode: number;
  readonly tasksPerCore: number;
  readonly cpusPerTask: number;
  readonly minCpus: number;
  readonly minCpusPerNode: number;
  /** MaxMemPerCPU raised `minCpusPerNode`. */
  readonly cpusRaised: boolean;
  /** What CPUs for each GPU come to, on a node and in all. */
  readonly gresCpusPerNode: number;
  readonly gresCpus: number;
  readonly memory: MemoryLimit;
  readonly memoryGiven: boolean;
  readonly memoryByGpus: boolean;
  readonly enforceBinding: boolean;
}

export function tenancyOf({ sharing }: JobRequest, { oversubscribe: { mode } }: Partition): Tenancy {
  if (mode === 'exclusive') return 'reserved';
  return mode === 'force' || (mode === 'yes' && sharing === 'oversubscribe') ? 'shared' : 'one-row';
}

/** Whether a job on whole nodes shares them all the same. */
export function admitsOthers(
  { sharing }: JobRequest,
  { oversubscribe: { mode, jobs } }: Partition,
  { select }: Settings,
): boolean {
  return jobs > 1 && (mode === 'force' || (select.plugin === 'linear' && sharing === 'oversubscribe'));
}

/** The CPUs that `--cpus-per-gpu` or its default calls for, with all types of a GRES taken together. */
function cpusForGres(
  demands: readonly JobDemand[],
  count: (amount: (field: 'overall' | 'perNode' | 'perSocket' | 'perTask') => number) => number,
): number {
  return maxBy(
    groupBy(demands, ({ name }) => name).values(),
    (same) => (same[0]?.cpusOrDefault ?? 0) * count((field) => sumBy(same, (demand) => demand[field])),
  );
}

export const gresCpusOver = (demands: readonly JobDemand[], nodes: number, sockets: number, tasks: number): number =>
  cpusForGres(
    demands,
    (amount) =>
      amount('overall') ||
      amount('perNode') * nodes ||
      amount('perSocket') * nodes * sockets ||
      amount('perTask') * tasks,
  );

export const defaultMemoryPerGpu = (partition: Partition, { settings }: Cluster): number =>
  partition.defaultMemoryPerGpu ?? settings.defaultMemoryPerGpu ?? 0;

function withGpuDefaults(
  demands: readonly GresDemand[],
  asked: JobRequest,
  partition: Partition,
  cluster: Cluster,
): JobDemand[] {
  const { settings } = cluster;
  const cpus = asked.cpusPerTask === null ? (partition.defaultCpusPerGpu ?? settings.defaultCpusPerGpu ?? 0) : 0;
  const memory = defaultMemoryPerGpu(partition, cluster);
  return demands.map((demand) => ({
    ...demand,
    cpusOrDefault: demand.cpusEach || (demand.name === 'gpu' ? cpus : 0),
    memoryOrDefault: demand.memoryEach || (demand.name === 'gpu' ? memory : 0),
  }));
}

/** The least CPUs on a node that a job's other numbers imply. */
export function withCpusPerNode(request: JobRequest): JobRequest {
  const { tasks, tasksPerNode, overcommit } = request;
  const tasksOnNode = tasksPerNode !== null && !overcommit && (tasks ?? 0) > 1 ? tasksPerNode : 1;
  return {
    ...request,
    minCpusPerNode: Math.max(request.minCpusPerNode ?? 1, (request.cpusPerTask ?? 1) * tasksOnNode),
  };
}

/** A job with no upper bound has at most the nodes that its tasks fill, or with `--spread-job` one for each task. */
function impliedMaxNodes({ tasks, tasksPerNode, spread }: JobRequest, { nodes }: Cluster): number {
  return spread ? Math.min(tasks ?? 0, nodes.length) : Math.ceil((tasks ?? 0) / (tasksPerNode ?? 1));
}

/** `request` is `asked` within the partition's memory limit. */
export function shapeOf(
  asked: JobRequest,
  request: JobRequest,
  given: readonly GresDemand[],
  partition: Partition,
  cluster: Cluster,
): Shape {
  const { settings } = cluster;
  const { mode } = partition.oversubscribe;
  const demands = withGpuDefaults(given, asked, partition, cluster);
  const wholeNodes =
    request.sharing === 'exclusive' ||
    request.specialized !== null ||
    mode === 'exclusive' ||
    settings.select.plugin === 'linear';
  const [minNodes, tasks, tasksPerNode, sockets] = [
    request.minNodes ?? 1,
    request.tasks ?? 0,
    request.tasksPerNode ?? 0,
    request.socketsPerNode ?? 1,
  ];
  const layout =
    request.overcommit && request.minCpus === minNodes
      ? sockets * (request.coresPerSocket ?? 1) * (request.threadsPerCore ?? 1)
      : 1;
  const { unit, tracksMemory } = (settings.select.unit === 'cpu' ? null : partition.select) ?? settings.select;
  return {
    request,
    partition,
    settings,
    demands,
    unit,
    tracksMemory,
    wholeNodes,
    tenancy: tenancyOf(request, partition),
    joinsOthers: !wholeNodes || admitsOthers(request, partition, settings),
    minNodes,
    maxNodes: request.maxNodes ?? impliedMaxNodes(request, cluster),
    tasks,
    tasksPerNode,
    tasksPerCore: request.tasksPerCore === UNLIMITED_TASKS_PER_CORE ? 0 : (request.tasksPerCore ?? 0),
    cpusPerTask: maxBy(
      demands,
      ({ perTask, cpusEach, cpusOrDefault }) => (cpusEach ? 0 : perTask * cpusOrDefault),
      request.cpusPerTask ?? 1,
    ),
    minCpus: request.minCpus * layout,
    minCpusPerNode: request.minCpusPerNode ?? 1,
    cpusRaised: (request.minCpusPerNode ?? 1) > (asked.minCpusPerNode ?? 1),
    gresCpusPerNode: cpusForGres(
      demands,
      (amount) =>
        amount('perNode') ||
        amount('perSocket') * sockets ||
        (amount('perTask') ? amount('perTask') * tasksPerNode : 1),
    ),
    gresCpus: gresCpusOver(demands, minNodes, sockets, Math.max(1, tasksPerNode) * minNodes),
    memory: request.memory ?? { per: 'node', mebibytes: 0 },
    memoryGiven: asked.memory !== null,
    memoryByGpus: asked.memory === null && demands.some(({ memoryOrDefault }) => memoryOrDefault > 0),
    enforceBinding: demands.length > 0 && request.gresFlags.includes('enforce-binding'),
  };
}

/** How many CPUs the job can use of each core. */
export function usableThreads(shape: Shape, type: NodeType): number {
  const threads = cpusPerCore(type);
  if (shape.settings.select.oneTaskPerCore && shape.gresCpusPerNode > 0) return threads;
  return Math.min(threads, shape.tasksPerCore * shape.cpusPerTask || threads, shape.request.threadsPerCore ?? threads);
}

/** With anything asked by the task, `--overcommit` still counts every task. */
export const oneTaskPerNode = ({ request }: Shape): boolean =>
  request.overcommit && !request.cpusPerTaskGiven && request.gres.perTask.length === 0;
