import type { ClusterNode } from '../../model/cluster';
import { parseIdRanges } from '../../syntax/config/numbers';
import { findPair } from '../../syntax/config/statements';
import type { Findings } from './findings';
import type { GresLine } from './gres-lines';
import type { NodeRecords } from './records';

/** slurmctld reads gres.conf for a cloud node itself, and stops at `Cores=` past the node's CPUs, even on a line that it does not use. */
export function checkCloudCores(
  nodes: readonly ClusterNode[],
  records: NodeRecords,
  lines: readonly GresLine[],
  findings: Findings,
): void {
  const tied = lines.filter(({ cores }) => cores !== null);
  const seen = new Set<ClusterNode['type']>();
  for (const { name, type } of tied.length > 0 ? nodes : []) {
    const state = findPair(records.get(name)?.pairs ?? [], 'state')?.value ?? '';
    if (!/^cloud/i.test(state) || seen.has(type)) continue;
    // The nodes of a type read lines that say the same.
    seen.add(type);
    for (const { cores, nodes: readers } of tied) {
      if (!cores || readers?.has(name) === false || findings.hasErrorAt(cores)) continue;
      const ranges = parseIdRanges(cores.value, type.cpus);
      if (ranges?.every(({ first, last }) => Math.max(first, last) < type.cpus)) continue;
      const message = `${name} is a cloud node with ${type.cpus} CPUs, so slurmctld stops at ${cores.key}=${cores.value}.`;
      findings.error('cloud-cores', cores, message);
    }
  }
}
