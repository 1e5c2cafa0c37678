import type { PriorityFactors } from '../../model/priority';
import { expectedStart, nextBackfill } from '../../simulate/jobs/expected-starts';
import { isInSprio, priorityFactorsOf } from '../../simulate/jobs/ranking';
import { fixed } from '../../simulate/queries/resource-text';
import type { JobRecord } from '../../simulate/records';
import type { World } from '../../simulate/world';
import type { RecordedPriority, RecordedResult } from './case-format';
import { unlessEmpty } from './describe-work';

/** Each pending job that has the id which sbatch printed. */
const waitingJobs = (world: World): JobRecord[] =>
  world.jobs.filter(
    ({ state, key, components, array, id }) =>
      state === 'pending' && components[0] === key && (array?.job ?? id) === id,
  );

/** In `squeue` an array's id stands for its first waiting task. */
function firstInLine(world: World, job: JobRecord): JobRecord {
  const tasks = job.array && job.restarts === 0 ? world.tasksOf(job.array) : [];
  return tasks.find(({ state, restarts }) => state === 'pending' && restarts === 0) ?? job;
}

const asPrinted = (points: number): number => Number(fixed(points, 0));

function describePriority({ priority, terms, tres }: PriorityFactors): RecordedPriority {
  const { age, assoc, fairshare, jobSize, partition, qos } = terms;
  const points = [...tres]
    .filter(([, { points }]) => points > 0)
    .map(([name, term]) => [name, asPrinted(term.points)] as const);
  return {
    priority,
    age: asPrinted(age.points),
    assoc: asPrinted(assoc.points),
    fairshare: asPrinted(fairshare.points),
    jobSize: asPrinted(jobSize.points),
    partition: asPrinted(partition.points),
    qos: asPrinted(qos.points),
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

const byCommand = <Value>(jobs: JobRecord[], describe: (job: JobRecord) => Value): Record<string, Value> =>
  Object.fromEntries(jobs.map((job) => [job.origin.command.id, describe(job)]));

/** The answer to `squeue --start`, `squeue` or `sprio`; null for any other line. */
export function describeQueue(world: World, line: string): RecordedResult | null {
  if (line === 'squeue')
    return { reasons: byCommand(waitingJobs(world), (job) => firstInLine(world, job).reason ?? 'None') };
  if (line === 'sprio') {
    const ranked = waitingJobs(world).filter((job) => isInSprio(world, job));
    return { priorities: byCommand(ranked, (job) => prioritiesOf(world, job)) };
  }
  if (line !== 'squeue --start') return null;
  const outlook = nextBackfill(world);
  // A job whose reservation is gone has a state of its own, RESV_DEL_HOLD.
  const pending = waitingJobs(world).filter(({ reason }) => reason !== 'ReservationDeleted');
  return { starts: byCommand(pending, (job) => expectedStart(world, outlook, firstInLine(world, job))) };
}
