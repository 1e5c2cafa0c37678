import { useEffect, useRef, useState } from 'react';
import type { FlagAnswer, Result, Service } from '../../../core';
import { host, type SideWorker } from '../../host';
import { whileBusy } from '../../state/activity';
import { reportError } from '../../state/notices';

type Question = Parameters<Service['findFlags']>[0];

/** Searches on a worker of its own, which is stopped if the question changes first. The question must be memoised. */
export function useFlagAnswer(question: Question): { found: Result<FlagAnswer, string> | undefined; fresh: boolean } {
  const worker = useRef<SideWorker>(null);
  const [answer, setAnswer] = useState<{ question: Question; found: Result<FlagAnswer, string> }>();
  useEffect(() => {
    const own = (worker.current ??= host.startWorker());
    let waiting = true;
    whileBusy(own.service.findFlags(question)).then(
      (found) => {
        waiting = false;
        setAnswer({ question, found });
      },
      (error: unknown) => waiting && reportError(error),
    );
    return () => {
      if (!waiting) return;
      waiting = false;
      own.stop();
      worker.current = null;
    };
  }, [question]);
  useEffect(
    () => () => {
      worker.current?.stop();
      worker.current = null;
    },
    [],
  );
  return { found: answer?.found, fresh: answer?.question === question };
}
