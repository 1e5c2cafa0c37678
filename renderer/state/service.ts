import { useEffect, useState } from 'react';
import { host } from '../host';
import type { RemoteService } from '../host/host';
import { whileBusy } from './activity';
import { reportError } from './notices';
import { getApp, useApp, type AppState } from './store';

type Call = (request: unknown) => Promise<unknown>;

/** The core, on its worker. Use this and not the host's own, so that the page knows when it is idle. */
export const service = new Proxy({} as RemoteService, {
  get:
    (_, method: keyof RemoteService): Call =>
    (request) =>
      whileBusy((host.service[method] as Call)(request)),
});

/**
 * Gives a function that runs one task at a time. Of the tasks that arrive meanwhile only the last is run,
 * so fast typing never builds a queue on the worker.
 */
export function latestOnly(): (task: () => Promise<void>) => void {
  let next: (() => Promise<void>) | null = null;
  let running = false;
  async function drain(): Promise<void> {
    running = true;
    for (let task = next; task; task = next) {
      next = null;
      await task().catch(reportError);
    }
    running = false;
  }
  return (task) => {
    next = task;
    if (!running) void drain();
  };
}

/** Runs a task now, and again whenever its inputs change. Gives the way to stop. */
export function follow(inputs: (state: AppState) => readonly unknown[], task: () => Promise<void>): () => void {
  const enqueue = latestOnly();
  let last: readonly unknown[] = [];
  const check = (state: AppState): void => {
    const now = inputs(state);
    if (now.every((input, place) => input === last[place])) return;
    last = now;
    enqueue(task);
  };
  check(getApp());
  return useApp.subscribe(check);
}

/** The answer to a question, which must be memoised. The last answer stays until the next comes; `fresh` tells which it is. */
export function useAnswer<Value>(ask: (() => Promise<Value>) | null): { value: Value | undefined; fresh: boolean } {
  const [answer, setAnswer] = useState<{ ask: unknown; value: Value }>();
  const [enqueue] = useState(latestOnly);
  useEffect(() => {
    if (ask) enqueue(async () => setAnswer({ ask, value: await ask() }));
  }, [ask, enqueue]);
  return { value: ask ? answer?.value : undefined, fresh: answer?.ask === ask };
}
