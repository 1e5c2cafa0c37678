import { Worker } from 'node:worker_threads';
import type { Reply, ServiceCall } from '../core/app';

/** Below V8's own ceiling, so that running out ends the worker and not the app. */
const HEAP_MB = 2048;

export interface Threads {
  /** Starts the thread on its first call. Rejects if it dies. */
  call(thread: number, call: ServiceCall): Promise<Reply>;
  stop(thread: number): void;
  stopAll(): void;
}

export function createThreads(script: string): Threads {
  const running = new Map<number, Worker>();
  // Loads the core while the window opens.
  let spare: Worker | null = spawn();

  function spawn(): Worker {
    const worker = new Worker(script, { resourceLimits: { maxOldGenerationSizeMb: HEAP_MB } });
    worker.on('error', (error) => console.error('A worker failed:', error));
    worker.once('exit', () => {
      if (spare === worker) spare = null;
      for (const [thread, other] of running) if (other === worker) running.delete(thread);
    });
    return worker;
  }

  function workerFor(thread: number): Worker {
    const worker = running.get(thread) ?? spare ?? spawn();
    if (worker === spare) spare = null;
    running.set(thread, worker);
    return worker;
  }

  function stop(thread: number): void {
    void running.get(thread)?.terminate();
    running.delete(thread);
  }

  return {
    call: (thread, call) =>
      new Promise((resolve, reject) => {
        const worker = workerFor(thread);
        const died = (): void => reject(new Error('The worker died.'));
        worker.once('exit', died).once('message', (reply: Reply) => {
          worker.off('exit', died);
          resolve(reply);
        });
        worker.postMessage(call);
      }),
    stop,
    stopAll: () => [...running.keys()].forEach(stop),
  };
}
