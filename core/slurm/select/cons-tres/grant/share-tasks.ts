import { at, filled, maxBy, sum } from '../../../../base/lists';
import { cpusPerCore } from '../../../../model/cluster';
import { gresCpusOver, oneTaskPerNode, type Shape } from '../../shape';
import { dealInRounds } from '../dealing';
import type { Offer } from '../offer/offer';

/** One node's part of a job's tasks. */
export interface TaskShare {
  readonly tasks: number;
  readonly cpus: number;
}

/** The CPUs that a job without a task count comes to on the nodes that it got. */
function impliedCpus(shape: Shape, offers: readonly Offer[]): number {
  const { tasks, request, demands } = shape;
  if (request.overcommit && tasks) return Math.min(tasks, sum(offers.map(({ cpus }) => cpus)));
  const nodes = offers.length;
  const sockets = request.socketsPerNode ?? 1;
  const forGpus = maxBy(demands, ({ name, tasksEach, overall, perNode, perSocket }) =>
    name === 'gpu' ? tasksEach * (overall || nodes * (perNode || perSocket * sockets)) : 0,
  );
  const onEach = Math.max(shape.minCpusPerNode, shape.tasksPerNode);
  return Math.max(forGpus, shape.minCpus, nodes * onEach, gresCpusOver(demands, nodes, sockets, tasks));
}

/** Each CPU that the job comes to is a task, unless a task has several. Overcommitted tasks have one, except in planes. */
function tasksOfCpus(shape: Shape, offers: readonly Offer[], inPlanes: boolean): number {
  const { cpusPerTask, tasksPerNode, request } = shape;
  const each = request.overcommit && !inPlanes ? 1 : cpusPerTask;
  if (each > 1 && tasksPerNode && !inPlanes) return tasksPerNode * offers.length;
  return Math.max(1, Math.floor(impliedCpus(shape, offers) / each));
}

function taskCount(shape: Shape, offers: readonly Offer[], inPlanes = false): number {
  const { sharesOutCpusAsTasks, tasksPerNodeOutranksTasks } = shape.settings.rules;
  if (sharesOutCpusAsTasks) return tasksOfCpus(shape, offers, inPlanes);
  const byNodes = shape.tasksPerNode * offers.length;
  const given = shape.request.tasksGiven ? shape.tasks : 0;
  const stated = tasksPerNodeOutranksTasks ? byNodes || given : given || byNodes;
  return stated || Math.max(1, Math.floor(impliedCpus(shape, offers) / shape.cpusPerTask));
}

const asksByTask = ({ demands }: Shape): boolean => demands.some(({ perTask }) => perTask > 0);

/** The tasks that a node's GRES serve. Only for GRES asked by the task is this more than an estimate. */
function tasksByGres(shape: Shape, { gres, gresMaxTasks }: Offer): number {
  if (!asksByTask(shape)) return gres.length > 0 ? gresMaxTasks : Infinity;
  return Math.min(...gres.map(({ demand, total }) => (demand.perTask ? Math.floor(total / demand.perTask) : Infinity)));
}

/** One stage of dealing out tasks: each node gets `helping` at its turn, until it has `upTo`. */
interface Stage {
  readonly upTo: (place: number, held: number) => number;
  readonly helping: (place: number) => number;
}

/** The tasks of each node after all stages, each of which deals what those before it left. */
function dealTasks(stages: readonly Stage[], nodes: number, total: number): number[] {
  // Most jobs have one node, where no turns are taken.
  if (nodes === 1) return [stages.reduce((held, { upTo }) => Math.max(held, Math.min(total, upTo(0, held))), 0)];
  let held = filled(nodes, 0);
  for (const { upTo, helping } of stages) {
    const left = total - sum(held);
    if (left === 0) break;
    const rooms = held.map((count, place) => Math.max(0, upTo(place, count) - count));
    const dealt = dealInRounds(rooms, left, (rounds, place) => rounds * helping(place));
    held = held.map((count, place) => count + at(dealt, place));
  }
  return held;
}

/**
 * Every node gets a task whatever its limits, and a second if a task is smaller than a core. The rest go round a core's
 * worth at a time, within what the GRES serve; where that was only an estimate, then beyond it.
 */
