import * as Bits from '../../base/bitmap';
import type { CoreIndex } from '../../base/indexes';
import { at, groupBy } from '../../base/lists';
import type { NodeAllocation } from '../../model/allocation';
import { coreCount } from '../../model/cluster';
import type { CorePass } from '../../model/decision/step';
import type { GresGrant } from '../../model/gres';
import type { Spread } from '../../model/request';
import { ERRORS } from '../errors';
import { usesOneThread, type Attempt } from './attempt';

type Cores = Bits.Bitmap<CoreIndex>;

export interface CoreNeed {
  readonly tasks: number;
  /** Zero where the controller cannot tell; each task then gets a core. */
  readonly cpus: number;
  readonly gres: readonly GresGrant[];
}

export interface PickedCores {
  /** In the order in which they were picked. */
  readonly cores: readonly CoreIndex[];
  readonly error: string | null;
}

/** The order in which a distribution visits cores. By default each task gets its cores from one socket, the sockets in turn. */
function inPickingOrder(
  cores: readonly CoreIndex[],
  coresPerSocket: number,
  spread: Spread | null,
  coresPerTask: number,
): readonly CoreIndex[] {
  if (spread === 'block') return cores;
  if (spread === 'fcyclic') return cores.toSorted((a, b) => (a % coresPerSocket) - (b % coresPerSocket));
  const sockets = [...groupBy(cores, (core) => Math.floor(core / coresPerSocket)).values()];
  const order: CoreIndex[] = [];
  while (order.length < cores.length) {
    for (const socket of sockets) order.push(...socket.splice(0, coresPerTask - (order.length % coresPerTask)));
  }
  return order;
}

/** The job's cores that lie near all of the step's devices, and near any of them. */
function coresNear({ node, cores }: NodeAllocation, grants: readonly GresGrant[]): { all: Cores; some: Cores } {
  const affinities = grants.flatMap((grant) => {
    const groups = node.type.gres.find(({ name }) => name === grant.name)?.groups ?? [];
    return groups
      .filter(({ devices }) => Bits.overlaps(devices, grant.devices))
      .map((group) => Bits.intersect(cores, group.cores ?? cores));
  });
  return { all: affinities.reduce(Bits.intersect, cores), some: Bits.unionAll(affinities) };
}

function threadsUsed(attempt: Attempt, { node: { type } }: NodeAllocation): number {
  return usesOneThread(attempt) || type.cpus === coreCount(type) ? 1 : (attempt.threadsPerCore ?? type.threadsPerCore);
}

export function pickCores(attempt: Attempt, index: number, need: CoreNeed): PickedCores {
  const { request, job, usage, decisions } = attempt;
  const held = at(job.nodes, index);
  const { node } = held;
  const threads = threadsUsed(attempt, held);
  const jobCores = Math.ceil(held.cpus / threads);
  // As many tasks as the node has cores also take all of the job's, whatever --exact says.
  const takesAll =
    (request.whole || need.tasks === coreCount(node.type)) &&
    need.tasks <= coreCount(node.type) * (request.tasksPerCore ?? threads);
  const needed = takesAll ? jobCores : need.cpus > 0 ? Math.ceil(need.cpus / threads) : need.tasks;
  if (needed > jobCores && !request.overcommit) {
    decisions.push({ kind: 'too-large', resource: 'cpus', needed: needed * threads, limit: held.cpus });
    return { cores: [], error: ERRORS.tooManyCpus };
  }

  const near = coresNear(held, need.gres);
  const enforced = job.request.gresFlags.includes('enforce-binding');
  const passes: readonly (readonly [CorePass, Cores])[] = [
    ['near-all-gres', near.all],
    ['near-some-gres', near.some],
    ['any', enforced ? Bits.EMPTY : held.cores],
  ];
  const inUse: Cores = request.overlap || takesAll ? Bits.EMPTY : at(usage.nodes, index).cores;
  const cores: CoreIndex[] = [];
  for (const [pass, among] of passes) {
    const free = Bits.members(Bits.without(among, Bits.union(inUse, Bits.of(cores))));
    const picked = inPickingOrder(
      free,
      node.type.coresPerSocket,
      request.distribution.sockets,
      Math.ceil(needed / need.tasks),
    ).slice(0, needed - cores.length);
    if (picked.length > 0)
      decisions.push({ kind: 'cores-picked', node: node.index, cores: picked, pass, byGres: near.all !== held.cores });
    cores.push(...picked);
    if (cores.length === needed) break;
  }
  if (cores.length === needed || takesAll || (request.overcommit && cores.length > 0)) return { cores, error: null };
  decisions.push({
    kind: 'cores-short',
    node: node.index,
    needed,
    found: cores.length,
    enforced: enforced && near.all !== held.cores,
  });
  return { cores, error: ERRORS.busy };
}
