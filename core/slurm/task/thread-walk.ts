import { at, bump, filled, upTo } from '../../base/lists';
import type { NodeType } from '../../model/cluster';

/** Threads go by Slurm's own numbering here: core × threads per core + thread. */
export interface ThreadWalk {
  readonly type: NodeType;
  readonly allowed: ReadonlySet<number>;
  readonly tasks: number;
  readonly cpusPerTask: number;
  /** Infinity where there is no limit. */
  readonly tasksPerCore: number;
  readonly tasksPerSocket: number;
  readonly threadsPerCore: number;
  /** A task's last core is not shared with the next task. */
  readonly wholeCores: boolean;
}

/** Hands threads to one task after another, within the limits for a core and a socket. */
class Dealer {
  readonly masks: number[][] = [];
  private open: number[] = [];
  private tasksOnCore: number[] = [];
  private threadsOnCore: number[] = [];
  private tasksOnSocket: number[] = [];

  constructor(private readonly walk: ThreadWalk) {}

  get done(): boolean {
    return this.masks.length >= this.walk.tasks;
  }

  /** How many threads to step over after a task, so that the next starts on a fresh core. */
  get spare(): number {
    const { wholeCores, cpusPerTask, type } = this.walk;
    if (!wholeCores) return 0;
    return cpusPerTask < type.threadsPerCore ? type.threadsPerCore - cpusPerTask : cpusPerTask % type.threadsPerCore;
  }

  /** Once every thread has been offered, they are offered again and tasks share them. */
  startOver(): void {
    [this.tasksOnCore, this.threadsOnCore, this.tasksOnSocket] = [[], [], []];
  }

  offer(thread: number): 'passed' | 'taken' | 'task-complete' {
    const { type, allowed, tasksPerCore, tasksPerSocket, threadsPerCore, cpusPerTask } = this.walk;
    const core = Math.floor(thread / type.threadsPerCore);
    const socket = Math.floor(core / type.coresPerSocket);
    const full =
      (this.tasksOnCore[core] ?? 0) >= tasksPerCore ||
      (this.threadsOnCore[core] ?? 0) >= threadsPerCore ||
      (this.tasksOnSocket[socket] ?? 0) >= tasksPerSocket;
    if (full || !allowed.has(thread)) return 'passed';
    this.open.push(thread);
    bump(this.threadsOnCore, core);
    if (this.open.length < cpusPerTask) return 'taken';
    bump(this.tasksOnCore, core);
    bump(this.tasksOnSocket, socket);
    this.masks.push(this.open);
    this.open = [];
    return 'task-complete';
  }
}

const threadCount = ({ sockets, coresPerSocket, threadsPerCore }: NodeType): number =>
  sockets * coresPerSocket * threadsPerCore;

/** Each task's threads, in the order of the node; null if a whole lap completes no task. */
export function walkInBlocks(walk: ThreadWalk): number[][] | null {
  const dealer = new Dealer(walk);
  while (!dealer.done) {
    const before = dealer.masks.length;
    for (let thread = 0; thread < threadCount(walk.type) && !dealer.done; thread++) {
      if (dealer.offer(thread) === 'task-complete') thread += dealer.spare;
    }
    if (dealer.masks.length === before) return null;
    dealer.startOver();
  }
  return dealer.masks;
}

/** The sockets take turns: after each task, or with `everyThread` after each thread. `--ntasks-per-socket` plays no part. */
export function walkSocketsInTurn(walk: ThreadWalk, everyThread: boolean): number[][] | null {
  const { sockets } = walk.type;
  const perSocket = threadCount(walk.type) / sockets;
  const dealer = new Dealer({ ...walk, tasksPerSocket: Infinity });
  let offered = filled(sockets, 0);
  let socket = 0;
  while (!dealer.done) {
    const before = dealer.masks.length;
    for (let offers = 0; offers < perSocket * sockets && !dealer.done; offers++) {
      const next = upTo(sockets)
        .map((ahead) => (socket + ahead) % sockets)
        .find((candidate) => at(offered, candidate) < perSocket);
      if (next === undefined) {
        offered = filled(sockets, 0);
        dealer.startOver();
      } else socket = next;
      const outcome = dealer.offer(socket * perSocket + at(offered, socket));
      bump(offered, socket);
      if (outcome === 'passed') continue;
      if (everyThread) socket = (socket + 1) % sockets;
      if (outcome === 'taken') continue;
      // Under fcyclic the threads are skipped on the socket that comes next, not on the one just used.
      bump(offered, socket, dealer.spare);
      if (!everyThread) socket = (socket + 1) % sockets;
    }
    if (dealer.masks.length === before) return null;
  }
  return dealer.masks;
}
