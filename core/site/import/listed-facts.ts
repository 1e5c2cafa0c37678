import * as Bits from '../../base/bitmap';
import { defined } from '../../base/data';
import { formatRanges } from '../../base/ranges';
import { counted, formatMemory } from '../../base/units';
import type { ClusterSource, HardwareFacts, ListedGpu, ListedHardware } from '../../plan/plan';
import type { Listing } from '../../syntax/hardware/listing';
import { withoutGpus } from '../edit/gpu-facts';
import { keepApart, setFacts } from '../edit/hardware-facts';
import { regularNumbering } from '../load/hardware';
import { loadCluster, type LoadedCluster } from '../load/load-cluster';
import type { LoadedType } from '../load/nodes';
import type { Layout } from './gpu-cores';

export type Shape = NonNullable<ListedHardware['shape']>;

export const shapeOf = ({ sockets, coresPerSocket, threadsPerCore = 1 }: Listing): Shape | undefined =>
  sockets === undefined || coresPerSocket === undefined ? undefined : { sockets, coresPerSocket, threadsPerCore };

export const describeShape = ({ sockets, coresPerSocket, threadsPerCore }: Shape): string =>
  `${counted(sockets, 'socket')} of ${counted(coresPerSocket, 'core')}, ${counted(threadsPerCore, 'thread')} a core`;

export const isSameShape = (a: Shape, b: Shape): boolean => describeShape(a) === describeShape(b);

export const rangesOf = (bits: Bits.Bitmap<number> | null | undefined): string | null =>
  bits ? formatRanges(Bits.members(bits)) : null;

export const gpusListed = ({ gpus }: Listing): ListedGpu[] | undefined =>
  gpus?.map(({ cpus, numa, type, links }) => ({ cpus: cpus?.length ? formatRanges(cpus) : null, numa, type, links }));

export function describeListing(listing: Listing): string {
  const { numaPerSocket = 1, memory, gpus } = listing;
  const shape = shapeOf(listing);
  const parts = [
    shape && describeShape(shape),
    numaPerSocket > 1 && `${numaPerSocket} NUMA domains a socket`,
    memory && formatMemory(memory),
    gpus && (gpus.length > 0 ? counted(gpus.length, 'GPU') : 'no GPUs'),
  ];
  return parts.filter(Boolean).join(', ');
}

/** A rule where one fits, and otherwise every id. */
export function numberingFacts(
  { sockets, coresPerSocket, threadsPerCore }: Shape,
  osCpus: readonly number[],
): HardwareFacts {
  const cpuNumbering = (['threads-last', 'threads-adjacent'] as const).find(
    (rule) => regularNumbering(sockets * coresPerSocket, threadsPerCore, rule).join() === osCpus.join(),
  );
  return { cpuNumbering, osCpus: cpuNumbering ? undefined : osCpus };
}

export function layoutOf(shape: Shape, { numaPerSocket, osCpus, cpuNumbering }: HardwareFacts): Layout {
  const regular = regularNumbering(shape.sockets * shape.coresPerSocket, shape.threadsPerCore, cpuNumbering);
  return { ...shape, numaPerSocket, osCpus: osCpus?.length === regular.length ? osCpus : regular };
}

/** Each tool shows a part: nvidia-smi the links, hwloc the model, and slurmd -C only how many there are. */
function mergeGpus(known: readonly ListedGpu[] | undefined, shown: readonly ListedGpu[]): ListedGpu[] {
  return shown.map((gpu, place) => {
    const old = known?.length === shown.length ? known[place] : undefined;
    const { cpus, numa } = gpu.cpus === null && gpu.numa === null ? (old ?? gpu) : gpu;
    return { cpus, numa, type: gpu.type ?? old?.type ?? null, links: gpu.links ?? old?.links ?? null };
  });
}

/** Takes over what a listing says. What it does not say stays, unless that was said of another shape. */
export function withListing(facts: HardwareFacts, listing: Listing): HardwareFacts {
  const { listed: known = {} } = facts;
  const [shape, gpus] = [shapeOf(listing), gpusListed(listing)];
  const reshaped = shape !== undefined && known.shape !== undefined && !isSameShape(shape, known.shape);
  return defined({
    ...facts,
    ...(reshaped && { numaPerSocket: undefined, l3PerSocket: undefined, osCpus: undefined, cpuNumbering: undefined }),
    ...defined({ numaPerSocket: listing.numaPerSocket, l3PerSocket: listing.l3PerSocket }),
    ...(shape && listing.osCpus && numberingFacts(shape, listing.osCpus)),
    listed: { ...known, ...defined({ shape, memory: listing.memory, gpus: gpus && mergeGpus(known.gpus, gpus) }) },
  });
}

/** Makes `facts` all that is known of a type's hardware. It stays a type of its own. */
export function withFacts(
  source: ClusterSource,
  { cluster }: LoadedCluster,
  { names }: LoadedType,
  facts: HardwareFacts,
): ClusterSource {
  return keepApart({ ...source, hardware: setFacts(source.hardware, cluster.nodes, names, facts) }, [names]);
}

/** Drops what listings showed of a node type, or with null the states that scontrol showed. Localities and numbering stay. */
export function forgetListing(source: ClusterSource, type: string | null): ClusterSource {
  if (type === null) return defined({ ...source, nodeStates: undefined });
  const loaded = loadCluster(source);
  const origin = loaded.types.find(({ id }) => id === type);
  return origin ? withFacts(source, loaded, origin, { ...withoutGpus(origin), listed: undefined }) : source;
}
