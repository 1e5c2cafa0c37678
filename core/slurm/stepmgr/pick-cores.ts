import { drawInOrder } from '../../base/amounts';
import * as Bits from '../../base/bitmap';
import type { CoreIndex } from '../../base/indexes';
import { at, groupBy } from '../../base/lists';
import type { NodeAllocation } from '../../model/allocation';
import { coreCount } from '../../model/cluster';
import type { CorePass } from '../../model/decision/step';
import type { GresGrant } from '../../model/gres';
import type { Spread } from '../../model/request';
import { ERRORS } from '../errors';
import { inTheWay, stop, usesOneThread, type Attempt } from './attempt';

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

/**
 * The job's cores on a node, from the most wanted to the least: near all of the step's devices, near some, and near
 * none. A step without devices finds them all in the first.
 */
function byNearness({ node, cores }: NodeAllocation, grants: readonly GresGrant[]): (readonly [CorePass, Cores])[] {
  const affinities = grants.flatMap((grant) => {
    const groups = node.type.gres.find(({ name }) => name === grant.name)?.groups ?? [];
    return groups
      .filter(({ devices }) => Bits.overlaps(devices, grant.devices))
      .map((group) => Bits.intersect(cores, group.cores ?? cores));
  });
  const nearAll = affinities.reduce(Bits.intersect, cores);
  const nearAny = Bits.unionAll([nearAll, ...affinities]);
  return [
    ['near-all-gres', nearAll],
    ['near-some-gres', Bits.without(nearAny, nearAll)],
    ['any', Bits.without(cores, nearAny)],
  ];
}

/** How many of the step's CPUs a core supplies. */
function threadsUsed(attempt: Attempt, { node: { type } }: NodeAllocation): number {
  return usesOneThread(attempt) || type.cpus === coreCount(type) ? 1 : (attempt.threadsPerCore ?? type.threadsPerCore);
}

/**
 * A step without `--exact` takes all of the job's cores, even those that another step has; so does one with as many
 * tasks as the node has cores. Neither does if it has more tasks than the whole node could hold.
 */
function takesAllCores({ request }: Attempt, { node }: NodeAllocation, tasks: number, threads: number): boolean {
  const cores = coreCount(node.type);
  return (request.whole || tasks === cores) && tasks <= cores * (request.tasksPerCore ?? threads);
}

/** A job with `enforce-binding` keeps its steps off cores that are near none of their devices. `--overcommit` makes do with one core. */
export function pickCores(attempt: Attempt, place: number, need: CoreNeed): PickedCores {
  const { request, job, decisions } = attempt;
  const held = at(job.nodes, place);
  const { index: node, type } = held.node;
  const threads = threadsUsed(attempt, held);
  const jobCores = Math.ceil(held.cpus / threads);
  const takesAll = takesAllCores(attempt, held, need.tasks, threads);
  const needed = takesAll ? jobCores : Math.ceil(need.cpus / threads) || need.tasks;
  if (needed > jobCores && !request.overcommit) {
    const decision = { kind: 'too-large', resource: 'cpus', needed: needed * threads, limit: held.cpus } as const;
    return { cores: [], error: stop(attempt, ERRORS.tooManyCpus, decision).problem };
  }

  const tiers = byNearness(held, need.gres);
  const byGres = at(tiers, 0)[1] !== held.cores;
  const enforced = byGres && job.request.gresFlags.includes('enforce-binding');
  const inUse = takesAll ? Bits.EMPTY : inTheWay(attempt, place).cores;
  const free = tiers.map(([pass, cores]) =>
    enforced && pass === 'any' ? [] : Bits.members(Bits.without(cores, inUse)),
  );
  const sizes = free.map(({ length }) => length);
  const coresPerTask = Math.ceil(needed / need.tasks);
  const cores = drawInOrder(needed, sizes).flatMap((count, tier) => {
    if (count === 0) return [];
    const picked = inPickingOrder(
      at(free, tier),
      type.coresPerSocket,
      request.distribution.sockets,
      coresPerTask,
    ).slice(0, count);
    decisions.push({ kind: 'cores-picked', node, cores: picked, pass: at(tiers, tier)[0], byGres });
    return picked;
  });
  const least = takesAll ? 0 : request.overcommit ? 1 : needed;
  if (cores.length >= least) return { cores, error: null };
  const short = { kind: 'cores-short', node, needed, found: cores.length, enforced } as const;
  return { cores, error: stop(attempt, ERRORS.busy, short).problem };
}
