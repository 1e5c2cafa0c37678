import type * as Bits from '../../../base/bitmap';
import type { CoreIndex } from '../../../base/indexes';
import { cached } from '../../../base/lists';
import type { Partition } from '../../../model/cluster';
import type { NodeOffer } from '../../topology/topology';
import type { NodeLoad, RowCores } from '../node-load';
import type { LoadOn } from '../node-search';
import { rowCount } from '../partition-rows';
import type { Selection } from '../selection';
import type { Shape } from '../shape';
import type { SelectMode } from './offer/make-offer';

export type Avoids = SelectMode['avoids'];

/** One search for nodes, in which the cores of some rows are out of reach. */
export type Look = (avoids: Avoids, seenAs?: LoadOn) => NodeOffer[] | null;

/** Under `GANG` any job may, since the gang scheduler will see to it that only one runs on a core. */
export const mayTakeBusyCores = ({ tenancy, settings }: Shape): boolean =>
  tenancy === 'shared' || settings.scheduling.preempt.gang;

/** Nodes that are alike in their exempt cores too still share one load. */
function withExemptCores({ pool, overlay }: Selection): LoadOn | undefined {
  const exemptCores = overlay?.exemptCores;
  if (!exemptCores) return undefined;
  const known = new Map<NodeLoad, Map<Bits.Bitmap<CoreIndex>, NodeLoad>>();
  return (node) => {
    const [load, exempt] = [pool.loadOn(node), exemptCores(node)];
    const variants = cached(known, load, () => new Map<Bits.Bitmap<CoreIndex>, NodeLoad>());
    return cached(variants, exempt, () => ({ ...load, exempt }));
  };
}

/** Under `preempt/partition_prio` the cores of higher tiers, and of partitions that say `PreemptMode=OFF`, are never taken. */
function isOutOfReach({ partition: own, settings }: Shape, { partition }: RowCores): boolean {
  if (settings.scheduling.preempt.plugin !== 'partition_prio') return false;
  if (partition === own && rowCount(own, settings) > 1) return false;
  return partition.priorityTier > own.priorityTier || partition.preemptMode === 'off';
}

/** The highest first. */
const lowerTiers = ({ pool, shape }: Selection): Partition[] =>
  pool.cluster.partitions
    .filter((partition) => partition.priorityTier < shape.partition.priorityTier && pool.hasRunJobs(partition))
    .sort((a, b) => b.priorityTier - a.priorityTier);

/** Under `preempt/qos` the extra row is for jobs that suspend others, and a job that does not oversubscribe tries only the first. */
function rowsToTry({ pool, shape, overlay }: Selection): readonly number[] {
  const { partition, settings, tenancy } = shape;
  overlay?.extraRow?.open?.();
  const rows = pool.rowOrder(partition);
  if (settings.scheduling.preempt.plugin !== 'qos') return rows;
  if (tenancy !== 'shared') return rows.slice(0, 1);
  return overlay?.extraRow ? rows : rows.slice(0, -1);
}

/**
 * Where idle cores will not do. The job keeps off its own tier's cores if it can, and then spares one lower partition
 * after another for as long as it still fits. Failing that, it keeps off only those of one of its partition's rows.
 */
export function onBusyCores(selection: Selection, lookAt: Look): NodeOffer[] | null {
  const seenAs = withExemptCores(selection);
  const { shape, decisions } = selection;
  const { partition, settings } = shape;
  const look = (avoids: (row: RowCores) => boolean): NodeOffer[] | null =>
    lookAt((row) => isOutOfReach(shape, row) || avoids(row), seenAs);
  if (settings.scheduling.preempt.plugin !== 'none' && !look(() => false)) return null;

  const sparing = (spared: readonly Partition[]): NodeOffer[] | null =>
    look((row) => row.partition.priorityTier === partition.priorityTier || spared.includes(row.partition));
  let found = sparing([]);
  if (found) {
    const lower = lowerTiers(selection);
    for (const count of lower.keys()) {
      const account = decisions.slice();
      const kinder = sparing(lower.slice(0, count + 1));
      if (!kinder) decisions.splice(0, Infinity, ...account);
      if (!kinder) break;
      found = kinder;
    }
    return found;
  }
  for (const id of rowsToTry(selection)) found ??= look((row) => row.partition === partition && row.row === id);
  return found;
}
