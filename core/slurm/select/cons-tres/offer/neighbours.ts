import type { Misfit } from '../../../../model/decision/job';
import type { NodeLoad } from '../../node-load';
import type { Shape } from '../../shape';

/** A job on whole nodes wants no other job there, and none of the GRES in use, even by a suspended one. */
export function wholeNodeMisfit({ joinsOthers, wholeNodes }: Shape, { closed, idle, gres }: NodeLoad): Misfit | null {
  if (closed) return { resource: 'sharing', needed: 1, free: 0 };
  const taken = (!joinsOthers && !idle) || (wholeNodes && gres.length > 0);
  return taken ? { resource: 'whole node', needed: 1, free: 0 } : null;
}

/** Jobs that oversubscribe and jobs that do not never meet on a node, unless the first are in the other's partition. */
export function sharingMisfit({ tenancy, partition }: Shape, { tenancies, rows }: NodeLoad): Misfit | null {
  const clash =
    tenancy === 'one-row'
      ? tenancies.includes('shared') &&
        rows.some((row) => row.partition !== partition && row.partition.oversubscribe.jobs > 1)
      : tenancies.includes('one-row');
  return clash || tenancies.includes('reserved') ? { resource: 'sharing', needed: 1, free: 0 } : null;
}
