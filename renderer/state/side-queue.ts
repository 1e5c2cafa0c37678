import { host, type SideWorker } from '../host';
import type { RemoteService } from '../host/host';

export type SideTask<Value> = (service: RemoteService) => Promise<Value>;

/** Runs a task when those before it are done. It rejects if the signal has dropped it or cut it short. */
export type SideQueue = <Value>(task: SideTask<Value>, unwanted: AbortSignal) => Promise<Value>;

/** A new worker takes a while to start and knows nothing, so a task that is no longer wanted has this long to finish. */
const GRACE_MILLISECONDS = 1000;

/** A worker for long calculations, so that they never hold up the one that answers keystrokes. */
export function createSideQueue(): SideQueue {
  let worker: SideWorker | null = null;
  let last: Promise<unknown> = Promise.resolve();

  function discardWorker(): void {
    worker?.stop();
    worker = null;
  }

  async function run<Value>(task: SideTask<Value>, unwanted: AbortSignal): Promise<Value> {
    unwanted.throwIfAborted();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const giveUp = (): void => {
      timer = setTimeout(discardWorker, GRACE_MILLISECONDS);
    };
    unwanted.addEventListener('abort', giveUp);
    try {
      worker ??= host.startWorker();
      return await task(worker.service);
    } finally {
      unwanted.removeEventListener('abort', giveUp);
      clearTimeout(timer);
    }
  }

  return (task, unwanted) => {
    const result = last.then(() => run(task, unwanted));
    last = result.catch(() => undefined);
    return result;
  };
}
