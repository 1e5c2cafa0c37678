import { coreIndex } from '../../../../base/indexes';
import { at, sum, sumBy, upTo } from '../../../../base/lists';
import type { NodeType } from '../../../../model/cluster';
import type { SocketCores } from '../offer/offer';
import { usableThreads, type Shape } from '../../shape';

export function coreOrder({ unit, request: { distribution }, settings }: Shape): 'block' | 'cyclic' {
  if (unit === 'cpu' || distribution.nodes === 'plane' || distribution.sockets === 'block') return 'block';
  return distribution.sockets === null && settings.select.blockCoresByDefault ? 'block' : 'cyclic';
}

/** Takes cores from the bottom of sockets until a count of CPUs is met. */
class Picker {
  readonly taken: number[];
  /** Sockets that were searched to their end for one more core. */
  readonly searched = new Set<number>();
  readonly threads: number;
  /** Under `--ntasks-per-core=1` a task's last core may be only partly used. */
  readonly ownCores: boolean;
  private leftOfTask: number;

  constructor(
    readonly shape: Shape,
    type: NodeType,
    readonly cores: SocketCores,
    public cpus: number,
  ) {
    this.taken = cores.map(() => 0);
    this.threads = usableThreads(shape, type);
    this.ownCores = shape.tasksPerCore === 1 && shape.cpusPerTask > this.threads;
    this.leftOfTask = shape.cpusPerTask;
  }

  leftOn(socket: number): number {
    return at(this.cores, socket).length - at(this.taken, socket);
  }

  /** Gives the CPUs that the core counted for. */
  takeFrom(socket: number, byTask: boolean): number {
    const used = byTask && this.ownCores ? Math.min(this.leftOfTask, this.threads) : this.threads;
    this.leftOfTask = this.leftOfTask <= used ? this.shape.cpusPerTask : this.leftOfTask - used;
    this.taken[socket] = at(this.taken, socket) + 1;
    this.cpus = this.cpus < this.threads ? 0 : this.cpus - used;
    return used;
  }
}

const MOST_BOARDS = 8;

/** The sockets of the fewest boards that hold enough cores; among those, the fewest sockets and then the fewest cores. */
function socketsOnBestBoards(picker: Picker, { boards, sockets }: NodeType, needed: number): number[] {
  if (boards === 1 || boards > MOST_BOARDS) return upTo(sockets);
  const options = upTo(2 ** boards)
    .map((mask) => upTo(sockets).filter((socket) => (mask >> Math.floor(socket / (sockets / boards))) & 1))
    .map((own) => {
      const sizes = own.map((socket) => picker.leftOn(socket)).sort((a, b) => b - a);
      return { own, cores: sum(sizes), used: sizes.findIndex((_, index) => sum(sizes.slice(0, index + 1)) >= needed) };
    });
  const enough = options.filter(({ cores }) => cores >= needed).reverse();
  return (
    enough.sort((a, b) => a.own.length - b.own.length || a.used - b.used || a.cores - b.cores)[0]?.own ?? upTo(sockets)
  );
}

/** The smallest socket that holds the whole job, or else the largest, and so on. */
function pickInBlocks(picker: Picker, type: NodeType): void {
  const { cpus, threads, shape } = picker;
  const needed = picker.ownCores
    ? Math.floor(cpus / shape.cpusPerTask) * Math.ceil(shape.cpusPerTask / threads)
    : Math.ceil(cpus / threads);
  const rank = (socket: number): number =>
    picker.leftOn(socket) >= needed
      ? picker.leftOn(socket) - type.coresPerSocket - 1
      : type.coresPerSocket - picker.leftOn(socket);
  for (const socket of socketsOnBestBoards(picker, type, needed).sort((a, b) => rank(a) - rank(b))) {
    while (picker.cpus > 0 && picker.leftOn(socket) > 0) picker.takeFrom(socket, true);
  }
}

/** Under `--ntasks-per-socket`, the first sockets that the job can do without. */
function spareSockets({ cores, threads, cpus, shape }: Picker, tasksPerSocket: number): Set<number> {
  const most = tasksPerSocket * shape.cpusPerTask;
  const offered = cores.map(({ length }) => length * threads);
  for (const socket of offered.keys()) if (sum(offered) > cpus) offered[socket] = Math.min(at(offered, socket), most);
  const spare = new Set<number>();
  for (const [socket, count] of offered.entries()) {
    const total = sumBy(offered.entries(), ([other, theirs]) => (spare.has(other) ? 0 : theirs));
    if (total > cpus && count <= most && total - count >= cpus) spare.add(socket);
  }
  return spare;
}

/** Whole tasks of several CPUs fill the sockets in order; what is left goes round them a core at a time. */
function pickInTurn(picker: Picker): void {
  const {
    cores,
    threads,
    shape: { request, cpusPerTask },
  } = picker;
  const spare = request.tasksPerSocket === null ? new Set<number>() : spareSockets(picker, request.tasksPerSocket);
  for (const socket of request.tasksPerSocket === null && cpusPerTask > 1 ? cores.keys() : []) {
    let room = Math.floor((picker.leftOn(socket) * threads) / cpusPerTask) * cpusPerTask;
    while (room > 0 && picker.cpus > 0 && picker.leftOn(socket) > 0) {
      const used = picker.takeFrom(socket, true);
      room = room < threads ? 0 : room - used;
    }
  }
  if (picker.cpus === 0) return;
  for (let open = upTo(cores.length).filter((socket) => !spare.has(socket)); picker.cpus > 0 && open.length > 0;) {
    for (const socket of open) {
      if (picker.cpus === 0) break;
      if (picker.leftOn(socket) > 0) picker.takeFrom(socket, false);
      else picker.searched.add(socket);
    }
    open = open.filter((socket) => !picker.searched.has(socket));
  }
}

/** Which of the offered cores a job keeps for `cpus` CPUs; null if they are too few. */
export function keepCores(shape: Shape, type: NodeType, offered: SocketCores, cpus: number): SocketCores | null {
  const picker = new Picker(shape, type, offered, cpus);
  const order = coreOrder(shape);
  // A node that got no task keeps all that it offered.
  if (order === 'block' && cpus === 0) return offered;
  if (order === 'block') pickInBlocks(picker, type);
  else pickInTurn(picker);
  if (picker.cpus > 0 && order === 'cyclic' && !shape.request.overcommit) return null;
  return offered.map((cores, socket) => {
    const count = at(picker.taken, socket);
    if (shape.unit !== 'socket' || count === 0 || picker.searched.has(socket)) return cores.slice(0, count);
    // Going round, Slurm fills up a socket only above the last core that it took.
    const whole = upTo(type.coresPerSocket).map((core) => coreIndex(socket * type.coresPerSocket + core));
    return order === 'block'
      ? whole
      : [...cores.slice(0, count), ...whole.filter((core) => core > at(cores, count - 1))];
  });
}
