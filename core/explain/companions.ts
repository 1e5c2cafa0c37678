import { maxBy } from '../base/lists';
import { isProgram, type JobRecord, type StepRecord } from '../simulate/records';
import type { Moment } from '../simulate/playback';
import type { World } from '../simulate/world';

/** How many of some steps, other than a script's own programs, ever run at once. */
export function mostAtOnce({ history }: World, steps: readonly StepRecord[]): number {
  const changes = steps.flatMap((step) => {
    const phases = isProgram(step) ? [] : (history.get(step.key) ?? []);
    const start = phases.find(({ record }) => record.state === 'running');
    const end = phases.find(({ record }) => record.state === 'ended');
    return start ? [[start.event, 1] as const, [end?.event ?? Infinity, -1] as const] : [];
  });
  let running = 0;
  return maxBy(
    changes.sort((a, b) => a[0] - b[0] || a[1] - b[1]),
    ([, change]) => {
      running += change;
      return running;
    },
  );
}

/**
 * The steps that were meant to run together with one that did not start, itself among them, in order of arrival.
 * A script may start them some seconds apart, so those that come while it waits count too.
 */
export function companionsOf(moment: Moment, step: StepRecord, job: JobRecord): StepRecord[] {
  const { world } = moment;
  const found = new Map([...moment.stepsOf(job), step].map((one) => [one.key, one]));
  const { line, shellProcess } = step.origin;
  const leaves = world.history.get(step.key)?.find(({ record }) => record.state !== 'waiting')?.event ?? Infinity;
  for (const [key, [first]] of line === null ? [] : world.history) {
    const other = first?.record;
    if (!first || other?.kind !== 'step' || other.job !== job.key || isProgram(other)) continue;
    // Each turn of a loop that ends in & has a shell process of its own.
    const isTwin = step.refusal !== null && other.origin.line === line && other.origin.shellProcess !== shellProcess;
    if (other.order > step.order && (first.event < leaves || isTwin)) found.set(key, found.get(key) ?? other);
  }
  return [...found.values()].sort((a, b) => a.order - b.order);
}
