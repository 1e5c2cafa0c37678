import * as Bits from '../../../../base/bitmap';
import type { CoreIndex } from '../../../../base/indexes';
import { at } from '../../../../base/lists';
import { coreCount, type NodeType } from '../../../../model/cluster';
import { isSharedGres } from '../../../../model/gres';
import { restrictedCores } from '../../../gres/restricted-cores';
import type { JobDemand, Shape } from '../../shape';
import { specializedCores } from '../../specialized-cores';
import { bySocket } from './offer';

type Cores = Bits.Bitmap<CoreIndex>;

const needsGpus = ({ name }: JobDemand, { settings }: Shape): boolean =>
  name === 'gpu' || (isSharedGres(name) && settings.rules.sharesUseRestrictedCores);

const allRestricted = ({ settings }: Shape, type: NodeType): Cores =>
  Bits.unionAll(restrictedCores(type, settings) ?? []);

/** `--core-spec` replaces the node's own count, and so does `--thread-spec` where a CPU is a core. */
function keptForSystem({ request: { specialized }, settings }: Shape, type: NodeType): Cores {
  if (!specialized || (specialized.unit === 'thread' && type.cpus !== coreCount(type))) return type.reservedCores;
  const configured = Bits.of(Bits.members(type.reservedCores).slice(0, specialized.count));
  const more = specializedCores(type, specialized.count - Bits.count(configured), settings, configured);
  return Bits.union(configured, more);
}

/** All that the job could have of a node: not the system's cores, nor those kept for GPUs that it does not ask for. */
export function reachableCores(shape: Shape, type: NodeType): Cores {
  const forGpus =
    shape.wholeNodes || shape.demands.some((demand) => needsGpus(demand, shape))
      ? Bits.EMPTY
      : allRestricted(shape, type);
  return Bits.without(Bits.span<CoreIndex>(0, coreCount(type)), Bits.union(keptForSystem(shape, type), forGpus));
}

/**
 * The free restricted cores that go with the GPUs of one demand; null where the restriction does not concern it. Whole
 * GPUs bring only full sets on one socket. Under `CR_Socket` Slurm ties no core to a GPU. See node-resources/sockets-*.
 */
export function restrictedFor(demand: JobDemand, shape: Shape, type: NodeType, free: Cores): Cores | null {
  if (type.restrictedCoresPerGpu === 0 || shape.unit === 'socket' || !needsGpus(demand, shape)) return null;
  const setSize = demand.name === 'gpu' ? type.restrictedCoresPerGpu : 1;
  const groups = type.gres.find(({ name }) => name === 'gpu')?.groups ?? [];
  return Bits.of(
    (restrictedCores(type, shape.settings) ?? [])
      .filter((_, group) => demand.type === null || demand.type === at(groups, group).type)
      .flatMap((kept) => bySocket(Bits.intersect(kept, free), type))
      .flatMap((cores) => cores.slice(0, cores.length - (cores.length % setSize))),
  );
}

/** The restricted cores that stay closed to a job with GRES, given those that each of its demands opens. */
export function closedCores(shape: Shape, type: NodeType, opened: readonly (Cores | null)[]): Cores {
  if (shape.demands.length === 0 || shape.unit === 'socket') return Bits.EMPTY;
  return Bits.without(allRestricted(shape, type), Bits.unionAll(opened.filter((cores) => cores !== null)));
}
