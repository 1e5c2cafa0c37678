import { at, sumBy } from '../../base/lists';
import type { GresDemand } from '../gres/demand';
import { inTheWay, usesOneThread, type Attempt } from './attempt';
import { freeGres, gresRoom, surplusOfGres, tightest, UNLIMITED, type Room } from './gres-room';
import type { PickedNodes } from './pick-nodes';
import { layTasks } from './task-layout';

/** A step on one thread of each core counts whole cores, so an odd CPU under CR_CPU comes to none. */
function freeCpus(attempt: Attempt, place: number): number {
  const { node, cpus } = at(attempt.job.nodes, place);
  const unit = usesOneThread(attempt) ? node.type.threadsPerCore : 1;
  return Math.floor(cpus / unit) - Math.floor(inTheWay(attempt, place).cpus / unit);
}

/**
 * Where steps hold more memory than the job has, the shortfall wraps round to a vast amount, and the count of CPUs that
 * it serves is cut to 32 bits. It is then plenty or below zero, by the size of `--mem-per-cpu`. See steps-counts/overdrawn-memory.
 */
const cpusServed = (free: number, each: number): number =>
  Number(BigInt.asIntN(32, BigInt.asUintN(64, BigInt(free)) / BigInt(each)));

/** Memory that other steps hold counts here even against an overlapping step. */
function memoryRoom({ request: { memory }, job, usage, tracksMemory }: Attempt, place: number): Room {
  const total = at(job.nodes, place).memory;
  const free = total - at(usage.nodes, place).memory;
  if (!tracksMemory || memory?.per !== 'cpu' || memory.mebibytes === 0) return UNLIMITED;
  const needed = memory.mebibytes;
  return { cpus: cpusServed(free, needed), shortage: { resource: 'memory', needed, free: Math.max(0, free), total } };
}

/** The last node must have all that the others together leave missing of a GRES for the whole step. */
function roomOn(attempt: Attempt, place: number, places: readonly number[]): Room {
  const cpus = freeCpus(attempt, place);
  // The node has been picked already, so it gets a task and nothing more is asked of it.
  if (cpus <= 0) return { cpus: 1, shortage: null };
  const freeElsewhere = (demand: GresDemand): number =>
    sumBy(places.slice(0, -1), (other) => freeGres(demand, at(attempt.job.nodes, other), inTheWay(attempt, other)));
  const owed = (demand: GresDemand): number => (place === places.at(-1) ? demand.overall - freeElsewhere(demand) : 0);
  const byGres = gresRoom(attempt, place, inTheWay(attempt, place), owed);
  const byMemory = memoryRoom(attempt, place);
  // A count below zero gives way to any that the step's GRES set, and otherwise leaves no room.
  if (byMemory.cpus < 0) return byGres.cpus < Infinity ? byGres : { ...byMemory, cpus: 0 };
  return tightest([{ cpus, shortage: null }, byMemory, byGres]);
}

/** Under `--ntasks-per-core=1` a task takes up at least a core. */
function cpusOfTask(attempt: Attempt, threads: number): number {
  const { request, threadsPerCore, cpusPerTask } = attempt;
  const ownsCore = request.tasksPerCore === 1 && !usesOneThread(attempt);
  return Math.max(cpusPerTask, ownsCore ? (threadsPerCore ?? threads) : 0);
}

/** The ranks of each picked node; null where one of them turns out to have no room, or an arbitrary list no longer fits the tasks. */
export function spreadTasks(attempt: Attempt, picked: PickedNodes): number[][] | null {
  const { request, job, cluster, order, decisions } = attempt;
  const rooms = picked.nodes.map((place) => ({
    ...roomOn(attempt, place, picked.nodes),
    node: at(job.nodes, place).node,
  }));
  const full = rooms.find(({ cpus }) => cpus === 0);
  if (full?.shortage) decisions.push({ kind: 'node-ruled-out', node: full.node.index, whole: false, ...full.shortage });
  if (full) return null;
  const surplus = surplusOfGres(attempt, at(picked.nodes, picked.nodes.length - 1), picked.nodes.slice(0, -1));
  if (surplus) {
    decisions.push(surplus);
    return null;
  }
  const listed = request.distribution.nodes === 'arbitrary' ? request.requiredNodes.length : picked.tasks;
  if (listed !== picked.tasks) {
    decisions.push({ kind: 'tasks-unlisted', tasks: picked.tasks, listed });
    return null;
  }
  const nodes = rooms.map(({ node, cpus }) => ({
    name: node.name,
    cpus,
    cpusPerTask: cpusOfTask(attempt, node.type.threadsPerCore),
  }));
  const turns = order.isRanked ? picked.nodes.map(order.turnOf) : null;
  const ranks = layTasks({ ...request, tasks: picked.tasks }, nodes, cluster.settings, turns);
  const { distribution } = request;
  const counts = ranks.map(({ length }) => length);
  const laid = rooms.map(({ node }, place) => ({ node: node.index, first: at(ranks, place)[0] ?? Infinity }));
  const byRank = turns && distribution.nodes !== 'arbitrary' ? laid.toSorted((a, b) => a.first - b.first) : laid;
  const isReordered = byRank.some((own, place) => own !== laid[place]);
  decisions.push({
    kind: 'tasks-laid',
    distribution,
    counts,
    ...(isReordered && { order: byRank.map(({ node }) => node) }),
  });
  return ranks;
}
