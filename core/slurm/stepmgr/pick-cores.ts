import * as Bits from '../../base/bitmap';
import type { CoreIndex, NodeIndex } from '../../base/indexes';
import { at, groupBy, unique } from '../../base/lists';
import type { NodeAllocation } from '../../model/allocation';
import { coreCount } from '../../model/cluster';
import type { CorePass, StepDecision } from '../../model/decision/step';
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

/** What orders a step's cores on one node. */
interface Walk {
  readonly coresPerSocket: number;
  readonly coresPerTask: number;
  readonly spread: Spread | null;
}

/**
 * The order in which a distribution visits cores, going round each socket from its core number `first`. By default each
 * task gets its cores from one socket, the sockets in turn.
 */
function inPickingOrder(among: Cores, { coresPerSocket, coresPerTask, spread }: Walk, first = 0): CoreIndex[] {
  const cores = Bits.members(among);
  const turnOf = (core: CoreIndex): number => (core + coresPerSocket - first) % coresPerSocket;
  const inTurn = (list: readonly CoreIndex[]): CoreIndex[] => list.toSorted((a, b) => turnOf(a) - turnOf(b));
  if (spread === 'fcyclic') return inTurn(cores);
  const sockets = [...groupBy(cores, (core) => Math.floor(core / coresPerSocket)).values()].map(inTurn);
  if (spread === 'block') return sockets.flat();
  const order: CoreIndex[] = [];
  while (order.length < cores.length) {
    for (const socket of sockets) order.push(...socket.splice(0, coresPerTask - (order.length % coresPerTask)));
  }
  return order;
}

interface Circle {
  readonly pass: CorePass;
  readonly cores: Cores;
}

/**
 * The job's cores on a node in widening circles: near all of the step's devices, near some, and anywhere. One that adds
 * nothing is left out, so a step without devices finds all the cores in the first.
 */
function byNearness({ node, cores }: NodeAllocation, grants: readonly GresGrant[]): Circle[] {
  const affinities = grants.flatMap((grant) => {
    const groups = node.type.gres.find(({ name }) => name === grant.name)?.groups ?? [];
    return groups
      .filter(({ devices }) => Bits.overlaps(devices, grant.devices))
      .map((group) => Bits.intersect(cores, group.cores ?? cores));
  });
  const nearAll = affinities.reduce(Bits.intersect, cores);
  const circles = [
    { pass: 'near-all-gres', cores: nearAll },
    { pass: 'near-some-gres', cores: Bits.unionAll([nearAll, ...affinities]) },
    { pass: 'any', cores },
  ] as const;
  return circles.filter((circle, place) => circle.cores !== circles[place - 1]?.cores);
}

/** How many of the step's CPUs a core supplies. */
function threadsUsed(attempt: Attempt, { node: { type } }: NodeAllocation): number {
  return usesOneThread(attempt) || type.cpus === coreCount(type) ? 1 : (attempt.threadsPerCore ?? type.threadsPerCore);
}

/**
 * A step without `--exact` takes all of the job's cores, even those that another step has; so does one with as many
 * tasks as the node has cores. Neither does if it has more tasks than the whole node could hold.
 */
function takesAllCores(
  { request, cluster }: Attempt,
  { node }: NodeAllocation,
  tasks: number,
  threads: number,
): boolean {
  const cores = coreCount(node.type);
  const isExcused = request.overcommit && cluster.settings.rules.crowdedStepTakesAllCores;
  return (request.whole || tasks === cores) && (isExcused || tasks <= cores * (request.tasksPerCore ?? threads));
}

/** Where one node's cores are sought, and in what order. */
interface Search {
  readonly node: NodeIndex;
  readonly circles: readonly Circle[];
  readonly walk: Walk;
  readonly byGres: boolean;
}

/**
 * Takes free cores, circle by circle. Where Slurm forgets which it has taken, one that lies in several circles counts
 * towards the need in each, and is in the list as often.
 */
