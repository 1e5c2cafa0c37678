import type { Misfit } from '../../../../model/decision/job';
import type { NodeLoad, RowCores } from '../../node-load';
import type { Shape } from '../../shape';

/**
 * A job on whole nodes wants no other job there, and none of the GRES in use, even by a suspended one. Where jobs can be
 * preempted or suspended, a search `onBusyCores` goes by their cores alone.
 */
export function wholeNodeMisfit(
  { joinsOthers, wholeNodes, settings }: Shape,
  load: NodeLoad,
  onBusyCores: boolean,
): Misfit | null {
  const { plugin, gang } = settings.scheduling.preempt;
  const heedsJobs = !onBusyCores || (plugin === 'none' && !gang);
  if (heedsJobs && load.closed) return { resource: 'sharing', needed: 1, free: 0 };
  const taken = (heedsJobs && !joinsOthers && !load.idle) || (wholeNodes && load.gres.length > 0);
  return taken ? { resource: 'whole node', needed: 1, free: 0 } : null;
}

/**
 * Which other partitions count as oversubscribed. With the extra row of `preempt/qos`, all do. On its copies of the nodes
 * Slurm forgets which jobs are there, and so none does.
 */
export type Stacked = 'several-rows' | 'all' | 'none';

/**
 * A job that oversubscribes, or is of an exclusive partition, never joins one that does not. No job joins one of an
 * exclusive partition. Others keep off the nodes on which jobs oversubscribe, unless those are in their own partition.
 */
export function sharingMisfit(
  { tenancy, partition }: Shape,
  { tenancies, rows }: NodeLoad,
  stacked: Stacked,
): Misfit | null {
  const isStacked = (row: RowCores): boolean =>
    row.partition !== partition && (stacked === 'all' || row.partition.oversubscribe.jobs > 1);
  const meetsSharers = tenancy !== 'shared' && stacked !== 'none' && tenancies.includes('shared');
  const clash =
    tenancy === 'one-row' ? meetsSharers && rows.some(isStacked) : meetsSharers || tenancies.includes('one-row');
  return clash || tenancies.includes('reserved') ? { resource: 'sharing', needed: 1, free: 0 } : null;
}
