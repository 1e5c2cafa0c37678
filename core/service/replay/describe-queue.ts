import type { PriorityFactors } from '../../model/priority';
import { expectedStart, nextBackfill } from '../../simulate/jobs/expected-starts';
import { priorityFactorsOf } from '../../simulate/jobs/ranking';
import type { JobRecord } from '../../simulate/records';
import type { World } from '../../simulate/world';
import type { RecordedPriority, RecordedResult } from './case-format';
import { unlessEmpty } from './describe-work';

/** By its command, each pending job that has the id which sbatch printed. An array's stands for its first waiting task. */
function waitingJobs(world: World): [string, JobRecord][] {
  return world.jobs
    .filter(
      ({ state, key, components, array, id }) =>
        state === 'pending' && components[0] === key && (array?.job ?? id) === id,
    )
    .map((job) => {
      const waiting =
        job.array && world.tasksOf(job.array).find(({ state, restarts }) => state === 'pending' && restarts === 0);
      return [job.origin.command.id, job.restarts === 0 && waiting ? waiting : job];
    });
}

function describePriority({ priority, terms, tres }: PriorityFactors): RecordedPriority {
  const { age, assoc, fairshare, jobSize, partition, qos } = terms;
  const points = [...tres]
    .filter(([, { points }]) => points > 0)
    .map(([name, term]) => [name, Math.round(term.points)] as const);
  return {
    priority,
    age: Math.round(age.points),
    assoc: Math.round(assoc.points),
    fairshare: Math.round(fairshare.points),
    jobSize: Math.round(jobSize.points),
    partition: Math.round(partition.points),
    qos: Math.round(qos.points),
    ...unlessEmpty('tres', Object.fromEntries(points)),
  };
}

function prioritiesOf(world: World, { key, submission }: JobRecord): Record<string, RecordedPriority> {
  return Object.fromEntries(
    (submission?.admitted.partitions ?? []).flatMap((partition) => {
      const factors = priorityFactorsOf(world, key, partition);
      return factors ? [[partition.name, describePriority(factors)]] : [];
    }),
  );
}

const byCommand = <Value>(jobs: [string, JobRecord][], describe: (job: JobRecord) => Value): Record<string, Value> =>
  Object.fromEntries(jobs.map(([command, job]) => [command, describe(job)]));

/** The answer to `squeue --start`, `squeue` or `sprio`; null for any other line. */
export function describeQueue(world: World, line: string): RecordedResult | null {
  if (line === 'squeue') return { reasons: byCommand(waitingJobs(world), ({ reason }) => reason ?? 'None') };
  if (line === 'sprio') {
    const ranked = waitingJobs(world).filter(([, { held, notBefore }]) => !held && notBefore <= world.now);
    return { priorities: byCommand(ranked, (job) => prioritiesOf(world, job)) };
  }
  if (line !== 'squeue --start') return null;
  const outlook = nextBackfill(world);
  return { starts: byCommand(waitingJobs(world), (job) => expectedStart(world, outlook, job)) };
}
