import type { RemoteService, SideWorker } from './host';
import { sendingPlansOnce, unwrap, type CoreWorker, type Reply, type ServiceCall } from '../../core/app';

/** How long one call may hold up the window's own worker. */
const PATIENCE_SECONDS = 30;

const CRASHED = 'The calculation stopped unexpectedly, perhaps for lack of memory. Your plan is unchanged.';
const STOPPED = 'The calculation was stopped.';
const tooSlow = (seconds: number): string =>
  `The calculation was stopped after ${seconds} seconds. Your plan is unchanged.`;

/**
 * Passes calls to a worker in turn, and replaces a worker that dies or runs away. Only the call at fault fails: a
 * new worker is sent the plan again, and needs nothing from the old one.
 */
export function supervise(spawn: () => CoreWorker, patienceSeconds?: number): SideWorker {
  let thread: CoreWorker | null = sendingPlansOnce(spawn());
  let stopped = false;
  let abandon: (reason: string) => void = () => undefined;
  let queue: Promise<unknown> = Promise.resolve();

  function discardThread(): void {
    thread?.terminate();
    thread = null;
  }

  async function send(call: ServiceCall): Promise<unknown> {
    if (stopped) throw new Error(STOPPED);
    let timer: ReturnType<typeof setTimeout> | undefined;
    const reply = await new Promise<Reply | string>((settle) => {
      abandon = settle;
      if (patienceSeconds) timer = setTimeout(() => settle(tooSlow(patienceSeconds)), patienceSeconds * 1000);
      thread ??= sendingPlansOnce(spawn());
      thread.call(call).then(settle, () => settle(CRASHED));
    }).finally(() => clearTimeout(timer));
    if (typeof reply !== 'string') return unwrap(reply);
    discardThread();
    throw new Error(reply);
  }

  function enqueue(call: ServiceCall): Promise<unknown> {
    const result = queue.then(() => send(call));
    queue = result.catch(() => undefined);
    return result;
  }

  return {
    service: remoteService(enqueue),
    stop() {
      stopped = true;
      abandon(STOPPED);
      discardThread();
    },
  };
}

/** The window's own service. Plans are written on a second worker, so no long calculation holds up a save. */
export function windowService(spawn: () => CoreWorker): RemoteService {
  const calculator = supervise(spawn, PATIENCE_SECONDS).service;
  let writer: RemoteService | undefined;
  return remoteService(({ method, request }) => {
    if (method === 'writePlan') writer ??= supervise(spawn, PATIENCE_SECONDS).service;
    const service = method === 'writePlan' && writer ? writer : calculator;
    return (service[method as keyof RemoteService] as (request: unknown) => Promise<unknown>)(request);
  });
}

function remoteService(send: (call: ServiceCall) => Promise<unknown>): RemoteService {
  const methods = new Map<string, (request: unknown) => Promise<unknown>>();
  return new Proxy({} as RemoteService, {
    get(_target, method) {
      // With a `then`, the service itself would pass for a promise.
      if (typeof method !== 'string' || method === 'then') return undefined;
      if (!methods.has(method)) methods.set(method, (request) => send({ method, request }));
      return methods.get(method);
    },
  });
}
