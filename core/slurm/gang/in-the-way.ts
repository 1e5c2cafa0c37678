import * as Bits from '../../base/bitmap';
import type { CoreIndex } from '../../base/indexes';
import type { Allocation, NodeAllocation } from '../../model/allocation';
import type { Controller } from '../controller/controller';

/** Under `CR_Socket` a running job keeps others off every socket that it has a core on. */
function footprint({ unit }: Allocation, { cores, node }: NodeAllocation): Bits.Bitmap<CoreIndex> {
  if (unit !== 'socket') return cores;
  const { coresPerSocket } = node.type;
  return Bits.unionAll(
    Bits.members(cores).map((core) => Bits.span<CoreIndex>(core - (core % coresPerSocket), coresPerSocket)),
  );
}

/** The jobs beside which this one cannot run. Even under `CR_CPU` no two jobs run on one core. */
export function jobsInTheWay({ pool, running }: Pick<Controller, 'pool' | 'running'>, id: number): number[] {
  const own = running.get(id)?.allocation;
  const found: number[] = [];
  for (const { node, cores } of own?.nodes ?? [])
    for (const { job, held } of pool.tenantsOn(node.index)) {
      const theirs = job === id ? undefined : running.get(job)?.allocation;
      if (theirs && (own?.wholeNodes || theirs.wholeNodes || Bits.overlaps(cores, footprint(theirs, held))))
        found.push(job);
    }
  return found;
}
