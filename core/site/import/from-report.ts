import { compareNames, formatHostlist } from '../../base/hostlist';
import { LIMITS } from '../../base/limits';
import { at, filled, groupBy, unique } from '../../base/lists';
import { parseRanges } from '../../base/ranges';
import { isSharedGres } from '../../model/gres';
import { parseGresList } from '../../syntax/config/gres-list';
import type { ReportedNode } from '../../syntax/hardware/node-report';
import { PLAIN_NODE, type NodeDraft } from '../edit/draft';

function draftFrom(node: ReportedNode, hostlist: string): NodeDraft {
  const { sockets, coresPerSocket, threadsPerCore, memory, features, weight, partitions } = node;
  const items = (node.gres.match(/(?:[^,(]|\([^()]*\))+/g) ?? []).flatMap((item) =>
    parseGresList(item).map((gres) => ({ ...gres, sockets: /\(S:([^)]*)\)/.exec(item)?.[1] })),
  );
  const isDevice = ({ name, sockets: on, count }: (typeof items)[number]): boolean =>
    !isSharedGres(name) && (name === 'gpu' || on !== undefined) && count <= LIMITS.devicesPerNode;
  const devices = items.filter(isDevice).flatMap(({ name, type, count, sockets: on }) => {
    // Slurm says which sockets a type is on, but not which device is on which.
    const seat = sockets === 1 || /^\d+$/.test(on ?? '') ? { socket: Number(on ?? 0) || 0, within: null } : null;
    return filled(count, { name, type, files: [], seat, tied: seat !== null && on !== undefined, links: null });
  });
  const gpus = devices.filter(({ name }) => name === 'gpu').length;
  const shared = [
    ...groupBy(
      items.filter(({ name }) => isSharedGres(name) && gpus > 0),
      ({ name }) => name,
    ),
  ];
  return {
    ...PLAIN_NODE,
    ...{ hostlist, sockets, coresPerSocket, threadsPerCore, memory, features, weight, partitions, devices },
    reservedCores: unique(
      (parseRanges(node.reservedCpus, LIMITS.cpusPerNode) ?? []).map((cpu) => Math.floor(cpu / threadsPerCore)),
    ),
    sharing: shared.map(([name, same]) => ({
      name,
      shares: filled(gpus, Math.floor(same.reduce((all, { count }) => all + count, 0) / gpus)),
    })),
    counted: items
      .filter((item) => !isDevice(item) && !isSharedGres(item.name) && item.count > 0)
      .map(({ name, type, count }) => ({ name, type, count })),
  };
}

/** One draft for each set of nodes that are reported alike. */
export const draftsFromReport = (nodes: readonly ReportedNode[]): NodeDraft[] =>
  [...groupBy(nodes, (node) => JSON.stringify({ ...node, name: '' })).values()].map((same) =>
    draftFrom(at(same, 0), formatHostlist(unique(same.map(({ name }) => name)).sort(compareNames))),
  );
