import { useEffect, useState } from 'react';
import type { Plan, ReleaseNote } from '../../core/app';
import { reportError } from './notices';
import { createSideQueue } from './side-queue';

/** It takes a play in every release, so it waits until the plan has stood still. */
const PAUSE_MILLISECONDS = 700;

const NONE: readonly ReleaseNote[] = [];
const queue = createSideQueue();
let latest: { plan: Plan; notes: Promise<readonly ReleaseNote[]>; unwanted: AbortController } | undefined;

/** All views share one answer, and a newer plan cuts the last one's short. */
function notesOn(plan: Plan): Promise<readonly ReleaseNote[]> {
  if (latest?.plan === plan) return latest.notes;
  latest?.unwanted.abort();
  const unwanted = new AbortController();
  const notes = queue((service) => service.releaseNotes({ plan }), unwanted.signal).catch((error: unknown) => {
    if (!unwanted.signal.aborted) reportError(error);
    return NONE;
  });
  latest = { plan, notes, unwanted };
  return notes;
}

/** How the plan's jobs and steps would fare in other releases. None until that is known. */
export function useReleaseNotes(plan: Plan | undefined): readonly ReleaseNote[] {
  const [answer, setAnswer] = useState<{ plan: Plan; notes: readonly ReleaseNote[] }>();
  useEffect(() => {
    if (!plan) return;
    let isWanted = true;
    const timer = setTimeout(() => {
      void notesOn(plan).then((notes) => isWanted && setAnswer({ plan, notes }));
    }, PAUSE_MILLISECONDS);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [plan]);
  return answer && answer.plan === plan ? answer.notes : NONE;
}
