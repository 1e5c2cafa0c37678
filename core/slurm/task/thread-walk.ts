import { at, rotate, upTo } from '../../base/lists';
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

/** `block` goes through the node from end to end. The sockets take turns after each task under `cyclic`, and after each thread under `fcyclic`. */
export type SocketOrder = 'block' | 'cyclic' | 'fcyclic';

/** Where the unit of `size` threads ends in which the last `limit` of these all lie; zero if they do not. */
function endOfFullUnit(threads: readonly number[], limit: number, size: number): number {
  const [first, last] = [threads.at(-limit), threads.at(-1)];
  if (first === undefined || last === undefined) return 0;
  const unit = Math.floor(last / size);
  return first >= unit * size ? (unit + 1) * size : 0;
}

/** A run of threads that is handed out from its lowest up, and never gone back over. */
class Stretch {
  private readonly given: number[] = [];
  /** A task counts against the core and the socket of its last thread. */
  private readonly lastOfTasks: number[] = [];

  constructor(
    private readonly walk: ThreadWalk,
    private from: number,
    private readonly end: number,
  ) {}

  get isSpent(): boolean {
    return this.from >= this.end;
  }

  /** The step's next thread that lies beyond every core and socket that has reached a limit; null if there is none. */
  take(): number | null {
    const { type, allowed, threadsPerCore, tasksPerCore, tasksPerSocket } = this.walk;
    let thread = Math.max(
      this.from,
      endOfFullUnit(this.given, threadsPerCore, type.threadsPerCore),
      endOfFullUnit(this.lastOfTasks, tasksPerCore, type.threadsPerCore),
      endOfFullUnit(this.lastOfTasks, tasksPerSocket, type.threadsPerCore * type.coresPerSocket),
    );
    while (thread < this.end && !allowed.has(thread)) thread++;
    this.from = thread + 1;
    if (thread >= this.end) return null;
    this.given.push(thread);
    return thread;
  }

  endTask(): void {
    this.lastOfTasks.push(at(this.given, this.given.length - 1));
  }

  skip(threads: number): void {
    this.from += threads;
  }
}

function stretchesOf(walk: ThreadWalk, order: SocketOrder): Stretch[] {
  const { sockets, coresPerSocket, threadsPerCore } = walk.type;
  const size = coresPerSocket * threadsPerCore;
  if (order === 'block') return [new Stretch(walk, 0, sockets * size)];
  // Where sockets take turns, --ntasks-per-socket plays no part.
  const unlimited = { ...walk, tasksPerSocket: Infinity };
  return upTo(sockets).map((socket) => new Stretch(unlimited, socket * size, (socket + 1) * size));
}

/**
 * The threads left out after a task that is to have its cores to itself. For a task of more than a core Slurm takes the
 * threads that it uses of its last core for those that it leaves, which is right only with two threads a core.
 */
function gapAfterTask({ wholeCores, cpusPerTask, type: { threadsPerCore } }: ThreadWalk): number {
  if (!wholeCores) return 0;
  return cpusPerTask < threadsPerCore ? threadsPerCore - cpusPerTask : cpusPerTask % threadsPerCore;
}

/** How far the tasks have come. The last of them may still be short of threads. */
interface Progress {
  readonly threads: readonly number[];
  /** The socket whose turn it is. */
  readonly socket: number;
}

/** Hands out each thread at most once. The turn stays with the socket that is the last to run out. */
function lap(walk: ThreadWalk, order: SocketOrder, before: Progress): Progress {
  const stretches = stretchesOf(walk, order);
  const threads = [...before.threads];
  const gap = gapAfterTask(walk);
  let { socket } = before;
  while (threads.length < walk.tasks * walk.cpusPerTask) {
    const stretch = rotate(stretches, socket).find(({ isSpent }) => !isSpent);
    if (!stretch) break;
    socket = stretches.indexOf(stretch);
    const thread = stretch.take();
    if (thread === null) continue;
    threads.push(thread);
    const endsTask = threads.length % walk.cpusPerTask === 0;
    if (endsTask || order === 'fcyclic') socket = (socket + 1) % stretches.length;
    if (!endsTask) continue;
    stretch.endTask();
    // Under fcyclic the gap is left on the socket that comes next, not on the one just used.
    (order === 'fcyclic' ? at(stretches, socket) : stretch).skip(gap);
  }
  return { threads, socket };
}

/**
 * Each task's threads. When they run out they are handed out again, with the limits counted afresh, so that tasks share
 * them. Null if all of them together complete no task.
 */
export function walkThreads(walk: ThreadWalk, order: SocketOrder): number[][] | null {
  const { tasks, cpusPerTask } = walk;
  const complete = ({ threads }: Progress): number => Math.floor(threads.length / cpusPerTask);
  let progress: Progress = { threads: [], socket: 0 };
  while (complete(progress) < tasks) {
    const next = lap(walk, order, progress);
    if (complete(next) === complete(progress)) return null;
    progress = next;
  }
  return upTo(tasks).map((task) => progress.threads.slice(task * cpusPerTask, (task + 1) * cpusPerTask));
}
