import { useEffect, useState } from 'react';
import { messageOf } from '../../core/app';
import { whileBusy } from './activity';
import type { SideQueue, SideTask } from './side-queue';

export interface SideAnswer<Value> {
  /** The last answer stays until the next comes; `fresh` tells which it is. */
  readonly value: Value | undefined;
  readonly fresh: boolean;
  /** Why the question has no answer, such as a worker that ran out of memory. */
  readonly failure: string | null;
}

/** The answer to a memoised question, which is given up when it changes or becomes null. */
export function useSideAnswer<Value>(queue: SideQueue, ask: SideTask<Value> | null): SideAnswer<Value> {
  const [answer, setAnswer] = useState<{ ask: unknown; value: Value }>();
  const [failed, setFailed] = useState<{ ask: unknown; message: string }>();
  useEffect(() => {
    if (!ask) return;
    const unwanted = new AbortController();
    whileBusy(queue(ask, unwanted.signal)).then(
      (value) => setAnswer({ ask, value }),
      (error: unknown) => unwanted.signal.aborted || setFailed({ ask, message: messageOf(error) }),
    );
    return () => unwanted.abort();
  }, [queue, ask]);
  const fresh = answer?.ask === ask;
  return { value: answer?.value, fresh, failure: !fresh && failed?.ask === ask ? failed.message : null };
}