function takeFree({ decisions }: Attempt, search: Search, needed: number, inUse: Cores, forgets: boolean): CoreIndex[] {
  const { node, circles, walk, byGres } = search;
  const counted: CoreIndex[] = [];
  for (const { pass, cores: circle } of circles) {
    const taken = Bits.of(counted);
    const free = Bits.without(circle, forgets ? inUse : Bits.union(inUse, taken));
    const picked = inPickingOrder(free, walk).slice(0, needed - counted.length);
    const cores = picked.filter((core) => !Bits.has(taken, core));
    if (cores.length > 0) decisions.push({ kind: 'cores-picked', node, cores, pass, byGres });
    counted.push(...picked);
  }
  return counted;
}

/** The step manager's place in a socket after these decisions. */
export const sharingTurnAfter = (decisions: readonly StepDecision[], before: number): number =>
  decisions.findLast((decision) => decision.kind === 'cores-shared')?.turn ?? before;

/** Takes cores that other steps have. Each circle that is searched starts one core further into the sockets than the last search. */
function takeShared(attempt: Attempt, { node, circles, walk }: Search, missing: number, own: Cores): CoreIndex[] {
  const cores: CoreIndex[] = [];
  let turn = sharingTurnAfter(attempt.decisions, attempt.sharingTurn ?? 0);
  for (const circle of circles) {
    if (cores.length === missing) break;
    turn = (turn + 1) % walk.coresPerSocket;
    const others = Bits.without(circle.cores, Bits.union(own, Bits.of(cores)));
    cores.push(...inPickingOrder(others, walk, turn).slice(0, missing - cores.length));
  }
  attempt.decisions.push({ kind: 'cores-shared', node, cores, turn });
  return cores;
}

/** A job with `enforce-binding` keeps its steps off cores that are near none of their devices. `--overcommit` makes do with fewer cores. */
export function pickCores(attempt: Attempt, place: number, need: CoreNeed): PickedCores {
  const { request, job, cluster, decisions } = attempt;
  const { rules } = cluster.settings;
  const held = at(job.nodes, place);
  const { index: node, type } = held.node;
  const threads = threadsUsed(attempt, held);
  const jobCores = Math.ceil(held.cpus / threads);
  const takesAll = takesAllCores(attempt, held, need.tasks, threads);
  const needed = takesAll ? jobCores : Math.ceil(need.cpus / threads) || need.tasks;
  const most = takesAll || rules.exactStepMayUsePartOfCore ? jobCores : Math.floor(held.cpus / threads);
  if (needed > most && !request.overcommit) {
    const decision = { kind: 'too-large', resource: 'cpus', needed: needed * threads, limit: held.cpus } as const;
    return { cores: [], error: stop(attempt, ERRORS.tooManyCpus, decision).problem };
  }

  const all = byNearness(held, need.gres);
  const byGres = all.length > 1;
  const enforced = byGres && job.request.gresFlags.includes('enforce-binding');
  const circles = all.filter(({ pass }) => !enforced || pass !== 'any');
  const coresPerTask = Math.ceil(needed / need.tasks);
  const walk = { coresPerSocket: type.coresPerSocket, coresPerTask, spread: request.distribution.sockets };
  const search = { node, circles, walk, byGres };
  const inUse = takesAll ? Bits.EMPTY : inTheWay(attempt, place).cores;
  const forgets = rules.countsCoresNearGresTwice && (takesAll || request.overlap);
  const counted = takeFree(attempt, search, needed, inUse, forgets);
  const cores = unique(counted);
  const isShort = !takesAll && counted.length < needed;
  if (isShort && request.overcommit && rules.overcommitSharesUsedCores)
    return { cores: [...cores, ...takeShared(attempt, search, needed - counted.length, Bits.of(cores))], error: null };
  const lost = Math.min(needed, Bits.count(at(circles, circles.length - 1).cores)) - cores.length;
  if (forgets && lost > 0) decisions.push({ kind: 'cores-recounted', node, lost });
  if (!isShort || (request.overcommit && cores.length > 0)) return { cores, error: null };
  decisions.push({ kind: 'cores-short', node, needed, found: cores.length, enforced });
  return { cores, error: request.overcommit && !rules.overcommitWaitsForOneCore ? null : ERRORS.busy };
}
