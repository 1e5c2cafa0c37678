import { once } from 'node:events';
import { parentPort, Worker, workerData } from 'node:worker_threads';
import { createService, spreadOver, type Candidate, type Study, type Trial } from '../core/app';

/** A worker is the command itself, started with this hidden subcommand. */
export const WORKER_COMMAND = 'advise-worker';

export function answerTrials(): void {
  const service = createService();
  const study = workerData as Study;
  parentPort?.on('message', (candidate: Candidate) =>
    parentPort?.postMessage(service.tryCandidate({ ...study, candidate })),
  );
}

export async function tryOnWorkers(
  study: Study,
  candidates: readonly Candidate[],
  threads: number,
  onProgress: (done: number) => void,
): Promise<Trial[]> {
  const start = (): Worker => new Worker(process.argv[1] ?? '', { argv: [WORKER_COMMAND], workerData: study });
  const workers = Array.from({ length: Math.min(threads, candidates.length) }, start);
  const ask =
    (worker: Worker) =>
    async (candidate: Candidate): Promise<Trial> => {
      worker.postMessage(candidate);
      const [trial] = (await once(worker, 'message')) as [Trial];
      return trial;
    };
  try {
    return await spreadOver(workers.map(ask), candidates, onProgress);
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
}
