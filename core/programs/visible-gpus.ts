import type { DeviceIndex } from '../base/indexes';
import type { ClusterNode } from '../model/cluster';
import { isStandInUuid, isUuid, uuidOf } from '../model/gpu-uuids';
import type { GpuVendor } from '../model/gres';
import type { Environment } from '../model/request';
import { VENDOR_VARIABLES } from '../slurm/task/gres-environment';
import { unknownsIn } from '../syntax/shell/scope';

const { nvidia: CUDA, amd: ROCR, intel: ZE, opencl: ORDINAL } = VENDOR_VARIABLES;
const HIP = 'HIP_VISIBLE_DEVICES';

/** The variables by which a GPU runtime hides devices from a program. */
export const GPU_VARIABLES = [CUDA, ROCR, HIP, ZE, ORDINAL];

/** AMD's runtime filters twice: by ROCR's variable, and then what is left by HIP's, or else by CUDA's. */
const FILTERS: readonly { readonly vendor: GpuVendor; readonly stages: readonly (readonly string[])[] }[] = [
  { vendor: 'nvidia', stages: [[CUDA]] },
  { vendor: 'amd', stages: [[ROCR], [HIP, CUDA, ORDINAL]] },
  { vendor: 'intel', stages: [[ZE]] },
];

/**
 * The variables that decide what a program sees, in the order in which they apply. Where gres.conf leaves the vendor
 * open, it is taken to be the one whose variables the script changed.
 */
function filtersOf(vendors: readonly GpuVendor[], environment: Environment, fromSlurm: Environment): string[] | null {
  const isChanged = (name: string): boolean => environment[name] !== fromSlurm[name];
  const possible = FILTERS.filter(({ vendor }) => vendors.length === 0 || vendors.includes(vendor));
  const runtime = possible.find(({ stages }) => stages.flat().some(isChanged));
  if (!runtime) return null;
  // On AMD's GPUs, Slurm's own copy of the list in CUDA's variable would only repeat the first filter.
  const counts = (name: string, stage: number): boolean => name in environment && (stage === 0 || isChanged(name));
  return runtime.stages.flatMap((names, stage) => names.find((name) => counts(name, stage)) ?? []);
}

export interface SeenGpus {
  /** In the order in which the program numbers them. */
  readonly gpus: readonly DeviceIndex[];
  readonly absent: readonly string[];
  readonly unknown?: string;
}

type Node = Pick<ClusterNode, 'name' | 'type'>;

/** A runtime reads its list up to the first entry that names no device. A UUID may be cut short while it fits only one. */
function filter(node: Node, { gpus }: SeenGpus, list: string): SeenGpus {
  const entries = list.split(',').flatMap((entry) => entry.trim() || []);
  function gpuNamed(entry: string): DeviceIndex | undefined {
    if (/^\d+(\.\d+)?$/.test(entry)) return gpus[Number.parseInt(entry)];
    const fits = (uuid: string): boolean => (isStandInUuid(uuid) ? uuid === entry : uuid.startsWith(entry));
    const [only, another] = isUuid(entry) ? gpus.filter((gpu) => fits(uuidOf(node, gpu))) : [];
    return another === undefined ? only : undefined;
  }
  const named = entries.map(gpuNamed);
  const lacksUuids = gpus.some((gpu) => isStandInUuid(uuidOf(node, gpu)));
  const untold = entries.filter(
    (entry, place) => lacksUuids && named[place] === undefined && /^(GPU|MIG)-/.test(entry) && !isStandInUuid(entry),
  );
  const [unknown] = [...unknownsIn(list), ...untold];
  if (unknown !== undefined) return { gpus, absent: [], unknown };
  const end = named.includes(undefined) ? named.indexOf(undefined) : named.length;
  return {
    gpus: [...new Set(named.slice(0, end))].filter((gpu) => gpu !== undefined),
    absent: entries.filter((entry, place) => named[place] === undefined && /^(\d|GPU-|MIG-)/.test(entry)),
  };
}

/** The GPUs that a program finds among those it may open; null where no variable that counts differs from Slurm's. */
export function seenGpus(
  node: Node,
  reachable: readonly DeviceIndex[],
  vendors: readonly GpuVendor[],
  environment: Environment,
  fromSlurm: Environment,
): SeenGpus | null {
  const filters = filtersOf(vendors, environment, fromSlurm);
  if (!filters) return null;
  let seen: SeenGpus = { gpus: reachable, absent: [] };
  for (const name of filters) {
    const next = filter(node, seen, environment[name] ?? '');
    if (next.unknown !== undefined) return next;
    seen = { gpus: next.gpus, absent: [...seen.absent, ...next.absent] };
  }
  return seen;
}

/** The one variable to show for a process: the last to filter that differs from Slurm's, or else Slurm's own. */
export function visibleDevices(environment: Environment, fromSlurm: Environment): [name: string, value: string] | null {
  const changed = [HIP, CUDA, ROCR, ZE, ORDINAL].find((name) => environment[name] !== fromSlurm[name]);
  const name = changed ?? [CUDA, ROCR, ZE].find((candidate) => candidate in environment);
  const value = name === undefined ? undefined : environment[name];
  return name === undefined || value === undefined ? null : [name, value];
}
