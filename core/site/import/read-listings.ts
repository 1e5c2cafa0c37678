import { at, groupBy } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import { readHwloc } from '../../syntax/hardware/hwloc';
import type { Listing } from '../../syntax/hardware/listing';
import { readLscpuSummary, readLscpuTable } from '../../syntax/hardware/lscpu';
import { readGpuList, readGpuQuery } from '../../syntax/hardware/nvidia-gpus';
import { readNvidiaTopo } from '../../syntax/hardware/nvidia-topo';
import { readSlurmd } from '../../syntax/hardware/slurmd';
import type { ListingFormat, ListingText } from '../../syntax/hardware/split-listings';

/** A listing of one node, or of several that are alike. */
export interface NodeListing {
  readonly format: ListingFormat;
  readonly host: string | null;
  readonly read: Result<Listing, string>;
}

const cpusIn = ({ sockets = 1, coresPerSocket = 1, threadsPerCore = 1 }: Listing): number =>
  sockets * coresPerSocket * threadsPerCore;

/** Nodes of one type differ by a few MiB, and Slurm must be told the least. */
function mergeAlike(nodes: readonly Listing[], typeOf: (name: string) => string | undefined): Listing[] {
  const keyOf = (node: Listing): string => JSON.stringify({ ...node, names: typeOf(node.names?.[0] ?? ''), memory: 0 });
  const sizeOf = ({ names = [], memory = 0 }: Listing): number =>
    typeOf(names[0] ?? '') === undefined ? Math.round(Math.log2(memory + 1) * 4) : 0;
  return [...groupBy(nodes, (node) => keyOf(node) + sizeOf(node)).values()].map((same) => ({
    ...at(same, 0),
    names: [...new Set(same.flatMap(({ names = [] }) => names))],
    memory: same.reduce((least, { memory = 0 }) => Math.min(least, memory), Infinity),
  }));
}

/** A table that was cut between two lines is still a node, only a smaller one than the summary above it. */
function checkedAgainst(above: NodeListing | undefined, table: Listing, host: string | null): Result<Listing, string> {
  const whole = above?.format === 'lscpu' && above.host === host && above.read.ok ? cpusIn(above.read.value) : 0;
  return cpusIn(table) < whole
    ? fail(`it is cut off: it lists ${cpusIn(table)} of the ${whole} CPUs in the summary above it`)
    : succeed(table);
}

/** Reads the listings of one file, but for scontrol's. `typeOf` tells which nodes must be kept apart. */
export function readListings(
  texts: readonly ListingText[],
  typeOf: (name: string) => string | undefined,
): NodeListing[] {
  const listings: NodeListing[] = [];
  for (const { format, text, firstLine, host } of texts) {
    const add = (read: NodeListing['read']): number => listings.push({ format, host, read });
    if (format === 'hwloc') add(readHwloc(text));
    else if (format === 'nvidia-smi topo') add(readNvidiaTopo(text));
    else if (format === 'nvidia-smi -L') readGpuList(text).forEach(add);
    else if (format === 'nvidia-smi -q') add(readGpuQuery(text));
    else if (format === 'lscpu') add(readLscpuSummary(text));
    else if (format === 'lscpu -p') {
      const table = readLscpuTable(text, firstLine);
      add(table.ok ? checkedAgainst(listings.at(-1), table.value, host) : table);
    } else if (format === 'slurmd -C') {
      const nodes = readSlurmd(text);
      if (nodes.ok) for (const listing of mergeAlike(nodes.value, typeOf)) add(succeed(listing));
      else add(nodes);
    }
  }
  return listings;
}
