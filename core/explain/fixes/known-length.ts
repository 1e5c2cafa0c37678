import { maxBy } from '../../base/lists';
import { lengthOf } from '../../simulate/durations';
import { elapsed, type JobRecord } from '../../simulate/records';
import type { World } from '../../simulate/world';
import { interpret } from '../../syntax/shell/interpret';
import { Scope } from '../../syntax/shell/scope';

/** The sleeps of its script, which need no start to be read. */
function scriptSeconds({ script, environment, origin, files }: JobRecord): number {
  if (script === null) return 0;
  return lengthOf(interpret(script, Scope.of(environment, origin.command.given ?? {}, {}, { files })).actions, 0);
}

/** How long it ran in the plan as played, leaving out what rests on an assumed duration. */
function playedSeconds(world: World, job: JobRecord): number {
  const steps = world.allStepsOf(job);
  const known = steps.filter(({ duration }) => duration?.source !== 'assumed');
  const end = world.events[world.history.get(job.key)?.at(-1)?.event ?? -1]?.time;
  const isKnown = job.script !== null && job.ending === 'completed' && known.length === steps.length;
  return isKnown && end !== undefined
    ? elapsed(job.clock, end)
    : maxBy(known, ({ duration }) => duration?.seconds ?? 0);
}

/** The seconds for which a job is known to run, at the least; 0 where nothing is known. */
export function knownSeconds(played: World, { key }: JobRecord): number {
  const job = played.job(key);
  return job.duration?.seconds ?? Math.max(scriptSeconds(job), playedSeconds(played, job));
}
