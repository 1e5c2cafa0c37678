import * as Bits from '../../base/bitmap';
import type { DeviceIndex } from '../../base/indexes';
import { rotate, sumBy, upTo } from '../../base/lists';
import type { Allocation, NodeAllocation } from '../../model/allocation';
import type { ClusterNode, NodeType } from '../../model/cluster';
import { uuidOf } from '../../model/gpu-uuids';
import { isSharedGres, type GpuVendor, type GresGrant } from '../../model/gres';
import type { Environment } from '../../model/request';
import type { Settings } from '../../model/settings';
import { batchNode } from '../stepmgr/batch-node';

export const VENDOR_VARIABLES: Readonly<Record<GpuVendor, string>> = {
  nvidia: 'CUDA_VISIBLE_DEVICES',
  amd: 'ROCR_VISIBLE_DEVICES',
  intel: 'ZE_AFFINITY_MASK',
  opencl: 'GPU_DEVICE_ORDINAL',
};

export const renumbersDevices = ({ task }: Settings): boolean => task.cgroup && task.constrainDevices;

/** All of one GRES name that a job or step holds on a node. */
export interface Holding {
  readonly name: string;
  readonly count: number;
  readonly devices: readonly DeviceIndex[];
  readonly shares: readonly number[] | null;
}

export function holdingOf(grants: readonly GresGrant[], name: string): Holding {
  const own = grants.filter((grant) => grant.name === name);
  const size = own[0]?.shares?.length;
  return {
    name,
    count: sumBy(own, ({ count }) => count),
    devices: Bits.members(Bits.unionAll(own.map(({ devices }) => devices))),
    shares: size === undefined ? null : upTo(size).map((device) => sumBy(own, ({ shares }) => shares?.[device] ?? 0)),
  };
}

/** The devices that a process is told about: by their node-wide numbers, and by those that it must use. */
export interface Visible {
  readonly holding: Holding;
  readonly global: readonly DeviceIndex[];
  readonly local: readonly number[];
  /** Whether `local` counts from 0 in a device cgroup. */
  readonly renumbered: boolean;
}

export const allVisible = (holding: Holding, renumbered: boolean): Visible => ({
  holding,
  renumbered,
  global: holding.devices,
  local: renumbered ? upTo(holding.devices.length) : holding.devices,
});

/** MPS and shards that GresTypes lists before `gpu` are put last. See steps-mixed/1017. */
export function gpuPlugins({ gresTypes }: Settings): string[] {
  const names = gresTypes.filter((name) => name === 'gpu' || isSharedGres(name));
  return rotate(names, Math.max(0, names.indexOf('gpu')));
}

/** The GRES that set variables. */
export const variablePlugins = (settings: Settings): string[] => [
  ...gpuPlugins(settings),
  ...settings.gresTypes.filter((name) => name === 'nic'),
];

/** A NIC goes by the number that ends its file's name. */
function nicVariables(
  type: NodeType,
  { global, local, renumbered }: Visible,
  listName: string,
): Record<string, string> {
  const devices = type.gres.find(({ name }) => name === 'nic')?.devices;
  const numberOf = (device: number): number => Number(/\d+$/.exec(devices?.[device]?.files[0] ?? '')?.[0] ?? device);
  const list = (numbers: readonly number[]): string => numbers.map((number) => `mlx4_${number}`).join(',');
  return {
    [listName.replace('GPUS', 'NICS')]: list(global.map(numberOf)),
    OMPI_MCA_btl_openib_if_include: list(renumbered ? local : local.map(numberOf)),
  };
}

/** A GPU goes by its UUID where Slurm knows that and the node asks for it, but not for MPS. A prolog gets UUIDs without asking. */
function variablesOf(node: ClusterNode, visible: Visible, listName: string, isProlog = false): Record<string, string> {
  const { type } = node;
  const { holding, global, local } = visible;
  if (holding.name === 'nic') return nicVariables(type, visible, listName);
  const { name, count, devices } = holding;
  const gres = type.gres.find((candidate) => candidate.name === name);
  // The shard plugin goes by the node's GPUs even where there are no shards. See steps-variables/shard-type-after-mps.
  const vendors = name === 'mps' ? (['nvidia'] as const) : type.gres.flatMap((any) => any.vendors);
  const sharesOnGpu = gres?.devices[global[0] ?? -1]?.count ?? 100;
  const byUuid = isProlog || (gres?.namesByUuid && name !== 'mps');
  const names = global.map((device, place) =>
    byUuid && gres?.devices[device]?.hasUuid ? uuidOf(node, device) : local[place],
  );
  return {
    ...Object.fromEntries(vendors.map((vendor) => [VENDOR_VARIABLES[vendor], names.join(',')])),
    [listName]: global.join(','),
    SLURM_GPUS_ON_NODE: String(devices.length || ''),
    ...(name === 'mps' && {
      CUDA_MPS_ACTIVE_THREAD_PERCENTAGE: count > 0 ? String(Math.max(1, Math.floor((count * 100) / sharesOnGpu))) : '',
    }),
    ...(name === 'shard' && { SLURM_SHARDS_ON_NODE: String(count || '') }),
  };
}

/**
 * The last GRES to speak of a variable decides it, and one that holds nothing clears it. But MPS and shards say
 * nothing of that kind where whole GPUs are held.
 */
export function gresEnvironment(
  node: ClusterNode,
  visible: readonly Visible[],
  listName: 'SLURM_JOB_GPUS' | 'SLURM_STEP_GPUS',
): Environment {
  const holdsGpus = visible.some(({ holding }) => holding.name === 'gpu' && holding.count > 0);
  const said = visible.flatMap((seen) => {
    const mayClear = !holdsGpus || !isSharedGres(seen.holding.name);
    return Object.entries(variablesOf(node, seen, listName)).filter(([, value]) => value !== '' || mayClear);
  });
  return Object.fromEntries([...new Map(said)].filter(([, value]) => value !== ''));
}

/** The variables that a step's tasks do not inherit, because the node's GRES plugins set or clear them. */
export const managedVariables = (node: ClusterNode, settings: Settings): string[] =>
  variablePlugins(settings).flatMap((name) =>
    Object.keys(variablesOf(node, allVisible(holdingOf([], name), false), 'SLURM_STEP_GPUS')),
  );

/** What a node's prolog and epilog see. They run outside the job's cgroup, so GPUs go by their node-wide numbers. */
export function prologEnvironment({ node, gres }: NodeAllocation, settings: Settings): Environment {
  const held = gpuPlugins(settings)
    .map((name) => holdingOf(gres, name))
    .filter(({ devices }) => devices.length > 0);
  const variables = held.flatMap((holding) =>
    Object.entries(variablesOf(node, allVisible(holding, false), 'SLURM_JOB_GPUS', true)),
  );
  return Object.fromEntries(variables.filter(([name]) => !name.endsWith('_ON_NODE')));
}

/** What a batch script sees on its node. */
export function jobGresEnvironment(job: Allocation, settings: Settings): Environment {
  if (job.nodes.length === 0) return {};
  const first = batchNode(job);
  const visible = variablePlugins(settings).map((name) =>
    allVisible(holdingOf(first.gres, name), renumbersDevices(settings)),
  );
  return gresEnvironment(first.node, visible, 'SLURM_JOB_GPUS');
}
