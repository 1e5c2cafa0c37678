import { compareNames, formatHostlist } from '../../base/hostlist';
import { LIMITS } from '../../base/limits';
import { at, filled, groupBy, sumBy, unique, upTo } from '../../base/lists';
import { formatRanges } from '../../base/ranges';
import { isSharedGres } from '../../model/gres';
import { formatGresList, gresItems, parseGresList, type DeclaredGres } from '../../syntax/config/gres-list';
import { writeLine } from '../../syntax/config/text-edits';
import type { ReportedNode } from '../../syntax/hardware/node-report';

interface ReportedGres extends DeclaredGres {
  /** Slurm says which sockets a type is on, and not which device is on which: null unless it is one. */
  readonly socket: number | null;
  readonly hasDevices: boolean;
}

export const hostlistOf = (nodes: readonly ReportedNode[]): string =>
  formatHostlist(unique(nodes.map(({ name }) => name)).sort(compareNames));

function gresOf({ gres, sockets }: ReportedNode): ReportedGres[] {
  return gresItems(gres).flatMap((text) => {
    const on = /\(S:([^)]*)\)/.exec(text)?.[1];
    const socket = /^\d+$/.test(on ?? '') && Number(on) < sockets ? Number(on) : null;
    return parseGresList(text)
      .filter(({ name, count }) => name !== '' && count > 0)
      .map((item) => ({
        ...item,
        socket,
        hasDevices:
          !isSharedGres(item.name) && (item.name === 'gpu' || on !== undefined) && item.count <= LIMITS.devicesPerNode,
      }));
  });
}

const coresOf = ({ coresPerSocket }: ReportedNode, socket: number | null): string | null =>
  socket === null ? null : formatRanges(upTo(coresPerSocket).map((core) => socket * coresPerSocket + core));

/** For each GPU, the cores of its socket. */
export const gpuCoresOf = (node: ReportedNode): (string | null)[] =>
  gresOf(node).flatMap(({ name, hasDevices, count, socket }) =>
    name === 'gpu' && hasDevices ? filled(count, coresOf(node, socket)) : [],
  );

/** Nodes that one NodeName line can define. */
export const sortAlike = (nodes: readonly ReportedNode[]): ReportedNode[][] => [
  ...groupBy(nodes, (node) => JSON.stringify({ ...node, name: '', state: '', busy: false, partitions: [] })).values(),
];

const unless = (usual: number, value: number): string | null => (value === usual ? null : String(value));

export function nodeLine(alike: readonly ReportedNode[]): string {
  const node = at(alike, 0);
  return writeLine({
    NodeName: hostlistOf(alike),
    CPUs: unless(node.sockets * node.coresPerSocket * node.threadsPerCore, node.cpus),
    Sockets: String(node.sockets),
    CoresPerSocket: String(node.coresPerSocket),
    ThreadsPerCore: String(node.threadsPerCore),
    RealMemory: String(node.memory),
    MemSpecLimit: unless(0, node.reservedMemory),
    CpuSpecList: node.reservedCpus || null,
    CoreSpecCount: node.reservedCpus ? null : unless(0, node.reservedCoreCount),
    RestrictedCoresPerGPU: unless(0, node.restrictedCoresPerGpu),
    TmpDisk: unless(0, node.tmpDisk),
    Weight: unless(1, node.weight),
    Features: node.features || null,
    Gres: formatGresList(gresOf(node)) || null,
  });
}

/** Slurm refuses RestrictedCoresPerGPU without Cores=, so there the GPUs are taken to be spread evenly over the sockets. */
function spread(node: ReportedNode, item: ReportedGres): ReportedGres[] {
  if (item.name !== 'gpu' || item.socket !== null || node.restrictedCoresPerGpu === 0) return [item];
  const sockets = upTo(item.count).map((gpu) => Math.floor((gpu * node.sockets) / item.count));
  return [...groupBy(sockets, (socket) => socket)].map(([socket, { length }]) => ({ ...item, socket, count: length }));
}

export function gresLines(alike: readonly ReportedNode[]): string {
  const node = at(alike, 0);
  const items = gresOf(node).flatMap((item) => (item.hasDevices ? spread(node, item) : [item]));
  const lines = items.map(({ name, type, count, socket, hasDevices }, place) => {
    const head = { NodeName: hostlistOf(alike), Name: name, Type: type };
    if (!hasDevices)
      return writeLine({ ...head, Count: String(count), Flags: isSharedGres(name) ? null : 'CountOnly' });
    const first = sumBy(items.slice(0, place), (other) => (other.name === name ? other.count : 0));
    const stem = name === 'gpu' ? '/dev/nvidia' : `/dev/${name}`;
    const File = formatHostlist(upTo(count).map((device) => `${stem}${first + device}`));
    return writeLine({ ...head, File, Cores: coresOf(node, socket) });
  });
  return lines.join('');
}

export const gresNames = (kinds: readonly (readonly ReportedNode[])[]): string[] =>
  unique(kinds.flatMap((alike) => gresOf(at(alike, 0)).map(({ name }) => name)));

/** The report does not say which is the default, so the largest is. */
export function partitionLines(nodes: readonly ReportedNode[]): string {
  const places = nodes.flatMap((node) => node.partitions.map((name) => ({ name, node })));
  const members = [...groupBy(places, ({ name }) => name)].sort(([, a], [, b]) => b.length - a.length);
  if (members.length === 0) return writeLine({ PartitionName: 'main', Nodes: 'ALL', Default: 'YES' });
  return members
    .map(([PartitionName, own], place) =>
      writeLine({ PartitionName, Nodes: hostlistOf(own.map(({ node }) => node)), Default: place === 0 ? 'YES' : null }),
    )
    .join('');
}
