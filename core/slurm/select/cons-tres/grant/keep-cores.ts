import { coreIndex, type CoreIndex } from '../../../../base/indexes';
import { at, sum, sumBy, upTo } from '../../../../base/lists';
import type { NodeType } from '../../../../model/cluster';
import type { Shape } from '../../shape';
import { coresForCpus, coreUseOf, cpusOnCores, cpusPlaced, type CoreUse } from '../core-use';
import { dealInRounds, fillInOrder } from '../dealing';
import type { SocketCores } from '../offer/offer';

export function coreOrder({ unit, request: { distribution }, settings }: Shape): 'block' | 'cyclic' {
  if (unit === 'cpu' || distribution.nodes === 'plane' || distribution.sockets === 'block') return 'block';
  return distribution.sockets === null && settings.select.blockCoresByDefault ? 'block' : 'cyclic';
}

/** The cores that a job keeps of a node's offer, and whether they hold all the CPUs that it was to have there. */
export interface KeptCores {
  readonly cores: SocketCores;
  readonly enough: boolean;
}

const wholeSocket = ({ coresPerSocket }: NodeType, socket: number): CoreIndex[] =>
  upTo(coresPerSocket).map((core) => coreIndex(socket * coresPerSocket + core));

const MOST_BOARDS = 8;

/** The sockets of the fewest boards that hold enough cores; among those, the fewest sockets and then the fewest cores. */
function socketsOnBestBoards({ boards, sockets }: NodeType, sizes: readonly number[], needed: number): number[] {
  if (boards === 1 || boards > MOST_BOARDS) return upTo(sockets);
  const choices = upTo(2 ** boards).map((mask) => {
    const own = upTo(sockets).filter((socket) => (mask >> Math.floor(socket / (sockets / boards))) & 1);
    const largestFirst = own.map((socket) => at(sizes, socket)).sort((a, b) => b - a);
    return { own, cores: sum(largestFirst), used: fillInOrder(largestFirst, needed).filter(Boolean).length };
  });
  const [best] = choices
    .filter(({ cores }) => cores >= needed)
    .reverse()
    .sort((a, b) => a.own.length - b.own.length || a.used - b.used || a.cores - b.cores);
  return best?.own ?? upTo(sockets);
}

/** The smallest socket that holds all the tasks; failing one, the largest, then the next largest, and so on. */
function keepInBlocks(shape: Shape, type: NodeType, offered: SocketCores, cpus: number): KeptCores {
  const use = coreUseOf(shape, type);
  const sizes = offered.map(({ length }) => length);
  const forTasks = use.cores > 1 ? Math.floor(cpus / use.cpus) * use.cores : Math.ceil(cpus / use.threads);
  // A node that got no task keeps all that it offered.
  if (cpus === 0 || forTasks > sum(sizes)) return { cores: offered, enough: cpus === 0 };
  const misfit = (socket: number): number =>
    at(sizes, socket) >= forTasks
      ? at(sizes, socket) - type.coresPerSocket - 1
      : type.coresPerSocket - at(sizes, socket);
  const order = socketsOnBestBoards(type, sizes, forTasks).sort((a, b) => misfit(a) - misfit(b));
  const needed = coresForCpus(use, cpus);
  const taken = fillInOrder(
    order.map((socket) => at(sizes, socket)),
    needed,
  );
  const cores = offered.map((own, socket) => {
    const count = taken[order.indexOf(socket)] ?? 0;
    return shape.unit === 'socket' && count > 0 ? wholeSocket(type, socket) : own.slice(0, count);
  });
  return sum(taken) === needed ? { cores, enough: true } : { cores: offered, enough: false };
}

/** Under `--ntasks-per-socket` the job leaves out sockets, lowest first, for as long as the others hold its tasks. */
function withoutSpareSockets(sizes: readonly number[], cpusOn: (cores: number) => number, cpus: number): number[] {
  let surplus = sumBy(sizes, cpusOn) - cpus;
  return sizes.map((size) => {
    if (cpusOn(size) > surplus) return size;
    surplus -= cpusOn(size);
    return 0;
  });
}

/** The cores that each socket in turn would give to as many whole tasks as it has threads for. */
function coresForWholeTasks(use: CoreUse, sizes: readonly number[], cpusPerTask: number): number[] {
  let before = 0;
  return sizes.map((size) => {
    const cpus = Math.floor((size * use.threads) / cpusPerTask) * cpusPerTask;
    const cores = cpus && coresForCpus(use, cpusOnCores(use, before) + cpus) - before;
    before += Math.min(size, cores);
    return cores;
  });
}

/** Whether the deal came round to a socket once more after its last core was gone. */
function foundEmpty(rooms: readonly number[], socket: number, total: number): boolean {
  const rounds = at(rooms, socket);
  return sum(rooms.map((room, other) => Math.min(room, other < socket ? rounds + 1 : rounds))) < total;
}

/** Tasks of several CPUs fill the sockets in order, as far as they fit whole. What is left goes round a core at a time. */
function keepInTurn(shape: Shape, type: NodeType, offered: SocketCores, cpus: number): KeptCores {
  const { cpusPerTask, request } = shape;
  const { tasksPerSocket } = request;
  const use = coreUseOf(shape, type);
  const all = offered.map(({ length }) => length);
  const sizes =
    tasksPerSocket === null
      ? all
      : withoutSpareSockets(all, (cores) => Math.min(cores * use.threads, tasksPerSocket * cpusPerTask), cpus);
  const forTasks =
    tasksPerSocket === null && cpusPerTask > 1 ? coresForWholeTasks(use, sizes, cpusPerTask) : sizes.map(() => 0);
  const packed = fillInOrder(
    sizes.map((size, socket) => Math.min(size, at(forTasks, socket))),
    coresForCpus(use, cpus),
  );
  const rooms = sizes.map((size, socket) => size - at(packed, socket));
  const rest = Math.ceil((cpus - cpusPlaced(use, cpus, sum(packed))) / use.threads);
  const dealt = dealInRounds(rooms, rest);
  // Under CR_Socket the job also gets all above its last core, unless Slurm has looked there for another in vain.
  const exhausted = (socket: number): boolean =>
    foundEmpty(rooms, socket, rest) ||
    (at(forTasks, socket) > at(sizes, socket) && sum(packed.slice(0, socket + 1)) < coresForCpus(use, cpus));
  const cores = offered.map((own, socket) => {
    const kept = own.slice(0, at(packed, socket) + at(dealt, socket));
    const last = kept.at(-1);
    if (shape.unit !== 'socket' || last === undefined || exhausted(socket)) return kept;
    return [...kept, ...wholeSocket(type, socket).filter((core) => core > last)];
  });
  return { cores, enough: sum(dealt) === rest || request.overcommit };
}

/** Which of the offered cores a job keeps for `cpus` CPUs. */
export const keepCores = (shape: Shape, type: NodeType, offered: SocketCores, cpus: number): KeptCores =>
  (coreOrder(shape) === 'block' ? keepInBlocks : keepInTurn)(shape, type, offered, cpus);
