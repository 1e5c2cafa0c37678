import * as Bits from '../../base/bitmap';
import { formatHostlist } from '../../base/hostlist';
import type { CoreIndex } from '../../base/indexes';
import { at, sumBy } from '../../base/lists';
import { coreCount, type Cluster } from '../../model/cluster';
import type { GresDevice } from '../../model/gres';
import { findPair } from '../../syntax/config/statements';
import type { LoadedType } from '../load/nodes';

/** What Slurm is told to treat as a socket. */
export type SocketsAs = 'sockets' | 'numa' | 'l3';

/** Where a device sits: on a physical socket, and perhaps beside one of its NUMA domains or L3 groups. */
export interface Locality {
  readonly socket: number;
  readonly within: { readonly level: 'numa' | 'l3'; readonly index: number } | null;
}

export interface DeviceDraft {
  readonly name: string;
  readonly type: string | null;
  /** Several make a MIG instance. */
  readonly files: readonly string[];
  /** Null where it is unknown. */
  readonly locality: Locality | null;
  /** Whether gres.conf tells Slurm where it sits. */
  readonly tied: boolean;
  /** Where gres.conf puts it, if that is not where it sits. */
  readonly misplaced?: Locality;
  /** To each device of the same name, in order; -1 for itself. */
  readonly links: readonly number[] | null;
}

/** A node type as the editor draws it. It is only ever read from the configuration: an edit names what it changes. */
export interface NodeDraft {
  readonly hostlist: string;
  readonly sockets: number;
  readonly coresPerSocket: number;
  readonly threadsPerCore: number;
  readonly numaPerSocket: number;
  readonly l3PerSocket: number;
  readonly socketsAs: SocketsAs;
  readonly cpuNumbering: 'threads-last' | 'threads-adjacent';
  readonly osCpus: readonly number[] | null;
  readonly memory: number;
  readonly reservedCores: readonly number[];
  readonly weight: number;
  readonly features: string;
  readonly devices: readonly DeviceDraft[];
  /** MPS or shards, with the shares on each GPU. */
  readonly sharing: readonly { readonly name: string; readonly shares: readonly number[] }[];
  /** GRES without devices. */
  readonly counted: readonly { readonly name: string; readonly type: string | null; readonly count: number }[];
  /** For each partition that holds nodes of the type, how many. */
  readonly partitions: readonly { readonly name: string; readonly nodes: number }[];
}

/** The facts of a node type that an edit can name. Its devices and partitions have edits of their own. */
export type NodeChange = Partial<Omit<NodeDraft, 'devices' | 'sharing' | 'partitions'>>;

export const SOCKET_SWITCHES = { numa: 'numa_node_as_socket', l3: 'l3cache_as_socket' } as const;

type Geometry = Pick<NodeDraft, 'sockets' | 'coresPerSocket' | 'numaPerSocket' | 'l3PerSocket'>;

export const partsPerSocket = (draft: Geometry, level: SocketsAs): number =>
  level === 'numa' ? draft.numaPerSocket : level === 'l3' ? draft.l3PerSocket : 1;

export function localityCores(draft: Geometry, { socket, within }: Locality): Bits.Bitmap<CoreIndex> {
  const parts = partsPerSocket(draft, within?.level ?? 'sockets');
  const size = Math.floor(draft.coresPerSocket / parts);
  return Bits.span(
    Math.min(socket, draft.sockets - 1) * draft.coresPerSocket + Math.min(within?.index ?? 0, parts - 1) * size,
    size,
  );
}

/** The smallest part of a socket that holds these cores; null where they span sockets. */
export function localityOf(draft: Geometry, cores: Bits.Bitmap<CoreIndex> | null): Locality | null {
  const first = cores === null ? undefined : Bits.first(cores);
  if (cores === null || first === undefined) return null;
  const socket = Math.floor(first / draft.coresPerSocket);
  const levels = (['l3', 'numa'] as const).filter(
    (level) => partsPerSocket(draft, level) > (level === 'l3' ? draft.numaPerSocket : 1),
  );
  const localities = [
    ...levels.map((level) => ({
      socket,
      within: {
        level,
        index: Math.floor(((first % draft.coresPerSocket) * partsPerSocket(draft, level)) / draft.coresPerSocket),
      },
    })),
    { socket, within: null },
  ];
  return localities.find((locality) => Bits.isEmpty(Bits.without(cores, localityCores(draft, locality)))) ?? null;
}

function socketsAsOf({ type, record }: LoadedType, { settings }: Cluster): SocketsAs {
  const words = `${findPair(record.pairs, 'parameters')?.value.toLowerCase() ?? ''},${settings.slurmdParameters.join()}`;
  const said = words.includes(SOCKET_SWITCHES.l3) ? 'l3' : words.includes(SOCKET_SWITCHES.numa) ? 'numa' : 'sockets';
  return said !== 'sockets' || type.hardware.sockets === type.sockets
    ? said
    : (type.hardware.numaOfCore.at(-1) ?? 0) + 1 === type.sockets
      ? 'numa'
      : 'l3';
}

function deviceDraftOf(
  name: string,
  { type, files, cores, links }: GresDevice,
  geometry: Geometry,
  near: Bits.Bitmap<CoreIndex> | null,
): DeviceDraft {
  const misplaced = near !== null && cores !== null && !Bits.overlaps(near, cores) ? localityOf(geometry, cores) : null;
  return {
    name,
    type,
    files,
    links,
    tied: cores !== null,
    locality: localityOf(geometry, near ?? cores),
    ...(misplaced && { misplaced }),
  };
}

export function draftOf(loaded: LoadedType, cluster: Cluster): NodeDraft {
  const { type, names, facts } = loaded;
  const { hardware } = type;
  const numaPerSocket = facts.numaPerSocket ?? 1;
  const geometry = {
    sockets: hardware.sockets,
    coresPerSocket: coreCount(type) / hardware.sockets,
    numaPerSocket,
    l3PerSocket: facts.l3PerSocket ?? numaPerSocket,
  };
  return {
    hostlist: formatHostlist(names),
    ...geometry,
    threadsPerCore: type.threadsPerCore,
    socketsAs: socketsAsOf(loaded, cluster),
    cpuNumbering: facts.cpuNumbering ?? 'threads-last',
    osCpus: facts.osCpus ?? null,
    memory: type.memory,
    reservedCores: Bits.members(type.reservedCores),
    weight: type.weight,
    features: type.features.join(','),
    devices: type.gres.flatMap(({ name, devices, sharing }) =>
      (sharing ? [] : devices).map((device) =>
        deviceDraftOf(name, device, geometry, name === 'gpu' ? (hardware.gpuCores[device.index] ?? null) : null),
      ),
    ),
    sharing: type.gres.flatMap(({ name, sharing, devices }) =>
      sharing ? [{ name, shares: devices.map(({ count }) => count) }] : [],
    ),
    counted: type.gres.flatMap(({ name, devices, types, count }) =>
      devices.length > 0
        ? []
        : (types.length > 0 ? types : [{ name: null, count }]).map((kind) => ({
            name,
            type: kind.name,
            count: kind.count,
          })),
    ),
    partitions: cluster.partitions
      .map(({ name, nodes }) => ({
        name,
        nodes: sumBy(nodes, (node) => Number(at(cluster.nodes, node).type === type)),
      }))
      .filter(({ nodes }) => nodes > 0),
  };
}