function stagesByCores(shape: Shape, offers: readonly Offer[], listedTasks: readonly number[] | null): Stage[] {
  const { cpusPerTask, tasksPerNode } = shape;
  const threads = (place: number): number => cpusPerCore(at(offers, place).load.type);
  const byCpus = (place: number): number =>
    Math.min(
      Math.floor(at(offers, place).cpus / cpusPerTask),
      tasksPerNode || Infinity,
      listedTasks?.[place] ?? Infinity,
    );
  const byGres = (place: number): number => Math.min(byCpus(place), tasksByGres(shape, at(offers, place)));
  const coresWorth = (place: number): number => Math.max(1, Math.floor(threads(place) / cpusPerTask));
  const opening: Stage[] = [
    { upTo: (place) => Math.min(1, at(offers, place).cpus), helping: () => 1 },
    { upTo: (place) => (cpusPerTask < threads(place) ? Math.min(2, byGres(place)) : 0), helping: () => 1 },
  ];
  if (oneTaskPerNode(shape)) return opening;
  const lastResort = shape.settings.rules.overfillsNodes ? [() => Infinity] : asksByTask(shape) ? [] : [byCpus];
  const limits = [byGres, ...lastResort];
  return [...opening, ...limits.map((upTo) => ({ upTo, helping: coresWorth }))];
}

/**
 * Planes go round, and a node's last task may lack some CPUs. The limits of the GRES hold until the turn of the first
 * node that has reached its own: that node misses the turn, and from then on none is limited.
 */
function stagesByPlanes(shape: Shape, offers: readonly Offer[], size: number): Stage[] {
  const rooms = offers.map(({ cpus }) => Math.ceil(cpus / shape.cpusPerTask));
  const limits = offers.map((offer) => tasksByGres(shape, offer));
  const roundsToLimit = limits.map((limit, place) => (limit <= at(rooms, place) ? Math.ceil(limit / size) : Infinity));
  const rounds = roundsToLimit.reduce((a, b) => Math.min(a, b));
  const first = roundsToLimit.indexOf(rounds);
  const ceilings: Stage['upTo'][] = [
    (place) => Math.min(at(limits, place), size * (place < first ? rounds + 1 : rounds)),
    (place, held) => (place > first ? held + size : 0),
    () => Infinity,
  ];
  const stages = ceilings.map((upTo): Stage => ({
    upTo: (place, held) => Math.min(at(rooms, place), upTo(place, held)),
    helping: () => size,
  }));
  return shape.settings.rules.overfillsNodes ? [...stages, { upTo: () => Infinity, helping: () => size }] : stages;
}

/** Shares out the tasks of a job on parts of nodes, and with them its CPUs; null if they do not fit. */
export function shareTasks(
  shape: Shape,
  offers: readonly Offer[],
  listedTasks: readonly number[] | null,
): TaskShare[] | null {
  const { planeSize } = shape.request.distribution;
  const inPlanes = planeSize !== null && !oneTaskPerNode(shape);
  const total = taskCount(shape, offers, inPlanes);
  const stages = inPlanes ? stagesByPlanes(shape, offers, planeSize) : stagesByCores(shape, offers, listedTasks);
  const tasks = dealTasks(stages, offers.length, total);
  if (sum(tasks) < total && !oneTaskPerNode(shape)) return null;
  return offers.map(({ cpus, gresMinCpus }, place) => ({
    tasks: at(tasks, place),
    cpus: Math.min(
      cpus,
      Math.max(at(tasks, place) * shape.cpusPerTask, shape.settings.rules.sharesOutCpusAsTasks ? 0 : gresMinCpus),
    ),
  }));
}

/** A whole node's tasks after each round. Under a plane distribution it gains as many as its last plane holds. */
function tasksByRound(planeSize: number, most: number): number[] {
  const counts = [1];
  for (let count = 1; count < most;) {
    count += Math.max(1, count % planeSize);
    counts.push(count);
  }
  return counts;
}

/** A job on whole nodes keeps every CPU. Each node has a task, and the rest go round; null if they do not fit. */
export function tasksOnWholeNodes(shape: Shape, offers: readonly Offer[], cpus: readonly number[]): number[] | null {
  const rooms = cpus.map((count) => Math.max(0, Math.floor(count / shape.cpusPerTask) - 1));
  const rest = taskCount(shape, offers) - offers.length;
  const excess = rest - sum(rooms);
  if (excess > 0 && !shape.settings.rules.overfillsNodes) return null;
  const { planeSize } = shape.request.distribution;
  const planes = planeSize === null ? null : tasksByRound(planeSize, 1 + maxBy(rooms, (room) => room));
  const dealt = dealInRounds(rooms, rest, (rounds) => (planes ? (planes[rounds] ?? Infinity) - 1 : rounds));
  const beyond = dealInRounds(filled(rooms.length, Infinity), excess, (rounds) => rounds * (planeSize ?? 1));
  return dealt.map((count, place) => 1 + count + at(beyond, place));
}
