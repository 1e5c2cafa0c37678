import type { CoreWorker, Reply } from '../../../core/app';
import ServiceWorker from './worker?worker&inline';

export function spawnWebThread(): CoreWorker {
  const worker = new ServiceWorker();
  let died = false;
  worker.addEventListener('error', () => {
    died = true;
  });
  return {
    call: (call) =>
      new Promise((resolve, reject) => {
        const fail = (): void => reject(new Error('The worker died.'));
        if (died) return fail();
        worker.onmessage = ({ data }: MessageEvent<Reply>) => resolve(data);
        worker.onerror = fail;
        worker.onmessageerror = fail;
        worker.postMessage(call);
      }),
    terminate: () => worker.terminate(),
  };
}
