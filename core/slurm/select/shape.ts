import { groupBy, maxBy, sumBy } from '../../base/lists';
import { cpusPerCore, type Cluster, type NodeType, type Partition } from '../../model/cluster';
import { UNLIMITED_TASKS_PER_CORE, type JobRequest } from '../../model/request';
import type { MemoryLimit, SelectUnit, Settings } from '../../model/settings';
import { requestWith } from '../../model/request-with';
import type { GresDemand } from '../gres/demand';
import { mostNodes } from './most-nodes';
import type { Tenancy } from './node-load';

/** A demand with the site's defaults beside it, since some rules heed only what the user asked for. */
export interface JobDemand extends Readonly<GresDemand> {
  readonly cpusOrDefault: number;
  readonly memoryOrDefault: number;
  /** The CPUs for each device in the job's totals, which Slurm works out once, with its first partition's default. */
  readonly cpusInTotals: number;
}

interface Place {
  readonly partition: Partition;
  readonly cluster: Cluster;
}

/** A job keeps some of a partition's defaults for GPUs when it is next tested, in that partition or in another. */
export interface EarlierTests {
  readonly first: Partition;
  /** Null at the job's very first test. */
  readonly last: Partition | null;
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
  /** The job is charged memory for each GPU. */
  readonly memoryByGpus: boolean;
  /** The memory for each GPU that Slurm knows of as it first looks at the nodes. Any at all takes the place of `memory`. */
  readonly knownMemoryPerGpu: number;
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
    (same) => (same[0]?.cpusInTotals ?? 0) * count((field) => sumBy(same, (demand) => demand[field])),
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

/** `DefCpuPerGPU` gives way to `--cpus-per-task`. */
const defaultCpusPerGpu = ({ cpusPerTask }: JobRequest, partition: Partition, { settings }: Cluster): number =>
  cpusPerTask === null ? (partition.defaultCpusPerGpu ?? settings.defaultCpusPerGpu ?? 0) : 0;

const ifGpu = ({ name }: GresDemand, amount: number): number => (name === 'gpu' ? amount : 0);

function withGpuDefaults(
  demands: readonly GresDemand[],
  asked: JobRequest,
  { partition, cluster }: Place,
  { first }: EarlierTests,
): JobDemand[] {
  return demands.map((demand) => ({
    ...demand,
    cpusOrDefault: demand.cpusEach || ifGpu(demand, defaultCpusPerGpu(asked, partition, cluster)),
    memoryOrDefault: demand.memoryEach || ifGpu(demand, defaultMemoryPerGpu(partition, cluster)),
    cpusInTotals: demand.cpusEach || ifGpu(demand, defaultCpusPerGpu(asked, first, cluster)),
  }));
}

/** Slurm checks the nodes' memory before it applies `DefMemPerGPU`. See node-resources/default-memory-*. */
const knownMemoryPerGpu = (demands: readonly GresDemand[], { last }: EarlierTests, cluster: Cluster): number =>
  maxBy(demands, (demand) => demand.memoryEach || ifGpu(demand, last ? defaultMemoryPerGpu(last, cluster) : 0));

/** The least CPUs on a node that a job's other numbers imply. */
export function withCpusPerNode(request: JobRequest): JobRequest {
  const { tasks, tasksPerNode, overcommit } = request;
  const tasksOnNode = tasksPerNode !== null && !overcommit && (tasks ?? 0) > 1 ? tasksPerNode : 1;
  return requestWith(request, {
    minCpusPerNode: Math.max(request.minCpusPerNode ?? 1, (request.cpusPerTask ?? 1) * tasksOnNode),
  });
}

/** `request` is `asked` within the partition's memory limit. */
export function shapeOf(
  asked: JobRequest,
  request: JobRequest,
  given: readonly GresDemand[],
  place: Place,
  earlier: EarlierTests,
): Shape {
  const { partition, cluster } = place;
  const { settings } = cluster;
  const { mode } = partition.oversubscribe;
  const demands = withGpuDefaults(given, asked, place, earlier);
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
    maxNodes: mostNodes(request, cluster) ?? (settings.rules.boundsNodesByTasks ? tasks : 0),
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
    memoryByGpus: asked.memory === null && demands.some(({ memoryOrDefault }) => memoryOrDefault > 0),
    knownMemoryPerGpu: asked.memory === null ? knownMemoryPerGpu(given, earlier, cluster) : 0,
    enforceBinding: demands.length > 0 && request.gresFlags.includes('enforce-binding'),
  };
}

/** The threads of a core that `--ntasks-per-core` and `--threads-per-core` ask for; null without either. */
export function threadsAsked({ tasksPerCore, cpusPerTask, request }: Shape, type: NodeType): number | null {
  if (!tasksPerCore) return request.threadsPerCore;
  return Math.min(cpusPerCore(type), tasksPerCore * cpusPerTask, request.threadsPerCore ?? Infinity);
}

/** How many CPUs the job can use of each core. CPUs for each GPU override `CR_ONE_TASK_PER_CORE`. */
export function usableThreads(shape: Shape, type: NodeType): number {
  const overridden = shape.settings.select.oneTaskPerCore && shape.gresCpusPerNode > 0;
  return Math.min(cpusPerCore(type), (overridden ? null : threadsAsked(shape, type)) ?? Infinity);
}

/** A node with fewer CPUs than this is of no use to the job. */
export function leastCpus({ tasksPerNode, request, maxNodes, tasks, cpusPerTask }: Shape): number {
  return cpusPerTask * (tasksPerNode || (!request.overcommit && maxNodes === 1 && tasks) || 1);
}

/** With anything asked by the task, `--overcommit` still counts every task. */
export const oneTaskPerNode = ({ request }: Shape): boolean =>
  request.overcommit && request.tresCpusPerTask === null && request.gres.perTask.length === 0;

/** `--exclusive=topo`, or a partition's `ExclusiveTopo`. */
export const takesWholeTopo = ({ request, partition }: Pick<Shape, 'request' | 'partition'>): boolean =>
  request.sharing === 'topo' || partition.exclusiveTopo;
