import { unique } from '../../base/lists';
import type { Cluster, Partition } from '../../model/cluster';
import { isPreemptible } from '../../slurm/controller/preemption';
import { changeFlags, findCommand } from '../../syntax/command/edit-flags';
import { commandOf, partitionsOf, readKind } from './kinds';

function covers(outer: Partition, inner: Partition): boolean {
  const nodes = new Set(outer.nodes);
  return inner.nodes.every((node) => nodes.has(node));
}

/** The smallest partition that has all the nodes of `own`, and whose jobs those of `own` may preempt. */
export function preemptibleUnder(own: Partition, cluster: Cluster): Partition | undefined {
  return cluster.partitions
    .filter((other) => other.state === 'up' && other.priorityTier < own.priorityTier)
    .filter((other) => isPreemptible(cluster, other) && covers(other, own))
    .sort((a, b) => a.nodes.length - b.nodes.length)[0];
}

/** Where a kind that is marked as preemptible goes on this cluster; none where it stays in its own partitions. */
export function preemptibleFor(flags: string, cluster: Cluster): Partition[] {
  const own = partitionsOf({ flags }, cluster);
  const lower = own.map((partition) => preemptibleUnder(partition, cluster) ?? partition);
  return lower.some((partition) => !own.includes(partition)) ? unique(lower) : [];
}

/** Such a job asks to be requeued, since under `JobRequeue=0` preemption would otherwise cancel it. */
export function sendToPreemptible(flags: string, cluster: Cluster): string {
  const partitions = preemptibleFor(flags, cluster);
  const line = commandOf({ flags });
  const command = findCommand(line);
  if (!command || partitions.length === 0) return flags;
  const hasSaid = command.flags.some(({ spec }) => /^(no-)?requeue$/.test(spec.name));
  const partition = partitions.map(({ name }) => name).join(',');
  return readKind(changeFlags(line, command, { partition, ...(!hasSaid && { requeue: true }) })).flags;
}
