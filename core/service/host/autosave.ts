const DELAY_MS = 500;

/** The host's timers: `globalThis` will do. */
export interface Timers<Timer> {
  setTimeout(task: () => void, milliseconds: number): Timer;
  clearTimeout(timer: NoInfer<Timer>): void;
}

export interface Autosave<Work> {
  /** Null once there is nothing to recover. */
  set(work: Work | null): void;
  /** Writes at once what is waiting. False where the latest work is not stored. */
  flush(): boolean;
}

/** Stores the latest work soon after it changes, and reports a run of failures once. */
export function createAutosave<Work, Timer>(
  store: (work: Work | null) => void,
  onFailure: (error: unknown) => void,
  timers: Timers<Timer>,
): Autosave<Work> {
  let waiting: { work: Work | null } | null = null;
  let timer: Timer | undefined;
  let edited = false;
  let failing = false;

  function flush(): boolean {
    if (timer !== undefined) timers.clearTimeout(timer);
    timer = undefined;
    try {
      if (waiting) store(waiting.work);
      waiting = null;
      failing = false;
    } catch (error) {
      if (!failing) onFailure(error);
      failing = true;
    }
    return !failing;
  }

  return {
    set(work) {
      // What an earlier run left stays until this one has work of its own.
      edited ||= work !== null;
      if (!edited) return;
      waiting = { work };
      if (work === null) flush();
      else timer ??= timers.setTimeout(flush, DELAY_MS);
    },
    flush,
  };
}
