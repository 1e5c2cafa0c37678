import * as Bits from '../../base/bitmap';
import { coreIndex, type CoreIndex } from '../../base/indexes';
import { upTo } from '../../base/lists';
import type { NodeType } from '../../model/cluster';
import type { Settings } from '../../model/settings';

/** The cores that a count of reserved cores stands for: the last of each socket in turn, or the first. */
export function specializedCores(
  { sockets, coresPerSocket }: Pick<NodeType, 'sockets' | 'coresPerSocket'>,
  count: number,
  settings: Settings,
  already: Bits.Bitmap<CoreIndex> = Bits.EMPTY,
): Bits.Bitmap<CoreIndex> {
  const order = upTo(sockets * coresPerSocket).map((turn) =>
    coreIndex((turn % sockets) * coresPerSocket + Math.floor(turn / sockets)),
  );
  if (!settings.schedulerParameters.includes('spec_cores_first')) order.reverse();
  return Bits.of(order.filter((core) => !Bits.has(already, core)).slice(0, count));
}
